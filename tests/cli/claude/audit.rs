//! The audit's `transcript` rule, on transcripts that the real Claude Code wrote.

use serde_json::json;

use super::ending;
use super::mock::{bash, say, tool};
use super::rig::isolated;

#[test]
#[ignore = "needs Claude Code, bubblewrap and socat"]
fn a_real_transcript_bears_out_every_line_but_one_slipped_in() {
    isolated(|rig| {
        rig.make(&[("A1", "Read.")]);
        let task = json!({"description": "Read", "prompt": "Read the ward.", "subagent_type": "general-purpose"});
        let root = rig.run.root();
        let slip_in = move || {
            let mut operator = crate::support::legger(&root);
            operator.env("LEGGER_PIPE", std::fs::read_to_string(root.join("work/pipe")).unwrap());
            crate::support::Said::by(operator.args(["log", "Slipped in"]), b"").ok();
        };
        rig.mock.script([
            tool("Agent", task),
            bash("legger log 'A helper’s \"own\" line' >/dev/null"),
            say("I have logged it."),
            bash("legger log - <<'EOF' >/dev/null\nZoë's line,\nin two parts\nEOF"),
            bash("for room in ward depot; do legger log \"saw $room today\" >/dev/null; done"),
            bash("legger room ward"),
            bash("printf %s \"$LEGGER_PIPE\" > pipe"),
            bash("legger diary --json").after(slip_in),
            bash("echo e/4 0123456789ab logged note"),
        ]);
        rig.mock.script(ending(""));
        rig.sh("run --legs 1").ok();
        let listing = rig.run.sh("audit --all").refuses("“Slipped in”");
        assert!(listing.contains("no such event: “e/4 0123456789ab”"), "{listing}");
        assert_eq!(listing.matches(": transcript ").count(), 2, "{listing}");
    });
}
