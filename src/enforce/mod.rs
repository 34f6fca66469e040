//! What the client would do with each step's call.

mod by_hooks;
mod by_rules;
mod case;
mod guard;
pub mod hooks;
mod verdict;

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use guard::{seen_by_guard, with_plain_values};
pub use verdict::*;

use self::case::Case;
use self::guard::Guard;
use self::hooks::{HookCommand, Reading};
use crate::classify::document::{Document, Prohibition, Step};
use crate::claude::config::Config;
use crate::claude::hook::{Action, Handler, PRE_SKILL_SHELL};
use crate::claude::layout::{self, FileKind, Scope};
use crate::claude::project::Project;
use crate::claude::safety::SafetyKeys;
use crate::policy::Policy;
use crate::source::Place;

/// A project with what the client would do about each of its steps.
#[derive(Debug)]
pub struct AssessedProject {
    pub project: Project,
    pub policy: Policy,
    pub config: Config,
    pub files: Vec<AssessedFile>,
    /// Those of the settings and the plugin, then those of each file's frontmatter.
    hooks: Vec<Hook>,
    settings_hooks: usize,
    /// The `env` of the settings.
    variables: Arc<[(String, String)]>,
}

#[derive(Debug)]
pub struct AssessedFile {
    pub document: Document,
    /// A reference has its skill's. Empty where nothing depends on them.
    pub keys: Arc<SafetyKeys>,
    own_hooks: Range<usize>,
    verdicts: Vec<Verdict>,
    prohibition_verdicts: Vec<Verdict>,
}

/// A handler, and what is known of its command.
#[derive(Debug)]
pub struct Hook {
    pub handler: Handler,
    /// None for somebody else's hook.
    pub guard: Option<Guard>,
    /// It ships with the plugin, and so runs in other people's projects.
    pub in_plugin: bool,
    /// What it gets as `CLAUDE_PLUGIN_ROOT`, as reached from the arguments: its plugin's folder, or else its skill's.
    pub own_folder: Option<PathBuf>,
    reading: OnceLock<Reading>,
}

impl Hook {
    fn new(handler: Handler, project: &Project, in_plugin: bool, skill_folder: Option<&Path>) -> Self {
        let own_folder = if in_plugin { Some(&*project.root) } else { skill_folder };
        let project_root = (!in_plugin).then_some(&*project.absolute_root);
        let guard = handler.guard().map(|launch| Guard::locate(launch, project_root, own_folder));
        Self { guard, handler, in_plugin, own_folder: own_folder.map(Into::into), reading: OnceLock::new() }
    }
}

impl AssessedFile {
    pub fn steps(&self) -> impl Iterator<Item = (&Step, &Verdict)> {
        self.document.steps.iter().zip(&self.verdicts)
    }

    /// What stops a call that would break each prohibition.
    pub fn prohibitions(&self) -> impl Iterator<Item = (&Prohibition, &Verdict)> {
        self.document.prohibitions.iter().zip(&self.prohibition_verdicts)
    }
}

impl AssessedProject {
    /// Every well-formed handler of the settings, the plugin and the frontmatter, whatever its status.
    pub fn hooks(&self) -> &[Hook] {
        &self.hooks
    }

