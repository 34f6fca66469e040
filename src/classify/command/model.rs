//! The command classifier's input and output.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::Summaries;
pub use crate::call::{Dialect, ToolCall};
use crate::catalog::Category;
use crate::claude::project::{AgentFile, Project};
use crate::claude::protected;
use crate::source::Span;

/// Where the text of a call comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// A document: it may hold `<placeholders>`, `{slots}` and fragments.
    Document,
    /// A document's fence, where a command has all of its options.
    Fence,
    /// A call about to run: every character is shell.
    Event,
}

#[derive(Debug, Clone, Copy)]
pub struct Context<'a> {
    pub origin: Origin,
    /// The project. Absolute.
    pub root: &'a Path,
    /// Where the call starts. Absolute.
    pub cwd: &'a Path,
    pub home: Option<&'a Path>,
    /// For a document, its skill's folder and its plugin's: scripts are looked for there too.
    pub skill_dir: Option<&'a Path>,
    pub plugin_root: Option<&'a Path>,
    /// The user's own operations, from the policy.
    pub custom: &'a [CustomOperation],
    /// Shared by the calls of a scan. The guard, with its one call, has none.
    pub summaries: Option<&'a Summaries>,
}

impl<'a> Context<'a> {
    pub fn new(origin: Origin, root: &'a Path) -> Self {
        Self { origin, root, cwd: root, home: None, skill_dir: None, plugin_root: None, custom: &[], summaries: None }
    }

    /// For the calls that a file asks for. The agent reaches its skill's and its plugin's scripts by their full path.
    pub fn of_file(origin: Origin, file: &'a AgentFile, project: &'a Project, home: Option<&'a Path>) -> Self {
        let root = &*project.absolute_root;
        let plugin_root = file.in_plugin.then_some(root);
        let cwd = file.subfolder().unwrap_or(root);
        Self { cwd, home, skill_dir: Some(file.skill_dir()), plugin_root, ..Self::new(origin, root) }
    }
}

/// A call that a policy names.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CustomOperation {
    /// A program or script and the words that must follow it, in order. `*` is a wildcard.
    Command(String),
    /// A command with exactly these words. It marks effects, and is never one by itself.
    ExactCommand(String),
    /// A tool name. `*` is a wildcard.
    Tool(String),
}

#[derive(Debug, Default)]
pub struct Analysis {
    /// In the order of the text.
    pub effects: Vec<Effect>,
    /// Every simple command in the text itself, wrappers removed, destructive or not.
    pub invocations: Vec<Invocation>,
    /// Paths that the call is seen to create, change, move or delete. Absolute; may hold wildcards.
    pub writes: Vec<PathBuf>,
    /// The call may also write a path that cannot be worked out.
    pub unseen_writes: bool,
    /// Why part of the call could not be read. Such a call is never known to be harmless.
    pub unreadable: Option<String>,
}

impl Analysis {
    /// The paths that the client takes the call to write, some of them relative to its folder.
    pub fn touched(&self) -> impl Iterator<Item = PathBuf> {
        let operands = self.invocations.iter().flat_map(|it| protected::checked_operands(&it.words));
        self.writes.iter().cloned().chain(operands.map(PathBuf::from))
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Invocation {
    /// Within the call's text.
    pub span: Span,
    /// The program, then its arguments, unquoted.
    pub words: Vec<String>,
    pub kind: InvocationKind,
    /// A script or task that was read and shows no harm, but runs something that is not known.
    pub leads_out_of_sight: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InvocationKind {
    /// A program that the catalog lists, or a shell builtin or common utility.
    Known,
    /// A script or task whose content was read.
    ReadScript,
    /// A script or task whose content could not be read, and whose name does not rule harm out.
    UnreadScript,
    Unknown,
}

/// One destructive thing that a call would do.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Effect {
    /// Dotted, from general to particular: `git.push.force` is also a `git.push`.
    pub operation: Cow<'static, str>,
    pub category: Category,
    /// What will happen, as one sentence.
    pub why: Cow<'static, str>,
    pub basis: Basis,
    /// The outermost simple command that leads to it, within the call's text.
    pub span: Span,
    /// The innermost command: the program, then its arguments.
    pub words: Vec<String>,
    /// The scripts, targets and recipes that lead from the call to `words`.
    pub chain: Vec<Hop>,
    /// Indexes into [`Context::custom`] of the entries that name this command or one that leads to it.
    pub custom: Vec<usize>,
}

impl Effect {
    /// What is hardest to get back ranks highest.
    pub fn harm(&self) -> u8 {
        let has = |parts: &[&str]| self.operation.split('.').any(|part| parts.contains(&part));
        match (self.category, has(&["delete", "destroy", "drop", "force", "reset", "uninstall"])) {
            // A script's requests are mostly the lesser part of a deployment.
            (Category::Data | Category::Infra, true) if has(&["http"]) && !self.chain.is_empty() => 5,
            (Category::Data | Category::Infra, true) => 7,
            (Category::Infra, false) if has(&["deploy", "rollout"]) => 6,
            // On a server, whatever else is done says more.
            (Category::Infra, false) if self.operation == "machine.update" => 2,
            (Category::Data | Category::Infra, false) => 5,
            (Category::Publish | Category::Send, _) => 4,
            (Category::Vcs, true) => 3,
            (Category::Files, _) if self.chain.is_empty() => 2,
            (Category::Vcs, false) => 1,
            // Within a script, deleting files is mostly the lesser part of its work.
            (Category::Files, _) => 0,
        }
    }
}

/// How an effect is known.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    Catalog,
    /// The subcommand words of an unlisted program, or the name of an MCP tool.
    Words,
    /// The name of a script or task that could not be read.
    ScriptName,
    /// Only because the policy names it.
    Policy,
    /// Only because the document's text says so. The guard cannot know it without a policy entry.
    Text,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hop {
    pub path: PathBuf,
    pub line: usize,
    /// For an effect's last hop, what runs there, as a person is shown it.
    pub runs: String,
}

impl Hop {
    pub(super) fn new(path: PathBuf) -> Self {
        Self { path, line: 1, runs: String::new() }
    }
}
