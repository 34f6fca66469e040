//! What is done to shell text before the parser sees it. Every byte keeps its offset.

use std::borrow::Cow;

use super::Fault;
use crate::limits;
use crate::source::Span;

/// Inside a placeholder, each of these bytes is swapped for the control character at its index.
const MASKED: &[u8] = b"\0<> |'()&";
const PLACEHOLDER_BYTES: usize = 80;
const PATTERN_BYTES: usize = 200;

/// Why the text must be kept from the parser, whose own limits bound neither its time, its memory nor its stack.
pub fn past_limit(text: &str) -> Option<Fault> {
    if nests_too_deep(text) {
        Some(Fault::TooDeep)
    } else if text.len() > limits::SHELL_OPENINGS && opens_too_much(text) {
        Some(Fault::TooManyOpenings)
    } else {
        has_too_many_words(text).then_some(Fault::TooLong)
    }
}

/// Each word takes about a kilobyte as a tree.
pub fn has_too_many_words(text: &str) -> bool {
    let mut words = text.split([' ', '\t', '\n', ';', '|', '&', '$', '<', '>']).filter(|word| !word.is_empty());
    text.len() > limits::SHELL_WORDS && words.nth(limits::SHELL_WORDS).is_some()
}

/// The parser looks ahead from each open parenthesis, and recurses at each word that takes a whole command after it.
fn opens_too_much(text: &str) -> bool {
    let mut parentheses = 0usize;
    let is_too_deep = |at: usize| {
        parentheses = if text.as_bytes()[at] == b'(' { parentheses + 1 } else { parentheses.saturating_sub(1) };
        parentheses > limits::SHELL_OPENINGS
    };
    let mut prefixes = 0;
    let has_too_many = |line: &str| {
        let mut goes_on = true;
        for word in line.split_ascii_whitespace().take_while(|word| !word.starts_with('#')) {
            let is_prefix = matches!(word, "time" | "coproc" | "function" | ")") || word.ends_with("()");
            prefixes += usize::from(is_prefix);
            goes_on = is_prefix || word.ends_with(['|', '\\']);
        }
        let count = prefixes;
        prefixes *= usize::from(goes_on);
        count > limits::SHELL_OPENINGS
    };
    memchr::memchr2_iter(b'(', b')', text.as_bytes()).any(is_too_deep) || text.lines().any(has_too_many)
}

/// The parser's time is exponential in this depth.
fn nests_too_deep(text: &str) -> bool {
    let bytes = text.as_bytes();
    // The closer awaited, and how many substitutions are open with it.
    let mut open: Vec<(u8, usize)> = Vec::new();
    // Where the present single quote ends, and how much was open before it.
    let mut quote: Option<(usize, usize)> = None;
    let mut at = 0;
    while at < bytes.len() {
        let depth = open.last().map_or(0, |last| last.1);
        match bytes[at] {
            b'\\' if quote.is_none() => at += 1,
            b'\'' => match quote.take() {
                Some((_, before)) => open.truncate(before),
                None if depth > 0 => {
                    let end = memchr::memchr2(b'\'', b'\n', &bytes[at + 1..]).map(|length| at + 1 + length);
                    quote = end.filter(|&end| bytes[end] == b'\'').map(|end| (end, open.len()));
                }
                None => {}
            },
            opener @ (b'(' | b'{') => {
                let before = at.checked_sub(1).map(|before| bytes[before]);
                let substitutes = before == Some(b'$') || (opener == b'(' && matches!(before, Some(b'<' | b'>')));
                if substitutes && depth == limits::SHELL_NESTING {
                    return true;
                }
                if substitutes || depth > 0 {
                    open.push((if opener == b'(' { b')' } else { b'}' }, depth + usize::from(substitutes)));
                }
            }
            closer @ (b')' | b'}') if open.len() > quote.map_or(0, |quote| quote.1) => {
                // A brace left open in text must not keep its substitution open.
                if closer == b')' && matches!(open[..], [.., (b')', outer), (b'}', inner)] if outer == inner) {
                    open.pop();
                }
                open.pop_if(|last| last.0 == closer);
            }
            _ => {}
        }
        at += 1;
    }
    false
}

