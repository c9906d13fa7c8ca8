//! The signed, hash-chained memory and audit trail of a long analysis.

mod content;
mod desk;
mod error;
mod exchange;
mod harness;
mod ledger;
mod projection;
mod protocol;
mod text;

pub use error::{Error, ErrorKind, Result};
