//! Searches folders in parallel, then follows the links that it met, each real path once.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, FileType};
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::folder::{Folder, Located, Markers, Root};
use super::{AgentFile, ProjectKind, is_config_dir, is_markdown};
use crate::claude::layout::{self, FileKind};
use crate::limits;
use crate::parallel;
use crate::source::Unreadable;

/// Below this many subfolders, handing them to other threads costs more than it saves.
const PARALLEL_FOLDERS: usize = 16;

#[derive(Debug, Default)]
pub struct Found {
    pub files: Vec<(Arc<Root>, AgentFile)>,
    /// Projects with settings, which are audited even without Markdown.
    pub configured: Vec<Arc<Root>>,
    pub skipped: Vec<Unreadable>,
    links: Vec<(Folder, Located)>,
}

impl Found {
    pub fn merge(mut self, other: Self) -> Self {
        self.files.extend(other.files);
        self.configured.extend(other.configured);
        self.skipped.extend(other.skipped);
        self.links.extend(other.links);
        self
    }

    /// Markdown is audited whatever it is called; a settings file or a hook stands for its project's settings.
    pub fn named_file(&mut self, folder: &Folder, at: Located) {
        if is_markdown(at.name()) {
            let kind = folder.kind_of(at.name()).or_else(|| FileKind::of_name(at.name()));
            self.file(folder, at, kind.unwrap_or(FileKind::Other));
        } else if folder.is_loaded() || at.absolute.ends_with(layout::PLUGIN_HOOKS) {
            self.configured.extend(folder.root.clone());
        }
    }

    fn file(&mut self, folder: &Folder, at: Located, kind: FileKind) {
        self.files.extend(folder.root.clone().map(|root| (root, folder.file(at, kind))));
    }

    fn skip(&mut self, at: &Located, reason: impl ToString) {
        self.skipped.push(Unreadable::file(&at.shown, reason));
    }
}

#[derive(Debug, Default)]
pub struct Walk {
    entries: AtomicUsize,
}

impl Walk {
    pub fn tree(&self, folder: Folder) -> Found {
        self.search(folder, true)
    }

    fn search(&self, folder: Folder, named: bool) -> Found {
        let mut found = Found::default();
        self.visit(folder, named, &mut found);
        found
    }

    fn visit(&self, folder: Folder, named: bool, found: &mut Found) {
        let entries = match list(&folder.at) {
            Ok(entries) => entries,
            Err(error) => return found.skip(&folder.at, error),
        };
        let before = self.entries.fetch_add(entries.len(), Ordering::Relaxed);
        if before + entries.len() > limits::WALKED_ENTRIES {
            if before <= limits::WALKED_ENTRIES {
                let limit = limits::WALKED_ENTRIES;
                found.skip(&folder.at, format!("the search passed its limit of {limit} files; name fewer folders"));
            }
            return;
        }
        let is_tool_output = |(name, _): &(OsString, _)| name == "CACHEDIR.TAG" || name == "pyvenv.cfg";
        let mut markers = Markers::default();
        entries.iter().for_each(|(name, _)| markers.note(name));
        if !named && markers.skill.is_none() && entries.iter().any(is_tool_output) {
            return;
        }
        let folder = folder.with(&markers);
        if let Some(root) = folder.own_root() {
            root.mark_walked();
        }
        let personal = folder.own_root().is_some_and(|root| root.kind == ProjectKind::Personal);
        if markers.plugin || personal || is_config_dir(folder.at.name()) {
            found.configured.extend(folder.root.clone());
        }

        let mut children = Vec::new();
        for (name, file_type) in entries.iter().filter(|(name, _)| !is_pruned(&folder, name, personal)) {
            if file_type.is_dir() {
                children.push(folder.child(folder.at.join(name)));
            } else if file_type.is_symlink() {
                found.links.push((folder.clone(), folder.at.join(name)));
            } else if let Some(kind) = folder.kind_of(name) {
                found.file(&folder, folder.at.join(name), kind);
            }
        }
        if children.len() < PARALLEL_FOLDERS {
            children.into_iter().for_each(|child| self.visit(child, false, found));
        } else {
            let below = parallel::map(children, |child| self.search(child, false));
            *found = below.into_iter().fold(std::mem::take(found), Found::merge);
        }
    }

