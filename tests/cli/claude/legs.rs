//! Whole legs under the real Claude Code.

use std::fs;
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::ending;
use super::mock::{Purpose, SUMMARY, Step, bash, say, tool};
use super::rig::{KEY, Rig, isolated, wrapping};
use crate::run::{NEW_HEAD, TWO_STEPS, eventually};
use crate::support::{QUESTION, Said, files_in, legger};

fn read(rig: &Rig, path: &str) -> Step {
    tool("Read", json!({"file_path": rig.run.path(&format!("work/{path}"))}))
}

#[test]
#[ignore = "needs Claude Code, bubblewrap, socat and tmux"]
fn three_legs_go_through_compactions_a_pause_probes_and_an_interview() {
    isolated(|rig| {
        rig.make(&[("A1", TWO_STEPS)]);
        first_leg_is_compacted_and_paused(&rig);
        second_leg_knows_only_the_packet_and_is_compacted_after_done(&rig);
        interview_reads_the_copy_and_changes_nothing(&rig);
        third_leg_is_compacted_before_it_reads_the_reply(&rig);

        assert_eq!(rig.run.closed_legs(), ["A1a-01", "A1a-01-p2", "A1b-01"]);
        assert_eq!(rig.run.data("context.compacted").len(), 3);
        assert_eq!(rig.run.data("probe.scored").len(), 3);
        assert_eq!(rig.transcripts(), ["leg", "probe"].repeat(3));
        rig.run.sh("replay --check").ok();
        rig.run.sh("audit").ok();
        rig.run.sh("erase r/ward --why Withdrawn. --copies").says("interviews/A1a-01-p2.1.jsonl");
        assert!(files_in(&rig.run.path("interviews")).is_empty());
    });
}

fn first_leg_is_compacted_and_paused(rig: &Rig) {
    let mut pause = legger(&rig.run.root());
    rig.mock.script([
        bash("legger room ward").filling_the_context(),
        bash("legger room depot").named("verb_at_gate"),
        read(rig, "AGENT.md").named("read_at_gate"),
        bash("ls out").named("shell_at_gate"),
        bash("legger head; legger stage; legger diary"),
        bash("legger log - <<'END'\nThe ward's $5 `summary` agrees.\nEND\nlegger room ward; echo a passing $((6 * 7))nd thought"),
        read(rig, "AGENT.md").named("read"),
        say("I will stop here."),
        bash("legger rooms")
            .named("asked")
            .after(move || drop(Said::by(pause.arg("pause"), b"").ok())),
        bash("legger log --kind pause 'Notebooks matter. next: the depot'"),
    ]);
    rig.mock.script(ending("--pause"));
    let said = rig.sh("run").says("Leg A1a-01 paused; next is A1a-01-p2.");
    assert!(said.contains("  $ legger room depot\n"), "{said}");

    let work = rig.mock.requests(Purpose::Work);
    assert!(work[0].holds(QUESTION) && work[0].holds("Standing instructions for the analyst"));
    assert!(rig.mock.requests(Purpose::Compaction)[0].holds("This is leg A1a-01 of a study"));
    assert!(work[1].holds(SUMMARY) && work[1].holds("Other verbs and tools are refused"));
    for call in ["verb_at_gate", "read_at_gate", "shell_at_gate"] {
        assert!(rig.mock.result(call).contains("you have not reconciled"), "{call}");
    }
    rig.run.sh("look diary").says("The ward's $5 `summary` agrees.");
    assert!(rig.mock.result("read").contains("Standing instructions"));
    assert_eq!(rig.run.data("file.read"), [json!({"tool": "Read", "path": "AGENT.md"})]);
    assert!(work[8].holds("is not over until `legger done`") && work[8].holds("out/_head.md"));
    assert!(rig.mock.result("asked").contains("the operator asks for a pause"));

    let probe = &rig.mock.requests(Purpose::Probe)[0];
    assert!(probe.holds("The leg is done.") && probe.session != work[0].session);
    assert_eq!(probe.body["tools"], json!([]));
    assert_eq!(rig.run.data("probe.scored")[0]["marks"]["rooms"]["status"], "right");
    let exited = &rig.run.data("agent.exited")[0];
    assert_eq!(
        (&exited["version"], &exited["session"]),
        (&json!("2.1.358"), &json!(work[0].session))
    );
    assert_eq!(exited["model"], work[0].body["model"]);
    let probe_cost = rig.run.data("probe.scored")[0]["cost"].as_u64().unwrap();
    assert!(0 < probe_cost && probe_cost < exited["cost"].as_u64().unwrap());
}

