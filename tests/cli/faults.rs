//! A kill, a failing disk and a full disk, at each write and sync that a command makes.

use std::process::Command;

use crate::support::*;
use crate::tamper::*;

const CALLS: [&str; 5] = ["write", "pwrite64", "ftruncate", "fsync", "fdatasync"];
/// What strace is to inject, and whether at every later call too: a full disk stays full.
const FAULTS: [(&str, &str); 3] = [("signal=KILL", ""), ("error=EIO", ""), ("error=ENOSPC", "+")];

/// As small a run as has a leg, since every case starts from a copy of it.
fn in_a_leg() -> Run {
    let run = Run::unmade();
    run.write("../stages/STAGE-A1-test.md", "Read.");
    run.write("../room.txt", HER_WORDS);
    for line in
        ["init . --question Why --stages ../stages", "add ../room.txt", "open", "log earlier"]
    {
        run.sh(line).ok();
    }
    run
}

fn traced(run: &Run, options: &[String], line: &[&str], input: &str) -> Said {
    let mut strace = Command::new("strace");
    strace.current_dir(run.root()).env_clear().env("PATH", "/usr/bin:/bin");
    Said::by(strace.args(["-o", "../trace"]).args(options).arg(LEGGER).args(line), input.as_bytes())
}

/// Breaks `line` at each call in turn. Every time, the ledger must verify with all of the
/// command's events or none, and with all if it answered; and running it again must finish it.
fn survives(start: &Run, line: &[&str], input: &str, is_finished: impl Fn(&Run) + Sync) {
    let whole = start.copy();
    traced(&whole, &[format!("--trace={}", CALLS.join(","))], line, input).ok();
    let (before, after, trace) = (start.events(), whole.events(), whole.read("../trace"));
    let count = |call| trace.lines().filter(|line| line.starts_with(&format!("{call}("))).count();
    let calls: Vec<_> =
        CALLS.iter().flat_map(|call| (1..=count(call)).map(move |nth| (call, nth))).collect();
    assert!(after > before && calls.len() > 4, "{trace}");
    let inject = |(fault, later): (&str, &str)| {
        for (call, nth) in &calls {
            let (run, case) = (start.copy(), format!("--inject={call}:{fault}:when={nth}{later}"));
            let said = traced(&run, &[format!("--trace={call}"), case.clone()], line, input);
            let verdict = run.json("verify");
            let allowed = match said.code {
                0 => &[after][..],
                4 | -1 => &[before, after],
                _ => &[],
            };
            let events = verdict["events"].as_u64().filter(|_| verdict["intact"] == true);
            assert!(
                events.is_some_and(|events| allowed.contains(&events)),
                "{case}: {said:?} {verdict}"
            );
            let again = run.feed(line, input);
            let replayed = run.json("replay --check");
            assert!(again.code == 0 && replayed["matches"] == true, "{case}: {again:?} {replayed}");
            assert_eq!(replayed["events"], after, "{case}");
            is_finished(&run);
        }
    };
    std::thread::scope(|scope| _ = FAULTS.map(|fault| scope.spawn(move || inject(fault))));
}

#[test]
#[ignore = "needs strace"]
fn an_append_survives() {
    survives(&in_a_leg(), &["log", "later", "--once", "k"], "", |_| ());
}

#[test]
#[ignore = "needs strace"]
fn a_batch_survives() {
    let batch = "[\"mint\",\"duty\",\"What keeps one\"]\n[\"log\",\"later\"]\n";
    survives(&in_a_leg(), &["batch", "--once", "k"], batch, |_| ());
}

#[test]
#[ignore = "needs strace"]
fn a_close_survives() {
    let run = in_a_leg();
    run.rewrite_head();
    run.sh("done").ok();
    survives(&run, &["close"], "", |run| {
        assert!(files_in(&run.path("control/seals")).keys().any(|name| name.ends_with(".seal")));
    });
}

#[test]
#[ignore = "needs strace"]
fn an_erasure_survives() {
    let run = in_a_leg();
    run.write("work/out/memo.md", format!("Mine.\n{HER_WORDS}\n"));
    run.call(&["log", HER_WORDS]).ok();
    run.close_with("");
    survives(&run, &["erase", "r/room", "--why", "withdrew", "--copies"], "", |run| {
        assert_eq!(holders(&run.root(), "bus stop"), [""; 0]);
    });
}
