//! What `${name%/*}`, `${list[@]:1}` and their kin make of a value.

use super::expand::{CHOICES, ELEMENT_BREAK, NO_ELEMENTS, UNKNOWN, is_known};
use crate::parse::shell::Change;
use crate::wildcard::fits;

/// A longer value is not trimmed or searched.
const VALUE_BYTES: usize = 256;

/// The possible results. There is at least one.
pub fn changed(value: &str, change: &Change) -> Vec<String> {
    let elements = || value.split(ELEMENT_BREAK).filter(|element| *element != NO_ELEMENTS);
    let is_plain = value.len() <= VALUE_BYTES && is_known(value) && !value.contains(['*', ELEMENT_BREAK, '\x1e']);
    let result = match change {
        Change::Joined => elements().collect::<Vec<_>>().join(" "),
        Change::From(start) if value.contains(ELEMENT_BREAK) || is_known(value) => {
            let rest: Vec<_> = elements().skip(*start).collect();
            if rest.is_empty() { NO_ELEMENTS.to_owned() } else { rest.join(&ELEMENT_BREAK.to_string()) }
        }
        // An array may be filled in ways that are not followed, so none of its elements is sure.
        Change::Element(index) => {
            let all =
                elements().filter(|it| !it.is_empty() && is_known(&it[..it.floor_char_boundary(1)])).take(CHOICES);
            let chosen = all.enumerate().filter(|(at, _)| index.is_none_or(|it| it == *at)).map(|(_, it)| it);
            return std::iter::once(UNKNOWN).chain(chosen).map(str::to_owned).collect();
        }
        Change::Trim { pattern, from_end, is_longest } if is_plain => {
            trimmed(value, pattern, *from_end, *is_longest).to_owned()
        }
        Change::Replace { from, to, count } if is_plain => value.replacen(from, to, *count),
        Change::Lower if is_plain => value.to_lowercase(),
        Change::Upper if is_plain => value.to_uppercase(),
        _ => UNKNOWN.to_owned(),
    };
    vec![result]
}

fn trimmed<'v>(value: &'v str, pattern: &str, from_end: bool, is_longest: bool) -> &'v str {
    let cuts = (0..=value.len()).filter_map(|at| value.split_at_checked(at));
    let mut kept = cuts.filter_map(|(start, end)| {
        if from_end { fits(pattern, end).then_some(start) } else { fits(pattern, start).then_some(end) }
    });
    if from_end == is_longest { kept.next() } else { kept.next_back() }.unwrap_or(value)
}
