//! The other values that a variable may have, where a branch or a conditional expression assigns it.

use std::collections::BTreeMap;
use std::ops::Range;

use super::lines::names;
use super::subcommands::Outline;
use super::tokens::Token;
use super::values::{Constants, arguments, leading_slots};
use super::{ARGUMENT_TOKENS, Argument};

/// How many other values of one variable are kept.
const OTHERS: usize = 4;
/// A longer value is no part of a command's name.
const WORD_BYTES: usize = 80;
const GROWN_BYTES: usize = 1024;
const BRANCHES: [&str; 11] = ["if", "elif", "elsif", "else", "case", "when", "try", "except", "catch", "for", "while"];

#[derive(Default)]
pub struct Branches<'a>(BTreeMap<&'a str, Others>);

struct Others {
    values: Vec<Argument>,
    /// The index of the line that opens the branch, within which the latest value is the only one.
    branch: Option<usize>,
}

impl<'a> Branches<'a> {
    /// Gives a variable the value of an expression. `is_new` says that it is declared there.
    pub fn assign(
        &mut self,
        name: &'a str,
        expression: &[Token<'a>],
        (line, is_new): (usize, bool),
        outline: &Outline,
        constants: &mut Constants<'a>,
    ) {
        let derived = self.with_other_values(expression, true, line, outline, constants);
        let derived: Vec<_> = derived.into_iter().filter_map(|it| it.into_iter().next()).collect();
        let value_of = |tokens: &[Token]| arguments(tokens, constants, true).into_iter().next().unwrap_or_default();
        let (first, value) = match sides(expression, true) {
            Some([first, last]) => (Some(value_of(&first)), value_of(&last)),
            None => (fallback(expression).map(value_of), value_of(expression)),
        };
        // Having had no value matters where the new one may hold a command back.
        let is_an_option = value.items.first().is_some_and(|first| first.trim_start().starts_with('-'));
        let (earlier, others) = (constants.insert(name, value), self.0.remove(name));
        let earlier =
            earlier.filter(|it| !is_new && (it.items.iter().any(|text| !text.starts_with('$')) || is_an_option));
        let had_a_value = earlier.is_some() || (!is_new && others.is_some());
        let branch = had_a_value.then(|| branch_of(outline, line)).flatten();
        let kept = earlier.into_iter().chain(others.into_iter().flat_map(|it| it.values)).filter(|_| branch.is_some());
        let branch = branch.filter(|_| first.is_none() && derived.is_empty());
        let values: Vec<_> = first.into_iter().chain(derived).chain(kept).take(OTHERS).collect();
        self.0.extend((!values.is_empty()).then_some((name, Others { values, branch })));
    }

    pub fn forget(&mut self, names: &[&str]) {
        names.iter().for_each(|name| _ = self.0.remove(*name));
    }

    /// Follows `words += […]`, `words.append(…)` and `text += "…"`. Since only one branch may add it, the value from before
    /// still counts, and a dry run is not added.
    pub fn grow(&mut self, name: &'a str, after: &[Token], constants: &mut Constants<'a>) {
        let ([Token::Mark(b'+'), Token::Mark(b'='), added @ ..]
        | [Token::Mark(b'.'), Token::Name("append" | "extend" | "push"), Token::Mark(b'('), added @ ..]) = after
        else {
            return;
        };
        let is_a_command = |it: &&Argument| {
            it.items.first().is_some_and(|first| first.starts_with(|it: char| it.is_ascii_lowercase()))
        };
        let Some(earlier) = constants.get(name).filter(|it| it.is_list || is_a_command(it)).cloned() else { return };
        let is_conditional = sides(added, true).is_some();
        let mut added: Vec<_> =
            arguments(added, constants, true).into_iter().flat_map(|argument| argument.items).collect();
        // It goes with a verb that is added beside it.
        if is_conditional || added.first().is_some_and(|first| first.trim_start().starts_with('-')) {
            added.retain(|word| !word.contains("--dry"));
        }
        let items = if earlier.is_list {
            [&earlier.items[..], &added].concat()
        } else {
            vec![earlier.items.concat() + &added.concat()]
        };
        let is_too_long = items.len() > ARGUMENT_TOKENS || items.iter().map(String::len).sum::<usize>() > GROWN_BYTES;
        if is_too_long {
            return;
        }
        constants.insert(name, Argument { items, ..earlier.clone() });
        let others = self.0.entry(name).or_insert(Others { values: Vec::new(), branch: None });
        others.values.extend((others.values.len() < OTHERS).then_some(earlier));
        others.branch = None;
    }

    /// What else the call on a line may be given, with `inside` after its bracket.
    pub fn handed(
        &self,
        inside: &[Token<'a>],
        line: usize,
        outline: &Outline,
        constants: &mut Constants<'a>,
    ) -> Vec<Vec<Argument>> {
        let mut all = self.with_other_values(inside, false, line, outline, constants);
        all.extend(sides(inside, false).iter().flatten().map(|side| arguments(side, constants, false)));
        all
    }

    /// The same arguments with a variable's values in its place, where that may be a command's program or its verb.
    pub fn filled(&self, arguments: &[Argument], constants: &Constants) -> Vec<Vec<Argument>> {
        let Some(Argument { items, is_list: false, .. }) = arguments.first() else { return Vec::new() };
        let mut texts = vec![items[0].clone()];
        for (slot, name) in leading_slots(&items[0]).filter(|_| items[0].contains(' ')) {
            let others = self.0.get(name).into_iter().flat_map(|it| &it.values);
            let values = constants.get(name).into_iter().chain(others).filter(|it| !it.is_list);
            let words: Vec<_> = values.flat_map(|it| &it.items).filter(|it| is_a_word(it)).collect();
            let filled = texts.iter().flat_map(|text| words.iter().map(move |word| text.replacen(slot, word, 1)));
            texts = Some(filled.take(2 * OTHERS).collect::<Vec<_>>()).filter(|it| !it.is_empty()).unwrap_or(texts);
        }
        // What is joined to a verb, as in `publish${options}`, begins with a space or is empty.
        let verb = items[0].split_once(' ').filter(|(program, _)| !program.contains(['$', '{']));
        let joint = verb.and_then(|(program, rest)| {
            Some((program, rest.split_at(rest.find(|it: char| !it.is_ascii_lowercase())?)))
        });
        if let Some((program, (verb, rest))) =
            joint.filter(|(_, (verb, rest))| !verb.is_empty() && rest.starts_with(['$', '{']))
        {
            texts.push(format!("{program} {verb} {rest}"));
        }
        let with = |text| [&[Argument { items: vec![text], ..arguments[0].clone() }], &arguments[1..]].concat();
        texts.into_iter().filter(|text| *text != items[0]).map(with).collect()
    }

    fn with_other_values(
        &self,
        inside: &[Token<'a>],
        ends_with_line: bool,
        line: usize,
        outline: &Outline,
        constants: &mut Constants<'a>,
    ) -> Vec<Vec<Argument>> {
        let mut tokens = extent(inside, ends_with_line).iter();
        let others = |token: &Token<'a>| if let Token::Name(name) = token { self.0.get_key_value(name) } else { None };
        let Some((name, others)) = tokens.find_map(others) else { return Vec::new() };
        if others.branch.is_some_and(|branch| outline.blocks_around(line).any(|at| at == branch)) {
            return Vec::new();
        }
        let latest = constants[name].clone();
        let with = |value: &Argument| {
            constants.insert(name, value.clone());
            arguments(inside, constants, ends_with_line)
        };
        let all = others.values.iter().map(with).collect();
        constants.insert(name, latest);
        all
    }
}

fn is_a_word(text: &str) -> bool {
    text.len() < WORD_BYTES && text.starts_with(|first: char| first.is_ascii_lowercase() || first == '-')
}

/// The index of the line that opens the branch in which a line stands directly.
fn branch_of(outline: &Outline, line: usize) -> Option<usize> {
    let opens_one = |&at: &usize| names(outline.lines()[at].code).next().is_some_and(|it| BRANCHES.contains(&it));
    outline.blocks_around(line).take(2).find(opens_one)
}

/// An expression with the first value of each conditional in it, and with the second. None if it has no conditional.
fn sides<'a>(tokens: &[Token<'a>], ends_with_line: bool) -> Option<[Vec<Token<'a>>; 2]> {
    let tokens = extent(tokens, ends_with_line);
    Conditional::first_in(tokens)?;
    Some([0, 1].map(|side| {
        let mut tokens = tokens.to_vec();
        while let Some(Conditional { whole, values }) = Conditional::first_in(&tokens) {
            let value = tokens[values[side].clone()].to_vec();
            tokens.splice(whole, value);
        }
        tokens.retain(|token| *token != Token::Mark(b'\n'));
        tokens
    }))
}

/// What follows the `or`, `||` or `??` of an expression, if it begins with a string or a list.
fn fallback<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let tokens = extent(tokens, true);
    let start = reach(tokens.iter(), 1, |token| matches!(token, Token::Name("or") | Token::Mark(b'|' | b'?')));
    let ([Token::Name(_), value @ ..] | [Token::Mark(_), Token::Mark(b'|' | b'?'), value @ ..]) = &tokens[start..]
    else {
        return None;
    };
    matches!(value, [Token::Text(_) | Token::Mark(b'['), ..]).then_some(value)
}

