//! Finds the destructive steps in Claude Code skills, says what really stops them, and writes the gate.
//!
//! Each group of modules below uses only the groups above it, and a test holds that order.
//! Only [`cli`] is meant for outside use: the other public modules are there for the tests and for fitting weights.

mod call;
mod git;
pub mod limits;
mod secrets;
mod wildcard;

mod parallel;
pub mod source;
mod text;

mod parse;
mod paths;

pub mod catalog;
pub mod claude;
mod lexicon;

pub mod classify;
mod discover;

pub mod policy;

mod enforce;
mod guard;

pub mod checks;

mod triage;

pub mod audit;

mod fix;
mod report;
mod verify;

pub mod cli;
