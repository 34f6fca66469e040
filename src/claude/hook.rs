//! Hook handlers, as settings, plugins and frontmatter register them.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use super::handler::{self, Launch, WhenMissing};
use super::layout::Scope;
use super::matcher::Matcher;
use super::permission::Filter;
use crate::limits;
use crate::source::Place;

pub const PRE_TOOL_USE: &str = "PreToolUse";
pub const PRE_SKILL_SHELL: &str = "PreSkillShellCommand";
pub const PERMISSION_REQUEST: &str = "PermissionRequest";
pub const CONFIG_CHANGE: &str = "ConfigChange";

/// The events that come before a call and can stop it. The client is strictest about their hooks.
pub const GATING_EVENTS: [&str; 3] = [PRE_TOOL_USE, PRE_SKILL_SHELL, PERMISSION_REQUEST];

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

#[derive(Debug, Clone)]
pub struct Handler {
    /// As written, so it may name no event.
    pub event: String,
    pub event_place: Place,
    /// Shared by the handlers of one group.
    pub matcher: Arc<Matcher>,
    pub matcher_place: Option<Place>,
    pub filter: Option<Filter>,
    pub action: Action,
    /// Its `async` or `asyncRewake`, where true: the client does not wait for the answer.
    pub background: Option<Place>,
    /// Its `once`, where that has an effect: the first run that passes uses the hook up.
    pub once: Option<Place>,
    /// In seconds.
    pub timeout: Option<f64>,
    /// `"onFailure": "block"`.
    pub blocks_on_failure: bool,
    /// Its command, prompt or URL.
    pub place: Place,
    pub scope: Scope,
    pub status: Status,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Action {
    Command {
        command: String,
        /// None for a shell command line. With any list, even an empty one, `command` is a program's name.
        args: Option<Vec<String>>,
    },
    /// A `prompt`, `agent`, `http` or `mcp_tool` hook, whose answer comes from a model or a server.
    Remote {
        kind: String,
        /// Its prompt, URL or server.
        text: String,
    },
}

/// Whether the client runs a handler.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Status {
    Live,
    /// It runs on this machine, but stands in local settings and so earns no credit.
    Uncounted,
    /// The client never loads it.
    Dropped,
    /// Switched off by the setting at this place.
    Disabled(Place),
    /// The client does not start it, because its command names this variable.
    Refused(&'static str),
}

/// Whose folders a handler's command may name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Plugin,
    Skill,
    Nobody,
}

impl Handler {
    pub fn is_live(&self) -> bool {
        self.status == Status::Live
    }

    /// Whether the client runs it on this machine, with credit or without.
    pub fn runs(&self) -> bool {
        matches!(self.status, Status::Live | Status::Uncounted)
    }

    pub fn command(&self) -> Option<&str> {
        match &self.action {
            Action::Command { command, .. } => Some(command),
            Action::Remote { .. } => None,
        }
    }

    /// The client looks for these variables as text, before any shell sees the command. With `onFailure`, a handler that
    /// is not started blocks.
    pub(super) fn check_variables(&mut self, owner: Owner) {
        let Action::Command { command, args } = &self.action else { return };
        let refused: &[&str] = match owner {
            // A shell would read the value as code.
            Owner::Plugin if args.is_none() => &["${user_config."],
            Owner::Plugin => &[],
            Owner::Skill => &["${CLAUDE_PLUGIN_DATA}"],
            Owner::Nobody => &["${CLAUDE_PLUGIN_ROOT}", "${CLAUDE_PLUGIN_DATA}"],
        };
        let is_named = |name: &&&str| args.iter().flatten().chain([command]).any(|text| text.contains(**name));
        if let Some(name) = refused.iter().find(is_named).filter(|_| self.is_live() && !self.blocks_on_failure) {
            self.status = Status::Refused(name);
        }
    }

    /// What makes two handlers the same to the client. User, project and local settings are one pool.
    fn identity(&self) -> (Scope, &Action, Option<&str>) {
        let pool = if matches!(self.scope, Scope::User | Scope::Local) { Scope::Project } else { self.scope };
        (pool, &self.action, self.filter.as_ref().map(|filter| filter.pattern.text.as_str()))
    }

    /// How long the client waits for it.
    pub fn deadline(&self) -> Duration {
        self.timeout.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).unwrap_or(DEFAULT_TIMEOUT)
    }

    /// Whether it starts our guard, in such a way that the client heeds the answer.
    pub fn is_guard(&self) -> bool {
        self.guard().is_some()
    }

    /// For a handler that [is the guard](Self::is_guard): how it starts it.
    pub fn guard(&self) -> Option<Launch> {
        let Action::Command { command, args } = &self.action else { return None };
        let launch = match args.as_deref() {
            None => handler::recognize(command)?,
            Some([word]) if word == "guard" => handler::recognize(&format!("\"{command}\" guard"))?,
            Some(_) => return None,
        };
        let is_awaited = self.background.is_none() && (self.blocks_on_failure || self.deadline() >= limits::GUARD_TIME);
        // A handler that looks for the binary first does not fail without it.
        let fails_closed = self.blocks_on_failure && !command.trim_start().starts_with("if ");
        is_awaited.then_some(if fails_closed { Launch { when_missing: WhenMissing::Block, ..launch } } else { launch })
    }
}

/// Of the handlers that match one event, those whose answer the client waits for.
///
/// It runs only the last of identical ones, so a copy with `async` or a short `timeout` disarms the one before it.
pub fn awaited<Item>(matching: Vec<&Item>, handler: fn(&Item) -> &Handler) -> Vec<&Item> {
    let mut seen = HashSet::new();
    let mut last: Vec<_> = matching.into_iter().rev().filter(|item| seen.insert(handler(item).identity())).collect();
    last.retain(|item| handler(item).background.is_none());
    last.reverse();
    last
}
