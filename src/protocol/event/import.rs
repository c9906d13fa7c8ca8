//! History brought in from an aggregator run. The ledger vouches for it only from the import on.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::protocol::id::Id;

/// A line of an imported diary. The text is the line as it was, a JSON object.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DiaryImported {
    /// The time that the line gives for itself.
    pub reported: Option<String>,
    /// The stage and the number in its file's name.
    pub stage: String,
    pub part: u64,
    pub kind: String,
    /// Its ids, in whatever shape they had.
    pub tags: Vec<String>,
    pub mentions: Vec<Id>,
    pub next: bool,
    pub words: u64,
}

/// A line of an imported read log. The text is the line as it was, a JSON object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ReadImported {
    /// The time that the line gives for itself.
    pub reported: Option<String>,
    /// The stage in its file's name.
    pub stage: String,
    pub log: ReadLog,
}

/// The two logs in which reads are rendered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ReadLog {
    Mem,
    Cite,
}
