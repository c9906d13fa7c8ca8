//! The one error type: what went wrong, which sort of trouble it is, and the way forward.

use std::fmt::{self, Display};
use std::path::Path;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The sorts of trouble, one for each failing exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A rule said no, or the input was bad. Nothing was changed.
    Refused,
    /// The arguments make no sense.
    Usage,
    /// The ledger does not verify.
    Damaged,
    /// The disk, the agent or the keeper failed, or the ledger needs a newer release.
    Environment,
}

/// A failure. Its reader is often an agent, and the hint is all that it has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    code: &'static str,
    message: String,
    hint: String,
}

impl Error {
    fn new(kind: ErrorKind, code: &'static str, message: String, hint: String) -> Self {
        Self { kind, code, message, hint }
    }

    pub(crate) fn refused(code: &'static str, message: impl Display, hint: impl Display) -> Self {
        Self::new(ErrorKind::Refused, code, message.to_string(), hint.to_string())
    }

    pub(crate) fn usage(message: impl Display, hint: impl Display) -> Self {
        Self::new(ErrorKind::Usage, "usage", message.to_string(), hint.to_string())
    }

    pub(crate) fn damaged(code: &'static str, message: impl Display, hint: impl Display) -> Self {
        Self::new(ErrorKind::Damaged, code, message.to_string(), hint.to_string())
    }

    pub(crate) fn environment(
        code: &'static str,
        message: impl Display,
        hint: impl Display,
    ) -> Self {
        Self::new(ErrorKind::Environment, code, message.to_string(), hint.to_string())
    }

    /// Puts the place of the trouble, such as a file and line, before the message.
    pub(crate) fn at(mut self, place: impl Display) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }

    /// Which sort of trouble this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// A stable name for the cause, such as `unknown-id`.
    pub fn code(&self) -> &'static str {
        self.code
    }

    /// What to do about it.
    pub fn hint(&self) -> &str {
        &self.hint
    }

    pub(crate) fn exit_code(&self) -> u8 {
        match self.kind {
            ErrorKind::Refused => 1,
            ErrorKind::Usage => 2,
            ErrorKind::Damaged => 3,
            ErrorKind::Environment => 4,
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Names the action and the path of a failed system call.
pub(crate) trait Doing<T> {
    /// `doing("read", path)` fails with "cannot read PATH: REASON".
    fn doing(self, action: &str, path: impl AsRef<Path>) -> Result<T>;
}

impl<T, E: Into<std::io::Error>> Doing<T> for Result<T, E> {
    fn doing(self, action: &str, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|cause| {
            Error::environment(
                "io",
                format!("cannot {action} {}: {}", path.as_ref().display(), cause.into()),
                "check the path, its permissions and the free space, then try again",
            )
        })
    }
}
