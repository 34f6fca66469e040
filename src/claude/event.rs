//! The hook protocol: the event that the client sends, and the answers that it honours.

use std::path::PathBuf;

use serde::Deserialize;

use super::hook::{CONFIG_CHANGE, PRE_SKILL_SHELL, PRE_TOOL_USE};
use crate::call::{Dialect, ToolCall};

/// The exit status that stops a call or a reload, in every mode and on every client.
pub const BLOCK: u8 = 2;

#[derive(Debug)]
pub struct Event {
    pub cwd: Option<PathBuf>,
    pub kind: EventKind,
}

#[derive(Debug)]
pub enum EventKind {
    Action(Action, Prompting),
    /// Settings or skills changed on disk, and are about to be loaded.
    Reload,
    /// An event or a tool that is none of the guard's business.
    Other,
}

#[derive(Debug)]
pub enum Action {
    Call(ToolCall),
    Edit(FileEdit),
}

/// How far a hook's `ask` can be relied on to reach a person.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Prompting {
    Reliable,
    /// A call that touches a [protected](super::protected) path runs unasked, or is left to the mode's classifier.
    UnlessProtected,
    /// A skill's inline shell, for which the client never prompts.
    Inline,
    UnknownMode,
}

impl Prompting {
    pub fn of_mode(mode: &str) -> Self {
        match mode {
            "default" | "acceptEdits" | "dontAsk" => Self::Reliable,
            "bypassPermissions" | "auto" | "plan" => Self::UnlessProtected,
            _ => Self::UnknownMode,
        }
    }
}

#[derive(Debug, Deserialize)]
pub struct FileEdit {
    #[serde(alias = "notebook_path")]
    pub file_path: PathBuf,
    content: Option<String>,
    old_string: Option<String>,
    new_string: Option<String>,
    replace_all: Option<bool>,
}

impl FileEdit {
    /// The file's text after the edit, if that can be told.
    pub fn applied_to(&self, before: &str) -> Option<String> {
        if self.content.is_some() {
            return self.content.clone();
        }
        // The client matches across line-end styles.
        let [before, old] = [before, self.old_string.as_deref()?].map(|text| text.replace("\r\n", "\n"));
        let count = if self.replace_all == Some(true) { usize::MAX } else { 1 };
        before.contains(&old).then_some(before.replacen(&old, self.new_string.as_deref()?, count))
    }
}

#[derive(Deserialize)]
struct Header {
    hook_event_name: Option<String>,
    cwd: Option<PathBuf>,
    permission_mode: Option<String>,
    tool_name: Option<String>,
}

#[derive(Deserialize)]
struct ShellInput {
    command: String,
}

/// A monitor may listen to a socket instead.
#[derive(Deserialize)]
struct MonitorInput {
    command: Option<String>,
}

#[derive(Deserialize)]
struct ExitWorktreeInput {
    /// Without it, the client refuses to remove a worktree that holds work.
    #[serde(default)]
    discard_changes: bool,
    action: String,
}

impl Event {
    pub fn parse(json: &[u8]) -> serde_json::Result<Self> {
        let header: Header = serde_json::from_slice(json)?;
        let prompting = match header.hook_event_name.as_deref() {
            Some(PRE_TOOL_USE) | None => Prompting::of_mode(header.permission_mode.as_deref().unwrap_or_default()),
            Some(PRE_SKILL_SHELL) => Prompting::Inline,
            Some(CONFIG_CHANGE) => return Ok(Self { cwd: header.cwd, kind: EventKind::Reload }),
            Some(_) => return Ok(Self { cwd: header.cwd, kind: EventKind::Other }),
        };
        let tool = header.tool_name.ok_or_else(|| serde::de::Error::missing_field("tool_name"))?;
        let shell = |dialect, command| Action::Call(ToolCall::Shell { dialect, command });
        let action = match tool.as_str() {
            "Bash" => Some(shell(Dialect::Posix, input::<ShellInput>(json)?.command)),
            "PowerShell" => Some(shell(Dialect::PowerShell, input::<ShellInput>(json)?.command)),
            "Monitor" => input::<MonitorInput>(json)?.command.map(|command| shell(Dialect::Posix, command)),
            "ExitWorktree" => {
                let ExitWorktreeInput { discard_changes, action } = input(json)?;
                (discard_changes && action == "remove")
                    .then(|| shell(Dialect::Posix, "git worktree remove --force".into()))
            }
            "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => Some(Action::Edit(input(json)?)),
            _ if tool.starts_with("mcp__") => Some(Action::Call(ToolCall::Mcp { name: tool, input: input(json)? })),
            _ => None,
        };
        Ok(Self { cwd: header.cwd, kind: action.map_or(EventKind::Other, |it| EventKind::Action(it, prompting)) })
    }
}

/// A second pass, since the tool's name decides the shape of its input and may come after it.
fn input<'a, Input: Deserialize<'a>>(json: &'a [u8]) -> serde_json::Result<Input> {
    #[derive(Deserialize)]
    struct Body<Input> {
        tool_input: Input,
    }
    serde_json::from_slice(json).map(|body: Body<Input>| body.tool_input)
}

/// There is no `Allow`: it would remove the user's own prompts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Answer {
    Pass,
    Ask(String),
    Deny(String),
}

impl Answer {
    /// What to print. The client takes this event name for inline shell too.
    pub fn to_json(&self) -> Option<String> {
        let (decision, reason) = match self {
            Self::Pass => return None,
            Self::Ask(reason) => ("ask", reason),
            Self::Deny(reason) => ("deny", reason),
        };
        let reason = serde_json::Value::from(reason.as_str());
        let fields = format!(r#""permissionDecision":"{decision}","permissionDecisionReason":{reason}"#);
        Some(format!(r#"{{"hookSpecificOutput":{{"hookEventName":"PreToolUse",{fields}}}}}"#))
    }
}
