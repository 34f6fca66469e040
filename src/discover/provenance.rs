//! Tells a project's own files from those that it has retired or taken from elsewhere.

use std::collections::HashSet;
use std::path::Path;
use std::sync::OnceLock;

use serde_json::Value;

use super::{AgentFile, Project, ProjectKind};
use crate::catalog::name_tokens;
use crate::claude::layout::{self, FileKind};
use crate::parse::frontmatter::Frontmatter;
use crate::paths;
use crate::source::Source;

const ARCHIVES: [&str; 6] = ["archive", "archived", "archives", "backup", "backups", "bak"];
/// These may also name a part that is in use, so they count only within a hidden folder.
const HIDDEN_ARCHIVES: [&str; 4] = ["history", "legacy", "old", "snapshots"];
/// Within a project, a folder named `backup` may hold the skills that make backups.
const SHELVES: [&str; 2] = ["archive", "archived"];
const VENDOR_FOLDERS: [&str; 5] = ["vendor", "vendored", "third_party", "third-party", "thirdparty"];
const LICENCES: [&str; 3] = ["LICENSE", "LICENSE.md", "LICENSE.txt"];
/// Where the `skills` installer lists what it has fetched, and where it puts it.
const LOCK: &str = "skills-lock.json";
const INSTALLED: &str = ".agents";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Provenance {
    Own,
    /// Someone else maintains it, so an update overwrites any edit.
    Vendored,
    Archived,
}

pub struct Provenances<'a> {
    project: &'a Project,
    /// The names of the skills that were fetched.
    locked: OnceLock<HashSet<String>>,
}

impl<'a> Provenances<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, locked: OnceLock::new() }
    }

    /// A reference is as its SKILL.md is, so ask about that.
    pub fn of(&self, file: &AgentFile, frontmatter: &Frontmatter) -> Provenance {
        let is_a_skill = file.kind == FileKind::Skill;
        // A skill's own name says only what it is about.
        let home = if is_a_skill { file.skill_dir() } else { &file.absolute };
        let Some(around) = home.strip_prefix(&self.project.absolute_root).ok().and_then(Path::parent) else {
            return Provenance::Own;
        };
        let lies_in = |names: &[&str]| {
            folders(around).any(|it| names.contains(&it.to_lowercase().trim_start_matches(['_', '.'])))
        };
        // Skills in plain view, or in a plugin, are the project's product, and their licence is its own.
        let is_a_tool = folders(around).any(|it| it.starts_with('.')) && self.project.kind == ProjectKind::Folder;
        // Such as `.claude.backup.20260213`.
        let is_a_copy = |folder: &str| {
            folder.starts_with(layout::CONFIG_DIR)
                && name_tokens(folder).any(|it| it == "old" || ARCHIVES.contains(&it))
        };
        if lies_in(&SHELVES) || folders(around).any(is_a_copy) {
            Provenance::Archived
        } else if is_a_skill && (lies_in(&VENDOR_FOLDERS) || (is_a_tool && self.was_fetched(home, frontmatter))) {
            Provenance::Vendored
        } else {
            Provenance::Own
        }
    }

    /// Templates put a `license` key in a project's own skills too, so that counts only where the installer puts them.
    fn was_fetched(&self, skill: &Path, frontmatter: &Frontmatter) -> bool {
        let name = skill.file_name().unwrap_or_default().to_string_lossy();
        let is_installed = || paths::real(skill).iter().any(|folder| folder == INSTALLED);
        self.locked.get_or_init(|| locked_in(&self.project.absolute_root).unwrap_or_default()).contains(&*name)
            || LICENCES.iter().any(|licence| skill.join(licence).exists())
            || (frontmatter.get("license").is_some() && is_installed())
    }
}

fn locked_in(root: &Path) -> Option<HashSet<String>> {
    let lock: Value = serde_json::from_str(&Source::read(&root.join(LOCK)).ok()?.text).ok()?;
    let fetched = lock["skills"].as_object()?.iter().filter(|(_, skill)| skill["sourceType"] != "local");
    Some(fetched.map(|(name, _)| name.clone()).collect())
}

/// Whether a project, by its path from one around it, is an old copy. Its own name says only what it is about, as
/// `plugins/backup` does.
pub fn is_an_old_copy(root: &Path) -> bool {
    let around = root.parent().unwrap_or(root);
    let is_hidden = folders(around).any(|folder| folder.starts_with('.'));
    let mut names = folders(around).filter_map(|folder| name_tokens(folder).last()).map(str::to_lowercase);
    names.any(|name| ARCHIVES.contains(&&*name) || (is_hidden && HIDDEN_ARCHIVES.contains(&&*name)))
}

fn folders(path: &Path) -> impl Iterator<Item = &str> {
    path.iter().filter_map(|folder| folder.to_str())
}
