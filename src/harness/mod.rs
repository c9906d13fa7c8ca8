//! The life of a run and its legs: open, launch, keep, close, interview and publish.

pub mod claude;
pub mod close;
pub mod demo;
pub mod doctor;
pub mod erase;
pub mod hooks;
pub mod init;
pub mod interview;
pub mod keeper;
pub mod minder;
pub mod open;
mod packet;
pub mod pause;
pub mod publish;
pub mod recall;
pub mod replay;
#[cfg(test)]
mod replay_tests;
pub mod reply;
pub mod restore;
pub mod run;
mod scratch;
pub mod seals;
pub mod settings;
pub mod stages;
pub mod status;
pub mod vouch;
mod watch;