    /// Links come last and in order, so that a file's real path wins and the result never depends on threads.
    pub fn follow_links(&self, mut found: Found) -> Found {
        if found.links.is_empty() {
            return found;
        }
        let real_file = |(root, file): &(Arc<Root>, AgentFile)| {
            (root.at.absolute.clone(), dunce::canonicalize(&file.absolute).unwrap_or_else(|_| file.absolute.clone()))
        };
        let mut files: HashSet<(PathBuf, PathBuf)> = parallel::map(&found.files, real_file).into_iter().collect();
        let mut folders = HashSet::new();
        while !found.links.is_empty() {
            let mut links = std::mem::take(&mut found.links);
            links.sort_by(|a, b| a.1.absolute.cmp(&b.1.absolute));
            for (folder, link) in links {
                let mut behind = self.follow(&folder, link, &mut folders);
                behind.files.sort_by(|a, b| a.1.absolute.cmp(&b.1.absolute));
                behind.files.retain(|file| files.insert(real_file(file)));
                found = found.merge(behind);
            }
        }
        found
    }

    fn follow(&self, folder: &Folder, link: Located, followed: &mut HashSet<(PathBuf, PathBuf)>) -> Found {
        let mut found = Found::default();
        let kind = folder.kind_of(link.name());
        let child = folder.child(link.clone());
        let project = folder.root.as_ref().map(|root| root.at.absolute.clone()).unwrap_or_default();
        match dunce::canonicalize(&link.absolute) {
            Err(error) if kind.is_some() || (child.is_loaded() && link.absolute.extension().is_none()) => {
                let is_missing = error.kind() == std::io::ErrorKind::NotFound;
                let target = fs::read_link(&link.absolute).ok().filter(|_| is_missing);
                found.skip(
                    &link,
                    target.map_or(error.to_string(), |it| {
                        format!("the link leads to {}, which is not there", it.display())
                    }),
                );
            }
            Err(_) => {}
            Ok(target) if !target.is_dir() => kind.into_iter().for_each(|kind| found.file(folder, link.clone(), kind)),
            Ok(target) if !child.is_loaded() && !target.join("SKILL.md").exists() => {}
            Ok(target) if dunce::canonicalize(&folder.at.absolute).is_ok_and(|here| here.starts_with(&target)) => {
                // A loop within the project hides nothing.
                if !dunce::canonicalize(&project).is_ok_and(|project| target.starts_with(project)) {
                    found.skip(&link, "the link leads to a folder above the project, so it was not followed");
                }
            }
            Ok(target) => {
                if followed.insert((project, target)) {
                    self.visit(child, false, &mut found);
                }
            }
        }
        found
    }
}

/// The instructions and rules that hold for all of a project.
pub fn standing_files(root: &Root) -> Vec<AgentFile> {
    let config = Folder::config_of(root);
    let beside_config = ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"].map(|name| root.at.join(name));
    let instructions = beside_config.into_iter().chain([config.at.join("CLAUDE.md")]);
    let mut files: Vec<AgentFile> =
        instructions.filter(|at| at.absolute.is_file()).map(|at| config.file(at, FileKind::Instructions)).collect();
    let walk = Walk::default();
    let rules = walk.follow_links(walk.tree(config.child(config.at.join("rules"))));
    files.extend(rules.files.into_iter().map(|(_, file)| file));
    files.sort_by(|a, b| a.path.cmp(&b.path));
    files
}

fn list(dir: &Located) -> io::Result<Vec<(OsString, FileType)>> {
    fs::read_dir(&dir.absolute)?.map(|entry| entry.and_then(|it| Ok((it.file_name(), it.file_type()?)))).collect()
}

fn is_pruned(folder: &Folder, name: &OsStr, personal_root: bool) -> bool {
    if personal_root {
        // The rest of `~/.claude` is the client's own state.
        return !(name == "skills" || name == "CLAUDE.md" || FileKind::of_folder(name).is_some());
    }
    let copies_of_the_project = name == "worktrees" && is_config_dir(folder.at.name());
    let packages = name == "node_modules" && folder.holds != Some(FileKind::Rule);
    name == ".git" || packages || copies_of_the_project
}
