//! The hook entries that start the guard.

pub const PRE_TOOL_USE_MATCHER: &str = "^(Bash|Monitor|PowerShell|Edit|Write|NotebookEdit|mcp__.*)$";

/// What the handler does where the binary is not installed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum WhenMissing {
    Block,
    /// Stop the calls that name one of these programs or tools, and pass the rest.
    StopNames(Vec<String>),
}

/// The matcher group to register under each event.
pub fn groups(_when_missing: &WhenMissing) -> Vec<(&'static str, serde_json::Value)> {
    Vec::new()
}

/// Whether a handler's command starts the guard and passes its answer on, and what it does without the binary.
pub fn recognize(_command: &str) -> Option<WhenMissing> {
    None
}
