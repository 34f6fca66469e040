//! The frontmatter keys that grant or restrict, as the client takes them.

mod lost;

use std::ffi::OsStr;

pub use lost::{LostKey, lost_keys};

use super::hook::{Handler, Owner};
use super::layout::{FileKind, Scope};
use super::permission::{Behavior, Pattern, Rule};
use super::settings::Settings;
use crate::claude::project::AgentFile;
use crate::parse::frontmatter::Frontmatter;
use crate::parse::tree::{Node, Value};
use crate::source::{Place, Source};

pub const USER_ONLY: &str = "disable-model-invocation";
pub const ALLOWED_TOOLS: &str = "allowed-tools";
pub const DISALLOWED_TOOLS: &str = "disallowed-tools";
pub const HOOKS: &str = "hooks";
const AGENT_TOOLS: &str = "tools";
pub const AGENT_DISALLOWED_TOOLS: &str = "disallowedTools";

#[derive(Debug, Clone, Default)]
pub struct SafetyKeys {
    /// What it answers to: its folder's name or a command's path, and then a skill's `name`.
    pub names: Vec<String>,
    /// `disable-model-invocation`, where true.
    pub user_only: Option<Place>,
    /// `allowed-tools`, which grants and never restricts.
    pub allowed: Vec<Rule>,
    pub disallowed: Vec<Rule>,
    /// An agent's `tools`, which leaves it no others.
    pub only_tools: Option<(Vec<Pattern>, Place)>,
    /// Its steps run in a subagent: it is an agent, or says `context: fork`.
    pub in_subagent: bool,
    pub handlers: Vec<Handler>,
}

impl SafetyKeys {
    pub fn read(file: &AgentFile, frontmatter: &Frontmatter) -> Self {
        let is_agent = file.kind == FileKind::Agent;
        let mut keys = Self { names: Vec::from_iter(name_of(file)), in_subagent: is_agent, ..Self::default() };
        let Some(source) = frontmatter.source().filter(|_| is_agent || file.kind.is_invocable()) else { return keys };
        let text = |key| frontmatter.get(key).and_then(|entry| entry.node.as_str());
        let rules = |key, behavior| frontmatter.get(key).map(|entry| rules(source, &entry.node, behavior));
        keys.names.extend(text("name").filter(|_| file.kind != FileKind::Command).map(String::from));
        if is_agent {
            // An agent loses the whole of each tool that is named, and `*` names none.
            keys.disallowed = rules(AGENT_DISALLOWED_TOOLS, Behavior::Deny).unwrap_or_default();
            keys.disallowed.retain(|rule| rule.pattern.tool != "*");
            keys.disallowed.iter_mut().for_each(|rule| rule.pattern.specifier = None);
            keys.only_tools =
                frontmatter.get(AGENT_TOOLS).filter(|entry| entry.node.value != Value::Null).map(|entry| {
                    let listed = rules(AGENT_TOOLS, Behavior::Allow).into_iter().flatten();
                    (listed.map(|rule| rule.pattern).collect(), source.place(entry.span()))
                });
        } else {
            let flag = frontmatter.get(USER_ONLY).filter(|entry| is_true(&entry.node));
            keys.user_only = flag.map(|entry| source.place(entry.span()));
            keys.allowed = rules(ALLOWED_TOOLS, Behavior::Allow).unwrap_or_default();
            let disallowed =
                [DISALLOWED_TOOLS, AGENT_DISALLOWED_TOOLS].into_iter().find_map(|key| rules(key, Behavior::Deny));
            keys.disallowed = disallowed.unwrap_or_default();
            keys.in_subagent = text("context") == Some("fork");
        }
        if let Some(hooks) = frontmatter.get(HOOKS) {
            let mut settings = Settings::of_hooks(source, hooks, Scope::Skill);
            if hooks_ignored(file, frontmatter).is_some() {
                settings.drop_handlers();
            }
            keys.handlers = settings.handlers;
            let owner = match file.kind {
                _ if file.in_plugin => Owner::Plugin,
                FileKind::Skill => Owner::Skill,
                _ => Owner::Nobody,
            };
            keys.handlers.iter_mut().for_each(|handler| handler.check_variables(owner));
        }
        keys
    }

    /// Whether a deny rule keeps the model from starting it: `Skill`, `Skill(name)`, `Skill(/name)` or `Skill(name *)`.
    pub fn is_denied_by(&self, Rule { behavior, pattern, .. }: &Rule) -> bool {
        let names_it = |specifier: &str| {
            let name = specifier.trim_start_matches('/').trim_end_matches(":*").trim_end_matches(" *");
            self.names.iter().any(|own| own == name)
        };
        *behavior == Behavior::Deny && pattern.tool == "Skill" && pattern.specifier.as_deref().is_none_or(names_it)
    }

    /// Whether a header may register hooks. Parses nothing.
    pub fn mentions_hooks(frontmatter: &Frontmatter) -> bool {
        frontmatter.written_keys().any(|key| key.name == HOOKS)
    }
}

/// `commands/db/reset.md` is `db:reset`.
pub fn name_of(file: &AgentFile) -> Option<String> {
    let own = if file.kind == FileKind::Skill { file.skill_dir().file_name() } else { file.path.file_stem() };
    let folders: Vec<_> = file.absolute.parent()?.iter().map(OsStr::to_string_lossy).collect();
    let start = folders.iter().rposition(|it| it == "commands").filter(|_| file.kind == FileKind::Command);
    let groups = start.map_or(&[][..], |at| &folders[at + 1..]);
    Some([groups, &[own?.to_string_lossy()]].concat().join(":"))
}

/// Why a file's own well-formed hooks never see its steps.
fn hooks_ignored(file: &AgentFile, frontmatter: &Frontmatter) -> Option<&'static str> {
    if file.kind == FileKind::Agent {
        return file.in_plugin.then_some("the client ignores the hooks of a plugin's agents");
    }
    let forked = frontmatter.get("context").and_then(|entry| entry.node.as_str()) == Some("fork");
    forked.then_some("a skill's hooks do not run under `context: fork`")
}

fn is_true(node: &Node) -> bool {
    match &node.value {
        Value::Bool(value) => *value,
        Value::Number(number) => *number == 1.0,
        Value::String(text) => ["true", "yes", "on", "1"].iter().any(|word| text.trim().eq_ignore_ascii_case(word)),
        _ => false,
    }
}

/// Tools come as a list, or as a string with commas or spaces between them.
fn rules(source: &Source, node: &Node, behavior: Behavior) -> Vec<Rule> {
    let mut rules = Vec::new();
    for node in node.items().iter().chain([node]) {
        let mut unsearched = node.span.clone();
        let mut in_parentheses = false;
        let separates = |c: char| {
            in_parentheses = c == '(' || (in_parentheses && c != ')');
            !in_parentheses && (c == ',' || c.is_whitespace())
        };
        for text in node.as_str().unwrap_or_default().split(separates).filter(|text| !text.is_empty()) {
            let found = source.text.get(unsearched.clone()).and_then(|rest| rest.find(text));
            let span = found.map_or(node.span.clone(), |at| unsearched.start + at..unsearched.start + at + text.len());
            unsearched.start = span.end;
            rules.push(Rule {
                behavior,
                pattern: Pattern::parse(text),
                place: source.place(span),
                scope: Scope::Skill,
            });
        }
    }
    rules
}
