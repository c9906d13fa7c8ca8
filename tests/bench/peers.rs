//! What legger is measured against: git, and the bare cost of the work that it cannot avoid.

use std::fs;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use rusqlite::{Connection, OpenFlags};

use crate::measure::{program, run, time};

/// Makes `folder/floor`, and a git repository there that signs its commits with an SSH key.
pub fn prepare(folder: &Path) {
    drop(fs::remove_dir_all(folder));
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join("floor.rs"), include_str!("floor.rs")).unwrap();
    run(program("rustc", folder).args(["-O", "--edition", "2024", "floor.rs"]));
    run(program("ssh-keygen", folder).args(["-q", "-t", "ed25519", "-N", "", "-f", "key"]));
    let public = fs::read_to_string(folder.join("key.pub")).unwrap();
    fs::write(folder.join("signers"), format!("a@example.org {public}")).unwrap();
    run(git(folder).args(["init", "-q"]));
    let settings = "[user]\nname = A\nemail = a@example.org\nsigningKey = key\n[core]\nfsync = all\n\
                    [gpg]\nformat = ssh\n[gpg \"ssh\"]\nallowedSignersFile = signers\n[gc]\nauto = 0\n";
    fs::write(folder.join(".git/config"), settings).unwrap();
    fs::write(folder.join("diary"), "").unwrap();
    run(git(folder).args(["add", "diary"]));
}

pub fn git(folder: &Path) -> Command {
    let mut git = program("git", folder);
    git.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
    git
}

/// Records one diary line as a signed commit.
pub fn signed_commit(folder: &Path) -> f64 {
    fs::write(folder.join("diary"), format!("{:?}", Instant::now())).unwrap();
    time(git(folder).args(["commit", "-q", "-S", "-a", "-m", "A diary line"]))
}

/// The seconds that git takes to check one signed commit.
pub fn signed_commit_check(folder: &Path) -> f64 {
    for _ in 0..50 {
        signed_commit(folder);
    }
    let start = Instant::now();
    assert_eq!(run(git(folder).args(["log", "-50", "--format=%G?"])), "G\n".repeat(50));
    start.elapsed().as_secs_f64() / 50.0
}

pub fn floor(folder: &Path) -> f64 {
    time(&mut program(folder.join("floor"), folder))
}

/// The seconds that one signature takes.
pub fn signing() -> f64 {
    let (key, start) = (SigningKey::from_bytes(&[1; 32]), Instant::now());
    for count in 0..20_000_u32 {
        black_box(key.sign(&[count as u8; 48]));
    }
    start.elapsed().as_secs_f64() / 20_000.0
}

fn ledger(run: &Path) -> Connection {
    let path: PathBuf = run.join("control/ledger.sqlite");
    Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY).unwrap()
}

/// Scans the events and checks their signatures with the library's own batch, and nothing else.
pub fn batch_and_scan(run: &Path) {
    use base64::Engine;
    let db = ledger(run);
    let key: String = db
        .query_row("SELECT body ->> '$.data.key' FROM events WHERE seq = 0", [], |row| row.get(0))
        .unwrap();
    let key = base64::prelude::BASE64_STANDARD.decode(key.splitn(3, '+').last().unwrap()).unwrap();
    let keys = [VerifyingKey::try_from(&key[1..]).unwrap(); 1024];
    let mut select = db.prepare("SELECT body, sig FROM events").unwrap();
    let signed = |row: &rusqlite::Row| {
        let id = blake3::hash(row.get_ref(0)?.as_bytes()?);
        Ok((
            [b"legger/event/v1\0", &id.as_bytes()[..]].concat(),
            Signature::from_bytes(&row.get(1)?),
        ))
    };
    let mut rows = select.query_map([], signed).unwrap().map(Result::unwrap).peekable();
    while rows.peek().is_some() {
        let (messages, signatures): (Vec<_>, Vec<_>) = rows.by_ref().take(keys.len()).unzip();
        let messages: Vec<&[u8]> = messages.iter().map(Vec::as_slice).collect();
        ed25519_dalek::verify_batch(&messages, &signatures, &keys[..messages.len()]).unwrap();
    }
}

/// The seconds that it takes to unpack and hash every stored row, on one core.
pub fn unpack_and_hash(run: &Path) -> f64 {
    let (db, start, mut unpacker) =
        (ledger(run), Instant::now(), zstd::bulk::Decompressor::new().unwrap());
    let mut select = db.prepare("SELECT codec, size, data FROM files").unwrap();
    let mut rows = select.query([]).unwrap();
    while let Some(row) = rows.next().unwrap() {
        let (size, data) =
            (row.get::<_, i64>(1).unwrap(), row.get_ref_unwrap(2).as_bytes().unwrap());
        black_box(match row.get_ref_unwrap(0).as_str().unwrap() {
            "zstd" => blake3::hash(&unpacker.decompress(data, size as usize).unwrap()),
            _ => blake3::hash(data),
        });
    }
    start.elapsed().as_secs_f64()
}

/// The bytes that the run's stored files take up.
pub fn stored_bytes(run: &Path) -> f64 {
    ledger(run).query_row("SELECT total(length(data)) FROM files", [], |row| row.get(0)).unwrap()
}
