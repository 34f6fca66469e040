//! The types that the client demands of known keys. Unknown keys are harmless.

use crate::parse::tree::{Entry, Node, Value};

#[derive(Debug, Clone, Copy)]
pub enum Type {
    Bool,
    Text,
    Positive,
    List,
    Texts,
    Map,
    OneOf(&'static [&'static str]),
}

impl Type {
    pub fn admits(self, node: &Node) -> bool {
        match self {
            Self::Bool => node.as_bool().is_some(),
            Self::Text => node.as_str().is_some(),
            Self::Positive => node.as_number().is_some_and(|number| number > 0.0),
            Self::List => node.is_list(),
            Self::Texts => node.is_list() && node.items().iter().all(|item| item.as_str().is_some()),
            Self::Map => matches!(node.value, Value::Map(_)),
            Self::OneOf(words) => node.as_str().is_some_and(|word| words.contains(&word)),
        }
    }

    pub fn describe(self) -> String {
        match self {
            Self::Bool => "`true` or `false`, without quotes".into(),
            Self::Text => "a string".into(),
            Self::Positive => "a number above zero, without quotes".into(),
            Self::List => "a list".into(),
            Self::Texts => "a list of strings".into(),
            Self::Map => "an object".into(),
            Self::OneOf([word]) => format!("`{word}`"),
            Self::OneOf(words) => format!("one of `{}`", words.join("`, `")),
        }
    }
}

pub type Schema = fn(&str) -> Option<Type>;

/// The entries of a map that have the wrong type, and the type that each must have.
pub fn mistyped(map: &Node, schema: Schema) -> impl Iterator<Item = (&Entry, Type)> {
    map.entries()
        .iter()
        .filter_map(move |entry| Some((entry, schema(&entry.key).filter(|kind| !kind.admits(&entry.node))?)))
}

pub fn settings(key: &str) -> Option<Type> {
    Some(match key {
        "model" | "apiKeyHelper" | "outputStyle" | "language" | "agent" | "plansDirectory" => Type::Text,
        "disableAllHooks"
        | "allowManagedHooksOnly"
        | "allowManagedPermissionRulesOnly"
        | "disableSkillShellExecution"
        | "includeCoAuthoredBy"
        | "enableAllProjectMcpServers"
        | "alwaysThinkingEnabled"
        | "respectGitignore"
        | "spinnerTipsEnabled" => Type::Bool,
        "permissions" | "env" | "statusLine" | "enabledPlugins" | "sandbox" | "attribution" | "skillOverrides" => {
            Type::Map
        }
        "enabledMcpjsonServers" | "disabledMcpjsonServers" | "companyAnnouncements" => Type::Texts,
        "cleanupPeriodDays" => Type::Positive,
        _ => return None,
    })
}

pub fn permissions(key: &str) -> Option<Type> {
    const MODES: &[&str] = &["default", "manual", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"];
    Some(match key {
        "allow" | "ask" | "deny" => Type::List,
        "additionalDirectories" => Type::Texts,
        "defaultMode" => Type::OneOf(MODES),
        "disableBypassPermissionsMode" => Type::OneOf(&["disable"]),
        _ => return None,
    })
}

pub fn group(key: &str) -> Option<Type> {
    match key {
        "matcher" => Some(Type::Text),
        "hooks" => Some(Type::List),
        _ => None,
    }
}

pub fn handler(key: &str) -> Option<Type> {
    Some(match key {
        "type" => Type::OneOf(&["command", "prompt", "agent", "http", "mcp_tool"]),
        "command" | "prompt" | "url" | "tool" | "if" | "statusMessage" => Type::Text,
        "async" | "asyncRewake" | "once" => Type::Bool,
        "timeout" => Type::Positive,
        "args" => Type::Texts,
        "onFailure" => Type::OneOf(&["block", "continue"]),
        "shell" => Type::OneOf(&["bash", "powershell"]),
        _ => return None,
    })
}

/// The key that says what a handler of this type does.
pub fn main_key(handler_type: &str) -> &'static str {
    match handler_type {
        "prompt" | "agent" => "prompt",
        "http" => "url",
        "mcp_tool" => "tool",
        _ => "command",
    }
}
