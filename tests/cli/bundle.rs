//! Bundles, and what `--withhold` leaves out of an export.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::support::*;
use crate::tamper::*;

#[test]
fn a_bundle_is_read_on_read_only_media_and_its_projections_are_ignored() {
    let run = Run::quoting();
    run.sh("open").ok();
    fs::create_dir(run.path("../media")).unwrap();
    run.sh("export --format bundle -o ../media/bundle").ok();
    // A state that looks up to date, and has lost a category.
    let bundle = rusqlite::Connection::open(run.path("../media/bundle")).unwrap();
    bundle.execute("ATTACH ? AS live", [run.path("control/ledger.sqlite").to_str()]).unwrap();
    bundle
        .execute_batch("CREATE TABLE state AS SELECT * FROM live.state WHERE kind != 'categories'")
        .unwrap();
    drop(bundle);
    let protect = |mode| {
        ["../media/bundle", "../media"]
            .map(|it| fs::set_permissions(run.path(it), Permissions::from_mode(mode)).unwrap())
    };
    protect(0o555);
    let before = files_in(&run.path("../media"));
    assert_eq!(run.json("verify ../media/bundle"), run.json("verify"));
    run.sh("replay ../media/bundle").says("1 live category");
    assert_eq!(run.sh("audit ../media/bundle --json").out, run.sh("audit --json").out);
    run.sh("look --in ../media/bundle view scheme").says("c/duty");
    assert_eq!(files_in(&run.path("../media")), before);
    protect(0o755);
}

#[test]
fn each_word_leaves_out_its_own_bytes_and_says_what_can_still_quote() {
    let run = Run::quoting();
    let marks = [
        "Twenty-six pages, month by month.\n",
        "tool_result",
        "My own thought",
        "An unrelated remark",
        "leaving a kid",
    ];
    for (words, left, warning) in [
        ("rooms", [false, true, true, true, false], "the transcripts hold the rooms' text"),
        (
            "transcripts",
            [true, false, true, true, true],
            "the rooms are the participants' own words",
        ),
        ("text", [true, true, false, false, false], "can still quote participants"),
        ("rooms,transcripts,text", [false; 5], "names stay readable"),
    ] {
        run.sh(&format!("export --format bundle --withhold {words} -o ../{words}")).says(warning);
        assert_eq!(
            marks.map(|mark| holds(&run.path(&format!("../{words}")), mark)),
            left,
            "{words}"
        );
        run.sh(&format!("verify ../{words}")).exits(3, "add --partial");
        run.sh(&format!("verify ../{words} --partial")).says("could not be checked");
        run.sh(&format!("replay ../{words} --into ../{words}-replayed")).says("1 live category");
        run.sh(&format!("audit ../{words} --partial")).ok();
    }
    assert!(!holds(&run.path("../rooms,transcripts,text"), "bus stop"));
    run.sh("look --in ../rooms,transcripts,text stage").says("Read.");
}

#[test]
fn json_lines_without_text_hold_no_prose_and_the_warning_stays_out_of_them() {
    let run = Run::quoting();
    let Said { out, err, .. } = run.sh("export --withhold text --json");
    assert!(!out.contains("bus stop") && !out.contains(r#""salt""#) && err.starts_with("warning:"));
    assert_eq!(run.feed(&["verify", "-", "--partial", "--json"], out).json()["withheld"], 8);
}

#[test]
fn an_export_replaces_no_file() {
    let run = Run::bare();
    for format in ["jsonl", "bundle"] {
        run.sh(&format!("export --format {format} -o control/signing.key"))
            .refuses("exists already");
    }
    run.sh("export --format bundle").exits(2, "add -o FILE");
    run.sh("export -o work/out/events.jsonl").says("the analyst can read it unlogged");
    assert_eq!(run.read("work/out/events.jsonl"), run.sh("export").ok());
}