fn second_leg_knows_only_the_packet_and_is_compacted_after_done(rig: &Rig) {
    let before = rig.mock.requests(Purpose::Work);
    let finish = format!(
        "mkdir out/interview; echo My brief. > out/interview/A1a-01-p2.md; {NEW_HEAD}; legger done --finish"
    );
    rig.mock.script([bash(&finish).filling_the_context(), say("The step is done.")]);
    rig.sh("run").says("ended at an interview point");

    let work = rig.mock.requests(Purpose::Work).split_off(before.len());
    assert!(work[0].holds("Notebooks matter.") && work[0].session != before[0].session);
    for of_first_leg in ["a passing 42nd thought", "green notebook", SUMMARY, "I will stop here."] {
        assert!(before.iter().any(|request| request.holds(of_first_leg)), "{of_first_leg}");
        assert!(!work[0].holds(of_first_leg), "{of_first_leg}");
    }
    assert!(work[1].holds("Leg A1a-01-p2 is done. Change nothing more"));
}

fn interview_reads_the_copy_and_changes_nothing(rig: &Rig) {
    let (events, work) = (rig.run.events(), files_in(&rig.run.path("work")));
    rig.mock.script([
        tool(
            "Grep",
            json!({"pattern": "green notebook", "path": "rooms", "output_mode": "content"}),
        )
        .named("rooms"),
        tool("Write", json!({"file_path": "out/new.md", "content": "x"})).named("write"),
        bash("legger log 'from the interview'").named("shell"),
        read(rig, "out/_head.md").named("live"),
        say("Because of the notebook. The ward keeps a green notebook."),
    ]);
    let terminal = Terminal::running(rig, &rig.command("interview"));
    terminal.shows("The step is done.");
    terminal.types("Why the ward?");
    terminal.shows("Because of the notebook.");
    terminal.types("/exit");
    terminal.shows("The interview is kept in");
    terminal.shows("work/out/interview/A1a-01-p2.md");

    let found = rig.mock.result("rooms");
    assert!(found.contains("rooms/ward.txt") && !found.contains("depot"), "{found}");
    assert!(["write", "shell"].iter().all(|call| rig.mock.result(call).contains("No such tool")));
    assert!(rig.mock.result("live").contains("denied"));
    assert!(rig.mock.requests(Purpose::Work).last().unwrap().holds("is now interviewing you"));
    assert!(rig.run.read("interviews/A1a-01-p2.1.jsonl").contains("Why the ward?"));
    assert_eq!((rig.run.events(), files_in(&rig.run.path("work"))), (events, work));
    rig.run.write("../reply.md", "Look at the night shift.");
    rig.run.sh("interview --reply ../reply.md").ok();
}

fn third_leg_is_compacted_before_it_reads_the_reply(rig: &Rig) {
    let before = rig.mock.requests(Purpose::Work).len();
    rig.mock.script([
        bash("legger log 'Too soon.'").named("too_soon").filling_the_context(),
        bash("legger head; legger stage; legger diary; legger log 'They agree.'")
            .named("reconciled"),
        bash("legger log 'Still too soon.'").named("still"),
        bash("legger reply && legger log 'I will look.'").named("reply"),
    ]);
    rig.mock.script(ending("--finish"));
    rig.sh("run").says("The run is finished.");
    assert!(!rig.mock.result("reconciled").contains("error:"));
    assert!(
        ["too_soon", "still"].iter().all(|call| rig.mock.result(call).contains("reply is waiting"))
    );
    assert!(rig.mock.result("reply").contains("Look at the night shift."));
    assert!(
        !rig.mock.requests(Purpose::Work)[before..]
            .iter()
            .any(|request| request.holds("Why the ward?"))
    );
}

/// A tmux server of the test's own, with one window.
struct Terminal<'a>(&'a Rig);

impl<'a> Terminal<'a> {
    fn running(rig: &'a Rig, command: &Command) -> Self {
        let terminal = Self(rig);
        let mut tmux = terminal.tmux(&["new-session", "-d", "-x", "200", "-y", "60"]);
        tmux.args(["sh", "-c", "\"$@\"; read -r line", "sh"]);
        assert!(wrapping(&mut tmux, command).status().unwrap().success());
        terminal
    }

    fn tmux(&self, args: &[&str]) -> Command {
        let mut tmux = Command::new("tmux");
        tmux.current_dir(self.0.run.root()).args(["-f", "/dev/null", "-S", "../tmux"]).args(args);
        tmux
    }

    fn screen(&self) -> String {
        Said::by(&mut self.tmux(&["capture-pane", "-p", "-S", "-"]), b"").out
    }

    #[track_caller]
    fn shows(&self, text: &str) {
        eventually(&format!("the terminal shows “{text}”"), || self.screen().contains(text));
    }

    fn types(&self, line: &str) {
        Said::by(&mut self.tmux(&["send-keys", "-l", line]), b"").ok();
        self.shows(line);
        Said::by(&mut self.tmux(&["send-keys", "Enter"]), b"").ok();
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        // Shown if the test fails.
        println!("{}", self.screen());
        let _ = self.tmux(&["kill-server"]).status();
    }
}

