//! What is particular to Claude Code: its paths, settings and hook protocol.

pub mod config;
pub mod handler;
pub mod layout;
