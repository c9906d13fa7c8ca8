//! Events, ids, stage files, state and rules. Pure: no disk, clock or SQL.

pub mod probe;
pub mod quote;
