//! Tests of the real binary, in one crate so that they link once.

mod approvals;
mod catalog;
mod discovery;
mod documents;
mod explain;
mod guard;
mod handler;
mod hooks;
mod languages;
mod policy;
mod sandbox;
mod self_protection;
#[cfg(unix)]
mod verify;