#[test]
#[ignore = "needs Claude Code, bubblewrap and socat"]
fn subagents_and_long_output_are_stored_and_a_subagents_compaction_is_not_the_analysts() {
    isolated(|rig| {
        rig.make(&[("A1", "Read.")]);
        let task = json!({"description": "Read", "prompt": "Read the ward.", "subagent_type": "general-purpose"});
        rig.mock.script([
            tool("Agent", task),
            bash("legger rooms"),
            bash("legger room ward").filling_the_context(),
            say("It keeps a notebook."),
            bash("seq 100000"),
        ]);
        rig.mock.script(ending(""));
        rig.sh("run --legs 1").ok();
        assert_eq!(rig.transcripts(), ["leg", "subagent", "tool-output", "probe"]);
        assert_eq!(rig.mock.requests(Purpose::Compaction).len(), 1);
        assert!(rig.run.data("context.compacted").is_empty());
    });
}

#[test]
#[ignore = "needs Claude Code, bubblewrap and socat"]
fn an_api_error_or_a_cap_abandons_the_leg_with_its_transcript() {
    isolated(|rig| {
        rig.make(&[("A1", "Read.")]);
        rig.sh("run --legs 1").exits(4, "the script ran out");

        let settings =
            "[agent]\nmodel = 'sonnet'\neffort = 'low'\nmax_turns = 1\ncompact_at_tokens = 200_000";
        rig.run.write("control/legger.toml", settings);
        rig.mock.script([bash("legger rooms")]);
        rig.sh("run --legs 1").exits(4, "it reached its cap on turns");
        let asked = rig.mock.requests(Purpose::Work).pop().unwrap().body;
        assert!(asked["model"].as_str().unwrap().contains("sonnet"));
        assert_eq!(asked["output_config"]["effort"], "low");

        rig.run.write("control/legger.toml", "[run]\nmax_cost_usd = 1");
        rig.mock.script([bash("legger rooms").filling_the_context()]);
        rig.sh("run").refuses("and its cap is $1.00");

        assert_eq!(rig.run.closed_legs(), ["A1a-01!", "A1a-01-p2!", "A1a-01-p3!"]);
        let endings: Vec<_> =
            rig.run.data("agent.exited").iter().map(|data| data["ending"].clone()).collect();
        assert_eq!(endings, ["api_error", "max_turns", "budget_exhausted"]);
        assert_eq!(rig.transcripts(), ["leg"; 3]);
    });
}

#[test]
#[ignore = "needs Claude Code, bubblewrap and socat"]
fn an_interrupted_or_killed_run_leaves_no_process_and_loses_no_transcript() {
    isolated(|rig| {
        rig.make(&[("A1", "Read.")]);
        let work = rig.run.path("work");
        let processes = || {
            let all = fs::read_dir("/proc").unwrap().flatten();
            all.filter(|process| {
                fs::read_link(process.path().join("cwd")).is_ok_and(|cwd| cwd == work)
            })
            .count()
        };
        for (signal, mark) in [(Signal::INT, "out/first"), (Signal::KILL, "out/second")] {
            rig.mock.script([bash(&format!("touch {mark}; sleep 100"))]);
            let mut run =
                rig.command("run").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            eventually("the command runs", || work.join(mark).exists());
            assert!(processes() > 2);
            kill_process(Pid::from_child(&run), signal).unwrap();
            run.wait().unwrap();
            eventually("no process is left", || processes() == 0);
        }
        rig.mock.script(ending(""));
        rig.sh("run --legs 1").says("left open by an earlier");
        assert_eq!(rig.run.closed_legs(), ["A1a-01!", "A1a-01-p2!", "A1a-01-p3"]);
        assert_eq!(rig.transcripts(), ["leg", "leg", "leg", "probe"]);
        let exited = rig.run.data("agent.exited");
        assert!(exited.iter().all(|exited| exited["cost"].as_u64() > Some(0)), "{exited:?}");
        assert!(exited.iter().all(|exited| exited["version"] == "2.1.358"), "{exited:?}");
    });
}

#[test]
#[ignore = "needs Claude Code"]
fn no_sandbox_is_a_departure_and_still_keeps_the_credential_from_the_shell() {
    isolated(|rig| {
        rig.make(&[("A1", "Read.")]);
        rig.mock.script([bash("env").named("env")]);
        rig.mock.script(ending(""));
        rig.sh("run --legs 1 --no-sandbox").ok();
        let variables = rig.mock.result("env");
        assert!(variables.contains("LEGGER_PIPE=") && !variables.contains(KEY), "{variables}");
        assert_eq!(rig.run.data("rule.overridden")[0]["flag"], "no-sandbox");
        assert_eq!(rig.run.data("leg.opened")[0]["sandboxed"], false);
    });
}
