//! The lines of a program that an option such as `--dry-run` keeps from running.

use std::collections::BTreeSet;

use super::arms::{self, holds, leaving_blocks, test_in};
use super::lines::{Line, defined, names, outline};

/// What a variable's name may add to its option's: `isDryRun`, `CHECK_ONLY`.
const PREFIXES: [&str; 3] = ["is", "show", "want"];
const SUFFIXES: [&str; 4] = ["only", "mode", "flag", "run"];

/// Whether the option makes the program leave early, or leave something out.
pub fn stops_at(text: &str, option: &str) -> bool {
    let lines = outline(text);
    let exits = |&at: &usize| {
        test_in(lines[at].code).is_some_and(|(test, _)| holds(test, &|term| term_holds(term, option)) == Some(true))
    };
    leaving_blocks(&lines).iter().any(exits) || !skipped(&lines, option).is_empty()
}

/// The indexes of the lines that a test of the option rules out, each with its block.
pub(super) fn skipped(lines: &[Line], option: &str) -> BTreeSet<usize> {
    arms::skipped(lines, &|term| term_holds(term, option))
}

/// The numbers of the lines that hand a dry-run switch to a call, or call a function that heeds it.
pub(super) fn handed_on(lines: &[Line], skipped: &BTreeSet<usize>, option: &str) -> Vec<usize> {
    // Libraries have a `check` or a `verify` of their own.
    if !is_named_for("dry", option) {
        return Vec::new();
    }
    let owner = |at: usize| defined(lines[lines[at].parent?].code);
    let still_run = (0..lines.len()).filter(|at| !skipped.contains(at) && starts_process(lines[*at].code));
    let heeding =
        &BTreeSet::from_iter(skipped.iter().copied().filter_map(owner)) - &still_run.filter_map(owner).collect();
    // A call's arguments may each have a line of their own.
    let is_an_argument = |line: &&Line| {
        let code = line.code.split(" #").next().unwrap_or_default().split(" //").next().unwrap_or_default();
        let value = code.trim_end_matches([',', ' ']).rsplit(['=', ':', '.', ' ']).next().unwrap_or_default();
        is_named_for(value, option) && !line.code.contains("not ") && !line.code.contains('!')
    };
    let openers = lines.iter().filter(is_an_argument).filter_map(|line| Some(&lines[line.parent?]));
    let wrapped = openers.filter(|it| it.code.ends_with('(') && defined(it.code).is_none() && !starts_process(it.code));
    let hands_on = |line: &&Line| {
        let Some((callee, rest)) = line.code.split_once('(') else { return false };
        let arguments = rest.rsplit_once(')').map_or(rest, |(arguments, _)| arguments);
        let is_handed = test_in(line.code).is_none() && names(arguments).any(|name| is_named_for(name, option));
        (is_handed || names(callee).last().is_some_and(|name| heeding.contains(name))) && !starts_process(arguments)
    };
    lines.iter().filter(hands_on).chain(wrapped).map(|line| line.number).collect()
}

fn starts_process(code: &str) -> bool {
    ["subprocess.", "system(", "exec(", "Sync(", "spawn("].iter().any(|sign| code.contains(sign))
}

/// Of `args.dry_run`, `!options["dry-run"]` or `"--dry-run" in sys.argv`.
fn term_holds(term: &str, option: &str) -> Option<bool> {
    let term = term.trim_matches(['(', ')', ' ', ';']);
    let positive = term.strip_prefix("not ").or(term.strip_prefix('!'));
    let test = positive.unwrap_or(term);
    let is_quoted = test.split(['"', '\'']).nth(1) == Some(option) && !test.contains("indexOf");
    let name = test.trim_end_matches([']', '"', '\'', '?']).rsplit(['.', ':', '$', '>', '"', '\'']).next()?;
    let is_variable = !test.contains(' ') && is_named_for(name, option);
    let is_denied = test.contains(" not in ") || test.contains("!=");
    (is_quoted || is_variable).then_some(positive.is_some() == is_denied)
}

fn is_named_for(name: &str, option: &str) -> bool {
    let stem = |name: &str| {
        let name = name.replace(['-', '_'], "").to_ascii_lowercase();
        let name = PREFIXES
            .iter()
            .find_map(|prefix| name.strip_prefix(prefix).filter(|rest| !rest.is_empty()))
            .unwrap_or(&name);
        SUFFIXES.iter().fold(name, |name, suffix| name.strip_suffix(suffix).unwrap_or(name)).to_owned()
    };
    stem(name) == stem(option)
}
