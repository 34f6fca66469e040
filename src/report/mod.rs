//! Renders an audit. One file a format; none of them decides what is reported.

pub mod json;
pub mod terminal;
