//! The `transcript` rule, on Claude Code's rows and on plain text.

use std::process::Command;

use serde_json::json;

use super::three_rooms;
use crate::support::{LEGGER, Run, Said};

/// A leg whose commands go through a real shell, and into a transcript as Claude Code writes one.
struct Session {
    run: Run,
    rows: Vec<String>,
}

impl Session {
    fn new() -> Self {
        Self { run: three_rooms(), rows: Vec::new() }
    }

    fn bash(&mut self, command: &str) {
        let path =
            format!("{}:/usr/bin:/bin", std::path::Path::new(LEGGER).parent().unwrap().display());
        let mut shell = Command::new("/bin/sh");
        shell
            .args(["-c", command])
            .current_dir(self.run.path("work"))
            .env_clear()
            .env("PATH", path);
        self.exchange(command, &Said::by(&mut shell, b"").ok());
    }

    fn exchange(&mut self, command: &str, output: &str) {
        let id = format!("toolu_{}", self.rows.len());
        let call =
            json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}});
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": output});
        for (kind, block) in [("assistant", call), ("user", result)] {
            self.rows.push(
                json!({"type": kind, "sessionId": "s", "message": {"content": [block]}})
                    .to_string(),
            );
        }
    }

    fn close(self) -> Run {
        close_with(&self.run, self.rows.join("\n"));
        self.run
    }
}

fn close_with(run: &Run, transcript: impl AsRef<[u8]>) {
    run.write("../session.jsonl", transcript);
    run.rewrite_head();
    run.all(&["done", "close --transcript ../session.jsonl"]);
}

#[test]
fn lines_typed_in_any_way_that_a_shell_allows_are_borne_out() {
    let mut session = Session::new();
    for command in [
        r#"legger log 'Zoë'\''s "list" costs $5' >/dev/null"#,
        "legger log - <<'EOF' >/dev/null\nFirst line,\n  and a second \\n one\nEOF",
        "legger room two --json",
        r#"for room in one two; do legger log "saw $room today" >/dev/null; done"#,
        "legger mint keys \"Who holds \\\"the\\\" keys\" --json",
        r#"echo '["log","in a batch"]' | legger batch"#,
        "echo 'legger log $(echo derisive | tr a-z b-za)' > note.sh",
        "sh note.sh > /dev/null",
        "legger log no --kind dropped --ids c/keys",
    ] {
        session.bash(command);
    }
    session.close().finds(&[]);
}

#[test]
fn a_line_that_was_only_shown_or_was_typed_in_other_words_is_not_borne_out() {
    let mut session = Session::new();
    session.bash("sh -c 'legger log scripted' >/dev/null");
    session.bash("legger log 'An honest line'");
    let slipped_in = session.run.log("A line slipped in");
    session.bash("legger diary");
    let receipt = session.run.sh("log 'What the ledger has'").ok();
    session.exchange("legger log 'What was typed'", &receipt);
    let found = session.close().finds(&[
        ("defect transcript", "slipped in"),
        ("defect transcript", "What the ledger has"),
    ]);
    assert_eq!(found[0]["events"], json!([slipped_in]));
}

#[test]
fn a_receipt_with_no_such_event_is_a_defect_unless_a_room_holds_it() {
    let mut session = Session::new();
    session.bash("legger room two");
    session.exchange(
        "legger log lost",
        "e/5 3fa9c2d17b21 logged note\ne/9999 3fa9c2d17b22 logged note",
    );
    session.close().finds(&[("defect transcript", ": “e/5 3fa9c2d17b21”, “e/9999 3fa9c2d17b22”")]);
}

#[test]
fn a_subagent_whose_transcript_was_not_stored_raises_no_alarm() {
    let mut session = Session::new();
    session.run.log("Before any helper");
    session.bash("legger log 'I hand this to a helper'");
    let call = json!({"type": "tool_use", "id": "toolu_a", "name": "Agent", "input": {"prompt": "Read on"}});
    session.rows.push(json!({"message": {"content": [call]}}).to_string());
    session.run.log("The helper's line");
    session.close().finds(&[("defect transcript", "Before any helper")]);
}

#[test]
fn reading_a_generated_file_is_a_note() {
    let mut session = Session::new();
    session.exchange("tail out/diary/A1-1.jsonl out/_head.md", "");
    session.close().finds(&[("note transcript", "verbs: out/diary/A1-1.jsonl")]);
}

#[test]
fn a_plain_transcript_counts_too_and_the_wrong_one_is_one_finding() {
    let run = three_rooms();
    run.log("Zoë keeps the keys");
    let session = "PS> legger log 'Zoë keeps\r\nthe keys'\r\n".to_owned()
        + &run.sh("log 'only its receipt'").ok();
    close_with(
        &run,
        Vec::from_iter(format!("\u{FEFF}{session}").encode_utf16().flat_map(u16::to_le_bytes)),
    );
    run.finds(&[]);
    run.all(&["open", "log 'the first line'", "log 'the second line'"]);
    close_with(&run, session);
    run.finds(&[("defect transcript", "none of the leg's 2 typed lines")]);
}
