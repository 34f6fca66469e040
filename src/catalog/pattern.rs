//! Matches the catalog's patterns, which `docs/catalog.md` describes, against a command's arguments.

use super::Args;
use super::tokens::is_condition;
use crate::paths::names_a_host;
use crate::wildcard::fits_any_case;

/// What is known of a call beyond its words.
pub struct Setting<'a> {
    /// It runs on another machine.
    pub remote: bool,
    /// Whether something shows that it acts on a shared or production system.
    pub live: &'a dyn Fn() -> bool,
    /// Whether a path is temporary or can be made again.
    pub disposable: &'a dyn Fn(&str) -> bool,
}

impl Setting<'_> {
    pub const LOCAL: Self = Self { remote: false, live: &|| false, disposable: &|_| false };
}

/// How many operands the pattern takes, if it fits.
pub(super) fn fit(pattern: &str, args: &Args, setting: &Setting) -> Option<usize> {
    let terms = || pattern.split_ascii_whitespace();
    let taken = take_operands(terms().filter(|term| !is_condition(term)), args)?;
    let holds = |term: &str, excuses: bool| {
        let (leading, term) = term.strip_prefix('^').map_or((false, term), |term| (true, term));
        let first = args.operands.get(taken).copied().unwrap_or(usize::MAX);
        term.split('|').any(|choice| match choice {
            _ if leading && choice.starts_with('-') => {
                args.flags.iter().any(|flag| flag.index < first && flag.is(choice))
            }
            _ if leading => args.operand(0).is_some_and(|operand| fits_any_case(choice, operand)),
            "@remote" => setting.remote,
            "@disposable" => args.operands.len() > taken && args.operands_from(taken).all(setting.disposable),
            "@disposable-last" => args.operands_from(taken).last().is_some_and(setting.disposable),
            "@to-host" => args.operands_from(taken.saturating_sub(1)).next().is_some_and(names_a_host),
            "@live" => setting.remote || (setting.live)(),
            _ if choice.starts_with('-') && excuses => args.is_excused_by(choice),
            _ if choice.starts_with('-') => args.has(choice),
            _ => args.operands_from(0).any(|operand| fits_any_case(choice, operand)),
        })
    };
    terms()
        .filter(|term| is_condition(term))
        .all(|term| term.strip_prefix('!').map_or_else(|| holds(term, false), |term| !holds(term, true)))
        .then_some(taken)
}

/// Whether the pattern's first operand is a word, and not a path or any text.
pub(super) fn has_subcommand(pattern: &str) -> bool {
    let first = pattern.split_ascii_whitespace().find(|term| !is_condition(term) && *term != "..");
    first.is_some_and(|term| term.starts_with(|first: char| first.is_ascii_alphabetic()))
}

/// Whether the pattern fits, but for its conditions.
pub(super) fn fits_operands(pattern: &str, args: &Args) -> bool {
    take_operands(pattern.split_ascii_whitespace().filter(|term| !is_condition(term)), args).is_some()
}

fn take_operands<'a>(terms: impl Iterator<Item = &'a str>, args: &Args) -> Option<usize> {
    let (mut position, mut skipping) = (0, false);
    let mut terms = terms.peekable();
    while let Some(term) = terms.next() {
        // What is to end the operands is looked for from their end.
        if skipping && term != "$" && terms.peek() == Some(&"$") {
            position =
                (position..args.operands.len()).rfind(|&at| args.operand(at).is_some_and(|it| is_one_of(term, it)))?;
        }
        match term {
            ".." => skipping = true,
            "$" => return (position..args.operands.len()).all(|rest| args.may_be_value(rest)).then_some(position),
            _ => {
                while !is_one_of(term, args.operand(position)?) {
                    if !skipping && !args.may_precede_subcommand(position) {
                        return None;
                    }
                    position += 1;
                }
                (position, skipping) = (position + 1, false);
            }
        }
    }
    Some(position)
}

fn is_one_of(choices: &str, word: &str) -> bool {
    choices.split('|').any(|choice| fits_any_case(choice, word))
}
