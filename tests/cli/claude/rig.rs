//! The real Claude Code, cut off from everything but a mock model.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::mock::Mock;
use crate::support::{QUESTION, Run, Said, legger};

/// Names the copy that `.ci/claude` installed. No other is ever looked for.
const PROGRAM: &str = "LEGGER_TEST_CLAUDE";

/// Set in the test's second process, the one inside the namespace.
const INSIDE: &str = "LEGGER_TEST_INSIDE";

/// The dummy credential.
pub const KEY: &str = "sk-ant-dummy-0123456789-not-a-real-key";

/// A run in the operator's home folder, with the model that its legs talk to.
pub struct Rig {
    pub run: Run,
    pub mock: Mock,
    pub claude: PathBuf,
}

/// Runs the calling test again in a network namespace of its own, and there calls `test`.
pub fn isolated<F: FnOnce(Rig)>(test: F) {
    let claude = env::var_os(PROGRAM).unwrap_or_else(|| panic!("set {PROGRAM}: see .ci/claude"));
    if env::var_os(INSIDE).is_some() {
        return test(Rig { run: Run::unmade(), mock: Mock::start(), claude: claude.into() });
    }
    // A closure's type is named `cli::MODULE::TEST::{{closure}}`.
    let name =
        std::any::type_name::<F>().trim_start_matches("cli::").trim_end_matches("::{{closure}}");
    let mut command = Command::new("unshare");
    if !rustix::process::geteuid().is_root() {
        command.arg("--map-root-user");
    }
    command.args(["--net", "sh", "-c", "ip link set lo up && exec \"$@\"", "sh"]);
    command.arg(env::current_exe().unwrap()).args([name, "--exact", "--ignored", "--nocapture"]);
    command.env_clear().env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin").env(INSIDE, "1");
    command.env(PROGRAM, Path::new(&claude).canonicalize().unwrap());
    Said::by(&mut command, b"").says("1 passed");
}

impl Rig {
    /// Makes the run from these stage files, by stage, and two rooms from a folder beside it.
    pub fn make(&self, stages: &[(&str, &str)]) {
        for (stage, text) in stages {
            self.run.write(&format!("../stages/STAGE-{stage}-test.md"), text);
        }
        for room in ["ward", "depot"] {
            self.run.write(
                &format!("../rooms/{room}.txt"),
                format!("The {room} keeps a green notebook.\n"),
            );
        }
        fs::create_dir_all(self.run.path("../shelves")).unwrap();
        let flags = ["--stages", "../stages", "--shelves", "../shelves"];
        self.run.call(&[&["init", ".", "--question", QUESTION], &flags[..]].concat()).ok();
        self.run.sh("add ../rooms").ok();
    }

    /// A `legger` command that starts Claude Code, as an operator who has signed in would run it.
    pub fn command(&self, line: &str) -> Command {
        let mut command = legger(&self.run.root());
        command.args(shlex::split(line).unwrap()).arg("--claude").arg(&self.claude);
        command.env("HOME", self.run.path("../")).env("ANTHROPIC_API_KEY", KEY);
        command.env("ANTHROPIC_BASE_URL", &self.mock.url);
        command
    }

    pub fn sh(&self, line: &str) -> Said {
        Said::by(&mut self.command(line), b"")
    }

    /// The stored transcripts' `of`, in order.
    pub fn transcripts(&self) -> Vec<String> {
        self.run
            .data("transcript.stored")
            .iter()
            .map(|data| data["of"].as_str().unwrap().into())
            .collect()
    }
}

/// Has `outer` run `inner`, which becomes its last arguments and gives it a folder and variables.
pub fn wrapping<'a>(outer: &'a mut Command, inner: &Command) -> &'a mut Command {
    let variables = inner.get_envs().filter_map(|(name, value)| Some((name, value?)));
    outer.arg(inner.get_program()).args(inner.get_args());
    outer.current_dir(inner.get_current_dir().unwrap()).env_clear().envs(variables)
}
