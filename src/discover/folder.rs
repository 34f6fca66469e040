//! What a folder is to the client: whose project it is in, and what the Markdown in it counts as.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{AgentFile, ProjectKind, is_config_dir, is_markdown, manifest};
use crate::claude::layout::{self, FileKind};

/// One path, as the user reached it and from the filesystem's root.
#[derive(Debug, Clone)]
pub struct Located {
    /// Empty for the working directory.
    pub shown: PathBuf,
    pub absolute: PathBuf,
}

impl Located {
    pub fn argument(path: &Path, cwd: &Path) -> io::Result<Self> {
        let shown: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
        let climbs = shown.components().any(|part| part == Component::ParentDir);
        let absolute = if climbs { dunce::canonicalize(path)? } else { cwd.join(&shown).components().collect() };
        Ok(Self { shown, absolute })
    }

    pub fn of(file: &AgentFile) -> Self {
        Self { shown: file.path.to_path_buf(), absolute: file.absolute.clone() }
    }

    pub fn into_reference_of(self, owner: &AgentFile) -> AgentFile {
        let skill = Some(owner.path.clone());
        AgentFile { path: self.shown.into(), absolute: self.absolute, kind: FileKind::Reference, skill, ..*owner }
    }

    /// The file at a relative path from this folder, if it lies within `root`.
    pub fn reach(&self, path: &Path, root: &Self) -> Option<Self> {
        let at = path.components().try_fold(self.clone(), |at, part| match part {
            Component::Normal(name) => Some(at.join(name)),
            Component::CurDir => Some(at),
            Component::ParentDir => Some(at.parent()),
            Component::RootDir | Component::Prefix(_) => None,
        });
        at.filter(|at| at.absolute.starts_with(&root.absolute) && at.absolute.exists())
    }

    pub fn join(&self, name: impl AsRef<Path>) -> Self {
        Self { shown: self.shown.join(&name), absolute: self.absolute.join(&name) }
    }

    pub fn parent(&self) -> Self {
        let shown = match (self.shown.file_name(), self.shown.parent()) {
            (Some(_), Some(parent)) => parent.into(),
            _ => self.shown.join(".."),
        };
        Self { shown, absolute: self.absolute.parent().unwrap_or(&self.absolute).into() }
    }

    pub fn name(&self) -> &OsStr {
        self.absolute.file_name().unwrap_or_default()
    }
}

#[derive(Debug)]
pub struct Root {
    pub at: Located,
    pub kind: ProjectKind,
    /// Commands and agents that its manifests name outside the usual folders.
    declared: Vec<(PathBuf, FileKind)>,
    walked: AtomicBool,
}

impl Root {
    fn new(at: Located, kind: ProjectKind, declared: Vec<(PathBuf, FileKind)>) -> Arc<Self> {
        Arc::new(Self { at, kind, declared, walked: AtomicBool::new(false) })
    }

    /// The whole project was searched, not only a part of it.
    pub fn walked(&self) -> bool {
        self.walked.load(Ordering::Relaxed)
    }

    pub fn mark_walked(&self) {
        self.walked.store(true, Ordering::Relaxed);
    }

    fn declared_kind(&self, path: &Path) -> Option<FileKind> {
        self.declared.iter().find(|(declared, _)| declared.as_os_str() == path.as_os_str()).map(|&(_, kind)| kind)
    }
}

/// The children that say what a folder is.
#[derive(Debug, Default)]
pub struct Markers {
    pub config: bool,
    pub plugin: bool,
    pub git: bool,
    pub skill: Option<OsString>,
    /// How many of the folders that make up a plugin it has.
    plugin_parts: usize,
}

impl Markers {
    pub fn note(&mut self, name: &OsStr) {
        self.config |= is_config_dir(name);
        self.plugin |= name == layout::PLUGIN_DIR;
        self.git |= name == ".git";
        self.plugin_parts += usize::from(["commands", "agents", "skills", "hooks"].iter().any(|part| name == *part));
        if FileKind::of_name(name) == Some(FileKind::Skill) && self.skill.as_deref() != Some(OsStr::new("SKILL.md")) {
            self.skill = Some(name.into());
        }
    }

