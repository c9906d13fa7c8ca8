//! `legger audit`.

use std::path::PathBuf;

use super::Context;
use super::verify::Trust;
use crate::audit::Verified;
use crate::desk::Answer;
use crate::error::Result;

/// Verify, then find what went wrong and compute the figures that a methods reviewer asks for
#[derive(clap::Args)]
#[command(after_help = "Examples:
  legger audit --html report.html
  legger audit run.bundle --key myrun.key --seal 2026-03-14.seal --json

It exits 1 if it finds a defect, and 3 if the ledger does not verify.")]
pub struct Args {
    /// A bundle or a run's folder; without it, this run
    file: Option<PathBuf>,
    /// List every finding and figure, not one screen of them
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    trust: Trust,
}

pub fn run(args: &Args, context: &Context) -> Result<Answer> {
    let ledger = context.ledger(args.file.as_deref())?;
    let _snapshot = ledger.reading()?;
    let audit = args.trust.with(|options, bar| {
        let verified = Verified::new(&ledger, options)?;
        bar.next("Auditing");
        verified.audit()
    })?;
    let answer = match (context.json, args.all) {
        (true, _) => Answer::new("", &audit),
        (false, true) => Answer::new(audit.listing(), ()),
        (false, false) => Answer::new(audit.summary(), ()),
    };
    Ok(Answer { found_defects: audit.defects() > 0, ..answer })
}
