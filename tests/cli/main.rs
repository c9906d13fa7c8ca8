//! The real binary, run in scratch folders as a user would run it.

mod add;
mod claude;
mod import;
mod legs;
mod manual;
mod reading;
mod replay;
mod results;
mod run;
mod stages;
mod support;
mod writing;
