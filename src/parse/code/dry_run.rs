//! The lines of a program that an option such as `--dry-run` keeps from running.

use std::collections::BTreeSet;

use super::lines::{Line, defined, names, outline};

/// What a variable's name may add to its option's: `isDryRun`, `CHECK_ONLY`.
const PREFIXES: [&str; 3] = ["is", "show", "want"];
const SUFFIXES: [&str; 4] = ["only", "mode", "flag", "run"];
const EXITS: [&str; 7] = ["sys.exit", "process.exit", "Deno.exit", "os.Exit", "exit", "die", "raise SystemExit"];

/// Whether the option makes the program leave early, or leave something out.
pub fn stops_at(text: &str, option: &str) -> bool {
    let lines = outline(text);
    let exits = |&at: &usize| test_in(lines[at].code).is_some_and(|(test, _)| holds(test, option) == Some(true));
    leaving_blocks(&lines).iter().any(exits) || !skipped(&lines, option).is_empty()
}

/// The indexes of the lines that a test of the option rules out, each with its block.
pub(super) fn skipped(lines: &[Line], option: &str) -> BTreeSet<usize> {
    let leaving = leaving_blocks(lines);
    // By the block that they stand in: an arm of the present `if` has been taken; the block has been left.
    let (mut taken, mut left) = (BTreeSet::new(), BTreeSet::new());
    let mut skipped = BTreeSet::new();
    for (at, line) in lines.iter().enumerate().filter(|(_, line)| line.code != "}") {
        let code = line.code.trim_start_matches(['}', ' ']);
        let is_later_arm = matches!(names(code).next(), Some("else" | "elif" | "elsif"));
        if !is_later_arm {
            taken.remove(&line.parent);
        }
        let (condition, rest) = test_in(code).unwrap_or_default();
        let outcome = holds(condition, option).map(|holds| holds != names(code).any(|name| name == "unless"));
        if left.contains(&line.parent) || taken.contains(&line.parent) || outcome == Some(false) {
            skipped.insert(at);
        } else if outcome == Some(true) {
            taken.insert(line.parent);
            if !is_later_arm && (leaving.contains(&at) || rest.split([';', '{']).any(leaves)) {
                left.insert(line.parent);
            }
        }
    }
    skipped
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

/// The lines whose block always returns or exits, by itself or through a function such as `usage`.
fn leaving_blocks(lines: &[Line]) -> BTreeSet<usize> {
    let exits = lines.iter().filter(|line| leaves(line.code) && EXITS.iter().any(|exit| line.code.starts_with(exit)));
    let exiting: BTreeSet<_> = exits.filter_map(|line| defined(lines[line.parent?].code)).collect();
    let calls_one = |code: &str| code.split_once('(').is_some_and(|(name, _)| exiting.contains(name));
    let blocks = lines.iter().filter(|line| leaves(line.code) || calls_one(line.code)).filter_map(|line| line.parent);
    let one_liners = (0..lines.len()).filter(|&at| test_in(lines[at].code).is_some_and(|(_, rest)| calls_one(rest)));
    blocks.chain(one_liners).collect()
}

fn leaves(statement: &str) -> bool {
    let statement = statement.trim();
    let starts = |word: &&str| {
        statement
            .strip_prefix(word)
            .is_some_and(|rest| !rest.starts_with(|next: char| next.is_alphanumeric() || next == '_'))
    };
    ["return", "continue", "next"].iter().chain(&EXITS).any(starts) && test_in(statement).is_none()
}

/// A line's condition, and the statement that it governs on the same line.
fn test_in(code: &str) -> Option<(&str, &str)> {
    let code = code.trim_start_matches(['}', ' ']).trim_start_matches("else ");
    let keywords = ["if ", "if(", "elif ", "elsif ", "unless ", "case "];
    let Some(keyword) = keywords.iter().find(|keyword| code.starts_with(**keyword)) else {
        // Ruby and Perl may put it last.
        let (statement, condition) = code.rsplit_once(" if ").or_else(|| code.rsplit_once(" unless "))?;
        return (!condition.contains(" else ")).then_some((condition, statement));
    };
    let rest = code[keyword.len() - 1..].trim_start();
    let mut depth = 0;
    let is_end = |(at, next): &(usize, char)| {
        depth += i32::from(matches!(next, '(' | '[')) - i32::from(matches!(next, ')' | ']'));
        let after = rest[at + next.len_utf8()..].trim_start();
        let closes = *next == ')' && rest.starts_with('(') && !after.starts_with("or ") && !after.starts_with("and ");
        depth == 0 && (closes || matches!(next, ':' | '{'))
    };
    match rest.char_indices().find(is_end) {
        Some((end, _)) => Some((&rest[..end], rest[end + 1..].trim())).filter(|(_, rest)| is_one_statement(rest)),
        None => (depth == 0).then_some((rest, "")),
    }
}

fn is_one_statement(code: &str) -> bool {
    !code.contains("else ") && (code.starts_with('{') || !code.contains("); "))
}

/// The outcome of a condition, if the option alone settles it.
fn holds(condition: &str, option: &str) -> Option<bool> {
    let terms = |word, mark| condition.split(word).flat_map(move |part| part.split(mark));
    let settles = |word, mark, outcome| terms(word, mark).any(|term| term_holds(term, option) == Some(outcome));
    let (has_or, has_and) = (terms(" or ", "||").count() > 1, terms(" and ", "&&").count() > 1);
    let is_negated_group = (has_or || has_and) && (condition.contains("!(") || condition.contains("not ("));
    match (has_or, has_and) {
        _ if is_negated_group => None,
        (false, false) => term_holds(condition, option),
        (true, false) => settles(" or ", "||", true).then_some(true),
        (false, true) => settles(" and ", "&&", false).then_some(false),
        (true, true) => None,
    }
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
