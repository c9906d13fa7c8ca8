//! Projections come from events alone.

use std::fs;

use serde_json::Value;

use crate::support::{Run, files_in};

/// Two closed legs with a merge in the second, and a third leg under way.
fn a_study() -> Run {
    let run = Run::in_a_leg();
    for line in [
        "room hill-choir",
        "mint keys Metal",
        "mint codes Typed",
        "place hill-choir:3 keys",
        "cite hill-choir:3",
    ] {
        run.sh(line).ok();
    }
    run.end_leg("");
    for line in [
        "open",
        "log Same --kind merged --ids c/keys --into c/codes",
        "log Who? --kind opened --ids q/who",
    ] {
        run.sh(line).ok();
    }
    run.end_leg("");
    run.sh("open").ok();
    run.sh("log 'Not yet rendered'").ok();
    run
}

fn stored_state(run: &Run) -> String {
    let all = "SELECT group_concat(kind || key || json, char(10)) FROM state";
    run.sql().query_row(all, [], |row| row.get(0)).unwrap()
}

#[test]
fn with_every_projection_deleted_a_replay_gives_the_same_bytes() {
    let run = a_study();
    let (files, state) = (files_in(&run.path("work")), stored_state(&run));
    let db = run.sql();
    let tables = "SELECT group_concat('DROP TABLE ' || name, ';') FROM sqlite_schema
                  WHERE type = 'table' AND name NOT IN ('events', 'files')";
    db.execute_batch(&db.query_row(tables, [], |row| row.get::<_, String>(0)).unwrap()).unwrap();
    for name in files.keys().filter(|&name| name != "out/_head.md") {
        fs::remove_file(run.path(&format!("work/{name}"))).unwrap();
    }
    run.sh("replay --check").refuses("the stored state is missing");
    run.sh("look view scheme").says("c/codes");
    run.sh("replay").ok();
    assert_eq!((files_in(&run.path("work")), stored_state(&run)), (files, state));
    run.sh("replay --check").ok();
}

#[test]
fn editing_a_rendered_file_changes_nothing_and_the_next_close_undoes_it() {
    let run = a_study();
    let part = "work/out/diary/A1-1.jsonl";
    run.write(part, run.read(part).replace("Metal", "Wooden"));
    run.write("work/out/diary/A1-2.jsonl", "{\"text\": \"forged\"}\n");
    run.sql().execute("UPDATE state SET json = replace(json, 'hill-choir:3', 'hill-choir:4') WHERE kind = 'homes'", []).unwrap();
    let said = run.sh("replay --check").refuses("out/diary/A1-1.jsonl was edited");
    assert!(
        said.contains("A1-2.jsonl comes from no event") && said.contains("record “homes"),
        "{said}"
    );
    assert!(!run.sh("diary --last 20").ok().contains("Wooden"));
    run.end_leg("");
    assert!(run.read(part).contains("Metal"));
    assert!(run.read("work/out/strays/diary/A1-2.jsonl").contains("forged"));
}

#[test]
fn replay_at_shows_the_scheme_at_any_past_event() {
    let run = a_study();
    let merge = run.bodies("diary.logged")[3]["seq"].as_u64().unwrap();
    let categories = |seq: u64| {
        let scheme = run.json(&format!("replay --at {seq}"))["scheme"].as_array().unwrap().clone();
        scheme
            .iter()
            .map(|row| format!("{} {}", row["category"].as_str().unwrap(), row["passages"]))
            .collect::<Vec<_>>()
    };
    assert_eq!(categories(merge - 1), ["c/codes 0", "c/keys 1"]);
    assert_eq!(categories(merge), ["c/codes 1"]);
    run.sh(&format!("look --at e/{} wiki keys", merge - 1)).says("r/hill-choir:3");
    run.sh("replay --at 9999").refuses("has not happened");
}

#[test]
fn the_diary_is_rendered_in_parts_of_1500_words_with_time_leg_and_position() {
    let run = Run::in_a_leg();
    for words in [1_000, 499, 1, 7] {
        run.call(&["log", "word ".repeat(words).trim_end()]).ok();
    }
    run.end_leg("");
    assert_eq!(run.read("work/out/diary/A1-1.jsonl").lines().count(), 3);
    let line = run.read("work/out/diary/A1-2.jsonl");
    let time = serde_json::from_str::<Value>(&line).unwrap()["t"].as_str().unwrap().to_owned();
    assert!(chrono::NaiveDateTime::parse_from_str(&time, "%Y-%m-%dT%H:%M:%S").is_ok(), "{time}");
    let fields = r#""stage": "A1", "leg": "A1a-01", "kind": "note", "ids": [], "text": "word word word word word word word""#;
    assert_eq!(line, format!("{{\"t\": \"{time}\", {fields}, \"seq\": 15}}\n"));
}

#[test]
fn a_writer_does_not_carry_on_over_a_tail_that_was_cut_under_its_projections() {
    let run = a_study();
    run.sql().execute("DELETE FROM events WHERE seq = (SELECT max(seq) FROM events)", []).unwrap();
    run.sh("log 'As if nothing happened'").exits(3, "its projections have seen");
}
