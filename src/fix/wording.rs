//! The sentences of `rules/languages/*/fix.toml`, filled in with what a step does.

use std::collections::HashMap;
use std::sync::OnceLock;

use serde::Deserialize;

use super::actions;
use super::outline::Outline;
use crate::classify::command::Effect;
use crate::classify::document::{Form, Step};
use crate::lexicon::{Cue, Language, Sentence};
use crate::source::Place;
use crate::wildcard::fits_any_case;

const FILES: &[File] = &include!(concat!(env!("OUT_DIR"), "/wording.rs"));

/// A language's `fix.toml`, unparsed.
struct File {
    code: &'static str,
    /// Its [`Wording::rule`], which is looked for in files of every language.
    rule: &'static str,
    text: &'static str,
}

/// So few words may well lack those that tell their language.
const FEW_WORDS: usize = 20;
/// So many of those words may turn up in another language by chance.
const CHANCE_MARKERS: usize = 2;

/// A longer list of actions reads worse than one phrase for them all.
const LONGEST_LIST: usize = 4;

/// More commands than this are not named after an action.
const NAMED_COMMANDS: usize = 2;

#[derive(Debug, Deserialize)]
pub struct Wording {
    pub ask: String,
    pub ask_at_checkpoint: String,
    rule: String,
    ask_after_rule: String,
    with_command: String,
    by_script: String,
    run: String,
    comma: String,
    or: String,
    comma_before_or: bool,
    shares_verb: bool,
    sole_stop: Vec<String>,
    actions: HashMap<String, String>,
    deeds: HashMap<String, String>,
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
    /// That of the language in which a file is written.
    pub fn of(outline: &Outline) -> &'static Self {
        Self::of_sentences(&outline.sample_sentences())
    }

    pub fn of_sentences(sentences: &[Sentence]) -> &'static Self {
        Self::in_language(Language::of(sentences.iter()))
    }

    /// That of a file or, where it says too little to tell, that of its project.
    pub fn within(outline: &Outline, of_project: impl FnOnce() -> &'static Self) -> &'static Self {
        let sentences = outline.sample_sentences();
        let (own, is_english) =
            (Self::of_sentences(&sentences), |it| std::ptr::eq(it, Self::in_language(Language::default())));
        let markers = sentences.iter().flat_map(|it| it.all(Cue::Marker).map(|marker| it.unit(marker.anchor)));
        let markers = distinct(markers).len();
        let is_long = sentences.iter().map(Sentence::length).sum::<usize>() > FEW_WORDS;
        let is_evident = if is_english(own) { is_long || markers > 0 } else { markers > CHANCE_MARKERS };
        (!is_evident).then(of_project).filter(|&it| !is_english(it)).unwrap_or(own)
    }

    /// English, for a language that has no sentences of its own.
    fn in_language(language: Language) -> &'static Self {
        static PARSED: [OnceLock<Wording>; FILES.len()] = [const { OnceLock::new() }; FILES.len()];
        let find = |wanted| FILES.iter().position(|file| file.code == wanted);
        let index = find(language.code()).or(find("en")).unwrap_or_default();
        PARSED[index].get_or_init(|| toml::from_str(FILES[index].text).expect("the build checks each file"))
    }

    /// The words for what an effect does.
    pub fn action(&self, effect: &Effect) -> &str {
        self.words(actions::kind(effect))
    }

    /// Whether an order in English words lacks the verb of its action. "Rotate the keys" counts as a deploy, but a
    /// sentence on deploying would not be about it.
    pub fn would_misname(step: &Step) -> bool {
        let key = actions::action(&step.effect);
        if step.form != Form::Prose || actions::VAGUE.contains(&key) {
            return false;
        }
        let order = step.place.excerpt.to_lowercase();
        let phrase = &Self::in_language(Language::default()).actions[key];
        let verb = phrase.split(' ').next().and_then(|verb| verb.rsplit('-').next()).unwrap_or_default();
        let is_english = |sentence: Sentence| {
            let verbs = sentence.all(Cue::Order).chain(sentence.all(Cue::Verb));
            distinct(verbs.map(|verb| verb.language.code())) == [Language::default().code()]
        };
        !order.contains(verb) && Sentence::first_of(&order).is_some_and(is_english)
    }

    /// Whether a sentence has the words for an effect, or wider ones that take it in.
    pub fn is_said_in(&self, sentence: &str, effect: &Effect) -> bool {
        let key = actions::kind(effect);
        [key, "any"]
            .into_iter()
            .chain(actions::wider(key))
            .any(|key| sentence.contains(self.words(key)) || sentence.contains(self.without_commands(key)))
    }

    /// Whether a heading, in this language or in English, opens what is done once the work is through.
    pub fn is_follow_up(&self, heading: &str) -> bool {
        let heading = heading.to_lowercase();
        let heading = heading.trim_matches(|letter: char| !letter.is_alphanumeric());
        self.and_english().flat_map(|it| &it.split.follow_up).any(|pattern| fits_any_case(pattern, heading))
    }

    /// Whether a line, in this language or in English, says that its stop is to be the only one.
    pub fn is_sole_stop(&self, line: &str) -> bool {
        let line = line.to_lowercase();
        self.and_english().flat_map(|it| &it.sole_stop).any(|words| line.contains(words))
    }

    fn and_english(&self) -> impl Iterator<Item = &Self> {
        [self, Self::in_language(Language::default())].into_iter()
    }

    /// Where a comma sets the last action off, another closes it, or the approval would seem to be for that one alone.
    pub fn rule(&self, actions: &str) -> String {
        let goes_on = self.rule.split_once("{action} ").is_some_and(|(_, rest)| rest.starts_with(char::is_lowercase));
        let closing = if goes_on && actions.contains(&format!(",{}", self.or)) { "," } else { "" };
        fill(&self.rule, &format!("{actions}{closing}"))
    }

    /// A rule, followed by how to get the approval that it asks for.
    pub fn with_question(&self, rule: &str) -> String {
        format!("{rule}{}{}", if rule.ends_with('。') { "" } else { " " }, self.ask_after_rule)
    }

    /// Whether a line holds the rule, in any language.
    pub fn is_rule(line: &str) -> bool {
        FILES
            .iter()
            .any(|file| file.rule.split("{action}").all(|part| line.contains(part.trim_end_matches(['.', '。']))))
    }

    pub fn any_action(&self) -> &str {
        &self.actions["any"]
    }

    /// The kinds of action that some effects are, as one phrase.
    pub fn list<'a>(&self, effects: impl Iterator<Item = &'a Effect>) -> String {
        let is_unsure = |it: &Effect| actions::is_other_push(it) || actions::is_inferred(it);
        let keys = distinct(effects.map(|it| if is_unsure(it) { "any" } else { actions::kind(it) }));
        if keys.contains(&"any") {
            return self.any_action().into();
        }
        let widest = keys.iter().filter(|key| actions::wider(key).is_none_or(|wider| !keys.contains(&wider)));
        self.join(widest.map(|key| self.without_commands(key).clone()).collect())
            .unwrap_or_else(|| self.any_action().into())
    }

    /// What exactly some steps do, as one phrase, unless that would be too long. Commands are named where the words
    /// alone say too little or too much, and with `always_named` also where all the steps do the same.
    pub fn exact_list(&self, deeds: &[Deed], always_named: bool) -> Option<String> {
        let deeds: Vec<_> = deeds.iter().filter(|deed| !deeds.iter().any(|other| other.takes_in(deed))).collect();
        let is_there = |key| deeds.iter().any(|deed| deed.key() == key);
        let key_of = |deed: &Deed| {
            let mut pairs = actions::SAID_AS_ONE.into_iter().filter(|(pair, _)| pair.contains(&deed.key()));
            pairs.find(|(pair, _)| pair.iter().copied().all(is_there)).map_or(deed.key(), |(_, both)| both)
        };
        let keys = distinct(deeds.iter().map(|deed| key_of(deed)));
        if keys.contains(&"any") {
            return Some(naming(&self.run, "", &commands(&deeds)?, &self.or));
        }
        if let Some(phrase) = self.of_one_script(&keys, &deeds) {
            return Some(phrase);
        }
        let phrase = |&key: &&str| {
            // Beside "push an image", a bare "push" would read as a slip.
            if key == "push" && keys.contains(&"image") && !deeds.iter().any(|it| actions::is_other_push(it.effect)) {
                return naming(&self.with_command, self.words(key), &["git push"], "");
            }
            let alike: Vec<_> = deeds.iter().copied().filter(|deed| key_of(deed) == key).collect();
            self.phrase(key, &alike, always_named && keys.len() == 1)
        };
        // "Run `a` or `b`" has one verb.
        let is_by_name =
            |key: &&str| actions::VAGUE.contains(key) || deeds.iter().all(|it| key_of(it) != *key || it.is_tool);
        let by_name: Vec<_> = deeds.iter().copied().filter(|deed| is_by_name(&key_of(deed))).collect();
        let run = commands(&by_name).map(|commands| naming(&self.run, "", &commands, &self.or));
        let phrases = keys.iter().map(|key| run.clone().filter(|_| is_by_name(key)).unwrap_or_else(|| phrase(key)));
        self.join(distinct(phrases)).or_else(|| Some(naming(&self.run, "", &commands(&deeds)?, &self.or)))
    }

    /// Phrases for a question, the best first. It names the step below it, so an order in words that does the same as
    /// a command is left to that command, and a script whose name does not say what it does may be called by name.
    pub fn for_question(&self, mut deeds: Vec<Deed>) -> Vec<String> {
        let named: Vec<_> = deeds.iter().filter(|deed| deed.command.is_some()).map(Deed::key).collect();
        if deeds.first().is_some_and(|first| first.command.is_some()) {
            deeds.retain(|deed| deed.command.is_some() || !named.contains(&deed.key()));
        }
        // A push is seldom what a script is run for, and may be all that could be read of it.
        let pushes_in_passing = |deed: &Deed| {
            let is_named_for_it = deed.command.as_ref().is_none_or(|command| command.to_lowercase().contains("push"));
            deed.key() == "push" && !deed.effect.chain.is_empty() && !is_named_for_it
        };
        let scripts = deeds.iter().all(pushes_in_passing).then(|| commands(&Vec::from_iter(&deeds))).flatten();
        let by_name = scripts.map(|scripts| naming(&self.run, "", &scripts, &self.or));
        by_name.into_iter().chain(self.exact_list(&deeds, true)).collect()
    }

    /// A script that does several things is named once, after them all.
    fn of_one_script(&self, keys: &[&str], deeds: &[&Deed]) -> Option<String> {
        let command = deeds.first()?.command.as_deref()?;
        let is_its = |deed: &&Deed| deed.command.as_deref() == Some(command) && !deed.effect.chain.is_empty();
        let is_repeated = keys.iter().filter(|key| actions::EVERYDAY.contains(key)).count() > 1;
        let words = keys.iter().map(|key| self.words(key).clone());
        let list = (is_repeated && deeds.iter().all(is_its)).then(|| self.join(words.collect()))??;
        Some(naming(&self.by_script, &list, &[command], ""))
    }

    fn words(&self, key: &str) -> &String {
        self.deeds.get(key).unwrap_or_else(|| &self.actions[key])
    }

    /// With no command to narrow it, "delete files" would take in an agent's every edit.
    fn without_commands(&self, key: &str) -> &String {
        self.words(if key == "files" { "files_in_bulk" } else { key })
    }

    fn phrase(&self, key: &str, deeds: &[&Deed], always_named: bool) -> String {
        let words = self.words(key);
        let Some(commands) = commands(deeds) else {
            // Words alone do not show that it is files, or many, that are deleted.
            let is_unsure = deeds.iter().all(|deed| deed.effect.operation == "prose.delete");
            return self.without_commands(if is_unsure { "any" } else { key }).clone();
        };
        let is_too_wide = actions::EVERYDAY.contains(&key) || deeds.iter().any(|it| actions::is_other_push(it.effect));
        let (sentence, between) = if actions::VAGUE.contains(&key) || deeds.iter().all(|deed| deed.is_tool) {
            (&self.run, &self.or)
        } else if !(always_named || is_too_wide) {
            return words.clone();
        } else if deeds.iter().all(|deed| !deed.effect.chain.is_empty()) {
            (&self.by_script, &self.or)
        } else {
            (&self.with_command, &self.comma)
        };
        naming(sentence, words, &commands, between)
    }

    /// None for a list that is empty or too long.
    fn join(&self, actions: Vec<String>) -> Option<String> {
        match &self.without_repeated_verbs(&actions)[..] {
            _ if actions.len() > LONGEST_LIST => None,
            [] => None,
            [only] => Some(only.clone()),
            // Without spaces, a second "or" would run into the first.
            all @ [.., last] if !self.or.starts_with(' ') && last.contains(&self.or) => Some(all.join(&self.comma)),
            all @ [others @ .., last] => {
                // A comma tells the list's own "or" from one within an action.
                let is_nested = self.comma_before_or && all.iter().any(|action| action.contains(&self.or));
                Some(format!("{}{}{}{last}", others.join(&self.comma), if is_nested { "," } else { "" }, self.or))
            }
        }
    }

    fn without_repeated_verbs(&self, actions: &[String]) -> Vec<String> {
        let mut phrases: Vec<String> = Vec::new();
        for action in actions {
            let (verb, object) = action.split_once(' ').unwrap_or_default();
            match phrases.iter_mut().find(|phrase| self.shares_verb && phrase.split(' ').next() == Some(verb)) {
                Some(phrase) => phrase.extend([&self.or, object]),
                None => phrases.push(action.clone()),
            }
        }
        phrases
    }
}

