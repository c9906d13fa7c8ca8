//! Signed events, verification and seals. This layer knows no diary or leg.
//!
//! A [`Ledger`] takes [`Draft`]s through a [`Writing`] and gives them back as [`Row`]s. A [`Seal`]
//! fixes its history at one size, a [`Witness`] vouches for a seal, and verifying answers with a
//! [`Verdict`]. `docs/format.md` has the bytes, and `docs/threat-model.md` what they prove.

mod canonical;
mod database;
mod disk;
mod event;
mod export;
mod fault;
mod history;
mod key;
mod merkle;
mod proof;
mod row;
mod seal;
#[cfg(test)]
mod tests;
mod verify;
mod witness;
mod writing;

pub use database::Ledger;
pub use disk::write_new;
pub use event::{Actor, Body, Draft, EventId};
pub use export::{Exported, Withheld};
pub use key::{PublicKey, Signer, WitnessKey};
pub use row::Row;
pub use seal::Seal;
pub use verify::{Depth, Options, Progress, Verdict, verify_file, verify_lines, verify_stream};
pub use witness::{Witness, Witnessed};
pub use writing::{EVENT_LIMIT, Writing};