    /// For a folder above the arguments, which is not listed.
    fn probe(dir: &Path) -> Self {
        let mut markers = Self::default();
        let names = [layout::CONFIG_DIR, layout::PLUGIN_DIR, ".git", "SKILL.md"];
        names.into_iter().filter(|name| dir.join(name).exists()).for_each(|name| markers.note(name.as_ref()));
        markers
    }
}

/// The home folder and the user's configuration folder, with links resolved and not.
#[derive(Debug)]
struct Personal {
    home: Vec<PathBuf>,
    user_dir: Vec<PathBuf>,
}

#[derive(Debug, Clone)]
pub struct Folder {
    pub at: Located,
    pub root: Option<Arc<Root>>,
    /// What Markdown with an ordinary name counts as here.
    pub holds: Option<FileKind>,
    skill: Option<Arc<Path>>,
    /// It is `.claude/`, or lies under it.
    in_config: bool,
    /// It is laid out like `.claude/` or a plugin, to be copied into place.
    is_kit: bool,
    personal: Arc<Personal>,
}

impl Folder {
    /// A child, as far as its name tells.
    pub fn child(&self, at: Located) -> Self {
        let by_name = FileKind::of_folder(at.name()).filter(|&kind| match self.own_root().map(|root| root.kind) {
            Some(ProjectKind::Plugin) => kind != FileKind::Rule,
            Some(ProjectKind::Personal) => true,
            Some(ProjectKind::Folder) if self.is_kit => true,
            _ => is_config_dir(self.at.name()),
        });
        let declared = || self.root.as_ref()?.declared_kind(&at.absolute);
        let own = by_name.or_else(declared);
        let inherits = own.is_none() && !is_config_dir(at.name());
        Self {
            root: self.root.clone(),
            holds: if inherits { self.holds } else { own },
            skill: self.skill.clone().filter(|_| inherits),
            in_config: self.in_config || is_config_dir(at.name()),
            is_kit: false,
            personal: self.personal.clone(),
            at,
        }
    }

    /// The same folder, once its children are known.
    pub fn with(mut self, markers: &Markers) -> Self {
        if let Some(root) = self.root_here(markers) {
            (self.root, self.holds, self.skill, self.in_config) = (Some(root), None, None, false);
        }
        self.is_kit = markers.plugin_parts >= 2;
        // Among references, commands and a manual's pages, a `skill.md` is a page about skills.
        let nearest = || self.at.absolute.iter().rev().take(2).filter_map(OsStr::to_str);
        let is_a_manual = || nearest().any(|it| matches!(it, "docs" | "doc" | "documentation"));
        let is_a_page = || self.holds.is_some() || (is_a_manual() && !nearest().any(|it| it == "skills"));
        if let Some(name) = markers.skill.as_ref().filter(|name| *name == "SKILL.md" || !is_a_page()) {
            (self.holds, self.skill) = (Some(FileKind::Reference), Some(self.at.shown.join(name).into()));
        }
        self
    }

    fn root_here(&self, markers: &Markers) -> Option<Arc<Root>> {
        let is_one_of = |paths: &[PathBuf]| paths.iter().any(|path| path.as_os_str() == self.at.absolute.as_os_str());
        if is_one_of(&self.personal.user_dir) {
            return Some(Root::new(self.at.clone(), ProjectKind::Personal, Vec::new()));
        }
        // A skill cloned into `.claude/skills` has a `.git`, and still runs under the settings around it.
        let cloned_skill = self.root.as_ref().is_some_and(|root| self.in_config || root.kind == ProjectKind::Personal);
        let marked = markers.config || markers.plugin || (markers.git && !cloned_skill);
        if !marked || is_one_of(&self.personal.home) || is_config_dir(self.at.name()) {
            return None;
        }
        let manifests = if markers.plugin { manifest::read(&self.at.absolute) } else { Default::default() };
        let kind = if manifests.is_plugin { ProjectKind::Plugin } else { ProjectKind::Folder };
        Some(Root::new(self.at.clone(), kind, manifests.declared))
    }

    pub fn own_root(&self) -> Option<&Arc<Root>> {
        self.root.as_ref().filter(|root| root.at.absolute.as_os_str() == self.at.absolute.as_os_str())
    }

    /// The client looks for skills, commands or rules here, so a link is part of the layout.
    pub fn is_loaded(&self) -> bool {
        let personal = self.root.as_ref().is_some_and(|root| root.kind == ProjectKind::Personal);
        self.in_config || personal || self.holds.is_some() || self.at.name() == "skills"
    }

