//! Where the client is running, and the policy that holds there.

use std::env;
use std::path::{Path, PathBuf};

use crate::classify::command::{Context, CustomOperation, Effect, Origin};
use crate::claude::layout::{self, Machine};
use crate::policy::Policy;
use crate::source::{Place, display_path};

/// Commands that change the gate without naming any of its files.
const GATE_COMMANDS: [&str; 10] = [
    "skill-audit fix --write",
    "skill-audit split --write",
    "* uninstall skill-audit",
    "* uninstall skill-audit-bin",
    "claude plugin* disable",
    "claude plugin* remove",
    "claude plugin* uninstall",
    // These start a client that may not load the guard.
    "claude --bare",
    "claude --safe-mode",
    "claude --setting-sources",
];

#[derive(Debug)]
pub struct Session {
    /// Where the client was started.
    pub root: PathBuf,
    /// Where the agent has gone since.
    pub cwd: PathBuf,
    pub home: Option<PathBuf>,
    /// The plugin whose hook started the guard.
    pub plugin: Option<PathBuf>,
    pub machine: Machine,
    pub policy: Policy,
}

impl Session {
    pub fn new(root: PathBuf, cwd: PathBuf, plugin: Option<PathBuf>) -> Self {
        let machine = Machine::current();
        let mut policy = Policy::load(&root, Some(&machine));
        if let Some(plugin) = plugin.as_ref().filter(|plugin| **plugin != root) {
            policy.read_plugin(plugin);
        }
        policy.custom.extend(GATE_COMMANDS.map(|command| CustomOperation::Command(command.into())));
        Self { root, cwd, home: layout::home(), plugin, machine, policy }
    }

    pub(super) fn of_hook(cwd: Option<PathBuf>) -> Result<Self, String> {
        let folder = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let cwd = cwd.filter(|cwd| cwd.is_absolute()).map_or_else(env::current_dir, Ok);
        let cwd = cwd.map_err(|error| format!("the working directory is not known: {error}"))?;
        Ok(Self::new(folder("CLAUDE_PROJECT_DIR").unwrap_or_else(|| cwd.clone()), cwd, folder("CLAUDE_PLUGIN_ROOT")))
    }

    pub(super) fn context(&self) -> Context<'_> {
        let base = Context::new(Origin::Event, &self.root);
        Context { cwd: &self.cwd, home: self.home.as_deref(), custom: &self.policy.custom, ..base }
    }

    pub(super) fn is_gate_command(&self, effect: &Effect) -> bool {
        effect.custom.iter().any(|index| index + GATE_COMMANDS.len() >= self.policy.custom.len())
    }

    /// The project's folder, then those above it whose local settings and policy reach it.
    pub(super) fn project_folders(&self) -> Vec<PathBuf> {
        std::iter::once(self.root.clone()).chain(crate::policy::folders_around(&self.root)).collect()
    }

    /// A path as a tool was given it.
    pub(super) fn absolute(&self, path: &Path) -> PathBuf {
        match (path.strip_prefix("~"), &self.home) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => self.cwd.join(path),
        }
    }

    /// A path as a message shows it.
    pub fn shown(&self, path: &Path) -> String {
        display_path(path.strip_prefix(&self.root).unwrap_or(path))
    }

    pub fn shown_place(&self, place: &Place) -> String {
        format!("{}:{}", self.shown(&place.path), place.line())
    }
}
