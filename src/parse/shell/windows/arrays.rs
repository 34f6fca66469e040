//! PowerShell's arrays, where each element is a string, a number or a variable.

use super::is_in_a_name;

/// The text of each element of the array that `text` begins with, and the array's length. It must end its statement.
pub fn elements(text: &str, may_be_one: bool) -> Option<(Vec<&str>, usize)> {
    let is_bracketed = text.starts_with("@(");
    let mut rest = if is_bracketed { text[2..].trim_start() } else { text };
    let mut elements = Vec::new();
    while let Some(length) = element_length(rest) {
        elements.push(&rest[..length]);
        rest = rest[length..].trim_start_matches([' ', '\t']);
        rest = match rest.strip_prefix(',') {
            Some(after) => after.trim_start(),
            None if is_bracketed => rest.trim_start(),
            None => break,
        };
    }
    if is_bracketed {
        rest = rest.strip_prefix(')')?;
    }
    let ends = rest.trim_start_matches([' ', '\t']).chars().next().is_none_or(|next| "\r\n;)}#".contains(next));
    let is_array = elements.len() > usize::from(!is_bracketed && !may_be_one);
    (ends && is_array).then_some((elements, text.len() - rest.len()))
}

fn element_length(text: &str) -> Option<usize> {
    match text.chars().next()? {
        quote @ ('"' | '\'') => {
            let inside = &text[1..=text[1..].find([quote, '\n'])?];
            let is_plain =
                text[inside.len() + 1..].starts_with(quote) && !inside.contains('`') && !inside.contains("$(");
            is_plain.then_some(inside.len() + 2)
        }
        '$' | '0'..='9' => Some(text.len() - text[1..].trim_start_matches(is_in_a_name).len()),
        _ => None,
    }
}
