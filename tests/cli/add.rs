//! `add`: files become rooms with usable ids, all of them or none.

use std::io::{Cursor, Write};

use serde_json::json;

use crate::support::Run;

/// Each room's name and case, in the order in which they were added.
fn rooms(run: &Run) -> Vec<String> {
    let room = |body: serde_json::Value| match body["data"]["case"].as_str() {
        Some(case) => format!("{} in {case}", body["data"]["room"].as_str().unwrap()),
        None => body["data"]["room"].as_str().unwrap().to_owned(),
    };
    run.bodies("room.added").into_iter().map(room).collect()
}

#[test]
fn an_awkward_name_gives_an_id_that_a_diary_line_can_hold() {
    for (file, id) in [
        ("Interview 3 (final).TXT", "r/Interview-3-final"),
        ("Zoe\u{308} & Ana.md", "r/Zoë-Ana"),
        ("访谈.txt", "r/room-访谈"),
        ("P1.txt", "r/room-P1"),
        ("--2026.05.04 notes.txt", "r/2026-05-04-notes"),
        ("two\nlines.txt", "r/two-lines"),
    ] {
        let run = Run::bare();
        run.write(&format!("../in/{file}"), "Hello\n");
        assert_eq!(run.json("add ../in")["added"][0]["room"], id);
        run.call(&["room", id]).says("Hello");
        assert_eq!(run.json(&format!("log 'see {id}:1.'"))["warnings"], json!(null), "{id}");
    }
}

#[test]
fn as_names_one_room_and_case_groups_several() {
    let run = Run::bare();
    run.write("../in/one.txt", "One\n");
    run.write("../in/two.txt", "Two\n");
    run.write("../in/😀.txt", "Three\n");
    run.sh("add ../in --as all").refuses("--as names one room, and these are 3 rooms");
    run.sh("add ../in/😀.txt").refuses("--as");
    run.sh("add ../in/😀.txt --as ../up").refuses("has a path in it");
    run.sh("add ../in/😀.txt --as r/smile").ok();
    run.sh("add ../in/one.txt ../in/two.txt --case ' night  shift'").ok();
    assert_eq!(rooms(&run), ["smile", "one in night shift", "two in night shift"]);
}

#[test]
fn a_table_with_numbers_for_ids_gives_a_room_for_each() {
    let run = Run::bare();
    run.write(
        "../survey.csv",
        "id,ward,answer\n1,east,Yes\n2,west,No\n1,east,Mostly\n10,east,Never\n",
    );
    run.sh("add ../survey.csv").refuses("--id-column");
    run.sh("add ../survey.csv --id-column id --text-column answer --case-column ward").ok();
    assert_eq!(rooms(&run), ["room-1 in east", "room-2 in west", "room-10 in east"]);
    run.sh("cite 1 Mostly").says("r/room-1:2");
}

#[test]
fn two_texts_cannot_share_a_name() {
    let run = Run::bare();
    run.write("../in/north/Ana.txt", "One\n");
    run.write("../in/south/ana.md", "Two\n");
    let said = run.sh("add ../in").refuses("south/ana.md");
    assert!(said.contains("north/Ana.txt"), "{said}");
    assert_eq!(run.events(), 1);
    run.sh("add ../in/north").ok();
    run.sh("add ../in/south").refuses("r/Ana is already the name of another text");
}

#[test]
fn two_respondents_who_said_the_same_are_not_taken_for_one() {
    let run = Run::bare();
    run.write("../survey.csv", "id,answer\nP.01,Yes\nP 01,Yes\n");
    run.sh("add ../survey.csv --id-column id --text-column answer").refuses("r/P-01");
    assert_eq!(run.events(), 1);
}

#[test]
fn the_same_room_again_and_a_dry_run_add_nothing() {
    let run = Run::bare();
    run.write("../ana.txt", "One\n");
    run.sh("add ../ana.txt --dry-run").says("would add r/ana, 1 line");
    assert_eq!(run.events(), 1);
    run.sh("add ../ana.txt ../ana.txt").ok();
    run.write("../ana.txt", "\u{FEFF}One\r\n");
    run.sh("add ../ana.txt").says("r/ana is already in the run");
    run.sh("add ../ana.txt --case other").refuses("its case cannot change");
    assert_eq!(run.events(), 2);
}

#[test]
fn bad_files_among_many_add_none_and_are_all_listed() {
    let run = Run::bare();
    (0..60).for_each(|number| {
        run.write(&format!("../in/talk-{number}.txt"), format!("Talk {number}\n"))
    });
    let bad: [(&str, &[u8], &str); 4] = [
        ("empty.txt", b"", "is empty"),
        ("latin.txt", b"Zo\xEB\n", "not UTF-8"),
        ("picture.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        ("broken.docx", b"no zip", "damaged"),
    ];
    bad.iter().for_each(|(name, bytes, _)| run.write(&format!("../in/{name}"), bytes));
    run.write("../in/~$lock.docx", "lock");
    let said = run.sh("add ../in").refuses("--encoding");
    for (name, _, cause) in bad {
        assert!(said.lines().any(|line| line.contains(name) && line.contains(cause)), "{said}");
        std::fs::remove_file(run.path(&format!("../in/{name}"))).unwrap();
    }
    assert_eq!(run.events(), 1);
    run.sh("add ../in").says("~$lock.docx");
    assert_eq!(run.events(), 61);
}

#[test]
fn an_office_file_that_would_unpack_past_the_limit_is_refused() {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("word/document.xml", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(&vec![b' '; 1 << 20]).unwrap();
    (0..256).for_each(|copy| {
        zip.deep_copy_file("word/document.xml", &format!("word/{copy}.xml")).unwrap()
    });
    let (run, bomb) = (Run::bare(), zip.finish().unwrap().into_inner());
    run.write("../bomb.docx", &bomb);
    run.write("../bomb.xlsx", &bomb);
    run.sh("add ../bomb.docx").refuses("unpacked, is over the limit of 256 MiB");
    run.sh("add ../bomb.xlsx --id-column a --text-column b").refuses("over the limit of 256 MiB");
}
