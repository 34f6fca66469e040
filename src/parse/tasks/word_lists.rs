//! The names of targets and files that a Makefile works out as it is read.

use std::collections::BTreeMap;

use super::references::{bracketed_length, split_arguments};

/// How far variables and functions within each other are followed, how many in all, and how long a list may grow.
const DEPTH: usize = 6;
const REFERENCES: usize = 64;
const LIST_BYTES: usize = 2048;
/// How much all of a file's lists may add to it.
const FILE_BYTES: usize = 256 << 10;

/// The variables so far, as they are written.
#[derive(Default)]
pub struct WordLists {
    values: BTreeMap<String, String>,
    expanded_bytes: usize,
}

impl WordLists {
    pub fn define(&mut self, name: &str, value: &str, appends: bool) {
        let list = self.values.entry(name.to_owned()).or_default();
        if !appends {
            list.clear();
        }
        list.extend([if appends { " " } else { "" }, value.trim()]);
    }

    /// What is not known stays as it is written.
    pub fn expand(&mut self, text: &str) -> String {
        let expanded = self.within(text, 0, &mut if self.expanded_bytes < FILE_BYTES { REFERENCES } else { 0 });
        self.expanded_bytes += expanded.len().saturating_sub(text.len());
        expanded
    }

    fn within(&self, text: &str, depth: usize, left: &mut usize) -> String {
        let (mut done, mut rest) = (String::new(), text);
        while let Some(start) = rest.find('$').filter(|_| depth < DEPTH && *left > 0) {
            *left -= 1;
            let length =
                if rest[start + 1..].starts_with(['(', '{']) { bracketed_length(&rest[start + 1..]) } else { 0 };
            let written = &rest[start..start + 1 + length];
            let value = written
                .get(2..written.len() - 1)
                .filter(|it| it.len() < LIST_BYTES)
                .and_then(|inside| self.value(inside, depth + 1, left));
            done.extend([&rest[..start], value.as_deref().filter(|it| it.len() < LIST_BYTES).unwrap_or(written)]);
            rest = &rest[start + written.len()..];
        }
        done + rest
    }

    fn value(&self, inside: &str, depth: usize, left: &mut usize) -> Option<String> {
        let mut expand = |text: &str| self.within(text, depth, left);
        let Some((function, arguments)) = inside.split_once(' ') else {
            let (name, change) = inside.split_once(':').map_or((inside, None), |(name, it)| (name, it.split_once('=')));
            let list = expand(self.values.get(name).filter(|it| it.len() < LIST_BYTES)?);
            return match change {
                Some((from, to)) if from.contains('%') => replaced(&list, from, to),
                Some((from, to)) => replaced(&list, &format!("%{from}"), &format!("%{to}")),
                None => Some(list),
            };
        };
        match (function, &split_arguments(arguments, 3)[..]) {
            ("wildcard" | "strip" | "sort", [list]) => Some(expand(list)),
            ("addprefix", [start, list]) => replaced(&expand(list), "%", &format!("{}%", expand(start.trim()))),
            ("addsuffix", [end, list]) => replaced(&expand(list), "%", &format!("%{}", expand(end.trim()))),
            ("patsubst", [from, to, list]) => replaced(&expand(list), from.trim(), to.trim()),
            ("foreach", [name, list, text]) => {
                let pattern = expand(&text.replace(&format!("$({})", name.trim()), "%"));
                replaced(&expand(list), "%", &pattern)
            }
            _ => None,
        }
    }
}

/// None if the list holds a function that has not been worked out.
fn replaced(list: &str, from: &str, to: &str) -> Option<String> {
    let (start, end) = from.split_once('%').filter(|_| !list.contains('$'))?;
    let replace = |word: &str| match word.strip_prefix(start).and_then(|rest| rest.strip_suffix(end)) {
        Some(stem) => to.replacen('%', stem, 1),
        None => word.to_owned(),
    };
    Some(list.split_whitespace().take(REFERENCES).map(replace).collect::<Vec<_>>().join(" "))
}
