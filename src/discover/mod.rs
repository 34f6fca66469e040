//! Finds the files that the client loads, and the project of each.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::claude::layout::{FileKind, Machine};
use crate::source::Unreadable;

#[derive(Debug, Default)]
pub struct Workspace {
    /// Sorted by root.
    pub projects: Vec<Project>,
    pub skipped: Vec<Unreadable>,
}

#[derive(Debug, Clone)]
pub struct Project {
    /// As reached from the arguments; empty for the working directory. Join onto it to name a file in a report.
    pub root: PathBuf,
    pub absolute_root: PathBuf,
    pub kind: ProjectKind,
    /// Sorted by path.
    pub files: Vec<AgentFile>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ProjectKind {
    /// A repository or a plain folder, with its settings under `.claude/`.
    Folder,
    /// It holds `.claude-plugin/plugin.json`. It may have a `.claude/` too.
    Plugin,
    /// The root is the user's configuration folder (`~/.claude`) itself.
    Personal,
}

#[derive(Debug, Clone)]
pub struct AgentFile {
    /// As reached from the arguments.
    pub path: Arc<Path>,
    pub kind: FileKind,
    /// For a reference, the SKILL.md that it belongs to.
    pub skill: Option<Arc<Path>>,
    /// It ships with the plugin, as opposed to serving the plugin's own developers.
    pub in_plugin: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {source}", crate::source::display_path(path))]
pub struct MissingPath {
    pub path: PathBuf,
    pub source: std::io::Error,
}

/// With a `machine`, the user's personal files are found too.
pub fn discover(_paths: &[PathBuf], _machine: Option<&Machine>) -> Result<Workspace, MissingPath> {
    Ok(Workspace::default())
}
