//! A file as people really save or type it gives the clean file's result, or names the cause.

use std::fmt::Debug;

use crate::support::Run;

/// Asserts that `read` gives `expected` for the text as it is, and as Windows programs save it.
#[track_caller]
fn however_saved<T: PartialEq<E> + Debug, E: Debug>(
    text: &str,
    expected: E,
    read: impl Fn(&[u8]) -> T,
) {
    let windows = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    let utf16 = |unit: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(unit).collect();
    let saves: [(&str, Vec<u8>); 4] = [
        ("clean", text.into()),
        ("BOM, CRLF, no last newline", windows.trim_end().into()),
        ("UTF-16 LE", utf16(u16::to_le_bytes)),
        ("UTF-16 BE", utf16(u16::to_be_bytes)),
    ];
    for (how, bytes) in saves {
        assert_eq!(read(&bytes), expected, "{how}");
    }
}

const STAGE: &str = "control/stages/STAGE-A1-test.md";
const SETTINGS: &str = "control/legger.toml";

#[test]
fn a_head() {
    let run = Run::in_a_leg();
    let verdict = "The head has 3 words, and every id in it resolves.";
    however_saved("r/hill-choir\nhas Zoë\n", verdict, |bytes| {
        run.write("work/out/_head.md", bytes);
        run.sh("validate").ok().lines().next().unwrap().to_owned()
    });
}

#[test]
fn a_stage_file() {
    however_saved("+++\n[[steps]]\nname = \"é\"\n+++\n", "A1é-01", |bytes| {
        let run = Run::with_stages(&[("A1", "Read.")]);
        run.write(STAGE, bytes);
        run.json("status")["next_leg"].take()
    });
}

#[test]
fn the_settings() {
    let run = Run::built_in();
    however_saved("[agent]\nmodel = \"Zoë\"\nmax_turns = 3\n", 0, |bytes| {
        run.write(SETTINGS, bytes);
        run.sh("status").code
    });
    however_saved("[agent]\n\nmax_turns = 0\n", true, |bytes| {
        run.write(SETTINGS, bytes);
        run.sh("status").err.contains("legger.toml:3: a cap must be more than 0")
    });
}

#[test]
fn a_batch() {
    however_saved("[\"log\", \"one\"]\n[\"log\", \"Zoë\"]\n", ["one", "Zoë"], |bytes| {
        let run = Run::bare();
        run.feed(&["batch"], bytes).ok();
        let diary = run.sh("diary").ok();
        diary
            .lines()
            .filter_map(|line| Some(line.split_once(" | ")?.1.to_owned()))
            .collect::<Vec<_>>()
    });
}

#[test]
fn the_answers_to_a_probe_and_a_reply() {
    let answers = "goal: how volunteer groups hand work over\nnext: Zoë's altos\n";
    however_saved(answers, ["right", "right"], |bytes| {
        let run = Run::in_a_leg();
        run.write("../saved.md", bytes);
        run.sh("log \"next: Zoë's altos\"").ok();
        run.rewrite_head();
        for line in ["done", "close --answers ../saved.md", "interview --reply ../saved.md", "open"]
        {
            run.sh(line).ok();
        }
        run.sh("reply").says(&format!("\n\n{answers}"));
        let marks = &run.bodies("probe.scored")[0]["data"]["marks"];
        ["goal", "next"].map(|question| marks[question]["status"].clone())
    });
}

#[test]
fn a_seal() {
    let run = Run::bare();
    however_saved(&run.sh("seal").ok(), 1, |bytes| {
        run.write("../saved.seal", bytes);
        run.json("verify --seal ../saved.seal")["sealed_through"].take()
    });
}

#[test]
fn a_character_that_looks_like_the_right_one_is_named() {
    let run = Run::in_a_leg();
    run.feed(&["batch"], "[“log”, “one”]").refuses("curly quotes");
    run.write(SETTINGS, "[agent]\nmodel\u{A0}= \"opus\"\n");
    run.sh("status").refuses("no-break or wide space");
    run.write(SETTINGS, "");
    run.write(STAGE, "+++\nkinds = [“puzzle”]\n+++\n");
    run.sh("status").refuses("curly quotes");
    run.write(STAGE, "+++\n\ninputs = [\"out\\notes.md\"]\n+++\n");
    run.sh("status").refuses(r"test.md:3: “out\notes.md” is not a path");
}

#[test]
fn a_rule_outside_a_header_is_not_taken_for_prose() {
    let run = Run::with_stages(&[("A1", "Read.")]);
    for stage in [
        "# Title\n+++\nwithholds = [\"mint\"]\n+++\n",
        "```toml\n+++\nnotes = true\n+++\n```\n",
        "\n---\nwithholds:\n  - mint\n---\n",
        "\n\n[[steps]]\nname = \"a\"\n",
    ] {
        run.write(STAGE, stage);
        run.sh("open")
            .refuses("test.md:3: this looks like a rule, but the file does not start with");
    }
    run.write(STAGE, "---\ntitle: Reading\n---\nnotes: keep them short\n");
    run.sh("open").ok();
}