/// The tokens up to the end of an expression, or of a call's arguments.
pub fn extent<'t, 'a>(tokens: &'t [Token<'a>], ends_with_line: bool) -> &'t [Token<'a>] {
    let mut depth = 0;
    let ends = |&at: &usize| {
        depth += nesting(&tokens[at]);
        match &tokens[at..] {
            [Token::Mark(b'\n'), Token::Mark(b'?' | b':'), ..] => false,
            [Token::Mark(b'\n'), ..] => depth == 0 && ends_with_line,
            rest => depth < 0 || rest[0] == Token::Mark(b';'),
        }
    };
    &tokens[..(0..tokens.len()).find(ends).unwrap_or(tokens.len())]
}

/// Where `a if test else b` or `test ? a : b` stands among tokens.
struct Conditional {
    whole: Range<usize>,
    values: [Range<usize>; 2],
}

impl Conditional {
    fn first_in(tokens: &[Token]) -> Option<Self> {
        (1..tokens.len()).find_map(|at| Self::around(tokens, at))
    }

    fn around(tokens: &[Token], sign: usize) -> Option<Self> {
        let middle = match &tokens[sign - 1..] {
            // A statement, `a?.b`, `a ?? b` or `a?: Type`.
            [Token::Mark(b'{' | b'}' | b'\n'), Token::Name("if"), Token::Mark(b'('), ..]
            | [_, Token::Mark(b'?'), Token::Mark(b'.' | b'?' | b':'), ..]
            | [Token::Mark(b'?'), ..] => return None,
            [_, Token::Name("if"), ..] => Token::Name("else"),
            [_, Token::Mark(b'?'), ..] => Token::Mark(b':'),
            _ => return None,
        };
        let is_a_bound = |token: &Token| matches!(token, Token::Mark(b','));
        let start = sign - reach(tokens[..sign].iter().rev(), -1, is_a_bound);
        let other = sign + 1 + reach(tokens[sign + 1..].iter(), 1, |it| *it == middle || is_a_bound(it));
        tokens.get(other).filter(|it| **it == middle)?;
        let end = other + 1 + reach(tokens[other + 1..].iter(), 1, is_a_bound);
        let first = if middle == Token::Mark(b':') { sign + 1..other } else { start..sign };
        Some(Self { whole: start..end, values: [first, other + 1..end] })
    }
}

/// How many tokens come before a bound that no bracket hides, or before the bracket that encloses them all.
fn reach<'t>(
    tokens: impl Iterator<Item = &'t Token<'t>>,
    direction: i32,
    is_a_bound: impl Fn(&Token) -> bool,
) -> usize {
    let mut depth = 0;
    let goes_on = |token: &&Token| {
        depth += direction * nesting(token);
        depth > 0 || (depth == 0 && !is_a_bound(token))
    };
    tokens.take_while(goes_on).count()
}

fn nesting(token: &Token) -> i32 {
    i32::from(matches!(token, Token::Mark(b'(' | b'[' | b'{')))
        - i32::from(matches!(token, Token::Mark(b')' | b']' | b'}')))
}
