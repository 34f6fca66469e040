//! A tool call as permission rules see it: text, cut into its simple commands.

use std::cell::OnceCell;

use super::split::split;
use crate::call::{Dialect, ToolCall};
use crate::claude::tools;
use crate::paths::file_name;

/// Programs that a deny or ask rule sees through.
const WRAPPERS: [&str; 15] = [
    "command", "builtin", "doas", "env", "exec", "flock", "ionice", "nice", "nohup", "setsid", "stdbuf", "sudo",
    "time", "timeout", "xargs",
];
/// How many words a wrapper's own options are taken to fill at most.
const WRAPPER_WORDS: usize = 8;
/// Commands that the client runs unasked, so they need no allow rule.
const READ_ONLY: [&str; 12] = ["cd", "echo", "ls", "cat", "pwd", "grep", "head", "tail", "wc", "sort", "true", "sleep"];
/// What makes `find` write or run something.
const FIND_ACTIONS: [&str; 9] =
    ["-delete", "-exec", "-execdir", "-ok", "-okdir", "-fls", "-fprint", "-fprint0", "-fprintf"];

pub struct Call<'a> {
    pub tool: &'a str,
    /// Empty for an MCP tool.
    pub line: &'a str,
    commands: OnceCell<Vec<Command>>,
    spellings: OnceCell<Vec<String>>,
}

pub(super) struct Command {
    /// As written, without redirections.
    pub text: String,
    /// Unquoted, without leading assignments.
    pub words: Vec<String>,
}

impl<'a> Call<'a> {
    pub fn new(call: &'a ToolCall) -> Self {
        match call {
            ToolCall::Shell { dialect: Dialect::PowerShell, command } => Self::of(tools::POWERSHELL, command),
            ToolCall::Shell { command, .. } => Self::of(tools::BASH, command),
            ToolCall::Mcp { name, .. } => Self::of(name, ""),
        }
    }

    pub fn of(tool: &'a str, line: &'a str) -> Self {
        Self { tool, line: line.trim(), commands: OnceCell::new(), spellings: OnceCell::new() }
    }

    pub fn is_mcp(&self) -> bool {
        self.tool.starts_with(tools::MCP_PREFIX)
    }

    pub(super) fn commands(&self) -> &[Command] {
        self.commands.get_or_init(|| split(self.line, self.tool))
    }

    /// Every text that a deny or ask rule is tried against.
    pub(super) fn spellings(&self) -> &[String] {
        self.spellings.get_or_init(|| {
            let written = self.commands().iter().flat_map(|command| command.spellings(true));
            written.map(|text| super::normalize(&text, self.tool).into_owned()).collect()
        })
    }

    /// The words of each simple command.
    pub fn words(&self) -> impl Iterator<Item = &[String]> {
        self.commands().iter().map(|command| command.words.as_slice())
    }
}

impl Command {
    /// As written, unquoted, without its wrappers, and with `sees_past_folders` without that of its program.
    pub fn spellings(&self, sees_past_folders: bool) -> impl Iterator<Item = String> {
        let wrapped = self.words.first().is_some_and(|program| WRAPPERS.contains(&file_name(program)));
        let starts = 0..self.words.len().min(if wrapped { WRAPPER_WORDS } else { 1 });
        let unwrapped = starts.flat_map(move |start| {
            let line = self.words[start..].join(" ");
            self.words[start]
                .rfind('/')
                .filter(|_| sees_past_folders)
                .map(|slash| line[slash + 1..].to_owned())
                .into_iter()
                .chain([line])
        });
        std::iter::once(self.text.clone()).chain(unwrapped)
    }

    /// No prefix or wildcard allows it: only its whole text does, or a rule on the whole tool.
    pub fn needs_exact_grant(&self) -> bool {
        self.words.first().is_some_and(|program| program == "find")
            && self.words.iter().any(|word| FIND_ACTIONS.contains(&word.as_str()))
    }

    pub fn is_read_only(&self) -> bool {
        self.words.first().is_none_or(|program| READ_ONLY.contains(&program.as_str()))
    }
}
