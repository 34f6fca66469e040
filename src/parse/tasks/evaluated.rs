//! The lines that `$(eval $(call …))` adds to a Makefile.

use std::collections::BTreeMap;

use super::references::{bracketed_length, split_arguments, with_arguments};
use super::word_lists::WordLists;

/// How much text may be added to one file, and for how many words of a list.
const ADDED_BYTES: usize = 256 << 10;
const WORDS: usize = 64;

type Lines = Vec<(usize, String)>;

#[derive(Default)]
pub struct Templates {
    /// The body of each `define`, with the numbers of its lines.
    pub by_name: BTreeMap<String, Lines>,
    added_bytes: usize,
}

impl Templates {
    /// For a line that is an `$(eval …)`, or a `$(foreach …)` of one.
    pub fn evaluate(&mut self, code: &str, lists: &mut WordLists) -> Option<Lines> {
        let Some(each) = inside(code, "foreach") else { return self.called(code, ("", "")) };
        let [variable, list, body] = split_arguments(each, 3)[..] else { return None };
        let (slot, list) = (format!("$({})", variable.trim()), lists.expand(list));
        let rounds = list.split_whitespace().take(WORDS).map(|word| self.called(body, (&slot, word)));
        Some(rounds.collect::<Option<Vec<_>>>()?.concat())
    }

    fn called(&mut self, code: &str, (slot, word): (&str, &str)) -> Option<Lines> {
        let fill = |text: &str| if slot.is_empty() { text.to_owned() } else { text.replacen(slot, word, WORDS) };
        let evaluated = fill(inside(code, "eval")?);
        let call = inside(&evaluated, "call").or_else(|| evaluated.trim().strip_prefix("$(")?.strip_suffix(')'))?;
        let call: Vec<_> = split_arguments(call, 10).into_iter().map(str::trim).collect();
        let mut lines = Vec::new();
        for (number, line) in self.by_name.get(call[0])? {
            if self.added_bytes > ADDED_BYTES {
                break;
            }
            let line = with_arguments(&fill(line), &call).replace("$$", "$");
            self.added_bytes += line.len() + code.len();
            lines.push((*number, line));
        }
        Some(lines)
    }
}

/// The arguments of the `function` that `text` begins with.
fn inside<'t>(text: &'t str, function: &str) -> Option<&'t str> {
    let bracketed = text.trim_start().strip_prefix('$')?;
    bracketed.get(1..bracketed_length(bracketed).checked_sub(1)?)?.strip_prefix(function)?.strip_prefix(' ')
}
