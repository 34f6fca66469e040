//! The outcome of a test, where it compares only text that is known.

use super::Walker;
use super::expand::is_known;
use crate::parse::shell::{Part, Word};

impl Walker<'_> {
    /// Whether a simple command succeeds. `spellings` are the expansions of its `words`.
    pub fn outcome(&mut self, words: &[Word], spellings: &[Vec<String>], guessed: bool) -> Option<bool> {
        let rehearsal = self.shell.rehearsal.clone();
        if let Some(option) = &rehearsal
            && spellings.iter().filter_map(|words| terms_of(words)).any(|terms| finds(terms, option))
        {
            // A loop over the arguments is sure to come to this one.
            self.uncertain = false;
            return Some(true);
        }
        let [spelt] = spellings else { return None };
        let is_plain = |part: &Part| matches!(part, Part::Text { .. } | Part::Variable { .. });
        // A later round of a loop may see other values, but not of the switch that a dry run has set.
        if guessed || (self.looping && rehearsal.is_none()) || !words.iter().flatten().all(is_plain) {
            return None;
        }
        let is_argument = |part: &Part| match part {
            Part::Variable { name, .. } => name == "#" || name.parse::<u8>().is_ok(),
            _ => true,
        };
        let tests_arguments = self.plain_arguments().is_some() && words.iter().flatten().all(is_argument);
        match (&spelt[..], &words.first()?[..]) {
            ([switch], [Part::Variable { .. }]) => switch.parse().ok(),
            _ => evaluate(terms_of(spelt)?, rehearsal.is_some() || tests_arguments),
        }
    }
}

fn terms_of(words: &[String]) -> Option<&[String]> {
    match words {
        [program, terms @ .., _] if program == "[" => Some(terms),
        [program, terms @ ..] if program == "test" => Some(terms),
        _ => None,
    }
}

/// Whether a test looks for `option` in text that holds it.
fn finds(terms: &[String], option: &str) -> bool {
    terms.split(|term| term == "||").any(|terms| {
        matches!(terms, [left, operator, right]
            if matches!(&**operator, "=" | "==" | "=~") && left.contains(option) && right.contains(option))
    })
}

/// Counters and lists change in ways that are not followed, so numbers and emptiness count only with `switches`.
fn evaluate(terms: &[String], switches: bool) -> Option<bool> {
    let has = |operator: &str| terms.iter().any(|term| term == operator);
    // Brackets are not kept, so only a run of one operator is safe to read.
    for (operator, other, settling) in [("&&", "||", false), ("||", "&&", true)] {
        if has(operator) {
            let mut parts = terms.split(|term| term == operator);
            let is_settled = !has(other) && !has("!") && parts.any(|part| evaluate(part, switches) == Some(settling));
            return is_settled.then_some(settling);
        }
    }
    let terms: Vec<_> = terms.iter().map(String::as_str).collect();
    match terms[..] {
        _ if !terms.iter().all(|term| is_known(term)) => None,
        [left, "=" | "==", right] => Some(left == right),
        [left, "!=", right] => Some(left != right),
        _ if !switches => None,
        [left, "-eq", right] => Some(left == right),
        [left, "-ne", right] => Some(left != right),
        [left, "-lt", right] | [right, "-gt", left] => Some(left.parse::<i64>().ok()? < right.parse().ok()?),
        [left, "-le", right] | [right, "-ge", left] => Some(left.parse::<i64>().ok()? <= right.parse().ok()?),
        ["-n", text] | [text] => Some(!text.is_empty()),
        ["-z" | "!", text] => Some(text.is_empty()),
        _ => None,
    }
}
