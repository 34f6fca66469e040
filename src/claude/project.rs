//! A project, and the Markdown files that the client would load in it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::layout::{CONFIG_DIR, FileKind};

#[derive(Debug, Clone)]
pub struct Project {
    /// As reached from the arguments; empty for the working directory. Join onto it to name a file in a report.
    pub root: PathBuf,
    pub absolute_root: PathBuf,
    pub kind: ProjectKind,
    /// Sorted by path.
    pub files: Vec<AgentFile>,
    /// The project's instructions that the arguments leave out. They are not audited, but their rules still count.
    pub unlisted_instructions: Vec<AgentFile>,
}

const TEST_DATA: [&str; 7] =
    ["fixtures", "__fixtures__", "test-fixtures", "testdata", "snapshot", "snapshots", "__snapshots__"];

impl Project {
    /// It lies among the test data of the repository around it, where nobody starts the client.
    pub fn is_test_data(&self) -> bool {
        let is_test_data = |folder: &Path| TEST_DATA.iter().any(|name| folder.ends_with(name));
        let is_repository = |folder: &Path| folder.join(".git").exists();
        let folders = || self.absolute_root.ancestors();
        folders()
            .position(is_test_data)
            .is_some_and(|data| folders().position(is_repository).is_some_and(|top| top > data))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ProjectKind {
    /// A repository or a plain folder, with its settings under `.claude/`.
    Folder,
    /// It holds `.claude-plugin/plugin.json`, or a marketplace that lists it. It may have a `.claude/` too.
    Plugin,
    /// The root is the user's configuration folder (`~/.claude`) itself.
    Personal,
}

#[derive(Debug, Clone)]
pub struct AgentFile {
    /// As reached from the arguments.
    pub path: Arc<Path>,
    /// The same path from the filesystem's root, with links left as they are.
    pub absolute: PathBuf,
    pub kind: FileKind,
    /// For a reference, the SKILL.md that it belongs to.
    pub skill: Option<Arc<Path>>,
    /// It ships with the plugin, as opposed to serving the plugin's own developers.
    pub in_plugin: bool,
}

impl AgentFile {
    /// It is among the instructions only because another file imports it, or the settings choose it.
    pub fn is_imported(&self) -> bool {
        self.kind == FileKind::Instructions && self.path.file_name().and_then(FileKind::of_name).is_none()
    }

    /// For a CLAUDE.md or AGENTS.md, the folder whose work it is about. Absolute.
    pub fn subfolder(&self) -> Option<&Path> {
        let is_named_so = self.absolute.file_name().and_then(FileKind::of_name) == Some(FileKind::Instructions);
        self.absolute.parent().filter(|folder| is_named_so && !folder.ends_with(CONFIG_DIR))
    }

    /// Whether these instructions hold for another file. A CLAUDE.md in a subfolder is loaded only for work there.
    pub fn reaches(&self, other: &Self) -> bool {
        self.subfolder().is_none_or(|folder| other.absolute.starts_with(folder))
    }

    /// The folder of its skill, or else its own. Absolute.
    pub fn skill_dir(&self) -> &Path {
        let depth = |path: &Path| path.components().count();
        let below = self.skill.as_deref().map_or(0, |skill| depth(&self.path).saturating_sub(depth(skill)));
        self.absolute.ancestors().nth(below + 1).unwrap_or(&self.absolute)
    }
}
