//! Copies of a ledger for a reviewer: JSON Lines, and bundles that hold the stored files too.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use super::event::Body;
use super::writing::insert;
use super::{Ledger, Row};
use crate::content::{FileId, Store};
use crate::error::Result;

/// What an export leaves out. The default is nothing.
#[derive(Default)]
pub struct Withheld<'a> {
    /// Says of an event that has a text whether to leave the text out.
    pub text: Option<&'a dyn Fn(&Body<'_>) -> bool>,
    pub files: HashSet<FileId>,
}

/// What went into an export.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Exported {
    pub events: u64,
    pub texts_withheld: u64,
    /// The files that were left out of a bundle as well, for sharing bytes with a withheld one.
    pub also_withheld: Vec<FileId>,
}

impl Ledger {
    /// Hands `write` the line of each event in `range`, with its line feed.
    pub fn export_lines(
        &self,
        range: Range<u64>,
        withheld: &Withheld<'_>,
        mut write: impl FnMut(&str) -> Result<()>,
    ) -> Result<Exported> {
        self.export_rows(range, withheld, |row, _| write(&(row.line() + "\n")))
    }

    /// Writes one moment of the ledger to a new file, with the stored files that its events name.
    ///
    /// The file is built from nothing rather than copied and pruned, so what is withheld was never
    /// in it. It is not in WAL mode, so it is one file and opens on read-only media.
    pub fn export_bundle(&self, path: &Path, withheld: &Withheld<'_>) -> Result<Exported> {
        let _snapshot = self.reading()?;
        let (mut exported, mut roots) = (Exported::default(), HashSet::new());
        Self::build(path, |bundle| {
            exported = self.export_rows(0..u64::MAX, withheld, |row, body| {
                roots.extend(body.roots());
                insert(bundle, row)
            })?;
            let roots = Vec::from_iter(roots);
            exported.also_withheld =
                self.files().copy_into(Store::new(bundle), &roots, &withheld.files)?;
            Ok(())
        })?;
        Ok(exported)
    }

    fn export_rows(
        &self,
        range: Range<u64>,
        withheld: &Withheld<'_>,
        mut write: impl FnMut(Row<'_>, &Body<'_>) -> Result<()>,
    ) -> Result<Exported> {
        let mut exported = Exported::default();
        self.scan(range, |row| {
            // Parsed even for JSON Lines, whose readers would forgive a body that is not canonical.
            let body = row.parse()?;
            let withhold = row.text.is_some() && withheld.text.is_some_and(|chosen| chosen(&body));
            exported.events += 1;
            exported.texts_withheld += u64::from(withhold);
            write(if withhold { row.without_text() } else { row }, &body)
        })?;
        Ok(exported)
    }
}
