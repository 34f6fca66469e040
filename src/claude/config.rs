//! The settings, permission rules and hooks that apply to one project.

use std::fs;
use std::path::{Path, PathBuf};

use super::hook::{Handler, Status};
use super::layout::{self, Machine, Scope};
use super::permission::Rule;
use super::settings::{Cost, Settings};
use crate::claude::project::{Project, ProjectKind};
use crate::source::{Place, Source, Unreadable};

/// Where people put hooks in the belief that the client looks there.
const STRAY_HOOKS: [&str; 2] = ["hooks.json", "hooks/hooks.json"];

#[derive(Debug, Default)]
pub struct Config {
    /// Every file that the client would open, the widest scope first.
    pub files: Vec<Settings>,
    /// Hook files in `.claude/` that the client never opens.
    pub strays: Vec<Settings>,
    pub unreadable: Vec<Unreadable>,
    /// Whether local settings earn credit.
    pub personal: bool,
}

impl Config {
    /// With a `machine`, user, managed and local settings count too.
    pub fn load(project: &Project, machine: Option<&Machine>) -> Self {
        let mut config = Self { personal: machine.is_some(), ..Self::default() };
        if let Some(dir) = machine.and_then(|machine| machine.managed_dir.as_ref()) {
            for path in managed_files(dir) {
                config.add(&path, Scope::Managed);
            }
        }
        if project.kind == ProjectKind::Personal {
            config.add(&project.root.join(layout::SETTINGS), Scope::User);
        } else {
            if let Some(dir) = machine.and_then(|machine| machine.user_dir.as_ref()) {
                config.add(&dir.join(layout::SETTINGS), Scope::User);
            }
            config.add_project(project);
        }
        config.settle_handlers();
        config
    }

    /// Every well-formed handler, whatever its [`Status`].
    pub fn handlers(&self) -> impl Iterator<Item = &Handler> {
        self.files.iter().flat_map(|file| &file.handlers)
    }

    /// The files whose word counts.
    pub fn counted(&self) -> impl Iterator<Item = &Settings> + Clone {
        self.loaded().filter(|file| self.personal || file.scope != Scope::Local)
    }

    /// The files that the client heeds on this machine, counted or not.
    pub fn loaded(&self) -> impl Iterator<Item = &Settings> + Clone {
        self.files.iter().filter(|file| !file.is_dropped())
    }

    /// The permission rules that count.
    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        let managed_only = self.loaded().any(|file| file.managed_rules_only.is_some());
        self.counted().filter(move |file| !managed_only || file.scope == Scope::Managed).flat_map(|file| &file.rules)
    }

    /// What becomes of a well-formed handler in this scope.
    pub fn hook_status(&self, scope: Scope) -> Status {
        match hooks_switch(self.counted(), scope) {
            Some(switch) => Status::Disabled(switch.clone()),
            None if scope == Scope::Local && !self.personal => Status::Uncounted,
            None => Status::Live,
        }
    }

    /// The setting that switches off a scope's hooks on this machine, counted or not.
    pub fn hooks_switch(&self, scope: Scope) -> Option<&Place> {
        hooks_switch(self.loaded(), scope)
    }

    /// The `disableSkillShellExecution` that counts. A project's `false` does not undo it; a local or managed one does.
    pub fn inline_shell_switch(&self) -> Option<(&Place, Scope)> {
        let undoes = |file: &Settings| file.enables_inline_shell && matches!(file.scope, Scope::Local | Scope::Managed);
        let undone = self.counted().any(undoes);
        let mut files = self.counted().filter(|file| !undone || file.scope == Scope::Managed);
        files.find_map(|file| Some((file.disable_inline_shell.as_ref()?, file.scope)))
    }

    fn add_project(&mut self, project: &Project) {
        let dir = project.root.join(layout::CONFIG_DIR);
        self.add(&dir.join(layout::SETTINGS), Scope::Project);
        self.add(&dir.join(layout::LOCAL_SETTINGS), Scope::Local);
        if project.kind == ProjectKind::Plugin {
            self.add_plugin(&project.root);
        }
        for path in STRAY_HOOKS.map(|name| dir.join(name)) {
            if let Some(source) = Source::read(&path).ok().filter(|_| !self.has(&path)) {
                self.strays.push(Settings::parse(&source, Scope::Project));
            }
        }
    }

    fn add_plugin(&mut self, root: &Path) {
        let first = self.files.len();
        self.add(&root.join(layout::PLUGIN_HOOKS), Scope::Plugin);
        if let Some(manifest) = self.read(&root.join(layout::PLUGIN_MANIFEST)) {
            let (settings, named) = Settings::of_manifest(&manifest);
            self.files.push(settings);
            named.iter().for_each(|name| self.add(&root.join(name), Scope::Plugin));
        }
        let plugin = &mut self.files[first..];
        if plugin.iter().flat_map(|file| &file.faults).any(|fault| fault.cost == Cost::Plugin) {
            plugin.iter_mut().for_each(Settings::drop_handlers);
        }
    }

    fn has(&self, path: &Path) -> bool {
        self.files.iter().any(|file| *file.path == *path)
    }

    fn add(&mut self, path: &Path, scope: Scope) {
        if let Some(source) = (!self.has(path)).then(|| self.read(path)).flatten() {
            self.files.push(Settings::parse(&source, scope));
        }
    }

    fn read(&mut self, path: &Path) -> Option<Source> {
        match Source::read(path) {
            Ok(source) => return Some(source),
            Err(error) if error.is_missing() => {}
            Err(error) => self.unreadable.push(Unreadable::file(path, error)),
        }
        None
    }

    fn settle_handlers(&mut self) {
        for index in 0..self.files.len() {
            let status = self.hook_status(self.files[index].scope);
            for handler in self.files[index].handlers.iter_mut().filter(|handler| handler.is_live()) {
                handler.status = status.clone();
            }
        }
    }
}

/// Only managed settings can switch managed hooks off, and only local settings can undo another file's switch.
fn hooks_switch<'a>(mut files: impl Iterator<Item = &'a Settings> + Clone, scope: Scope) -> Option<&'a Place> {
    let undone = files.clone().any(|file| file.scope == Scope::Local && file.enables_hooks);
    files.find_map(|file| match (file.scope, scope) {
        (Scope::Managed, Scope::Managed) => file.disable_all_hooks.as_ref(),
        (_, Scope::Managed) => None,
        (Scope::User | Scope::Project, _) if undone => None,
        _ => file.disable_all_hooks.as_ref().or(file.managed_hooks_only.as_ref()),
    })
}

/// The managed settings file, then its drop-ins by name.
pub fn managed_files(dir: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(dir.join(layout::MANAGED_DROP_INS)).into_iter().flatten().flatten();
    let is_drop_in = |name: &str| name.ends_with(".json") && !name.starts_with('.');
    let mut paths: Vec<_> =
        entries.filter(|entry| entry.file_name().to_str().is_some_and(is_drop_in)).map(|entry| entry.path()).collect();
    paths.sort();
    paths.insert(0, dir.join(layout::MANAGED_SETTINGS));
    paths
}