/// What a step does, and the command by which a reader would know it.
pub struct Deed<'a> {
    effect: &'a Effect,
    place: &'a Place,
    command: Option<String>,
    /// An MCP tool, whose name says more than what is guessed from it.
    is_tool: bool,
    is_part_of_a_deploy: bool,
}

impl<'a> Deed<'a> {
    pub fn new(step: &'a Step, command: Option<String>) -> Self {
        let (is_tool, is_part_of_a_deploy) = (step.form == Form::Mcp, actions::is_part_of_a_deploy(step));
        Self { effect: &step.effect, place: &step.place, command, is_tool, is_part_of_a_deploy }
    }

    fn key(&self) -> &'static str {
        if self.is_part_of_a_deploy {
            return "deploy";
        }
        let deed = if actions::is_inferred(self.effect) { Some("any") } else { actions::deed(self.effect) };
        deed.unwrap_or_else(|| actions::action(self.effect))
    }

    /// Whether the words for this leave nothing to say of `other`: "publish" of a release, or what a script is known to
    /// do of the rest of it.
    fn takes_in(&self, other: &Self) -> bool {
        let (key, other_key) = (self.key(), other.key());
        let is_wider = key == actions::kind(other.effect) || (key, other_key) == ("push", "force_push");
        let is_exacter = actions::VAGUE.contains(&other_key) && self.command.is_some() && self.command == other.command;
        let tool = self.command.as_deref().and_then(|it| it.rsplit_once("__")).map(|(_, tool)| tool);
        let is_full_name = tool.is_some() && tool == other.command.as_deref();
        // Whoever runs a script knows it by its purpose, not by what it tidies or reports on the way.
        let is_of_one_script = self.place == other.place && !other.effect.chain.is_empty();
        let is_on_the_way = is_of_one_script && actions::is_on_the_way(other_key, key);
        is_full_name
            || is_on_the_way
            || (key != other_key && !actions::VAGUE.contains(&key) && (is_wider || is_exacter))
    }
}

