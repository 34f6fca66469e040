//! Parts of the gate that stand inside files which the agent may otherwise edit: frontmatter and plugin manifests.

use std::path::Path;

use super::paths::Names;
use crate::claude::event::FileEdit;
use crate::claude::layout::{PLUGIN_MANIFEST, Scope};
use crate::claude::safety::{AGENT_DISALLOWED_TOOLS, DISALLOWED_TOOLS, USER_ONLY};
use crate::claude::settings::Settings;
use crate::parse::frontmatter::Frontmatter;
use crate::parse::json;
use crate::parse::tree::{Entry, Node, Value};
use crate::source::Source;

/// Keys that may be added freely, but not changed or removed.
const RESTRICTIONS: [&str; 3] = [USER_ONLY, DISALLOWED_TOOLS, AGENT_DISALLOWED_TOOLS];

/// What a write would change. Without the `edit` its outcome is unknown, so it counts wherever the file has hooks.
pub fn changed_part(path: &Path, edit: Option<&FileEdit>) -> Option<&'static str> {
    let (keys_of, hooks_part): (fn(&Source) -> Vec<Entry>, _) = if Names::of(path).ends_with(PLUGIN_MANIFEST) {
        (manifest_keys, "a plugin's hooks")
    } else if path.extension()?.eq_ignore_ascii_case("md") && takes_frontmatter(path) {
        (|source| Frontmatter::parse(source).keys().to_vec(), "the hooks in its frontmatter")
    } else {
        return None;
    };
    let old = Source::read(path).unwrap_or_else(|_| Source::new(path, ""));
    let before = keys_of(&old);
    let Some(text) = edit.and_then(|edit| edit.applied_to(&old.text)) else {
        return find(&before, "hooks").map(|_| hooks_part);
    };
    let after = keys_of(&Source::decode(path, text.as_bytes()));
    let changed = |key| match (find(&before, key), find(&after, key)) {
        (Some(old), Some(new)) => !same(old, new),
        (old, new) => old.is_some() || new.is_some(),
    };
    let restricts = |key| find(&before, key).is_some_and(|node| node.as_bool() != Some(false));
    let lifted = || RESTRICTIONS.into_iter().any(|key| restricts(key) && changed(key));
    changed("hooks").then_some(hooks_part).or_else(|| lifted().then_some("a restriction in its frontmatter"))
}

/// The SKILL.md of the skill whose folder holds `path`.
pub fn skill_above(path: &Path) -> Option<Source> {
    let is_among_skills = |folder: &&Path| folder.iter().any(|name| name.eq_ignore_ascii_case("skills"));
    path.ancestors().skip(1).take_while(is_among_skills).find_map(|folder| Source::read(&folder.join("SKILL.md")).ok())
}

pub fn hooks_of(skill: &Source) -> Option<Settings> {
    let frontmatter = Frontmatter::parse(skill);
    Some(Settings::of_hooks(frontmatter.source()?, frontmatter.get("hooks")?, Scope::Skill))
}

fn takes_frontmatter(path: &Path) -> bool {
    path.iter().any(|name| ["SKILL.md", "commands", "agents"].iter().any(|wanted| name.eq_ignore_ascii_case(wanted)))
}

fn manifest_keys(source: &Source) -> Vec<Entry> {
    json::parse(&source.text).ok().flatten().map(|root| root.entries().to_vec()).unwrap_or_default()
}

fn find<'a>(entries: &'a [Entry], key: &str) -> Option<&'a Node> {
    entries.iter().find(|entry| entry.key == key).map(|entry| &entry.node)
}

/// Equal but for where they stand.
fn same(old: &Node, new: &Node) -> bool {
    match (&old.value, &new.value) {
        (Value::List(old), Value::List(new)) => old.len() == new.len() && old.iter().zip(new).all(|(a, b)| same(a, b)),
        (Value::Map(old), Value::Map(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(a, b)| a.key == b.key && same(&a.node, &b.node))
        }
        (old, new) => old == new,
    }
}
