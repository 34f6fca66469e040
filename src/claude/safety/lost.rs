//! Restrictions that an author wrote and the client will not apply.

use std::cell::OnceCell;

use super::{AGENT_DISALLOWED_TOOLS, AGENT_TOOLS, DISALLOWED_TOOLS, HOOKS, USER_ONLY, hooks_ignored, is_true};
use crate::claude::hook::GATING_EVENTS;
use crate::claude::layout::{FileKind, Scope};
use crate::claude::project::AgentFile;
use crate::claude::settings::Settings;
use crate::parse::frontmatter::{Frontmatter, Mend, WrittenKey};
use crate::parse::tree::Entry;
use crate::source::{Place, Source};

/// Each may cost a parse, and no real header has this many.
const MOST_ATTEMPTS: usize = 16;

#[derive(Debug, Clone)]
pub struct LostKey {
    /// The key that the author meant.
    pub key: &'static str,
    pub place: Place,
    pub cause: String,
    /// Where the cause lies, if not in the key itself.
    pub cause_place: Option<Place>,
    /// What to do, as a sentence.
    pub advice: String,
    pub mend: Option<Mend>,
}

/// Parses the header only if a line of it looks like a restriction.
pub fn lost_keys(file: &AgentFile, frontmatter: &Frontmatter) -> Vec<LostKey> {
    let Some(source) = frontmatter.source() else { return Vec::new() };
    let header = Header { file, frontmatter, source, has_gate: OnceCell::new() };
    let attempts = frontmatter.written_keys().filter_map(|written| Some((header.meant(&written)?, written)));
    attempts.take(MOST_ATTEMPTS).filter_map(|(key, written)| header.lost(key, &written)).collect()
}

struct Header<'a> {
    file: &'a AgentFile,
    frontmatter: &'a Frontmatter,
    source: &'a Source,
    /// Whether it names an event on which a hook can stop a call.
    has_gate: OnceCell<bool>,
}

impl Header<'_> {
    /// The restricting key that a line is an attempt at.
    fn meant(&self, written: &WrittenKey) -> Option<&'static str> {
        let is_agent = self.file.kind == FileKind::Agent;
        if !(is_agent || self.file.kind.is_invocable()) || written.parent.is_some_and(|parent| parent != "metadata") {
            return None;
        }
        let letters: String = written.name.chars().filter(char::is_ascii_alphabetic).collect();
        let is = |name: &str| {
            letters.len().abs_diff(name.len()) <= 1 && strsim::osa_distance(&letters.to_ascii_lowercase(), name) <= 1
        };
        let top_level = written.parent.is_none();
        if is("disallowedtools") {
            Some(if is_agent { AGENT_DISALLOWED_TOOLS } else { DISALLOWED_TOOLS })
        } else if top_level && letters.eq_ignore_ascii_case(HOOKS) {
            let has_gate = || self.frontmatter.written_keys().any(|key| GATING_EVENTS.contains(&key.name));
            self.has_gate.get_or_init(has_gate).then_some(HOOKS)
        } else if is_agent {
            (top_level && (is("allowedtools") || letters.eq_ignore_ascii_case(AGENT_TOOLS))).then_some(AGENT_TOOLS)
        } else {
            let value = written.value.trim_start_matches(['"', '\'']).to_ascii_lowercase();
            let off = ["f", "n", "off", "0"].iter().any(|start| value.starts_with(start));
            (!off && is("disablemodelinvocation")).then_some(USER_ONLY)
        }
    }

    fn lost(&self, key: &'static str, written: &WrittenKey) -> Option<LostKey> {
        let lost = |cause: String, advice: String| {
            let place = self.source.place(written.span.clone());
            LostKey { key, place, cause, cause_place: None, advice, mend: None }
        };
        let alias = || self.frontmatter.get(AGENT_DISALLOWED_TOOLS).filter(|_| key == DISALLOWED_TOOLS);
        if let Some(entry) = self.frontmatter.get(key).or_else(alias) {
            let is_this_line = entry.key == written.name && written.parent.is_none();
            return self.without_effect(entry, written, lost).filter(|_| is_this_line);
        }
        // Outside a plugin, an agent without a name is not loaded at all.
        if self.file.kind == FileKind::Agent && !self.file.in_plugin && self.frontmatter.get("name").is_none() {
            return None;
        }
        if let Some(parent) = written.parent {
            return Some(lost(
                format!("keys under `{parent}` mean nothing to the client"),
                format!("Move `{key}` to the top level."),
            ));
        }
        if written.name != key {
            let place = self.source.place(written.name_span.clone());
            let kind = if self.file.kind == FileKind::Agent { "an agent" } else { "a skill" };
            let mend = Some(Mend { place, replacement: key.into() });
            return Some(LostKey {
                mend,
                ..lost(format!("{kind} has no key `{}`", written.name), format!("Write `{key}`."))
            });
        }
        let loss = self.frontmatter.loss()?;
        Some(LostKey { cause_place: Some(loss.place), mend: loss.mend, ..lost(loss.cause, loss.advice.into()) })
    }

    /// For a key that the client does see.
    fn without_effect(
        &self,
        entry: &Entry,
        written: &WrittenKey,
        lost: impl Fn(String, String) -> LostKey,
    ) -> Option<LostKey> {
        match entry.key.as_str() {
            USER_ONLY if !is_true(&entry.node) => {
                let meant_true =
                    ["true", "y", "enable"].iter().any(|word| written.value.trim_start_matches('[').starts_with(word));
                let mend =
                    Mend { place: self.source.place(written.span.clone()), replacement: format!("{USER_ONLY}: true") };
                let advice = format!("Write `{USER_ONLY}: true`, with nothing after it.");
                Some(LostKey {
                    mend: meant_true.then_some(mend),
                    ..lost("the client does not read this value as true".into(), advice)
                })
            }
            HOOKS => {
                if let Some(cause) = hooks_ignored(self.file, self.frontmatter) {
                    return Some(lost(
                        cause.into(),
                        "Move the hooks to the settings, or to the plugin's `hooks/hooks.json`.".into(),
                    ));
                }
                let fault = Settings::of_hooks(self.source, entry, Scope::Skill).fatal_faults().next().cloned()?;
                Some(LostKey { cause_place: Some(fault.place), ..lost(fault.cause, fault.advice) })
            }
            _ => None,
        }
    }
}
