//! A C2SP witness on loopback. It shares no code with the product, and cosigns only what is signed
//! by a key it knows and proved to extend the last seal it saw.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use sha2::{Digest, Sha256};
use tiny_http::{Response, Server};

/// The time in every cosignature: 2027-01-15T08:00:00Z.
const SECONDS: u64 = 1_800_000_000;

/// Serves until it is dropped.
pub struct MockWitness {
    server: Arc<Server>,
    state: Arc<Mutex<State>>,
    serving: Option<JoinHandle<()>>,
}

struct State {
    name: String,
    secret: SigningKey,
    logs: HashMap<String, Log>,
    next_answer: Option<(u16, String)>,
}

struct Log {
    key: VerifyingKey,
    size: u64,
    root: Vec<u8>,
}

impl MockWitness {
    pub fn start(name: &str) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let secret = SigningKey::from_bytes(&Sha256::digest(name).into());
        let state = State { name: name.into(), secret, logs: HashMap::new(), next_answer: None };
        let state = Arc::new(Mutex::new(state));
        let (requests, shared) = (server.clone(), state.clone());
        let serving = thread::spawn(move || {
            for mut request in requests.incoming_requests() {
                let body = std::io::read_to_string(request.as_reader()).unwrap();
                let mut state = shared.lock().unwrap();
                let answer = match (request.method().as_str(), request.url()) {
                    ("POST", "/add-checkpoint") => {
                        state.next_answer.take().or_else(|| state.add(&body))
                    }
                    _ => None,
                };
                let (status, answer) = answer.unwrap_or((400, "bad request".into()));
                request.respond(Response::from_string(answer).with_status_code(status)).unwrap();
            }
        });
        Self { server, state, serving: Some(serving) }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    /// Its public key, as a witness publishes it.
    pub fn key(&self) -> String {
        let state = self.state.lock().unwrap();
        format!(
            "{}+{}+{}",
            state.name,
            hex::encode(state.key_id()),
            BASE64.encode(state.typed_key())
        )
    }

    /// Agrees to witness the run with this public key.
    pub fn register(&self, run_key: &str) {
        let parts: Vec<_> = run_key.trim().splitn(3, '+').collect();
        let key = VerifyingKey::try_from(&BASE64.decode(parts[2]).unwrap()[1..]).unwrap();
        self.state
            .lock()
            .unwrap()
            .logs
            .insert(parts[0].into(), Log { key, size: 0, root: Vec::new() });
    }

    /// Gives this answer to the next request, whatever it is.
    pub fn answer_once(&self, status: u16, body: &str) {
        self.state.lock().unwrap().next_answer = Some((status, body.into()));
    }
}

impl Drop for MockWitness {
    fn drop(&mut self) {
        self.server.unblock();
        self.serving.take().map(JoinHandle::join);
    }
}

impl State {
    fn typed_key(&self) -> Vec<u8> {
        [&[4], &self.secret.verifying_key().as_bytes()[..]].concat()
    }

    fn key_id(&self) -> Vec<u8> {
        Sha256::digest([self.name.as_bytes(), b"\n", &self.typed_key()].concat())[..4].to_vec()
    }

    /// `None` is a malformed request.
    fn add(&mut self, request: &str) -> Option<(u16, String)> {
        let [head, note, signatures] = request.split("\n\n").collect::<Vec<_>>()[..] else {
            return None;
        };
        let [origin, size, root] = note.lines().collect::<Vec<_>>()[..] else { return None };
        let (size, root) = (size.parse::<u64>().ok()?, BASE64.decode(root).ok()?);
        let mut head = head.lines();
        let old =
            head.next()?.strip_prefix("old ")?.parse().ok().filter(|&old: &u64| old <= size)?;
        let proof = head.map(|hash| BASE64.decode(hash).ok()).collect::<Option<Vec<_>>>()?;
        let Some(log) = self.logs.get_mut(origin) else { return Some((404, "unknown log".into())) };
        let signed = signatures.strip_prefix(&format!("— {origin} "))?.split_once('\n')?.0;
        let signature = Signature::from_slice(BASE64.decode(signed).ok()?.get(4..)?).ok()?;
        if log.key.verify_strict(format!("{note}\n").as_bytes(), &signature).is_err() {
            return Some((403, "bad signature".into()));
        }
        if old != log.size {
            return Some((409, format!("{}\n", log.size)));
        }
        if old == size && root != log.root {
            return Some((409, "another root".into()));
        }
        if !log.grows_into(size, &root, &proof) {
            return Some((422, "bad proof".into()));
        }
        (log.size, log.root) = (size, root);
        let signature =
            self.secret.sign(format!("cosignature/v1\ntime {SECONDS}\n{note}\n").as_bytes());
        let cosignature =
            [&self.key_id()[..], &SECONDS.to_be_bytes(), &signature.to_bytes()].concat();
        Some((200, format!("— {} {}\n", self.name, BASE64.encode(cosignature))))
    }
}

impl Log {
    /// Checks a consistency proof by the steps of RFC 9162, 2.1.4.2.
    fn grows_into(&self, size: u64, root: &[u8], proof: &[Vec<u8>]) -> bool {
        if self.size == 0 || self.size == size {
            return proof.is_empty();
        }
        let node =
            |left: &[u8], right: &[u8]| Sha256::digest([&[1], left, right].concat()).to_vec();
        let mut path = self.size.is_power_of_two().then_some(&self.root).into_iter().chain(proof);
        let Some(seed) = path.next() else { return false };
        let (mut old_root, mut new_root) = (seed.clone(), seed.clone());
        let skipped = (self.size - 1).trailing_ones();
        let (mut old_last, mut new_last) = ((self.size - 1) >> skipped, (size - 1) >> skipped);
        for hash in path {
            if new_last == 0 {
                return false;
            }
            let mut levels = 1;
            if old_last % 2 == 1 || old_last == new_last {
                (old_root, new_root) = (node(hash, &old_root), node(hash, &new_root));
                levels += old_last.trailing_zeros();
            } else {
                new_root = node(&new_root, hash);
            }
            (old_last, new_last) = (old_last >> levels, new_last >> levels);
        }
        new_last == 0 && old_root == self.root && new_root == root
    }
}
