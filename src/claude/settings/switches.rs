//! The settings that turn hooks, rules, inline shell or skills off.

use super::Reader;
use crate::claude::layout::Scope;
use crate::parse::tree::{Entry, Node, Value};
use crate::source::Place;

/// They start the client without any hooks but the managed ones.
const BARE_MODES: [&str; 2] = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];

#[derive(Debug, Clone, Default)]
pub enum Switch {
    #[default]
    Unset,
    On(Place),
    /// It can undo another file's.
    Off,
}

impl Switch {
    pub fn place(&self) -> Option<&Place> {
        if let Self::On(place) = self { Some(place) } else { None }
    }

    pub fn is_set(&self) -> bool {
        !matches!(self, Self::Unset)
    }
}

#[derive(Debug, Clone, Default)]
pub struct Switches {
    pub no_hooks: Switch,
    pub no_inline_shell: Switch,
    /// Only managed settings have these three.
    pub managed_hooks_only: Switch,
    pub managed_rules_only: Switch,
    pub plugin_hooks_only: Switch,
    /// One of [`BARE_MODES`] under `env`. A project's comes too late to count.
    pub bare_mode: Option<Place>,
    /// By `skillOverrides`, each skill that is kept from the model, or given back to it.
    pub user_only_skills: Vec<(String, Switch)>,
}

impl Reader<'_> {
    pub(super) fn switches(&self, root: &Node) -> Switches {
        let scope = self.settings.scope;
        let switch =
            |entry: &Entry, is_on| if is_on { Switch::On(self.source.place(entry.span())) } else { Switch::Off };
        let flag = |key| root.entry(key).and_then(|it| Some(switch(it, it.node.as_bool()?))).unwrap_or_default();
        let managed = |key, is_on: fn(&Node) -> bool| {
            let entry = root.entry(key).filter(|it| scope == Scope::Managed && it.node.value != Value::Null);
            entry.map(|it| switch(it, is_on(&it.node))).unwrap_or_default()
        };
        let entries = |key| root.get(key).map_or(&[][..], Node::entries).iter();
        let is_bare = |it: &&Entry| BARE_MODES.contains(&&*it.key) && is_truthy(&text_of(&it.node));
        let bare_mode = entries("env").find(is_bare).filter(|_| matches!(scope, Scope::User | Scope::Managed));
        let is_kept = |skill: &Entry| matches!(skill.node.as_str(), Some("user-invocable-only" | "off"));
        Switches {
            no_hooks: flag("disableAllHooks"),
            no_inline_shell: flag("disableSkillShellExecution"),
            managed_hooks_only: managed("allowManagedHooksOnly", restricts),
            managed_rules_only: managed("allowManagedPermissionRulesOnly", restricts),
            plugin_hooks_only: managed("strictPluginOnlyCustomization", |node| match node.is_list() {
                true => node.items().iter().any(|part| part.as_str() == Some("hooks")),
                false => restricts(node),
            }),
            bare_mode: bare_mode.map(|it| self.source.place(it.span())),
            user_only_skills: entries("skillOverrides").map(|it| (it.key.clone(), switch(it, is_kept(it)))).collect(),
        }
    }
}

/// A managed restriction that is mistyped still holds.
fn restricts(node: &Node) -> bool {
    text_of(node) != "false"
}

fn is_truthy(text: &str) -> bool {
    ["1", "true", "yes", "on"].iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// A value of `env`, as a hook gets it.
pub fn text_of(node: &Node) -> String {
    node.as_str().map_or_else(|| node.to_json().to_string(), str::to_owned)
}