    /// What a file in this folder is, if the client or the model would load it.
    pub fn kind_of(&self, name: &OsStr) -> Option<FileKind> {
        if !is_markdown(name) {
            return None;
        }
        let is_the_skill = self.skill.as_ref().is_some_and(|skill| **skill == *self.at.shown.join(name));
        let exact = name.as_encoded_bytes().first().is_some_and(u8::is_ascii_uppercase);
        let by_name = FileKind::of_name(name).filter(|&kind| match kind {
            FileKind::Skill => is_the_skill,
            _ => exact || self.holds.is_none(),
        });
        let starts_with = |start: &str| {
            name.as_encoded_bytes().get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start.as_bytes()))
        };
        let is_record = ["LICENSE", "LICENCE", "CHANGELOG.md"].into_iter().any(starts_with);
        let by_folder = self.holds.filter(|&kind| kind != FileKind::Reference || !is_record);
        by_name.or(by_folder).or_else(|| self.root.as_ref()?.declared_kind(&self.at.absolute.join(name)))
    }

    pub fn file(&self, at: Located, kind: FileKind) -> AgentFile {
        let in_plugin = self.root.as_ref().is_some_and(|root| root.kind == ProjectKind::Plugin);
        AgentFile {
            path: at.shown.into(),
            absolute: at.absolute,
            kind,
            skill: self.skill.clone().filter(|_| kind == FileKind::Reference),
            in_plugin: in_plugin && !self.in_config && !kind.is_standing(),
        }
    }

    pub fn config_of(root: &Root) -> Self {
        let at = if root.kind == ProjectKind::Personal { root.at.clone() } else { root.at.join(layout::CONFIG_DIR) };
        let personal = Arc::new(Personal { home: Vec::new(), user_dir: Vec::new() });
        let root = Some(Root::new(root.at.clone(), root.kind, Vec::new()));
        Self { at, root, holds: None, skill: None, in_config: true, is_kit: false, personal }
    }
}

/// Works out the folders that the arguments name, from the filesystem's root down.
pub struct Folders {
    personal: Arc<Personal>,
    known: HashMap<OsString, Folder>,
}

impl Folders {
    pub fn new(cwd: &Path) -> Self {
        let spellings = |path: Option<PathBuf>| -> Vec<PathBuf> {
            let path = path.map(|path| cwd.join(path).components().collect::<PathBuf>());
            path.iter().filter_map(|path| dunce::canonicalize(path).ok()).chain(path.clone()).collect()
        };
        let personal = Personal { home: spellings(layout::home()), user_dir: spellings(layout::user_dir()) };
        Self { personal: Arc::new(personal), known: HashMap::new() }
    }

    /// A folder named on the command line. Outside any project it is its own.
    pub fn given(&mut self, at: Located) -> Folder {
        let mut folder = self.resolve(at);
        if folder.holds.is_none() && !folder.in_config {
            folder.holds = FileKind::of_folder(folder.at.name()).filter(|&kind| kind != FileKind::Rule);
        }
        if folder.root.is_none() {
            let root = match self.personal.user_dir.last() {
                Some(dir) if self.personal.home.contains(&folder.at.absolute) => {
                    let at = Located { shown: dir.clone(), absolute: dir.clone() };
                    Root::new(at, ProjectKind::Personal, Vec::new())
                }
                _ => Root::new(folder.at.clone(), ProjectKind::Folder, Vec::new()),
            };
            folder.root = Some(root);
        }
        folder
    }

    fn resolve(&mut self, at: Located) -> Folder {
        if let Some(known) = self.known.get(at.shown.as_os_str()).filter(|known| known.at.absolute == at.absolute) {
            return known.clone();
        }
        let markers = Markers::probe(&at.absolute);
        let folder = match at.absolute.parent() {
            Some(_) => self.resolve(at.parent()).child(at),
            None => Folder {
                at,
                root: None,
                holds: None,
                skill: None,
                in_config: false,
                is_kit: false,
                personal: self.personal.clone(),
            },
        };
        let folder = folder.with(&markers);
        self.known.insert(folder.at.shown.clone().into(), folder.clone());
        folder
    }
}
