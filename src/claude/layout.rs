//! Where the client keeps its files, and what it takes each one for.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use serde::Serialize;

pub const CONFIG_DIR: &str = ".claude";
pub const PLUGIN_DIR: &str = ".claude-plugin";
pub const PLUGIN_MANIFEST: &str = ".claude-plugin/plugin.json";
pub const MARKETPLACE: &str = ".claude-plugin/marketplace.json";
pub const PLUGIN_HOOKS: &str = "hooks/hooks.json";
pub const SETTINGS: &str = "settings.json";
pub const LOCAL_SETTINGS: &str = "settings.local.json";
pub const MANAGED_SETTINGS: &str = "managed-settings.json";
pub const MANAGED_DROP_INS: &str = "managed-settings.d";
pub const POLICY: &str = "skill-audit.toml";
pub const PLUGIN_POLICY: &str = "hooks/skill-audit.toml";

/// Whose file a rule or hook stands in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Managed,
    User,
    Project,
    Local,
    Plugin,
    Skill,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FileKind {
    Skill,
    /// Markdown beside a SKILL.md, which the model reads on request.
    Reference,
    Command,
    Agent,
    Rule,
    /// CLAUDE.md, CLAUDE.local.md, AGENTS.md, the active output style, and what they or the rules import.
    Instructions,
    /// Audited only because it was named on the command line.
    Other,
}

impl FileKind {
    /// The kind that a file has by its name alone.
    pub fn of_name(name: &OsStr) -> Option<Self> {
        // Letter case is ignored because macOS and Windows ignore it.
        let is = |wanted: &str| name.eq_ignore_ascii_case(wanted);
        if is("SKILL.md") {
            Some(Self::Skill)
        } else if is("CLAUDE.md") || is("CLAUDE.local.md") || name == "AGENTS.md" {
            Some(Self::Instructions)
        } else {
            None
        }
    }

    /// The kind of the Markdown under a child of `.claude/` or of a plugin.
    pub fn of_folder(name: &OsStr) -> Option<Self> {
        match name.to_str()? {
            "commands" => Some(Self::Command),
            "agents" => Some(Self::Agent),
            "rules" => Some(Self::Rule),
            _ => None,
        }
    }

    /// Invoked by name, so its frontmatter and its inline shell take effect.
    pub fn is_invocable(self) -> bool {
        matches!(self, Self::Skill | Self::Command)
    }

    /// In the model's context for all of a project's work.
    pub fn is_standing(self) -> bool {
        matches!(self, Self::Instructions | Self::Rule)
    }
}

pub fn home() -> Option<PathBuf> {
    env::home_dir().filter(|home| home.is_absolute())
}

/// `~/.claude`, unless it has been moved.
pub fn user_dir() -> Option<PathBuf> {
    let moved = env::var_os("CLAUDE_CONFIG_DIR").filter(|dir| !dir.is_empty());
    moved.map(PathBuf::from).or_else(|| Some(home()?.join(CONFIG_DIR)))
}

/// Where the client reads an administrator's settings.
pub fn managed_dir() -> &'static Path {
    Path::new(match env::consts::OS {
        "macos" => "/Library/Application Support/ClaudeCode",
        "windows" => r"C:\Program Files\ClaudeCode",
        _ => "/etc/claude-code",
    })
}

/// The folders outside any project whose settings and policy are to be read.
#[derive(Debug, Clone, Default)]
pub struct Machine {
    pub user_dir: Option<PathBuf>,
    pub managed_dir: Option<PathBuf>,
}

impl Machine {
    /// `SKILL_AUDIT_MANAGED_DIR` lets an administrator audit managed settings before deploying them.
    pub fn current() -> Self {
        let staged = env::var_os("SKILL_AUDIT_MANAGED_DIR").map(PathBuf::from);
        Self { user_dir: user_dir(), managed_dir: Some(staged.unwrap_or_else(|| managed_dir().into())) }
    }
}

/// The name in `/migrate down`.
pub fn skill_called(text: &str) -> Option<&str> {
    text.split(' ').next()?.strip_prefix('/').filter(|name| !name.is_empty() && !name.contains(['/', '.']))
}
