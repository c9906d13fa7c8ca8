//! Files that appear whole or not at all, and are still there after a power cut.

use std::fs::File;
use std::path::Path;

use tempfile::NamedTempFile;

use crate::error::{Doing, Error, Result};

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A file of mode 0600 in the folder of `path`, which goes away unless it is published.
pub fn draft_beside(path: &Path) -> Result<NamedTempFile> {
    NamedTempFile::with_prefix_in(".legger-", folder_of(path)).doing("write", path)
}

/// Gives a draft its name, which must be free.
pub fn publish_new(draft: NamedTempFile, path: &Path) -> Result<()> {
    // The bytes before the name, or a crash could leave the name on an empty file.
    draft.as_file().sync_all().doing("write", path)?;
    match draft.persist_noclobber(path) {
        Err(refused) if refused.error.kind() == std::io::ErrorKind::AlreadyExists => {
            Err(taken(path))
        }
        named => named.map(drop).doing("write", path),
    }?;
    File::open(folder_of(path)).and_then(|folder| folder.sync_all()).doing("write", path)
}

pub fn taken(path: &Path) -> Error {
    let message = format!("{} exists already", path.display());
    Error::refused("exists", message, "choose another name, or move that file away")
}
