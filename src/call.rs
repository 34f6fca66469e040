//! A call of a tool: what a step would make, what the client asks a hook about, and what the classifier judges.

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Dialect {
    Posix,
    PowerShell,
    /// Statements with no client around them, as a document shows them.
    Sql,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum ToolCall {
    Shell { dialect: Dialect, command: String },
    Mcp { name: String, input: serde_json::Value },
}

impl ToolCall {
    /// The command, or the name of the MCP tool.
    pub fn text(&self) -> &str {
        match self {
            Self::Shell { command, .. } => command,
            Self::Mcp { name, .. } => name,
        }
    }
}
