//! Copies that lie on disk: the analyst's files, which the next snap would store again, and the
//! agent's own transcripts.

use std::collections::BTreeSet;

use super::search::as_text;
use crate::content::{FileId, Folder};
use crate::desk::Site;
use crate::error::Result;
use crate::projection::generated::is_generated;
use crate::protocol::quote::Likeness;

/// A larger file is known only by its id.
const SEARCH_LIMIT: u64 = 256 << 20;
const MARK: &str = "[erased]";

/// A file that holds the words.
pub struct OnDisk {
    /// From the run's folder.
    pub path: String,
    pub id: FileId,
}

/// The files that hold any of the words, or have one of these ids.
pub fn copies(
    site: &Site,
    audit_is_open: bool,
    likeness: &Likeness,
    ids: &BTreeSet<FileId>,
) -> Result<Vec<OnDisk>> {
    let (mut found, control) = (Vec::new(), Folder::open(&site.control())?);
    for (top, folder, under) in [("work", site.work_folder()?, ""), ("control", control, "claude")]
    {
        for name in folder.files_under(under)? {
            // Generated files are rendered again, from what is left.
            let Some(id) = folder.hash(&name)?.filter(|_| !is_generated(&name, audit_is_open))
            else {
                continue;
            };
            let holds = || {
                folder
                    .read(&name, SEARCH_LIMIT)
                    .ok()
                    .flatten()
                    .is_some_and(|bytes| likeness.is_in(&as_text(&bytes)))
            };
            if ids.contains(&id) || likeness.len() > 0 && holds() {
                found.push(OnDisk { path: format!("{top}/{name}"), id });
            }
        }
    }
    Ok(found)
}

impl OnDisk {
    /// Puts a mark in place of each line that holds the words, so that the rest of the analyst's
    /// file is kept. Where that would not do, removes the file. Returns whether it is still there.
    pub fn purge(&self, site: &Site, likeness: &Likeness) -> Result<bool> {
        let (top, name) = self.path.split_once('/').expect("it lies in work/ or control/");
        let folder = Folder::open(&site.root().join(top))?;
        let bytes = folder.read(name, SEARCH_LIMIT).ok().flatten().filter(|_| top == "work");
        let marked = bytes.and_then(|bytes| marked(str::from_utf8(&bytes).ok()?, likeness));
        match &marked {
            Some(text) => folder.write(name, text.as_bytes())?,
            None => folder.remove(name)?,
        }
        Ok(marked.is_some())
    }
}

fn marked(text: &str, likeness: &Likeness) -> Option<String> {
    let (places, mut start, mut marked) = (likeness.places_in(text), 0, String::new());
    for line in text.split_inclusive('\n') {
        let end = start + line.len();
        if places.iter().any(|place| place.start < end && start < place.end) || likeness.is_in(line)
        {
            marked.extend([MARK, &line[line.trim_end_matches(['\r', '\n']).len()..]]);
        } else {
            marked += line;
        }
        start = end;
    }
    (marked != text && !likeness.is_in(&marked)).then_some(marked)
}
