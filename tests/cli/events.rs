//! `events`, and what it shares with every command that streams.

use std::process::Stdio;

use crate::support::*;

#[track_caller]
fn listed(run: &Run, filters: &str) -> Vec<u64> {
    let answer = run.json(&format!("events {filters}"));
    answer["events"]
        .as_array()
        .unwrap()
        .iter()
        .map(|event| event["seq"].as_u64().unwrap())
        .collect()
}

#[test]
fn an_event_is_listed_if_it_passes_every_filter() {
    let run = Run::in_a_leg();
    let [first, second] = ["100% (Zoë)", "100 Zoe"]
        .map(|line| run.json(&format!("log '{line}'"))["seq"].as_u64().unwrap());
    run.close_with("");
    assert_eq!(listed(&run, "--type leg").len(), 3);
    assert_eq!(listed(&run, "--type leg.closed"), [run.events() - 1]);
    assert_eq!(listed(&run, "--type le"), [0; 0]);
    assert_eq!(listed(&run, "--grep '0% (ZOË'"), [first]);
    assert_eq!(listed(&run, "--leg a1a-01 --actor analyst --type diary --last 1"), [second]);
    assert_eq!(listed(&run, "--from e/2 --to 4"), [2, 3, 4]);
    run.sh("export --format bundle -o ../bundle").ok();
    assert_eq!(listed(&run, "../bundle"), listed(&run, ""));
}

#[test]
fn a_clock_stepped_back_is_a_warning_and_hides_no_event() {
    let run = Run::bare();
    for day in ["2990-01-03", "2990-01-01", "2990-01-02"] {
        run.forge("pause.cleared", &format!("{day}T09:30:15.500000Z"));
    }
    run.sh("verify").says("the clock stepped back at e/2");
    assert_eq!(listed(&run, "--since 2990-01-02"), [1, 3]);
    assert_eq!(listed(&run, "--since 2990-01-01 --until 2990-01-02"), [2, 3]);
    assert_eq!(listed(&run, "--since '2990-01-01 09:30' --until 2990-01-01T10:30:15+01:00"), [2]);
    run.sh("events --since 01-02-03").exits(2, "write a time as");
}

#[test]
fn a_text_stays_on_its_line_and_moves_no_cursor() {
    let run = Run::bare();
    run.call(&["log", "red\u{1b}[31m\ne/9 forged"]).ok();
    assert_eq!(run.sh("events --from 1").says(r"red\u{1b}[31m e/9 forged").lines().count(), 1);
}

#[test]
fn a_closed_pipe_ends_a_listing_quietly() {
    let run = Run::bare();
    run.feed(&["log", "-"], "long ".repeat(100_000)).ok();
    for line in [["events", "--json"], ["export", "--json"]] {
        let mut command = legger(&run.root());
        let mut child =
            command.args(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let ended = child.wait_with_output().unwrap();
        assert_eq!((ended.status.code(), &*ended.stderr), (Some(0), &b""[..]));
    }
}
