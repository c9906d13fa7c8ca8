//! `legger restore`.

use std::path::PathBuf;

use serde_json::json;

use super::Context;
use crate::desk::Answer;
use crate::error::Result;
use crate::harness::restore::{Restored, restore};

/// Write out the analyst's folder as a leg left it
#[derive(clap::Args)]
#[command(after_help = "Example: legger restore A1a-01 ../after-first-leg")]
pub struct Args {
    /// A closed leg
    leg: String,
    /// A new or empty folder
    dir: PathBuf,
}

pub fn run(args: &Args, context: &Context) -> Result<Answer> {
    let ledger = context.ledger(None)?;
    let Restored { leg, missing, .. } = restore(&ledger, Some(&args.leg), &args.dir)?;
    let text = format!("restored leg {} into {}", leg.id, args.dir.display());
    let answer = Answer::new(text, json!({"leg": leg.id, "missing": missing}));
    Ok(answer.warning(missing.iter().map(|path| format!("{path} was erased, and is left out"))))
}
