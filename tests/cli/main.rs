//! Tests of the real binary, in one crate so that they link once.

#[cfg(unix)]
mod approvals;
mod architecture;
mod catalog;
mod checks;
mod commands;
mod conformance;
mod discovery;
mod docs;
mod documents;
mod enforcement;
mod explain;
mod fix;
mod guard;
mod handler;
mod hooks;
mod languages;
mod limits;
#[cfg(unix)]
mod odd_files;
mod policy;
mod properties;
mod quoting;
mod reference;
mod rehearsals;
mod reports;
mod repository;
mod sandbox;
mod sarif;
mod scripts;
mod secrets;
mod self_protection;
mod triage;
mod variants;
mod verify;
mod weighing;
mod workflows;
mod worktrees;
