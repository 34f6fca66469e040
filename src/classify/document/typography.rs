//! Undoes what word processors and web pages do to a command, as an agent does when it types the command.

use std::borrow::Cow;

/// Options that are written with one dash have at most this many letters, as in `-rf`.
const SHORT_OPTION: usize = 3;

/// No-break spaces become spaces, and a long dash that opens a word becomes hyphens. Every byte keeps its offset.
pub fn as_typed(code: &str) -> Cow<'_, str> {
    if code.is_ascii() || !code.contains(['\u{a0}', '–', '—']) {
        return code.into();
    }
    let code = code.replace('\u{a0}', "  ");
    let mut typed = String::with_capacity(code.len());
    for (at, character) in code.char_indices() {
        let letters = || code[at + character.len_utf8()..].bytes().take_while(u8::is_ascii_alphabetic).count();
        match (matches!(character, '–' | '—') && typed.ends_with(' ')).then(letters) {
            None | Some(0) => typed.push(character),
            Some(..=SHORT_OPTION) if character == '–' => typed.push_str("  -"),
            Some(_) => typed.push_str(" --"),
        }
    }
    typed.into()
}

/// `git add → git commit → git push` is a list of commands. Every byte keeps its offset.
pub fn chained(mut text: String) -> String {
    let program = text.split(' ').next().unwrap_or_default().to_owned();
    for (arrow, joint) in [(" → ", " ;   "), (" -> ", " ;  ")] {
        text = text.replace(&format!("{arrow}{program} "), &format!("{joint}{program} "));
    }
    text
}
