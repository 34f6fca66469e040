//! The settings, permission rules and hooks that apply to one project.

use std::fs;
use std::path::{Path, PathBuf};

use super::hook::{Handler, Status};
use super::layout::{self, Machine, Scope};
use super::permission::Rule;
use super::settings::{Cost, Settings, Switch, Switches};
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
        let managed_only = managed(self.loaded(), |it| &it.managed_rules_only).and_then(Switch::place).is_some();
        let files = self.counted().filter(move |file| !managed_only || file.scope == Scope::Managed);
        files.flat_map(|file| &file.rules).filter(|rule| !rule.pattern.is_skipped())
    }

    /// The files that count, in the order in which they override each other.
    fn by_precedence(&self) -> impl Iterator<Item = &Settings> {
        let is_managed = |file: &&Settings| file.scope == Scope::Managed;
        self.counted().filter(move |file| !is_managed(file)).chain(self.counted().filter(is_managed))
    }

    /// `env`, where the last value of a name holds.
    pub fn variables(&self) -> impl Iterator<Item = &(String, String)> {
        self.by_precedence().flat_map(|file| &file.env)
    }

    /// The entry of `skillOverrides` that keeps a skill from the model.
    pub fn user_only_override(&self, skill: &str) -> Option<(&Place, Scope)> {
        let entries = self
            .by_precedence()
            .flat_map(|file| file.switches.user_only_skills.iter().map(|(name, switch)| (name, switch, file.scope)));
        entries.filter(|(name, ..)| *name == skill).last().and_then(|(_, switch, scope)| Some((switch.place()?, scope)))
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
        deciding(self.counted(), |it| &it.no_inline_shell)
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

type Chooser = fn(&Switches) -> &Switch;

/// As the last managed file that sets it has it.
fn managed<'a>(files: impl Iterator<Item = &'a Settings>, switch: Chooser) -> Option<&'a Switch> {
    files.filter(|file| file.scope == Scope::Managed).map(|file| switch(&file.switches)).filter(|it| it.is_set()).last()
}

/// Managed settings have the last word, and else only local settings can undo another file's switch.
fn deciding<'a>(mut files: impl Iterator<Item = &'a Settings> + Clone, switch: Chooser) -> Option<(&'a Place, Scope)> {
    if let Some(decided) = managed(files.clone(), switch) {
        return Some((decided.place()?, Scope::Managed));
    }
    let is_undone =
        files.clone().any(|file| file.scope == Scope::Local && matches!(switch(&file.switches), Switch::Off));
    files.find_map(|file| Some((switch(&file.switches).place()?, file.scope))).filter(|_| !is_undone)
}

/// Only managed settings can switch managed hooks off.
fn hooks_switch<'a>(files: impl Iterator<Item = &'a Settings> + Clone, scope: Scope) -> Option<&'a Place> {
    let by_managers = |switch| managed(files.clone(), switch).and_then(Switch::place);
    if scope == Scope::Managed {
        return by_managers(|it| &it.no_hooks);
    }
    (deciding(files.clone(), |it| &it.no_hooks).map(|(place, _)| place))
        .or_else(|| by_managers(|it| &it.managed_hooks_only))
        .or_else(|| by_managers(|it| &it.plugin_hooks_only).filter(|_| scope != Scope::Plugin))
        .or_else(|| files.clone().find_map(|file| file.switches.bare_mode.as_ref()))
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
