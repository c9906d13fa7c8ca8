//! `run`, `doctor` and `interview` with Claude Code: the real one against a mock model, and fakes.

mod audit;
mod fake;
mod fence;
mod legs;
mod mock;
mod rig;

use self::mock::{Step, bash, say};
use crate::run::NEW_HEAD;

/// The steps that end a leg with these flags of `done`.
fn ending(flags: &str) -> [Step; 2] {
    [bash(&format!("{NEW_HEAD}; legger done {flags}")), say("The leg is done.")]
}
