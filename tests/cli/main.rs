//! Tests of the real binary, in one crate so that they link once.

mod approvals;
mod catalog;
mod checks;
mod discovery;
mod documents;
mod enforcement;
mod explain;
mod fix;
mod guard;
mod handler;
mod hooks;
mod languages;
mod policy;
mod sandbox;
mod self_protection;
#[cfg(unix)]
mod verify;
