//! What is destructive, and what asks for a go-ahead. `scan` and `guard` share [`command`].

pub mod command;
pub mod document;
