//! Pieces of messages that every stage shares.

use std::borrow::Cow;

use crate::secrets::masked;

/// Scanned text as it may be shown: [`escaped`], and without its secrets.
pub fn printable(text: &str) -> Cow<'_, str> {
    match masked(text) {
        Cow::Borrowed(text) => escaped(text),
        Cow::Owned(text) => escaped(&text).into_owned().into(),
    }
}

/// One line that cannot move the cursor, change colours or reorder what is shown.
pub fn escaped(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\t' => shown.push(' '),
            _ if is_unprintable(character) => shown.extend(character.escape_default()),
            _ => shown.push(character),
        }
    }
    shown.into()
}

fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `1 skill`, `2 skills`
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// What follows the first of `all` things, where only that one is named.
pub fn more_like_it(all: usize) -> String {
    if all > 1 { format!(" (and {} more like it)", all - 1) } else { String::new() }
}

/// The name that `written` is most likely a slip for.
pub fn nearest<'a>(written: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let distances = names.into_iter().map(|name| (strsim::osa_distance(written, name), name));
    distances.filter(|(distance, name)| *distance <= name.len().div_ceil(4)).min().map(|(_, name)| name)
}

/// Whether a word means only itself in a shell, a permission rule, a policy entry and Markdown.
pub fn is_plain(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() || "-_./:@=+~".contains(it))
}

/// One word of a POSIX shell, whatever the text holds.
pub fn single_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_and_bidi_characters_are_spelt_out() {
        assert_eq!(printable("部署\x1b[2J\r\n\u{9b}\u{202e}\t🚀"), r"部署\u{1b}[2J\r\n\u{9b}\u{202e} 🚀");
    }
}
