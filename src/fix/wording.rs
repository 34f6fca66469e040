//! The sentences of `rules/languages/*/fix.toml`, filled in with what a step does.

use std::collections::HashMap;
use std::sync::OnceLock;

use serde::Deserialize;

use crate::catalog::Category;
use crate::classify::command::Effect;
use crate::lexicon::Language;

/// Each language's code, and the text of its file.
const FILES: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/wording.rs"));

/// A longer list of actions reads worse than one phrase for them all.
const LONGEST_LIST: usize = 4;

/// The key of an action, and the parts of an operation's id that call for it. The first to fit is taken.
const ACTIONS: [(Category, &str, &[&str]); 14] = [
    (Category::Vcs, "force_push", &["force"]),
    (Category::Vcs, "push", &["push"]),
    (Category::Vcs, "merge", &["merge"]),
    (Category::Vcs, "discard", &["discard", "reset", "clean", "checkout", "restore", "stash"]),
    (Category::Vcs, "vcs", &[]),
    (Category::Files, "files", &[]),
    (Category::Data, "delete_data", &["delete", "drop", "truncate", "rm", "prune", "reset", "flush"]),
    (Category::Data, "migrate", &["migrate"]),
    (Category::Data, "data", &[]),
    (Category::Infra, "delete_infra", &["delete", "destroy", "uninstall", "rm", "remove"]),
    (Category::Infra, "restart", &["restart", "rollback", "undo"]),
    (Category::Infra, "deploy", &["deploy", "upgrade", "install"]),
    (Category::Infra, "infra", &[]),
    (Category::Publish, "publish", &[]),
];

#[derive(Debug, Deserialize)]
pub struct Wording {
    pub ask: String,
    pub ask_at_checkpoint: String,
    pub rule: String,
    with_command: String,
    comma: String,
    or: String,
    actions: HashMap<String, String>,
    pub split: SplitWording,
}

#[derive(Debug, Deserialize)]
pub struct SplitWording {
    pub hand_over: String,
    pub take_over: String,
    pub prepare_description: String,
    pub execute_description: String,
    pub signpost: String,
}

impl Wording {
    /// English, for a language that has no sentences of its own.
    pub fn of(language: Language) -> &'static Self {
        static PARSED: [OnceLock<Wording>; FILES.len()] = [const { OnceLock::new() }; FILES.len()];
        let find = |wanted| FILES.iter().position(|&(code, _)| code == wanted);
        let index = find(language.code()).or(find("en")).unwrap_or_default();
        PARSED[index].get_or_init(|| toml::from_str(FILES[index].1).expect("the build checks each file"))
    }

    /// The words for what an effect does.
    pub fn action(&self, effect: &Effect) -> &str {
        let names =
            |parts: &[&str]| parts.is_empty() || effect.operation.split(['.', '-']).any(|it| parts.contains(&it));
        let found = ACTIONS.iter().find(|(category, _, parts)| *category == effect.category && names(parts));
        &self.actions[found.map_or("send", |(_, key, _)| key)]
    }

    pub fn any_action(&self) -> &str {
        &self.actions["any"]
    }

    /// The distinct actions of some effects, as one phrase.
    pub fn list<'a>(&self, effects: impl Iterator<Item = &'a Effect>) -> String {
        let mut actions = Vec::new();
        for action in effects.map(|effect| self.action(effect)) {
            if !actions.contains(&action) {
                actions.push(action);
            }
        }
        if actions.contains(&&*self.actions["push"]) {
            actions.retain(|&action| action != self.actions["force_push"]);
        }
        match &actions[..] {
            [only] => (*only).into(),
            [others @ .., last] if actions.len() <= LONGEST_LIST => {
                format!("{}{}{last}", others.join(&self.comma), self.or)
            }
            _ => self.any_action().into(),
        }
    }

    pub fn with_command(&self, action: &str, command: &str) -> String {
        fill(&self.with_command, action).replace("{command}", command)
    }
}

pub fn fill(sentence: &str, action: &str) -> String {
    sentence.replace("{action}", action)
}
