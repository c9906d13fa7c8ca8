//! The real binary, run in scratch folders as a user would run it.

mod support;
