//! The sentences of `rules/languages/*/fix.toml`, filled in with what a step does.

use std::collections::HashMap;
use std::sync::OnceLock;

use serde::Deserialize;

use crate::catalog::{Category, glob};
use crate::classify::command::Effect;
use crate::lexicon::Language;

/// Each language's code, and the text of its file.
const FILES: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/wording.rs"));

/// A longer list of actions reads worse than one phrase for them all.
const LONGEST_LIST: usize = 4;

/// The key under `[actions]` for an effect, by its category and the parts of its operation's id.
fn action_key(effect: &Effect) -> &'static str {
    let has = |parts: &[&str]| effect.operation.split('.').any(|part| parts.contains(&part));
    match effect.category {
        Category::Vcs if has(&["force"]) => "force_push",
        Category::Vcs if has(&["push", "branch"]) && has(&["delete"]) => "delete_branch",
        Category::Vcs if has(&["push"]) => "push",
        Category::Vcs if has(&["merge"]) => "merge",
        // In words, this also stands for deleting branches.
        Category::Vcs if has(&["prose"]) => "vcs",
        Category::Vcs if has(&["discard", "reset", "clean", "stash", "worktree"]) => "discard",
        Category::Vcs => "vcs",
        Category::Files => "files",
        Category::Data if has(&["delete", "drop", "prune", "clear"]) => "delete_data",
        Category::Data if has(&["migrate"]) => "migrate",
        Category::Data => "data",
        Category::Infra if has(&["delete", "destroy", "uninstall"]) => "delete_infra",
        Category::Infra if has(&["rollout"]) => "restart",
        Category::Infra if has(&["deploy", "upgrade"]) => "deploy",
        Category::Infra => "infra",
        Category::Publish => "publish",
        Category::Send if has(&["pay", "payment"]) => "pay",
        Category::Send => "send",
    }
}

/// The action that takes this one in, so that a list need not name both.
fn wider_key(key: &str) -> Option<&'static str> {
    match key {
        "force_push" => Some("push"),
        "delete_branch" | "discard" => Some("vcs"),
        "delete_data" | "migrate" => Some("data"),
        "delete_infra" | "restart" | "deploy" => Some("infra"),
        _ => None,
    }
}

#[derive(Debug, Deserialize)]
pub struct Wording {
    pub ask: String,
    pub ask_at_checkpoint: String,
    pub rule: String,
    with_command: String,
    comma: String,
    or: String,
    shares_verb: bool,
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
    follow_up: Vec<String>,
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
        &self.actions[action_key(effect)]
    }

    /// Whether a heading, in this language or in English, opens what is done once the work is through.
    pub fn is_follow_up(&self, heading: &str) -> bool {
        let heading = heading.to_lowercase();
        let heading = heading.trim_matches(|letter: char| !letter.is_alphanumeric());
        let patterns = [self, Self::of(Language::default())].into_iter().flat_map(|it| &it.split.follow_up);
        patterns.into_iter().any(|pattern| glob(pattern, heading))
    }

    pub fn any_action(&self) -> &str {
        &self.actions["any"]
    }

    /// The distinct actions of some effects, as one phrase.
    pub fn list<'a>(&self, effects: impl Iterator<Item = &'a Effect>) -> String {
        let mut keys = Vec::new();
        for key in effects.map(action_key) {
            if !keys.contains(&key) {
                keys.push(key);
            }
        }
        let distinct = keys.iter().filter(|key| wider_key(key).is_none_or(|wider| !keys.contains(&wider)));
        let actions: Vec<_> = distinct.map(|&key| self.actions[key].as_str()).collect();
        if actions.len() > LONGEST_LIST {
            return self.any_action().into();
        }
        match &self.without_repeated_verbs(&actions)[..] {
            [] => self.any_action().into(),
            [only] => only.clone(),
            [others @ .., last] => format!("{}{}{last}", others.join(&self.comma), self.or),
        }
    }

    fn without_repeated_verbs(&self, actions: &[&str]) -> Vec<String> {
        let mut phrases: Vec<String> = Vec::new();
        for action in actions {
            let (verb, object) = action.split_once(' ').unwrap_or_default();
            match phrases.iter_mut().find(|phrase| self.shares_verb && phrase.split(' ').next() == Some(verb)) {
                Some(phrase) => phrase.extend([&self.or, object]),
                None => phrases.push((*action).into()),
            }
        }
        phrases
    }

    pub fn with_command(&self, action: &str, command: &str) -> String {
        fill(&self.with_command, action).replace("{command}", command)
    }
}

pub fn fill(sentence: &str, action: &str) -> String {
    sentence.replace("{action}", action)
}