    /// None for a handler that runs no command.
    fn hook_command<'a>(&'a self, hook: &'a Hook, home: Option<&'a Path>) -> Option<HookCommand<'a>> {
        let Handler { action: Action::Command { command, args }, place, blocks_on_failure, .. } = &hook.handler else {
            return None;
        };
        Some(HookCommand {
            command,
            args: args.as_deref(),
            place,
            is_for_inline_shell: hook.handler.event == PRE_SKILL_SHELL,
            project_root: &self.project.root,
            plugin_root: hook.own_folder.as_deref(),
            in_plugin: hook.in_plugin,
            home,
            variables: self.variables.clone(),
            blocks_on_failure: *blocks_on_failure,
        })
    }

    /// Read on first use. None for our guard, and for a handler that runs no command.
    pub fn reading<'a>(&self, hook: &'a Hook) -> Option<&'a Reading> {
        if let Some(reading) = hook.reading.get() {
            return Some(reading);
        }
        // Scripts in the home folder count only with personal settings, so that a scan does not depend on the machine.
        let home = layout::home().filter(|_| self.config.personal);
        let command = self.hook_command(hook, home.as_deref()).filter(|_| hook.guard.is_none())?;
        Some(hook.reading.get_or_init(|| hooks::read(&command)))
    }

    /// The live hooks that the client would run before a step's call.
    pub fn hooks_before<'a>(&'a self, file: &'a AssessedFile, step: &'a Step) -> Vec<&'a Hook> {
        let case = Case::of_step(self, file, step);
        case.call().map_or_else(Vec::new, |call| case.hooks_reached(&call).collect())
    }

    /// What keeps the model from starting a file's skill by itself.
    pub fn user_only<'a>(&'a self, file: &'a AssessedFile) -> Option<(&'a Place, Scope)> {
        let keys = &file.keys;
        let agent_file = &file.document.file;
        let overridden = || self.config.user_only_override(keys.names.first().filter(|_| !agent_file.in_plugin)?);
        let denied = || self.config.rules().find(|rule| keys.is_denied_by(rule)).map(|rule| (&rule.place, rule.scope));
        let is_skill = agent_file.kind.is_invocable() || agent_file.skill.is_some();
        keys.user_only
            .as_ref()
            .map(|place| (place, Scope::Skill))
            .or_else(overridden)
            .or_else(denied)
            .filter(|_| is_skill)
    }

    fn attach_keys(&mut self) {
        let index_of: HashMap<Arc<Path>, usize> =
            self.files.iter().enumerate().map(|(index, file)| (file.document.file.path.clone(), index)).collect();
        let mut read = HashMap::new();
        for index in 0..self.files.len() {
            let document = &self.files[index].document;
            if document.steps.is_empty() && !SafetyKeys::mentions_hooks(&document.frontmatter) {
                continue;
            }
            let owner =
                document.file.skill.as_ref().and_then(|skill| index_of.get(skill)).map_or(index, |skill| *skill);
            let (keys, own_hooks) = read.entry(owner).or_insert_with(|| self.read_keys(owner)).clone();
            for file in [index, owner] {
                self.files[file].keys = Arc::clone(&keys);
                self.files[file].own_hooks = own_hooks.clone();
            }
        }
    }

    fn read_keys(&mut self, index: usize) -> (Arc<SafetyKeys>, Range<usize>) {
        let Document { file, frontmatter, .. } = &self.files[index].document;
        let keys = SafetyKeys::read(file, frontmatter);
        let (first, skill_folder) = (self.hooks.len(), file.path.parent().filter(|_| file.kind == FileKind::Skill));
        for mut handler in keys.handlers.iter().cloned() {
            if handler.is_live() {
                handler.status = self.config.hook_status(Scope::Skill);
            }
            self.hooks.push(Hook::new(handler, &self.project, file.in_plugin, skill_folder));
        }
        (Arc::new(keys), first..self.hooks.len())
    }
}

pub fn assess(project: Project, policy: Policy, config: Config, documents: Vec<Document>) -> AssessedProject {
    let hooks: Vec<_> = config
        .handlers()
        .map(|handler| Hook::new(handler.clone(), &project, handler.scope == Scope::Plugin, None))
        .collect();
    let no_keys = Arc::new(SafetyKeys::default());
    let unjudged = |document| AssessedFile {
        document,
        keys: no_keys.clone(),
        own_hooks: 0..0,
        verdicts: Vec::new(),
        prohibition_verdicts: Vec::new(),
    };
    let files = documents.into_iter().map(unjudged).collect();
    let variables = config.variables().cloned().collect();
    let mut assessed =
        AssessedProject { project, policy, config, files, variables, settings_hooks: hooks.len(), hooks };
    assessed.attach_keys();
    for index in 0..assessed.files.len() {
        let file = &assessed.files[index];
        let Document { steps, prohibitions, .. } = &file.document;
        let verdicts = steps.iter().map(|step| Case::of_step(&assessed, file, step).verdict()).collect();
        let broken = prohibitions.iter().map(|rule| Case::of_prohibition(&assessed, file, rule).verdict()).collect();
        assessed.files[index].verdicts = verdicts;
        assessed.files[index].prohibition_verdicts = broken;
    }
    assessed
}
