//! The lines of a program that are left out, once the outcome of some terms of its conditions is known.

use std::collections::BTreeSet;

use super::lines::{Line, NESTING, TEST_BYTES, defined, names};

const EXITS: [&str; 7] = ["sys.exit", "process.exit", "Deno.exit", "os.Exit", "exit", "die", "raise SystemExit"];

/// Gives the outcome of one term of a condition, if that is known.
type Terms<'t> = &'t dyn Fn(&str) -> Option<bool>;

/// The indexes of the lines that a test rules out, each with its block.
pub fn skipped(lines: &[Line], terms: Terms) -> BTreeSet<usize> {
    let leaving = leaving_blocks(lines);
    // By the block that they stand in: an arm of the present `if` has been taken; the block has been left.
    let (mut taken, mut left) = (BTreeSet::new(), BTreeSet::new());
    let mut skipped = BTreeSet::new();
    for (at, line) in lines.iter().enumerate().filter(|(_, line)| line.code != "}") {
        let code = without_comment(line.code).trim_start_matches(['}', ' ']);
        let is_later_arm = matches!(names(code).next(), Some("else" | "elif" | "elsif"));
        if !is_later_arm {
            taken.remove(&line.parent);
        }
        let (condition, rest) = test_in(code).unwrap_or_default();
        let outcome = holds(condition, terms).map(|holds| holds != is_an_unless(code, condition));
        if left.contains(&line.parent) || taken.contains(&line.parent) || outcome == Some(false) {
            skipped.insert(at);
        } else if outcome == Some(true) {
            taken.insert(line.parent);
            if !is_later_arm
                && (leaving.contains(&at) || (!names(rest).any(|it| it == "if") && rest.split([';', '{']).any(leaves)))
            {
                left.insert(line.parent);
            }
        }
    }
    skipped
}

/// The lines whose block always returns or exits, by itself or through a function such as `usage`.
pub fn leaving_blocks(lines: &[Line]) -> BTreeSet<usize> {
    let exits = lines.iter().filter(|line| leaves(line.code) && EXITS.iter().any(|exit| line.code.starts_with(exit)));
    let mut exiting: BTreeSet<_> = exits.filter_map(|line| line.parent).collect();
    for line in lines.iter().filter(|line| names(line.code).any(|name| name == "return")) {
        std::iter::successors(line.parent, |&at| lines[at].parent).take(NESTING).for_each(|at| _ = exiting.remove(&at));
    }
    let exiting: BTreeSet<_> = exiting.into_iter().filter_map(|at| defined(lines[at].code)).collect();
    let calls_one = |code: &str| code.split_once('(').is_some_and(|(name, _)| exiting.contains(name));
    let blocks = lines.iter().filter(|line| leaves(line.code) || calls_one(line.code)).filter_map(|line| line.parent);
    let one_liners = (0..lines.len()).filter(|&at| test_in(lines[at].code).is_some_and(|(_, rest)| calls_one(rest)));
    blocks.chain(one_liners).collect()
}

fn leaves(statement: &str) -> bool {
    let statement = without_comment(statement).trim();
    let starts = |word: &&str| {
        statement.strip_prefix(word).is_some_and(|rest| {
            // Python's `next(rows)`, and a variable named `exit`, leave nothing.
            let is_used = rest.trim_start().starts_with(['=', '.'])
                || rest.contains(" else ")
                || (matches!(*word, "next" | "continue")
                    && !rest.trim_start().starts_with([';', '}'])
                    && !rest.trim().is_empty());
            !is_used && !rest.starts_with(|next: char| next.is_alphanumeric() || next == '_')
        })
    };
    ["return", "continue", "next"].iter().chain(&EXITS).any(starts) && test_in(statement).is_none()
}

/// A line's condition, and the statement that it governs on the same line.
pub fn test_in(code: &str) -> Option<(&str, &str)> {
    let code = Some(code).filter(|it| it.len() <= TEST_BYTES).map(without_comment)?;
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

fn without_comment(code: &str) -> &str {
    let mut quote = None;
    let opens_one = |&(at, next): &(usize, char)| {
        match quote {
            None if matches!(next, '"' | '\'' | '`') => quote = Some(next),
            Some(open) if open == next => quote = None,
            _ => {}
        }
        quote.is_none() && [" #", " //", " /*"].iter().any(|start| code[at..].starts_with(start))
    };
    code.char_indices().find(opens_one).map_or(code, |(at, _)| code[..at].trim_end())
}

fn is_an_unless(code: &str, condition: &str) -> bool {
    code.starts_with("unless ") || code.strip_suffix(condition).is_some_and(|before| before.ends_with(" unless "))
}

fn is_one_statement(code: &str) -> bool {
    !code.contains("else ")
        && if code.starts_with('{') { code.ends_with('}') || !code.contains("} ") } else { !code.contains("); ") }
}

/// The outcome of a condition, if one term settles it.
pub fn holds(condition: &str, outcome_of: Terms) -> Option<bool> {
    let terms = |word, mark| condition.split(word).flat_map(move |part| part.split(mark));
    let settles = |word, mark, outcome| terms(word, mark).any(|term| outcome_of(term) == Some(outcome));
    let (has_or, has_and) = (terms(" or ", "||").count() > 1, terms(" and ", "&&").count() > 1);
    let is_negated_group = (has_or || has_and) && (condition.contains("!(") || condition.contains("not ("));
    match (has_or, has_and) {
        _ if is_negated_group => None,
        (false, false) => outcome_of(condition),
        (true, false) => settles(" or ", "||", true).then_some(true),
        (false, true) => settles(" and ", "&&", false).then_some(false),
        (true, true) => None,
    }
}
