//! Headless Chromium, driven over its debugging pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

const FLAGS: &str = "--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync";

pub struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
    session: Value,
    calls: u64,
    /// What the browser has reported unasked, such as a request or a breach of the page's policy.
    pub events: Vec<Value>,
    _profile: TempDir,
}

impl Browser {
    pub fn showing(page: &Path, width: u64) -> Self {
        let profile = tempfile::tempdir().unwrap();
        // Chromium reads descriptor 3 and writes descriptor 4.
        let mut process = Command::new("/bin/sh")
            .args(["-c", "exec chromium \"$@\" 3<&0 4>&1 </dev/null >/dev/null 2>&1", "sh"])
            .args(FLAGS.split_whitespace())
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .args(rustix::process::geteuid().is_root().then_some("--no-sandbox"))
            .env_clear()
            .envs([("PATH", std::env::var_os("PATH").unwrap()), ("HOME", profile.path().into())])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let mut it = Self {
            process,
            answers,
            session: Value::Null,
            calls: 0,
            events: Vec::new(),
            _profile: profile,
        };
        let target =
            it.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        it.session = it.call("Target.attachToTarget", json!({"targetId": target, "flatten": true}))
            ["sessionId"]
            .take();
        for domain in ["Page", "Log", "Network", "Runtime"] {
            it.call(&format!("{domain}.enable"), json!({}));
        }
        let screen =
            json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        it.call("Emulation.setDeviceMetricsOverride", screen);
        it.events.clear();
        it.call("Page.navigate", json!({"url": format!("file://{}", page.display())}));
        while it.eval("location.protocol + document.readyState") != "file:complete" {}
        it
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut call = json!({"id": self.calls, "method": method, "params": params});
        if !self.session.is_null() {
            call["sessionId"] = self.session.clone();
        }
        write!(self.process.stdin.as_mut().unwrap(), "{call}\0").expect("chromium is on the PATH");
        loop {
            let mut message = Vec::new();
            self.answers.read_until(0, &mut message).unwrap();
            message.pop().expect("chromium is on the PATH, and answers");
            let mut message: Value = serde_json::from_slice(&message).unwrap();
            if message["id"] == self.calls {
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    /// The value of an expression, once the page has settled.
    #[track_caller]
    pub fn eval(&mut self, expression: &str) -> Value {
        let expression = format!("new Promise(requestAnimationFrame).then(() => ({expression}))");
        let asked = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut answer = self.call("Runtime.evaluate", asked);
        assert!(answer["exceptionDetails"].is_null(), "{answer}");
        answer["result"]["value"].take()
    }
}

impl Drop for Browser {
    /// Chromium ends when its pipe does.
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        drop(self.process.wait());
    }
}