/// Hides carriage returns, and with `placeholders` also `<names>` and `$ ` prompts.
pub fn mask(text: &str, placeholders: bool) -> Cow<'_, str> {
    if !text.contains('\r') && !(placeholders && (text.contains(['<', '|']) || text.contains("$ "))) {
        return Cow::Borrowed(text);
    }
    let mut bytes = text.as_bytes().to_vec();
    let mut line_start = true;
    for at in 0..bytes.len() {
        let byte = bytes[at];
        match (byte, bytes.get(at + 1)) {
            (b'\r', Some(b'\n')) if at > 0 && bytes[at - 1] == b'\\' => bytes[at - 1..=at].copy_from_slice(b" \\"),
            (b'\r', Some(b'\n')) => bytes[at] = b'\n',
            (b'$', Some(b' ')) if placeholders && line_start => bytes[at] = b' ',
            (b'<' | b'{' | b'[', _) if placeholders && (at == 0 || bytes[at - 1] != b'<') => {
                let length = if byte == b'<' { placeholder_length } else { choice_length }(&bytes[at..]).unwrap_or(0);
                for byte in &mut bytes[at..at + length] {
                    *byte = MASKED.iter().position(|masked| masked == byte).map_or(*byte, |index| index as u8);
                }
            }
            _ => {}
        }
        line_start = byte == b'\n' || (line_start && byte == b' ');
    }
    Cow::Owned(String::from_utf8(bytes).expect("only ASCII was swapped, for ASCII"))
}

pub fn placeholder_length(bytes: &[u8]) -> Option<usize> {
    let end = 1 + bytes[1..].iter().take(PLACEHOLDER_BYTES).position(|byte| b"<>\n\"`;".contains(byte))?;
    let inside = &bytes[1..end];
    let is_redirection = matches!(inside, [] | [b' ' | b'(' | b'&', ..] | [.., b' '] | [.., b' ', b'1' | b'2']);
    (bytes[end] == b'>' && !is_redirection).then_some(end + 1)
}

/// Of `{private|public}` or `[-q|-v]`.
fn choice_length(bytes: &[u8]) -> Option<usize> {
    let is_inside = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-_|".contains(byte);
    let end = 1 + bytes[1..].iter().take(PLACEHOLDER_BYTES).take_while(is_inside).count();
    matches!(bytes.get(end), Some(b'}' | b']')).then_some(end + 1)
}

/// The parser ends `<( … )` at the bracket of a `case` pattern, unless the pattern has its optional opening one too.
pub fn open_patterns(text: &str) -> Option<String> {
    let start = text.find("<(").or(text.find(">("))?;
    let after_subjects = text[start..].match_indices("case ").filter_map(|(at, _)| {
        let header = &text.as_bytes()[start + at..text.len().min(start + at + PATTERN_BYTES)];
        Some(at + memchr::memmem::find(header, b" in")? + 3)
    });
    let mut bytes = text.as_bytes().to_vec();
    for at in after_subjects.chain(text[start..].match_indices(";;").map(|(at, _)| at + 2)) {
        let rest = text[start + at..].trim_start();
        let pattern = text.len() - rest.len();
        let end = rest.bytes().take(PATTERN_BYTES).find(|byte| b"()\n;".contains(byte));
        if end == Some(b')') && !rest.starts_with("esac") && matches!(bytes[pattern - 1], b' ' | b'\t') {
            bytes[pattern - 1] = b'(';
        }
    }
    String::from_utf8(bytes).ok().filter(|opened| opened != text && past_limit(opened).is_none())
}

pub fn unmask(text: &str) -> String {
    if text.bytes().all(|byte| usize::from(byte) >= MASKED.len()) {
        return text.to_owned();
    }
    text.chars().map(|character| MASKED.get(character as usize).map_or(character, |&byte| byte.into())).collect()
}

/// Lines joined with their continuations and heredocs, each with the number of lines before it.
pub fn logical_lines(text: &str) -> Vec<(Span, usize)> {
    let mut lines = Vec::new();
    let (mut start, mut end, mut first) = (0, 0, 0);
    let mut delimiter = None;
    for (index, line) in text.split_inclusive('\n').enumerate() {
        end += line.len();
        delimiter = match delimiter {
            Some(word) => (line.trim() != word).then_some(word),
            None => heredoc_delimiter(line),
        };
        if end == text.len() || (delimiter.is_none() && !line.trim_end().ends_with('\\')) {
            lines.push((start..end, first));
            (start, first) = (end, index + 1);
        }
    }
    lines
}

fn heredoc_delimiter(line: &str) -> Option<&str> {
    let rest = line.split_once("<<")?.1.trim_start_matches(['-', ' ', '\'', '"']);
    let word = rest.split(|character: char| !character.is_ascii_alphanumeric() && character != '_').next()?;
    word.starts_with(|first: char| first.is_ascii_uppercase()).then_some(word)
}
