//! Judges a call by its words alone: subcommands, a script's name, an MCP tool's name.

use super::{Category, List, Text, VERBS, lists, tokens};

#[derive(Debug)]
pub struct Verb {
    pub(super) id: Text,
    pub category: Category,
    /// What follows "Going by its name, it".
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
    /// Its words need an object, though any will do.
    pub(super) transitive: bool,
    /// Its weak words need no object where everything is live.
    pub(super) live: bool,
}

impl Verb {
    pub fn id_in(&self, family: &str) -> String {
        format!("{family}.{}", self.id.get())
    }

    pub fn why(&self) -> String {
        format!("Going by its name, it {}", self.why.get())
    }

    /// For a tool whose verbs are known to mean what they say.
    pub fn certain_why(&self) -> String {
        let (first, rest) = self.why.get().split_at(1);
        first.to_uppercase() + rest
    }
}

/// The words of a name in any style: `sendMail`, `send_mail`, `mail:send`, `Send-SESMail`.
pub fn name_tokens(name: &str) -> impl Iterator<Item = &str> {
    tokens::runs(name).flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let bytes = rest.as_bytes();
            let is_word = |at: usize| bytes.get(at..at + 2).is_some_and(|two| two.iter().all(u8::is_ascii_lowercase));
            let hump = (1..bytes.len())
                .find(|&at| bytes[at].is_ascii_uppercase() && (bytes[at - 1].is_ascii_lowercase() || is_word(at + 1)));
            let (token, after) = rest.split_at(hump.unwrap_or(rest.len()));
            rest = after;
            (!token.is_empty()).then_some(token)
        })
    })
}

/// Words that may announce harm.
#[derive(Default)]
pub struct Phrase<'a> {
    pub words: &'a [&'a str],
    /// May name the object, but never holds the verb.
    pub around: &'a [&'a str],
    /// Whatever the words act on is shared or live.
    pub live: bool,
    /// They name a tool, whose verb is followed by its object: `publish_package`, unlike `release:package`.
    pub names_tool: bool,
}

/// How many words after a verb may still turn it into a report: `deploy web status`.
const REPORT_DISTANCE: usize = 2;

struct Token<'a> {
    text: &'a str,
    word: usize,
    /// It begins its word: `list-deleted` reads, `health-check` does not.
    leads: bool,
}

