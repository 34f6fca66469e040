//! Finds the files that the client loads, and the project of each.

mod folder;
mod imports;
pub mod manifest;
mod pointers;
pub mod provenance;
mod styles;
mod walk;

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use crate::claude::layout::{self, Machine};
pub use crate::claude::project::{AgentFile, Project, ProjectKind};
use crate::parallel;
use crate::source::Unreadable;
use folder::{Folders, Located};
use walk::{Found, Walk};

#[derive(Debug, Default)]
pub struct Workspace {
    /// Sorted by root.
    pub projects: Vec<Project>,
    pub skipped: Vec<Unreadable>,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {source}. Name a folder or a Markdown file that exists.", crate::source::display_path(path))]
pub struct MissingPath {
    pub path: PathBuf,
    pub source: std::io::Error,
}

/// With a `machine`, the user's personal files are found too.
pub fn discover(paths: &[PathBuf], machine: Option<&Machine>) -> Result<Workspace, MissingPath> {
    let here = [PathBuf::from(".")];
    let personal = machine.and_then(|machine| machine.user_dir.as_ref()).filter(|dir| dir.is_dir());
    let cwd = std::env::current_dir().map_err(|source| MissingPath { path: ".".into(), source })?;
    let mut folders = Folders::new(&cwd);
    let walk = Walk::default();
    let mut found = Found::default();
    let mut trees = Vec::new();
    for path in if paths.is_empty() { &here } else { paths }.iter().chain(personal) {
        let missing = |source| MissingPath { path: path.clone(), source };
        let is_dir = fs::metadata(path).map_err(missing)?.is_dir();
        let at = Located::argument(path, &cwd).map_err(missing)?;
        if is_dir {
            trees.push(folders.given(at));
        } else {
            found.named_file(&folders.given(at.parent()), at);
        }
    }
    found = parallel::map(trees, |tree| walk.tree(tree)).into_iter().fold(Found::default(), Found::merge).merge(found);
    Ok(assemble(walk.follow_links(found)))
}

fn assemble(found: Found) -> Workspace {
    let mut by_root = BTreeMap::new();
    let configured = found.configured.into_iter().map(|root| (root, None));
    for (root, file) in found.files.into_iter().map(|(root, file)| (root, Some(file))).chain(configured) {
        // Paths compare slowly, component by component; their bytes do not.
        let key = root.at.absolute.as_os_str().as_encoded_bytes();
        match by_root.get_mut(key) {
            Some((_, files)) => Vec::extend(files, file),
            None => drop(by_root.insert(key.to_owned(), (root.clone(), Vec::from_iter(file)))),
        }
    }
    let mut projects = parallel::map(by_root.into_values(), |(root, files)| project(&root, files));
    projects.sort_by(|a, b| a.root.as_os_str().cmp(b.root.as_os_str()));
    let mut skipped = found.skipped;
    skipped.sort_by(|a, b| a.place.path.cmp(&b.place.path));
    skipped.dedup_by(|a, b| a.place.path == b.place.path);
    Workspace { projects, skipped }
}

fn project(root: &folder::Root, mut files: Vec<AgentFile>) -> Project {
    let mut seen = HashSet::new();
    let mut own_instructions = if root.walked() { Vec::new() } else { walk::standing_files(root) };
    Vec::extend(if root.walked() { &mut files } else { &mut own_instructions }, styles::active(root));
    files.retain(|file| seen.insert(file.absolute.clone().into_os_string()));
    let mut unseen = |file: &AgentFile| seen.insert(file.absolute.clone().into_os_string());
    let imported = imports::follow(&files, &root.at, &mut unseen);
    let procedures = files.iter().filter_map(|file| pointers::procedure_of(file, &root.at));
    let procedures: Vec<_> = procedures.filter(&mut unseen).collect();
    files.extend(imported.into_iter().chain(procedures));
    let mut unlisted: Vec<_> = own_instructions.into_iter().filter(&mut unseen).collect();
    unlisted.extend(imports::follow(&unlisted, &root.at, &mut unseen));
    // Last, so that a CLAUDE.md which a command attaches stays what it is.
    let invocable = files.iter().filter(|file| file.kind.is_invocable());
    let attached = parallel::map(invocable, |file| imports::attached_to(file, &root.at));
    files.extend(attached.into_iter().flatten().filter(&mut unseen));
    files.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    Project {
        root: root.at.shown.clone(),
        absolute_root: root.at.absolute.clone(),
        kind: root.kind,
        files,
        unlisted_instructions: unlisted,
    }
}

fn is_markdown(name: &OsStr) -> bool {
    let extension = Path::new(name).extension().unwrap_or_default();
    ["md", "markdown"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

fn is_config_dir(name: &OsStr) -> bool {
    name == layout::CONFIG_DIR
}
