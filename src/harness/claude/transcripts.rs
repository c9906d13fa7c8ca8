//! Finding what Claude Code wrote down about a session.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::environment::Environment;
use crate::error::{Doing, Result};

/// A session's records, as Claude Code wrote them but for credentials.
#[derive(Default)]
pub struct Records {
    /// The session's own transcript, in JSON Lines. A session that never started has none.
    pub main: Option<Vec<u8>>,
    /// Subagents' transcripts and output too long to show, by path: `subagents/agent-ID.jsonl`.
    pub side: Vec<(String, Vec<u8>)>,
}

/// Reads the records of `session` from the config folder.
pub fn read(config: &Path, session: &str, environment: &Environment) -> Result<Records> {
    let Some(main) = find(config, session) else { return Ok(Records::default()) };
    let read =
        |path: &Path| fs::read(path).map(|text| environment.scrub(&text)).doing("read", path);
    let folder = main.with_extension("");
    let mut side = Vec::new();
    for entry in WalkDir::new(&folder).sort_by_file_name().into_iter().flatten() {
        if entry.file_type().is_file() {
            let name = entry.path().strip_prefix(&folder).expect("the walk stays in its folder");
            side.push((name.to_string_lossy().into_owned(), read(entry.path())?));
        }
    }
    Ok(Records { main: Some(read(&main)?), side })
}

/// Looks in every project's folder, since its name is made from a path that may have changed.
fn find(config: &Path, session: &str) -> Option<PathBuf> {
    let projects = fs::read_dir(config.join("projects")).ok()?.flatten();
    projects
        .map(|project| project.path().join(format!("{session}.jsonl")))
        .find(|path| path.is_file())
}
