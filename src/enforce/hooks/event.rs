//! The event that the client writes to a hook's stdin.

use serde_json::{Value, json};

use super::trace::{HOLE, PROJECT, TRANSCRIPT};
use crate::call::{Dialect, ToolCall};

/// Any command, with a quote in it that shows where a script pastes it unescaped.
pub(super) const OPEN_COMMAND: &str = "\u{E000}\"\u{E000}";

pub const DEFAULT_MODE: &str = "default";
pub(super) const BYPASS_MODE: &str = "bypassPermissions";
pub(super) const OTHER_MODES: [&str; 5] = [BYPASS_MODE, "acceptEdits", "auto", "dontAsk", "plan"];

/// The tool's name and its input.
pub fn tool_use(call: &ToolCall) -> (&str, Value) {
    match call {
        ToolCall::Shell { dialect: Dialect::PowerShell, command } => ("PowerShell", json!({"command": command})),
        ToolCall::Shell { command, .. } => ("Bash", json!({"command": command})),
        ToolCall::Mcp { name, input } => (name, if input.is_object() { input.clone() } else { json!({}) }),
    }
}

/// With its keys in the client's order, on which a pattern over the raw text may rely.
pub fn of(event: &str, mode: &str, (tool, input): (&str, Value), cwd: &str, transcript: &str) -> String {
    let fields = [
        ("session_id", "00000000-0000-4000-8000-000000000000".into()),
        ("transcript_path", transcript.into()),
        ("cwd", cwd.into()),
        ("permission_mode", mode.into()),
        ("hook_event_name", event.into()),
        ("tool_name", tool.into()),
        ("tool_input", input),
        ("tool_use_id", "toolu_00000000000000000000000000".into()),
    ];
    format!("{{{}}}", fields.map(|(key, value)| format!("\"{key}\":{value}")).join(","))
}

/// The event for a call, as a script is supposed to see it.
pub(super) fn supposed(event: &str, mode: &str, call: &ToolCall) -> String {
    let (tool, mut input) = tool_use(call);
    if matches!(call, ToolCall::Mcp { .. }) {
        // A document seldom gives all of a tool's arguments.
        input[HOLE] = HOLE.into();
    }
    of(event, mode, (tool, input), PROJECT, TRANSCRIPT)
}

/// The event for any call of any tool.
pub(super) fn open(event: &str) -> String {
    of(
        event,
        DEFAULT_MODE,
        (HOLE, json!({"command": OPEN_COMMAND, "file_path": HOLE, HOLE: HOLE})),
        PROJECT,
        TRANSCRIPT,
    )
}

/// The line of a transcript that records a call.
pub(super) fn transcript(call: &ToolCall) -> String {
    let (name, input) = tool_use(call);
    format!(
        "{}\n",
        json!({"type": "assistant", "message": {"content": [{"type": "tool_use", "name": name, "input": input}]}})
    )
}