/// The commands of some deeds, if each has one and they are few.
fn commands<'a>(deeds: &[&'a Deed]) -> Option<Vec<&'a str>> {
    let all = distinct(deeds.iter().map(|deed| deed.command.as_deref()).collect::<Option<Vec<_>>>()?);
    // `docker compose up` takes in `docker compose up -d web`.
    let goes_on_from = |long: &str, short: &&str| long.strip_prefix(short).is_some_and(|rest| rest.starts_with(' '));
    let commands: Vec<_> = all.iter().copied().filter(|it| !all.iter().any(|other| goes_on_from(it, other))).collect();
    (1..=NAMED_COMMANDS).contains(&commands.len()).then_some(commands)
}

fn naming(sentence: &str, action: &str, commands: &[&str], between: &str) -> String {
    fill(sentence, action).replace("{command}", &commands.join(&format!("`{between}`")))
}

fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    items.into_iter().fold(Vec::new(), |mut kept, item| {
        if !kept.contains(&item) {
            kept.push(item);
        }
        kept
    })
}

pub fn fill(sentence: &str, action: &str) -> String {
    // Where a Latin word is set off from the ideographs before it, it is from those after it too.
    let is_ideograph = |it: char| ('\u{4e00}'..='\u{9fff}').contains(&it);
    let is_set_off =
        action.rsplit_once(' ').is_some_and(|(before, last)| before.ends_with(is_ideograph) && last.is_ascii());
    let is_followed = sentence.split_once("{action}").is_some_and(|(_, rest)| rest.starts_with(is_ideograph));
    sentence.replace("{action}", &if is_set_off && is_followed { format!("{action} ") } else { action.into() })
}
