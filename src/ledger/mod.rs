//! Signed events, verification and seals. This layer knows no diary or leg.

mod canonical;
mod database;
mod disk;
mod event;
mod fault;
mod key;
mod row;
mod writing;

pub use database::{Ledger, Reading};
pub use event::{Actor, Body, Draft, EventId};
pub use key::{PublicKey, Signer};
pub use row::Row;
pub use writing::{Appended, Writing};
