//! A command's arguments, sorted into options and operands.

use super::{List, lists};
use crate::wildcard::fits_any_case;

#[derive(Debug)]
pub struct Args<'a> {
    pub words: &'a [String],
    pub flags: Vec<Flag<'a>>,
    /// Indexes into `words`.
    pub operands: Vec<usize>,
    /// The index of the first `--`.
    pub dashes: Option<usize>,
    /// Nothing says which options take a value, so an operand after one may be its value.
    guessing: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Flag<'a> {
    /// Without its dashes.
    pub name: &'a str,
    pub value: Option<&'a str>,
    /// Into the words.
    pub index: usize,
}

impl Flag<'_> {
    /// Whether it is one of `options`, which spaces separate.
    pub fn is(&self, options: &str) -> bool {
        is_among(self.name, options)
    }
}

/// Letter case tells short options apart, and no others.
fn is_among(name: &str, options: &str) -> bool {
    options.split_ascii_whitespace().any(|option| names(option, name))
}

fn names(option: &str, name: &str) -> bool {
    let option = option.trim_start_matches('-');
    if option.len() == 1 { option == name } else { fits_any_case(option, name) }
}

impl<'a> Args<'a> {
    /// For a program that the catalog does not list.
    pub fn unlisted(words: &'a [String]) -> Self {
        Self::parse(words, ["", ""], true)
    }

    /// With `single_dash`, `-name` is one option and not four.
    pub(super) fn parse(words: &'a [String], valued: [&str; 2], single_dash: bool) -> Self {
        let takes_value = |name: &str| valued.iter().any(|options| is_among(name, options));
        let guessing = valued.iter().all(|options| options.is_empty());
        let mut args = Self { words, flags: Vec::new(), operands: Vec::new(), dashes: None, guessing };
        let mut rest = words.iter().enumerate();
        while let Some((index, word)) = rest.next() {
            let body = word.trim_start_matches('-');
            if word == "--" && args.dashes.is_none() {
                args.dashes = Some(index);
            } else if args.dashes.is_some() || body.len() == word.len() || body.is_empty() {
                args.operands.push(index);
            } else {
                let (name, mut value) = body.split_once('=').map_or((body, None), |(name, value)| (name, Some(value)));
                let mut next = || rest.next().map(|(_, word)| word.as_str());
                if takes_value(name) {
                    value = value.or_else(next);
                } else if !single_dash && !word.starts_with("--") && name.len() > 1 {
                    for at in 0..body.bytes().take_while(u8::is_ascii_alphanumeric).count() {
                        let (name, attached) = (&body[at..=at], &body[at + 1..]);
                        let value =
                            takes_value(name).then(|| if attached.is_empty() { next() } else { Some(attached) });
                        args.flags.push(Flag { name, value: value.flatten(), index });
                        if value.is_some() {
                            break;
                        }
                    }
                }
                args.flags.push(Flag { name, value, index });
            }
        }
        args
    }

