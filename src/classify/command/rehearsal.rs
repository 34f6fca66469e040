//! Whether a script heeds an argument that asks it to change nothing. A mention in a comment or a message is not enough.

use super::Walker;
use super::scripts::Language;
use super::words::only_reads;
use crate::catalog::{Args, lists, name_tokens};

/// How many of a call's variables are looked at.
const CALL_VARIABLES: usize = 64;

impl Walker<'_> {
    /// Whether `DRY_RUN` is on, or a variable such as `SHOP_DRY_RUN` that the call itself sets.
    pub fn is_set_to_rehearse(&mut self) -> bool {
        let own = self.scopes.iter().filter(|_| self.chain.is_empty()).flatten().take(CALL_VARIABLES);
        let name =
            own.map(|(name, _)| name.as_str()).find(|name| name.ends_with("_DRY_RUN")).unwrap_or("DRY_RUN").to_owned();
        self.lookup(&name).is_some_and(|values| *values == ["1"] || *values == ["true"])
    }
}

/// The argument that asks for a dry run.
fn dry_run_option(arguments: &[String]) -> Option<&String> {
    arguments.iter().find(|word| {
        let args = Args::unlisted(std::slice::from_ref(word));
        args.only_rehearses() && !args.asks_for_help()
    })
}

/// The argument that asks a shell script for a dry run, or only to look. The script is followed to see if it does.
pub fn looking_argument(arguments: &[String]) -> Option<&String> {
    let looks = |word: &&String| word.strip_prefix("--").is_some_and(|name| lists::LOOKING_OPTIONS.has(name));
    let first = arguments.first().filter(|_| only_looks(arguments));
    let help = arguments.iter().find(|word| Args::unlisted(std::slice::from_ref(word)).asks_for_help());
    dry_run_option(arguments).or(help).or(first).or_else(|| arguments.last().filter(looks))
}

/// Whether the code shows that these arguments make it harmless, where its control flow is not followed.
pub fn is_heeded(language: Language, text: &str, arguments: &[String]) -> bool {
    let imports = code_lines(text).filter(|line| ["import", "require", "from "].iter().any(|word| line.contains(word)));
    let parses_options = || imports.flat_map(name_tokens).any(|token| lists::OPTION_PARSERS.has(token));
    // A shell script often looks for it in first place only, and takes `prod --help` for `prod`.
    let is_seen = || language != Language::Shell || arguments.len() == 1 || code_lines(text).any(loops_over_arguments);
    if Args::unlisted(arguments).asks_for_help() && is_seen() {
        return parses_options() || arguments.iter().any(|word| word.starts_with('-') && looks_for(text, word));
    }
    let is_program = matches!(language, Language::Python | Language::JavaScript);
    // A subcommand such as `status` is followed like any other.
    let is_told_to_look =
        || only_looks(arguments) && arguments[0].starts_with('-') && !arguments.iter().any(|word| acts(word));
    (language != Language::Shell && dry_run_option(arguments).is_some_and(|option| branches_on(text, option)))
        || (is_program && is_told_to_look() && looks_for(text, &arguments[0]))
}

fn loops_over_arguments(line: &str) -> bool {
    (line.starts_with("while ") || line.starts_with("for "))
        && ["$#", "$@", "getopts"].iter().any(|it| line.contains(it))
}

/// Whether an argument is an option such as `--delete` or `--apply`.
fn acts(argument: &str) -> bool {
    let is_acting = |token| lists::ACTING_OPTIONS.has(token) || lists::DISCARDING_TASKS.has(token);
    argument.starts_with("--") && name_tokens(argument).next().is_some_and(is_acting)
}

fn only_looks(arguments: &[String]) -> bool {
    only_reads(arguments) && !lists::MAKING.has(&arguments[0])
}

fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim_start).filter(|line| !line.starts_with(['#', '*']) && !line.starts_with("//"))
}

/// Whether `word` stands as a whole string, a pattern of a `case`, a side of a comparison or a function's name.
fn looks_for(text: &str, word: &str) -> bool {
    code_lines(text).any(|line| {
        line.match_indices(word).any(|(at, _)| {
            let (before, after) = (&line[..at], &line[at + word.len()..]);
            (before.ends_with(['"', '\'']) && after.starts_with(['"', '\'']))
                || after.starts_with([')', '|', '('])
                || before.ends_with("= ")
        })
    })
}

/// Whether a condition names the option, as `args.dry_run` does `--dry-run`.
fn branches_on(text: &str, option: &str) -> bool {
    let stem = name_tokens(option).next().unwrap_or_default();
    code_lines(text).any(|line| {
        let mut tokens = name_tokens(line).skip_while(|token| !lists::CONDITION_WORDS.has(token));
        tokens.any(|token| token.get(..stem.len()).is_some_and(|start| start.eq_ignore_ascii_case(stem)))
            // PowerShell hands `-WhatIf` on by itself.
            || (stem.eq_ignore_ascii_case("what") && line.contains("SupportsShouldProcess"))
    })
}
