//! The outcome of a test, where it compares only text that is known.

use super::Walker;
use super::expand::{is_an_operands_place, is_known};
use crate::parse::shell::{Change, Part, Word};

/// The outcome of a longer test is not known.
const TERMS: usize = 128;

impl Walker<'_> {
    /// Whether a simple command succeeds. `spellings` are the expansions of its `words`.
    pub fn outcome(&mut self, words: &[Word], spellings: &[Vec<String>], guessed: bool) -> Option<bool> {
        let rehearsal = self.shell.rehearsal.clone();
        let finds_option = |terms: &[String]| finds(terms, rehearsal.as_deref()?).then_some(true);
        if rehearsal.is_some()
            && (self.round_scopes > 0 || spellings.len() == 1)
            && spellings.iter().filter_map(|words| terms_of(words)).any(|it| evaluate(it, &finds_option) == Some(true))
        {
            // A loop over the arguments is sure to come to this one.
            self.uncertain = false;
            return Some(true);
        }
        let [spelt] = spellings else { return None };
        let is_plain = |part: &Part| {
            matches!(part, Part::Text { .. } | Part::Variable { .. } | Part::Changed { change: Change::Joined, .. })
        };
        // A loop may change values in ways that are not followed. Under a dry run its switches are needed all the same.
        if guessed || (self.looping && rehearsal.is_none()) || !words.iter().flatten().all(is_plain) {
            return None;
        }
        let is_argument = |part: &Part| match part {
            Part::Variable { name, .. } => name == "#" || name.parse::<u8>().is_ok(),
            Part::Changed { .. } => false,
            _ => true,
        };
        let tests_arguments = self.shell.arguments.plain().is_some() && words.iter().flatten().all(is_argument);
        match (&spelt[..], &words.first()?[..]) {
            ([program, sum], _) if program == "let" && rehearsal.is_some() => self.switch_in(sum),
            ([switch], [Part::Variable { .. }]) => switch.parse().ok(),
            _ => evaluate(terms_of(spelt)?, &|terms| compare(terms, rehearsal.is_some() || tests_arguments)),
        }
    }

    /// Of `(( DRY_RUN ))`, `(( ! DRY_RUN ))` or `(( DRY_RUN == 1 ))`.
    fn switch_in(&mut self, sum: &str) -> Option<bool> {
        let sum = sum.replace(['(', ')', '$', ' '], "");
        let (name, wanted) = match sum.split_once("==") {
            Some(sides) => sides,
            None => sum.strip_prefix('!').map_or((&*sum, "1"), |name| (name, "0")),
        };
        self.guessed = false;
        let values = self.lookup(name).filter(|_| !self.guessed && matches!(wanted, "0" | "1"))?;
        self.switches.insert(name.to_owned());
        matches!(&*values, [value] if value == "0" || value == "1").then(|| values[0] == wanted)
    }
}

fn terms_of(words: &[String]) -> Option<&[String]> {
    match words {
        [program, terms @ .., _] if program == "[" => Some(terms),
        [program, terms @ ..] if program == "test" => Some(terms),
        _ => None,
    }
}

/// Whether a comparison looks for `option` in text that holds it.
fn finds(terms: &[String], option: &str) -> bool {
    let holds = |text: &str| text.split(|next: char| !next.is_alphanumeric() && next != '-').any(|word| word == option);
    matches!(terms, [left, operator, right]
        if matches!(&**operator, "=" | "==" | "=~") && holds(left) && holds(right))
}

/// Works out `||`, `&&`, `!` and brackets, from the comparisons between them.
fn evaluate(terms: &[String], comparison: &dyn Fn(&[String]) -> Option<bool>) -> Option<bool> {
    if terms.len() > TERMS {
        return None;
    }
    for (operator, settling) in [("||", true), ("&&", false)] {
        let mut depth = 0;
        let is_outermost = |term: &String| {
            depth += i32::from(term == "(") - i32::from(term == ")");
            depth == 0 && term == operator
        };
        if let Some(at) = terms.iter().position(is_outermost) {
            let sides = [&terms[..at], &terms[at + 1..]].map(|side| evaluate(side, comparison));
            return if sides.contains(&Some(settling)) { Some(settling) } else { sides[0].and(sides[1]) };
        }
    }
    match terms {
        [not, rest @ ..] if not == "!" && !rest.is_empty() => evaluate(rest, comparison).map(|holds| !holds),
        [open, inside @ .., close] if open == "(" && close == ")" => evaluate(inside, comparison),
        _ => comparison(terms),
    }
}

/// Counters and lists change in ways that are not followed, so numbers and emptiness count only with `switches`.
fn compare(terms: &[String], switches: bool) -> Option<bool> {
    let order = |left: &str, right: &str| Some(left.parse::<i64>().ok()?.cmp(&right.parse().ok()?));
    let terms: Vec<_> = terms.iter().map(String::as_str).collect();
    match terms[..] {
        [left, operator @ ("=" | "==" | "!="), right] if is_an_operands_place(left) && right.starts_with('-') => {
            Some(operator == "!=")
        }
        _ if !terms.iter().all(|term| is_known(term)) => None,
        [left, "=" | "==", right] => Some(left == right),
        [left, "!=", right] => Some(left != right),
        _ if !switches => None,
        [left, "-eq", right] => Some(order(left, right)?.is_eq()),
        [left, "-ne", right] => Some(order(left, right)?.is_ne()),
        [left, "-lt", right] | [right, "-gt", left] => Some(order(left, right)?.is_lt()),
        [left, "-le", right] | [right, "-ge", left] => Some(order(left, right)?.is_le()),
        // What is left of a test on an empty array.
        ["-n" | "-z"] => None,
        ["-n", text] | [text] => Some(!text.is_empty()),
        ["-z", text] => Some(text.is_empty()),
        _ => None,
    }
}
