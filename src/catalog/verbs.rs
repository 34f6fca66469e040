//! Judges a call by its words alone: subcommands, a script's name, an MCP tool's name.

use super::{Category, List, Text, VERBS, lists, tokens};

#[derive(Debug)]
pub struct Verb {
    pub(super) id: Text,
    pub category: Category,
    /// What follows "Its name says that it".
    pub(super) why: Text,
    /// Harmful by themselves.
    pub(super) words: List,
    /// Harmful beside one of `objects`.
    pub(super) weak: List,
    pub(super) objects: List,
    /// Things to which it does no harm.
    pub(super) except: List,
    /// Its words also name things, as in `deploy list`, so a later word may be the real verb.
    pub(super) noun: bool,
    /// Its weak words need no object where everything is live.
    pub(super) live: bool,
}

impl Verb {
    pub fn id_in(&self, family: &str) -> String {
        format!("{family}.{}", self.id.get())
    }

    pub fn why(&self) -> &'static str {
        self.why.get()
    }
}

/// The words of a name in any style: `sendMail`, `send_mail`, `mail:send`.
pub fn name_tokens(name: &str) -> impl Iterator<Item = &str> {
    tokens::runs(name).flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let hump = rest
                .as_bytes()
                .windows(2)
                .position(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
            let (token, after) = rest.split_at(hump.map_or(rest.len(), |at| at + 1));
            rest = after;
            (!token.is_empty()).then_some(token)
        })
    })
}

/// The harm that `words` announce. `around` may name the object, but never holds the verb.
/// With `live`, whatever the words act on is shared or live.
pub fn verb_of(words: &[&str], around: &[&str], live: bool) -> Option<&'static Verb> {
    // Each token, and whether it begins its word: `list-deleted` reads, `health-check` does not.
    let tokens: Vec<_> =
        words.iter().flat_map(|word| name_tokens(word).enumerate().map(|(at, token)| (token, at == 0))).collect();
    let others = |at: usize| {
        let own = tokens.iter().enumerate().filter(move |(other, _)| *other != at).map(|(_, (token, _))| *token);
        own.chain(around.iter().flat_map(|word| name_tokens(word)))
    };
    let mut reading = false;
    let mut found: Option<&Verb> = None;
    for (at, &(token, leads)) in tokens.iter().enumerate() {
        if matches!(token, "and" | "And" | "then" | "or") {
            if found.is_some() {
                break;
            }
            reading = false;
            continue;
        }
        if found.is_some_and(|verb| !verb.noun) {
            return found.filter(|_| !lists::REHEARSING.has(token));
        }
        let is_last_word = !tokens[at + 1..].iter().any(|(_, leads)| *leads);
        // A live tool's first word is a group, as in `az search service delete`.
        let is_group = live && at == 0 && !is_last_word && lists::GROUPS.has(token);
        if (leads && !is_group && lists::READING.has(token)) || (found.is_some() && lists::REPORTING.has(token)) {
            (reading, found) = (true, None);
        } else if !reading && !is_group {
            let fits = |verb: &&Verb| {
                let has_object = || (live && verb.live) || others(at).any(|other| has_noun(verb.objects, other));
                let is_spared = || {
                    others(at).any(|other| has_noun(verb.except, other))
                        && !others(at).any(|other| lists::LIVE.has(other))
                };
                (verb.words.has(token) || (verb.weak.has(token) && has_object())) && (live || !is_spared())
            };
            found = VERBS.iter().find(fits).or(found);
        }
    }
    found
}

fn has_noun(list: List, noun: &str) -> bool {
    list.has(noun) || noun.strip_suffix('s').is_some_and(|singular| list.has(singular))
}
