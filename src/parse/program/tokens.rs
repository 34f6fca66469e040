//! Python and JavaScript text as tokens.

use super::Language;
use crate::source::Span;

#[derive(Debug, Clone, PartialEq)]
pub enum Token<'a> {
    /// A name, keyword or operator.
    Symbol(&'a str),
    /// None where it is no small integer.
    Number(Option<i64>),
    /// Each literal piece, with the code that is pasted in after it.
    Text(Vec<(String, Option<Span>)>),
    Regex {
        source: &'a str,
        flags: &'a str,
    },
}

#[derive(Debug, Clone)]
pub struct Lexeme<'a> {
    pub token: Token<'a>,
    pub at: usize,
    /// Its column, if it opens a logical line.
    pub indent: Option<usize>,
}

const RAW_TAG: &str = "String.raw";
/// Longest first.
const OPERATORS: &[&str] = &[
    "===", "!==", "...", "||=", "&&=", "??=", "==", "!=", "<=", ">=", "&&", "||", "??", "?.", "=>", "->", ":=", "+=",
    "-=", "*=", "|=", "++", "--", "**", "//",
];

pub fn tokenize(language: Language, text: &str) -> Vec<Lexeme<'_>> {
    let python = language == Language::Python;
    let mut lexemes: Vec<Lexeme> = Vec::new();
    let (mut at, mut line_start, mut brackets) = (0, Some(0), 0usize);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let blank = if first == '\n' && (!python || brackets == 0) {
            line_start = Some(at + 1);
            1
        } else {
            blank_length(rest, python)
        };
        if blank > 0 {
            at += blank;
            continue;
        }
        let word = &rest[..word_length(rest)];
        let is_prefix = python && word.len() <= 2 && word.chars().all(|letter| "rRbBfFuU".contains(letter));
        let (token, end) = if rest.starts_with(RAW_TAG) && rest[RAW_TAG.len()..].starts_with('`') {
            string(text, at + RAW_TAG.len(), "r", python)
        } else if (word.is_empty() || is_prefix) && rest[word.len()..].starts_with(['"', '\'', '`']) {
            string(text, at + word.len(), &word.to_ascii_lowercase(), python)
        } else if first.is_ascii_digit() {
            let length = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '.' && c != '_').unwrap_or(rest.len());
            (Token::Number(rest[..length].parse().ok()), at + length)
        } else if !word.is_empty() {
            (Token::Symbol(word), at + word.len())
        } else if first == '/' && !python && expects_value(lexemes.last()) {
            regex(text, at)
        } else {
            let operator = OPERATORS.iter().find(|operator| rest.starts_with(**operator));
            let length = operator.map_or(first.len_utf8(), |operator| operator.len());
            match first {
                '(' | '[' | '{' => brackets += 1,
                ')' | ']' | '}' => brackets = brackets.saturating_sub(1),
                _ => {}
            }
            (Token::Symbol(&rest[..length]), at + length)
        };
        lexemes.push(Lexeme { token, at, indent: line_start.take().map(|start| at - start) });
        at = end;
    }
    lexemes
}

fn word_length(text: &str) -> usize {
    text.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').unwrap_or(text.len())
}

/// The length of the space or comment that opens the text.
fn blank_length(rest: &str, python: bool) -> usize {
    if rest.starts_with(if python { "#" } else { "//" }) || rest.starts_with("#!") {
        rest.find('\n').unwrap_or(rest.len())
    } else if !python && rest.starts_with("/*") {
        rest.find("*/").map_or(rest.len(), |end| end + 2)
    } else if rest.starts_with("\\\n") {
        2
    } else {
        rest.chars().next().filter(|first| first.is_whitespace()).map_or(0, char::len_utf8)
    }
}

/// Whether a `/` here opens a regular expression.
fn expects_value(previous: Option<&Lexeme>) -> bool {
    match previous.map(|lexeme| &lexeme.token) {
        None | Some(Token::Symbol("return" | "case" | "of" | "in")) => true,
        Some(Token::Symbol(symbol)) => word_length(symbol) == 0 && !matches!(*symbol, ")" | "]"),
        Some(_) => false,
    }
}

/// Up to the slash that ends a regular expression, or the end of its line. `body` follows the opening slash.
pub fn regex_length(body: &str) -> Option<usize> {
    let (mut escaped, mut in_class) = (false, false);
    body.find(|c| {
        let was_escaped = std::mem::take(&mut escaped);
        match c {
            _ if was_escaped => {}
            '\\' => escaped = true,
            '[' | ']' => in_class = c == '[',
            _ => return c == '\n' || (c == '/' && !in_class),
        }
        false
    })
}

fn regex(text: &str, start: usize) -> (Token<'_>, usize) {
    let body = &text[start + 1..];
    let Some(end) = regex_length(body) else { return (Token::Symbol("/"), text.len()) };
    let flags = &body[end + 1..][..word_length(&body[end + 1..])];
    (Token::Regex { source: &body[..end], flags }, start + end + flags.len() + 2)
}

fn string<'a>(text: &'a str, start: usize, prefix: &str, python: bool) -> (Token<'a>, usize) {
    let is_triple = python && ["\"\"\"", "'''"].iter().any(|quote| text[start..].starts_with(quote));
    let quote = &text[start..start + if is_triple { 3 } else { 1 }];
    let is_format = prefix.contains('f');
    let (mut pieces, mut piece, mut at) = (Vec::new(), String::new(), start + quote.len());
    while let Some(next) = text[at..].chars().next().filter(|_| !text[at..].starts_with(quote)) {
        let rest = &text[at..];
        if next == '\\' {
            at += unescape(rest, prefix.contains('r'), python, &mut piece);
        } else if is_format && (rest.starts_with("{{") || rest.starts_with("}}")) {
            piece.push(next);
            at += 2;
        } else if (is_format && next == '{') || (quote == "`" && rest.starts_with("${")) {
            let code = at + if is_format { 1 } else { 2 };
            let mut depth = 1;
            let length = text[code..].find(|c| {
                depth += i32::from(c == '{') - i32::from(c == '}');
                depth == 0
            });
            let end = length.map_or(text.len(), |length| code + length);
            pieces.push((std::mem::take(&mut piece), Some(code..end)));
            at = text.len().min(end + 1);
        } else {
            piece.push(next);
            at += next.len_utf8();
        }
    }
    pieces.push((piece, None));
    (Token::Text(pieces), text.len().min(at + quote.len()))
}

/// Appends what the escape at the start of `rest` stands for, and returns its length.
fn unescape(rest: &str, is_raw: bool, keeps_unknown: bool, piece: &mut String) -> usize {
    let Some(letter) = rest[1..].chars().next() else { return 1 };
    let digits = match letter {
        'x' if !is_raw => 2,
        'u' if !is_raw => 4,
        _ => 0,
    };
    if let Some(coded) = rest.get(2..2 + digits).and_then(|hex| char::from_u32(u32::from_str_radix(hex, 16).ok()?)) {
        piece.push(coded);
        return 2 + digits;
    }
    match letter {
        _ if is_raw => piece.extend(['\\', letter]),
        '\n' => {}
        'n' => piece.push('\n'),
        't' => piece.push('\t'),
        'r' => piece.push('\r'),
        'b' => piece.push('\u{8}'),
        '\\' | '"' | '\'' => piece.push(letter),
        _ if keeps_unknown => piece.extend(['\\', letter]),
        _ => piece.push(letter),
    }
    1 + letter.len_utf8()
}
