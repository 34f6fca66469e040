//! What is particular to Claude Code: its paths, settings and hook protocol.

pub mod config;
pub mod event;
pub mod handler;
pub mod hook;
pub mod layout;
pub mod matcher;
pub mod permission;
pub mod project;
pub mod protected;
pub mod reply;
pub mod safety;
pub mod settings;
pub mod tools;
