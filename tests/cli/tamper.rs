//! What someone can do with a run's files: copy them, search them, and sign with its key.

use std::fs;
use std::path::Path;
use std::process::Command;

use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use ed25519_dalek::{Signer, SigningKey};
use serde_json::{Value, json};

use crate::support::*;

/// A sentence that only r/hill-choir has, on its line 7.
pub const HER_WORDS: &str = "It felt like leaving a child at a bus stop";

impl Run {
    /// The run's folder as it is now, in a scratch folder of its own.
    pub fn copy(&self) -> Self {
        let copy = Self::unmade();
        let mut cp = Command::new("cp");
        Said::by(cp.arg("-a").arg(self.root().join(".")).arg(copy.root()), b"").ok();
        copy
    }

    /// Saves what a command prints beside the run, as `../NAME`.
    pub fn save(&self, name: &str, line: &str) -> String {
        let printed = self.sh(line).ok();
        self.write(&format!("../{name}"), &printed);
        printed
    }

    pub fn set(&self, settings: &str) {
        self.write("control/legger.toml", settings);
    }

    /// Opens a leg, logs a line in it and closes it. Returns what the close printed.
    #[track_caller]
    pub fn work_a_leg(&self, line: &str) -> String {
        self.sh("open").ok();
        self.call(&["log", line]).ok();
        self.close_with("")
    }

    /// Ends the open leg and closes it with these flags. Returns what the close printed.
    #[track_caller]
    pub fn close_with(&self, flags: &str) -> String {
        self.rewrite_head();
        self.sh("done").ok();
        self.sh(&format!("close {flags}")).ok()
    }

    /// A closed leg that has put [`HER_WORDS`] in every sort of place.
    pub fn quoting() -> Self {
        let run = Self::with_stages(&[("A1", "+++\nnotes = true\n+++\nRead.")]);
        run.sh("open").ok();
        let quoting = format!("log '“{HER_WORDS}” (r/hill-choir:7)'");
        let calls = [
            "room hill-choir",
            "cite hill-choir 'leaving a child'",
            "note hill-choir --write 'She could not step down.'",
            "mint duty 'What keeps a volunteer in place'",
            "place r/hill-choir:7 duty --quote 'a bus stop'",
            &quoting,
            "log 'An unrelated remark'",
        ];
        let transcript =
            calls.map(|call| format!("{}\n", json!({"tool_result": run.sh(call).ok()})));
        run.write("../session.jsonl", transcript.concat());
        run.sh("cite hill-choir 'like leaving a kid at a bus stop'").refuses("");
        run.write(
            "work/out/memo.md",
            format!("My own thought.\n> {HER_WORDS}.\nAnother thought.\n"),
        );
        run.close_with("--transcript ../session.jsonl");
        run
    }

    /// Appends an event as the key's holder could, with a program of their own.
    pub fn forge(&self, kind: &str, time: &str) {
        let key = self.read("control/signing.key");
        let seed = BASE64.decode(key.trim().splitn(5, '+').last().unwrap()).unwrap();
        let (db, last) = (self.sql(), "SELECT seq + 1, body FROM events ORDER BY seq DESC");
        let (seq, tip): (i64, String) = db.query_row(last, [], |row| row.try_into()).unwrap();
        let prev = blake3::hash(tip.as_bytes()).to_string();
        let body = json!({"actor": "operator", "data": {}, "prev": prev, "seq": seq, "time": time, "type": kind, "v": 1});
        let id = blake3::hash(body.to_string().as_bytes());
        let signer = SigningKey::try_from(&seed[1..]).unwrap();
        let sig = signer.sign(&[b"legger/event/v1\0", &id.as_bytes()[..]].concat()).to_bytes();
        db.execute(
            "INSERT INTO events (seq, body, sig) VALUES (?, ?, ?)",
            (seq, body.to_string(), sig),
        )
        .unwrap();
    }

    /// The code of the failure that `verify` must find with these arguments.
    #[track_caller]
    pub fn failure(&self, arguments: &str) -> String {
        let said = self.sh(&format!("verify {arguments} --json"));
        let verdict = said.json();
        assert_eq!((said.code, &verdict["intact"]), (3, &Value::Bool(false)), "{verdict}");
        verdict["error"]["code"].as_str().unwrap().to_owned()
    }
}

/// Whether a file holds these words, plainly or in a zstd frame anywhere inside it.
pub fn holds(file: &Path, words: &str) -> bool {
    let has = |bytes: &[u8]| memchr::memmem::find(bytes, words.as_bytes()).is_some();
    let bytes = fs::read(file).unwrap();
    let mut frames = memchr::memmem::find_iter(&bytes, b"\x28\xB5\x2F\xFD");
    let unpacked = |frame: &[u8]| {
        let mut plain = Vec::new();
        let mut decoder = zstd::Decoder::new(frame).unwrap().single_frame();
        // A frame that runs on in another page of the database gives what it can.
        let _ = std::io::copy(&mut decoder, &mut plain);
        plain
    };
    has(&bytes) || frames.any(|start| has(&unpacked(&bytes[start..])))
}

/// The files below a folder that hold these words.
pub fn holders(folder: &Path, words: &str) -> Vec<String> {
    files_in(folder).into_keys().filter(|name| holds(&folder.join(name), words)).collect()
}

/// The `git` program, with no configuration of this machine's.
pub fn git(folder: &Path, line: &str) -> Said {
    let mut git = Command::new("git");
    git.current_dir(folder)
        .env_clear()
        .env("PATH", "/usr/bin:/bin")
        .env("GIT_CONFIG_NOSYSTEM", "1");
    git.args(["-c", "user.name=Reviewer", "-c", "user.email=reviewer@example.org"]);
    Said::by(git.args(shlex::split(line).unwrap()), b"")
}
