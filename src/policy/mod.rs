//! `skill-audit.toml`: what the guard does about each operation, and how a scan is tuned.

use std::collections::BTreeMap;
use std::path::Path;

use crate::classify::command::{CustomOperation, Effect};
use crate::claude::layout::Machine;
use crate::source::{Place, Unreadable};

/// The project, user and managed policies together.
#[derive(Debug, Default)]
pub struct Policy {
    pub custom: Vec<CustomOperation>,
    /// Globs from the project's root, from `[scan] exclude`.
    pub exclude: Vec<(String, Place)>,
    /// From `[scan] checks`: the level of each check id, as written.
    pub levels: BTreeMap<String, (Level, Place)>,
    /// Policy files that could not be used. A broken policy never loosens a gate.
    pub faults: Vec<Unreadable>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Off,
    Note,
    Warning,
    Error,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Decision {
    Pass,
    Ask,
    Deny,
}

/// What the policy says of one effect.
#[derive(Debug, Clone)]
pub struct Ruling {
    pub decision: Decision,
    /// The `[[gate]]` responsible, if it is not the default.
    pub place: Option<Place>,
}

impl Policy {
    pub fn load(_project_root: &Path, _machine: Option<&Machine>) -> Self {
        Self::default()
    }

    pub fn ruling(&self, _effect: &Effect) -> Ruling {
        Ruling { decision: Decision::Ask, place: None }
    }
}
