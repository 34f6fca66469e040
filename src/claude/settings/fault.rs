//! What the client rejects in a settings file, and how much goes with it.

use crate::source::Place;

#[derive(Debug, Clone)]
pub struct Fault {
    pub place: Place,
    pub kind: FaultKind,
    pub cost: Cost,
    /// What is wrong there.
    pub cause: String,
    /// The next step, as a sentence.
    pub advice: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FaultKind {
    /// Not JSON.
    Syntax,
    /// A string where a handler belongs. The place is that string, and `mended` the JSON to put there.
    BareHandler { mended: String },
    /// JSON, but not what the client expects there.
    Shape,
}

/// What the client discards because of a fault.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cost {
    /// That entry alone.
    Entry,
    /// Every hook of the file, while its rules stay.
    Hooks,
    /// The file, with its rules and hooks.
    File,
    /// The plugin, with its skills and hooks.
    Plugin,
}

impl std::fmt::Display for Fault {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}: {}. {}", self.place, self.cause, self.advice)
    }
}
