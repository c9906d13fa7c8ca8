//! The signed, hash-chained memory and audit trail of a long analysis.

mod cli;
mod content;
mod desk;
mod error;
mod exchange;
mod harness;
mod ledger;
mod projection;
mod protocol;
mod text;

#[doc(hidden)]
pub use cli::main;
pub use error::{Error, ErrorKind, Result};
