//! The real binary, run in scratch folders as a user would run it.

mod legs;
mod manual;
mod reading;
mod replay;
mod run;
mod stages;
mod support;
mod writing;
