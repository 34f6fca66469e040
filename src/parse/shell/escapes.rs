//! Hides escapes from the parser. Every byte keeps its offset.
//!
//! The parser takes backslashes out of a word and then cuts it by the offsets of the source, so after an escape it
//! loses text, misplaces variables and may panic. Lowering reads the hidden escapes instead.

use std::borrow::Cow;

/// Each of these bytes is hidden as the control character at its index after [`BACKSLASH`].
const HIDDEN: &[u8] = b"\\\"$`\n";
const BACKSLASH: u8 = 0x0e;
const LINE_END: u8 = BACKSLASH + 4;
/// Keeps the place of a backslash that backticks take away.
const NOTHING: u8 = LINE_END + 1;

pub fn hide(text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return Cow::Borrowed(text);
    }
    let mut bytes = text.as_bytes().to_vec();
    let mut hide_pair = |at: usize| {
        let Some(index) = HIDDEN.iter().position(|hidden| Some(hidden) == bytes.get(at + 1)) else { return };
        bytes[at..at + 2].copy_from_slice(&[BACKSLASH, BACKSLASH + index as u8]);
    };
    // These pairs open and close nothing, whatever quotes they stand in.
    let mut next = 0;
    for at in memchr::memchr_iter(b'\\', text.as_bytes()) {
        if at >= next && !text[at + 1..].starts_with('\n') {
            next = at + 2;
            hide_pair(at);
        }
    }
    if text.contains("\\\n") {
        continued_words(text).into_iter().for_each(hide_pair);
    }
    Cow::Owned(String::from_utf8(bytes).expect("only ASCII was swapped, for ASCII"))
}

/// Where a backslash continues a word on the next line. Elsewhere the parser has to see it.
fn continued_words(text: &str) -> Vec<usize> {
    let bytes = text.as_bytes();
    let is_gap = |at: Option<usize>| at.and_then(|at| bytes.get(at)).is_none_or(|byte| b" \t\n;&|(".contains(byte));
    let up_to = |byte: u8, from: usize| memchr::memchr(byte, &bytes[from..]).map_or(bytes.len(), |it| from + it);
    // The closers that are awaited, innermost last.
    let (mut open, mut heredoc, mut found) = (Vec::new(), None, Vec::new());
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        let (before, in_string) = (at.checked_sub(1), open.last() == Some(&b'"'));
        match byte {
            b'\\' => {
                let is_inside = in_string || !(is_gap(before) || is_gap(Some(at + 2)));
                found.extend((bytes.get(at + 1) == Some(&b'\n') && is_inside).then_some(at));
                at += 1;
            }
            _ if open.last() == Some(&byte) => _ = open.pop(),
            _ if open.last() == Some(&b'\'') => {}
            b'"' | b'`' => open.push(byte),
            b'(' if !in_string || text[..at].ends_with('$') => open.push(b')'),
            _ if in_string => {}
            b'\'' if text[..at].ends_with('$') => open.push(byte),
            b'\'' => at = up_to(b'\'', at + 1),
            b'#' if is_gap(before) => at = up_to(b'\n', at) - 1,
            b'<' if text[at..].starts_with("<<") && !text[..at].ends_with('<') => {
                let word = text[at + 2..].trim_start_matches(['-', ' ', '\'', '"', '\\']);
                heredoc =
                    word.split(|next: char| !next.is_alphanumeric() && next != '_').next().filter(|it| !it.is_empty());
            }
            b'\n' => at += heredoc.take().map_or(0, |delimiter| heredoc_length(&text[at + 1..], delimiter)),
            _ => {}
        }
        at += 1;
    }
    // With something left open, the quotes were misread.
    if open.is_empty() { found } else { Vec::new() }
}

fn heredoc_length(text: &str, delimiter: &str) -> usize {
    text.split_inclusive('\n').take_while(|line| line.trim() != delimiter).map(str::len).sum()
}

/// The offsets of the line ends that the parser does not see.
pub fn hidden_line_ends(text: &str) -> Vec<usize> {
    memchr::memchr_iter(LINE_END, text.as_bytes()).collect()
}

/// Text as it was written.
pub fn reveal(text: &str) -> Cow<'_, str> {
    if !text.bytes().any(|byte| (BACKSLASH..=NOTHING).contains(&byte)) {
        return Cow::Borrowed(text);
    }
    let shown = |character: char| {
        let index = (character as usize).checked_sub(BACKSLASH.into());
        index.and_then(|index| HIDDEN.get(index)).map_or(character, |&byte| byte.into())
    };
    text.chars().filter(|&character| character != char::from(NOTHING)).map(shown).collect()
}

/// For text from which the parser has taken the backslashes that it saw: without the hidden ones too.
pub fn resolve(text: &str) -> String {
    let mut characters = text.chars();
    let meant = std::iter::from_fn(|| match characters.next()? {
        first if first == char::from(BACKSLASH) => Some(characters.next().filter(|&it| it != char::from(LINE_END))),
        other => Some(Some(other)),
    });
    reveal(&meant.flatten().collect::<String>()).into_owned()
}

/// There a backslash stays before a quote.
pub fn resolve_in_heredoc(text: &str) -> String {
    let [backslash, quote] = [BACKSLASH, BACKSLASH + 1].map(char::from);
    resolve(&text.replace(&String::from_iter([backslash, quote]), "\\\""))
}

/// The command between backticks as the shell reads it, if that is not as it stands.
pub fn within_backticks(inside: &str, in_string: bool) -> Option<String> {
    if !inside.contains(char::from(BACKSLASH)) {
        return None;
    }
    let mut bytes = inside.as_bytes().to_vec();
    let mut at = 0;
    while let Some(pair) = bytes.get_mut(at..at + 2) {
        let escaped = pair[1].checked_sub(BACKSLASH).and_then(|index| HIDDEN.get(usize::from(index)));
        let Some(&escaped) = escaped.filter(|_| pair[0] == BACKSLASH) else {
            at += 1;
            continue;
        };
        let stays = escaped == b'\n' || (escaped == b'"' && !in_string);
        pair.copy_from_slice(&[if stays { b'\\' } else { NOTHING }, escaped]);
        at += 2;
    }
    String::from_utf8(bytes).ok()
}