impl Phrase<'_> {
    pub fn verb(&self) -> Option<&'static Verb> {
        let words = self.words.iter().flat_map(|word| word.split(':')).enumerate();
        let tokens: Vec<_> = words
            .flat_map(|(word, text)| {
                name_tokens(text).enumerate().map(move |(at, text)| Token { text, word, leads: at == 0 })
            })
            .collect();
        let mut reading = false;
        let mut found: Option<(&Verb, &Token)> = None;
        for (at, token) in tokens.iter().enumerate() {
            let joins = ["and", "then", "or"].iter().any(|word| word.eq_ignore_ascii_case(token.text));
            match found {
                Some(_) if joins => break,
                None if joins => reading = false,
                // At the end of a group's name, as in `record-set list`, any verb may be a noun.
                Some((verb, earlier)) if !verb.noun && (earlier.leads || !token.leads) => {
                    // `update:list` lists updates, while `delete list` deletes a list.
                    let lists_them = verb.live
                        && !self.names_tool
                        && token.leads
                        && at + 1 == tokens.len()
                        && lists::REPORTING.has(token.text);
                    return (!lists_them && !lists::REHEARSING.has(token.text)).then_some(verb);
                }
                Some((_, earlier)) if is_shipped(earlier, &tokens[at..]) => {}
                Some((_, earlier)) if self.makes_report(token, tokens.get(at + 1), token.word - earlier.word) => {
                    (reading, found) = (true, None)
                }
                // A live tool's first word is a group, as in `az search service delete`.
                None if self.live
                    && at == 0
                    && tokens.len() > 1
                    && lists::GROUPS.has(token.text)
                    && !self.names_tool => {}
                None if is_object(&tokens[at..]) => {}
                None if token.leads && lists::READING.has(token.text) => reading = true,
                _ if reading => {}
                _ => found = self.verb_at(&tokens, at).map(|verb| (verb, token)).or(found),
            }
        }
        found.map(|(verb, _)| verb)
    }

    /// Whether a word after a verb such as `deploy` shows that the verb was a noun.
    fn makes_report(&self, token: &Token, next: Option<&Token>, distance: usize) -> bool {
        let is_near = distance <= REPORT_DISTANCE;
        // `deploy config` prepares, and `deploy config-service` deploys.
        let is_whole = token.leads && next.is_none_or(|next| next.leads);
        (is_near && lists::REPORTING.has(token.text))
            || (!self.names_tool
                && (is_near && !self.live && (distance == 0 || is_whole) && lists::PREPARING.has(token.text)
                    || token.leads && lists::READING.has(token.text)))
    }

    fn verb_at(&self, tokens: &[Token], at: usize) -> Option<&'static Verb> {
        let own = || tokens.iter().enumerate().filter(|(other, _)| *other != at).map(|(_, token)| token.text);
        let around = || self.around.iter().flat_map(|word| name_tokens(word));
        // A later word is what its last part says: `cache-admins` is no cache.
        let things = || {
            let is_last_part = |other: usize| tokens.get(other + 1).is_none_or(|next| next.word != tokens[other].word);
            let counts =
                move |&other: &usize| other != at && (tokens[other].word <= tokens[at].word || is_last_part(other));
            (0..tokens.len()).filter(counts).map(|other| tokens[other].text)
        };
        // What a server happens to be called excuses none of its tools.
        let excuses = || things().chain(around().filter(|_| !self.names_tool));
        VERBS.iter().find(|verb| {
            let has_object =
                || (self.live && verb.live) || own().chain(around()).any(|other| has_noun(verb.objects, other));
            let is_serious = || {
                // To send drafts is to send them.
                let ships_it = lists::SHIPPING.has(tokens[at].text)
                    && ((at > 0 && is_object(&tokens[at - 1..]))
                        || tokens.get(at + 1).is_some_and(|next| !next.leads && next.text == "draft"));
                ships_it
                    || excuses().any(|other| lists::LIVE.has(other))
                    || (self.names_tool && around().any(|other| lists::DATABASE_NAMES.has(other)))
            };
            // In `send-from-template`, the template is not what is sent.
            let is_source = |other: &str| {
                verb.noun
                    && tokens.windows(2).any(|pair| pair[0].text.eq_ignore_ascii_case("from") && pair[1].text == other)
            };
            let is_spared =
                || excuses().any(|other| has_noun(verb.except, other) && !is_source(other)) && !is_serious();
            let is_strong = verb.words.has(tokens[at].text) && (!verb.transitive || tokens.len() > 1);
            (is_strong || (verb.weak.has(tokens[at].text) && has_object())) && (self.live || !is_spared())
        })
    }
}

/// Whether a reading word is only what the next word acts on: `export delete`, `build-push`.
fn is_object(tokens: &[Token]) -> bool {
    matches!(tokens, [thing, verb, rest @ ..] if has_noun(lists::READING_NOUNS, thing.text)
        && (lists::REMOVING.has(verb.text) || (rest.is_empty() && lists::SHIPPING.has(verb.text))))
}

/// Whether the first of `rest` is what the verb acts on, though it might prepare: `publish-package`, `deploy:config:prod`.
fn is_shipped(verb: &Token, rest: &[Token]) -> bool {
    lists::SHIPPING.has(verb.text)
        && lists::PREPARING.has(rest[0].text)
        && !lists::NOT_LIVE.has(rest[0].text)
        && (lists::SHIPPED.has(rest[0].text) || rest.get(1).is_some_and(|next| lists::LIVE.has(next.text)))
}

fn has_noun(list: List, noun: &str) -> bool {
    list.has(noun)
        || ["s", "es"].iter().filter_map(|plural| noun.strip_suffix(plural)).any(|singular| list.has(singular))
}
