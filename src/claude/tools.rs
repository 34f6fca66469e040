//! The names of the client's tools.

pub const BASH: &str = "Bash";
pub const POWERSHELL: &str = "PowerShell";
pub const ASK_TOOL: &str = "AskUserQuestion";
pub const MCP_PREFIX: &str = "mcp__";

/// Used only to recognise slips, never to reject a name: the client keeps gaining tools.
pub const BUILT_IN: [&str; 15] = [
    BASH,
    POWERSHELL,
    "Monitor",
    "Read",
    "Edit",
    "Write",
    "NotebookEdit",
    "Glob",
    "Grep",
    "WebFetch",
    "WebSearch",
    "Agent",
    "Task",
    "Skill",
    ASK_TOOL,
];

/// The built-in tool that a name spells with the wrong letter case.
pub fn miscased(name: &str) -> Option<&'static str> {
    BUILT_IN.into_iter().find(|tool| *tool != name && tool.eq_ignore_ascii_case(name))
}

/// The built-in tool that a name spells, but for letter case or one mistyped letter.
pub fn meant_by(name: &str) -> Option<&'static str> {
    let is_near = |tool: &&str| name.len() > 2 && strsim::osa_distance(name, tool) == 1;
    BUILT_IN.into_iter().find(|tool| tool.eq_ignore_ascii_case(name)).or_else(|| BUILT_IN.into_iter().find(is_near))
}

/// A built-in tool, and the lesser ones whose names start with its name.
pub fn family(tool: &str) -> impl Iterator<Item = &str> {
    const LESSER: [&str; 7] =
        ["TaskCreate", "TaskGet", "TaskList", "TaskOutput", "TaskStop", "TaskUpdate", "ReadMcpResourceTool"];
    BUILT_IN.into_iter().chain(LESSER).filter(move |other| other.starts_with(tool)).map(|other| -> &str { other })
}

/// Whether a name is `mcp__SERVER`, with no tool after it.
pub fn is_mcp_server(name: &str) -> bool {
    name.strip_prefix(MCP_PREFIX).is_some_and(|server| !server.is_empty() && !server.contains("__"))
}

/// Why a matcher or rule matches nothing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Slip {
    pub cause: String,
    /// What to write instead, as a sentence.
    pub advice: String,
}

impl Slip {
    pub fn new(cause: impl Into<String>, advice: impl Into<String>) -> Self {
        Self { cause: cause.into(), advice: advice.into() }
    }

    pub fn misspelt(written: &str, tool: &str) -> Self {
        let hint = if written.eq_ignore_ascii_case(tool) { ", and letter case counts" } else { "" };
        Self::new(format!("no tool is called `{written}`{hint}"), format!("Write `{tool}`."))
    }
}
