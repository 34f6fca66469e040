//! Finds the destructive steps in Claude Code skills, says what really stops them, and writes the gate.
//!
//! Data flows one way: [`discover`], [`parse`], [`classify`], [`enforce`], [`checks`], [`triage`], then
//! [`report`] or [`fix`]. [`audit`] runs those stages in order. [`guard`] is the hook: it shares
//! the command classifier and the [`policy`] with them, and nothing else.

pub mod audit;
pub mod catalog;
pub mod checks;
pub mod classify;
pub mod claude;
pub mod cli;
pub mod discover;
pub mod enforce;
pub mod fix;
pub mod guard;
pub mod lexicon;
pub mod limits;
pub mod parse;
pub mod paths;
pub mod policy;
pub mod report;
pub mod source;
pub mod triage;
pub mod verify;