    pub fn operand(&self, position: usize) -> Option<&'a str> {
        self.operands.get(position).map(|&index| self.words[index].as_str())
    }

    pub fn operands_from(&self, position: usize) -> impl Iterator<Item = &'a str> {
        self.operands.iter().skip(position).map(|&index| self.words[index].as_str())
    }

    /// Whether the operand may really be the value of the option before it.
    pub fn may_be_value(&self, position: usize) -> bool {
        self.option_before(position).is_some() && (self.guessing || (position == 0 && self.may_precede_subcommand(0)))
    }

    /// The same, where a subcommand is looked for: no list of options is complete, and an unlisted one must not hide it.
    /// Nor must a variable, which may hold options or nothing: `kubectl $FLAGS apply`.
    pub fn may_precede_subcommand(&self, position: usize) -> bool {
        // No subcommand looks like a path or a variable.
        let is_no_name = || self.words[self.operands[position]].contains(['/', '.', '$']);
        let is_unlisted =
            |option: &str| option.strip_prefix("--").map_or_else(is_no_name, |name| !lists::SWITCHES.has(name));
        let is_followed = position + 1 < self.operands.len();
        (is_followed && is_one_expansion(&self.words[self.operands[position]]))
            || self.option_before(position).is_some_and(|option| self.guessing || (is_followed && is_unlisted(option)))
    }

    /// The position of the first operand that follows no option which may take a value.
    pub(super) fn after_values(&self) -> Option<usize> {
        let is_switch =
            |option: &String| matches!(&**option, "-v" | "-q") || lists::SWITCHES.has(option.trim_start_matches('-'));
        (0..self.operands.len())
            .find(|&at| !self.may_precede_subcommand(at) || self.option_before(at).is_some_and(is_switch))
    }

    fn option_before(&self, position: usize) -> Option<&'a String> {
        let before = &self.words[self.operands[position].checked_sub(1)?];
        (before.starts_with('-') && before != "--" && !before.contains('=')).then_some(before)
    }

    /// The values of `options`, which spaces separate.
    pub fn values(&self, options: &'a str) -> impl Iterator<Item = &'a str> {
        self.flags.iter().filter(move |flag| flag.is(options)).filter_map(|flag| flag.value)
    }

    /// Whether one of `options` is on. Each is `-f`, `--name` or `--name=value`, and may hold `*`.
    pub fn has(&self, options: &str) -> bool {
        options.split_ascii_whitespace().any(|option| match option.split_once('=') {
            _ if option == "--" => self.dashes.is_some(),
            None => self.flags.iter().any(|flag| names(option, flag.name) && is_on(flag)),
            Some((option, wanted)) => self.flags.iter().filter(|flag| names(option, flag.name)).any(|flag| {
                flag.value
                    .or(self.words.get(flag.index + 1).map(String::as_str))
                    .is_some_and(|value| fits_any_case(wanted, value))
            }),
        })
    }

    /// The same, for options that excuse a call: nothing else in it may take them back.
    pub fn is_excused_by(&self, options: &str) -> bool {
        self.has(options) && !self.takes_back(|flag| flag.is(options))
    }

    /// `--dry-run false`, `--dry-run=client --dry-run=none` or `-n --no-dry-run`.
    fn takes_back(&self, is_meant: impl Fn(&Flag) -> bool) -> bool {
        let is_off = |flag: &Flag| !is_on(flag) || self.words.get(flag.index + 1).is_some_and(|next| next == "false");
        self.flags.iter().any(|flag| flag.name == "no-dry-run" || (is_off(flag) && is_meant(flag)))
    }

    pub fn asks_for_help(&self) -> bool {
        self.has("--help")
            || self.operand(0) == Some("help")
            || self.words.last().is_some_and(|last| matches!(&**last, "-h" | "/?" | "-?"))
    }

    pub fn only_rehearses(&self) -> bool {
        let is_meant = || !self.insists() && !self.takes_back(|flag| lists::DRY_RUN_OPTIONS.has(flag.name));
        self.asks_for_help() || (self.has_any(lists::DRY_RUN_OPTIONS) && is_meant())
    }

    /// Whether an option such as `--apply` asks for the real thing, whatever else is given.
    pub fn insists(&self) -> bool {
        self.has_any(lists::INSISTING_OPTIONS)
    }

    fn has_any(&self, options: List) -> bool {
        self.flags.iter().any(|flag| options.has(flag.name) && is_on(flag))
    }
}

/// Whether an option, given without its dashes, says that a change is to be made for real.
pub fn means_it(option: &str) -> bool {
    lists::INSISTING_OPTIONS.has(option) || lists::CONFIRMING_OPTIONS.has(option)
}

fn is_on(flag: &Flag) -> bool {
    !flag
        .value
        .is_some_and(|value| ["false", "f", "none", "no", "off", "0"].iter().any(|off| off.eq_ignore_ascii_case(value)))
}

fn is_one_expansion(word: &str) -> bool {
    word.is_empty() || (word.starts_with('$') && word.ends_with(['}', ')']) && !word.contains(['/', ':']))
}
