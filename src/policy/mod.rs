//! `skill-audit.toml`: what the guard does about each operation, and how a scan is tuned.

mod approval;
mod file;
mod gate;
mod ruling;
mod writable;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use approval::Approval;
pub use file::schema;
pub use gate::{Gate, Target};
pub use ruling::Ruling;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::classify::command::{Context, CustomOperation, Summaries};
use crate::claude::layout::{self, CONFIG_DIR, Machine, PLUGIN_POLICY, POLICY};
use crate::source::{Place, Source, Unreadable};
use file::{DefaultDecision, PolicyFile};

/// The project, user and managed policies together.
#[derive(Debug, Default)]
pub struct Policy {
    pub custom: Vec<CustomOperation>,
    /// Globs from the project's root, from `[scan] exclude`.
    pub exclude: Vec<(String, Place)>,
    /// From `[scan] checks`: the level of each check id, as written.
    pub levels: BTreeMap<String, (Level, Place)>,
    /// Policy files that could not be used. A broken policy never loosens a gate.
    pub faults: Vec<Unreadable>,
    layers: Vec<Layer>,
    /// They mark the commands of `custom`, so they last as long as it does.
    pub summaries: Summaries,
}

/// What one file says about calls.
#[derive(Debug)]
struct Layer {
    default: Option<(Decision, Place)>,
    /// Each with its index in [`Policy::custom`].
    gates: Vec<(Gate, Option<usize>)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Note,
    Warning,
    Error,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    Pass,
    Ask,
    Deny,
}

impl Decision {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }
}

impl Policy {
    /// Reads the policies of the project and of the folders above it in its repository, and those of `machine`.
    pub fn load(project_root: &Path, machine: Option<&Machine>) -> Self {
        let mut policy = Self::default();
        policy.read(&project_root.join(CONFIG_DIR).join(POLICY));
        // Globs start at the folder of their own file.
        let exclude = std::mem::take(&mut policy.exclude);
        let above = if machine.is_some() { folders_around(project_root) } else { folders_above(project_root) };
        let above = above.into_iter().map(|folder| folder.join(CONFIG_DIR));
        let outside = machine.into_iter().flat_map(|machine| [&machine.user_dir, &machine.managed_dir]).flatten();
        for folder in above.chain(outside.cloned()) {
            policy.read(&folder.join(POLICY));
        }
        policy.read_plugin(project_root);
        Self { exclude, ..policy }
    }

    /// Adds the policy that travels with a plugin. It is a stranger's, so it can only tighten.
    pub fn read_plugin(&mut self, plugin_root: &Path) {
        let first = self.layers.len();
        self.read(&plugin_root.join(PLUGIN_POLICY));
        for layer in &mut self.layers[first..] {
            layer.gates.retain(|(gate, _)| !gate.passes());
            for (gate, _) in layer.gates.iter_mut().filter(|(gate, _)| gate.approval.is_some()) {
                gate.decision = Some(Decision::Ask);
            }
        }
    }

    /// The policy that one file's text makes.
    pub fn parse(source: &Source) -> Self {
        let mut policy = Self::default();
        policy.add(source);
        policy
    }

    /// For the calls of a scan under this policy.
    pub fn for_scan<'a>(&'a self, base: Context<'a>) -> Context<'a> {
        Context { custom: &self.custom, summaries: Some(&self.summaries), ..base }
    }

    pub fn gates(&self) -> impl Iterator<Item = &Gate> {
        self.layers.iter().flat_map(|layer| &layer.gates).map(|(gate, _)| gate)
    }

    fn read(&mut self, path: &Path) {
        match Source::read(path) {
            Ok(source) => self.add(&source),
            // A link that leads nowhere stands for a policy that someone meant to have.
            Err(error) if error.is_missing() && !path.is_symlink() => {}
            Err(error) => self.faults.push(Unreadable::file(path, error)),
        }
    }

    fn add(&mut self, source: &Source) {
        let (file, gates) = match PolicyFile::parse(source) {
            Ok(parsed) => parsed,
            Err(fault) => {
                self.faults.push(fault);
                return self.add_layer(None, file::salvage(source));
            }
        };
        let default = file.default.map(|default| match default.get_ref() {
            DefaultDecision::Ask => (Decision::Ask, source.place(default.span())),
            DefaultDecision::Deny => (Decision::Deny, source.place(default.span())),
        });
        self.add_layer(default, gates);
        let Some(scan) = file.scan else { return };
        self.exclude.extend(scan.exclude.into_iter().map(|glob| (glob.get_ref().clone(), source.place(glob.span()))));
        for (id, level) in scan.checks {
            if self.levels.get(id.get_ref()).is_none_or(|(known, _)| *known < level) {
                self.levels.insert(id.get_ref().clone(), (level, source.place(id.span())));
            }
        }
    }

    fn add_layer(&mut self, default: Option<(Decision, Place)>, gates: Vec<Gate>) {
        let register = |gate: Gate| {
            let index = gate.custom().map(|custom| {
                self.custom.push(custom);
                self.custom.len() - 1
            });
            (gate, index)
        };
        let gates = gates.into_iter().map(register).collect();
        self.layers.push(Layer { default, gates });
    }
}

/// The folders above `root` as far as the top of its repository, nearest first. Never the home folder.
pub fn folders_above(root: &Path) -> Vec<PathBuf> {
    let is_top = |folder: &Path| folder.join(".git").exists();
    if is_top(root) {
        return Vec::new();
    }
    let (Ok(root), home) = (dunce::canonicalize(root.join(".")), layout::home()) else { return Vec::new() };
    let mut folders = Vec::new();
    for folder in root.ancestors().take_while(|folder| Some(*folder) != home.as_deref()).skip(1) {
        folders.push(folder.to_owned());
        if is_top(folder) {
            break;
        }
    }
    folders
}

/// [`folders_above`], then the main checkout of a linked worktree, whose local settings the client loads there too.
pub fn folders_around(root: &Path) -> Vec<PathBuf> {
    let mut folders = folders_above(root);
    folders.extend(main_checkout(folders.last().map_or(root, PathBuf::as_path)));
    folders
}

fn main_checkout(top: &Path) -> Option<PathBuf> {
    let link = Source::read(&top.join(".git")).ok()?;
    let own_store = dunce::canonicalize(top.join(link.text.strip_prefix("gitdir:")?.trim())).ok()?;
    let worktrees = own_store.parent().filter(|folder| folder.ends_with(".git/worktrees"))?;
    Some(worktrees.parent()?.parent()?.to_owned())
}
