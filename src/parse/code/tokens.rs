//! A program's names, strings and marks, each with its line.

use crate::parse::program::regex_length;

/// How far the end of a regular expression, or of the code within a template, is looked for.
const LOOKAHEAD_BYTES: usize = 512;

#[derive(Debug, Clone, PartialEq)]
pub enum Token<'a> {
    Name(&'a str),
    Text(String),
    Mark(u8),
}

pub fn tokenize(text: &str, hash_comments: bool) -> Vec<(Token<'_>, usize)> {
    let bytes = text.as_bytes();
    let is_name = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii();
    let until = |from: usize, end: &str| text[from..].find(end).map_or(text.len(), |at| from + at);
    let mut tokens: Vec<(Token, usize)> = Vec::new();
    let (mut at, mut line) = (0, 1);
    let is_php = !hash_comments && text.lines().take(2).any(|line| line.starts_with("<?php"));
    // A template may follow `$({ cwd })`.
    let mut has_shell_options = false;
    while at < bytes.len() {
        let start = at;
        if let Some(end) = regex_end(text, at, tokens.last().map(|(token, _)| token), hash_comments) {
            at = end;
            continue;
        }
        let mut push = |token| tokens.push((token, line));
        at = match (bytes[at], bytes.get(at + 1)) {
            (b'#', _) if hash_comments => until(at, "\n"),
            (b'/', Some(b'/')) if !hash_comments => until(at, "\n"),
            (b'/', Some(b'*')) if !hash_comments => until(at, "*/"),
            (b'-', Some(b'>')) | (b':', Some(b':')) => {
                push(Token::Mark(b'.'));
                at + 2
            }
            (quote @ (b'"' | b'\'' | b'`'), _) => {
                let (value, end) = string(text, at, quote == b'`' && !hash_comments);
                let is_tagged = text[..at].ends_with(')') && std::mem::take(&mut has_shell_options);
                if quote == b'`' && (hash_comments || is_php || is_tagged) {
                    push(Token::Name("system"));
                }
                push(Token::Text(value));
                end
            }
            (b'$', Some(b'`')) => {
                push(Token::Name("system"));
                at + 1
            }
            (b'<', Some(b'<')) if hash_comments && opens_a_heredoc(&text[at + 2..]) => {
                let (head, body) = text[at + 3..].split_once('\n').unwrap_or((&text[at + 3..], ""));
                let tag = head.split(|next: char| !next.is_ascii_uppercase() && next != '_').next().unwrap_or_default();
                let length =
                    body.split_inclusive('\n').take_while(|line| line.trim() != tag).map(str::len).sum::<usize>();
                push(Token::Text(body[..length].trim().to_owned()));
                head.matches(')').skip(head.matches('(').count()).for_each(|_| push(Token::Mark(b')')));
                until(text.len() - body.len() + length, "\n")
            }
            (b'$', Some(b'(')) => {
                has_shell_options = text[at + 2..].starts_with('{');
                at + 1
            }
            (b'%', Some(kind @ (b'x' | b'q' | b'Q')))
                if hash_comments && matches!(bytes.get(at + 2), Some(b'(' | b'{')) =>
            {
                // Ruby's `%x(…)` and `%Q{…}`.
                let closer = if bytes[at + 2] == b'(' { ')' } else { '}' };
                let end = text[at + 3..].find([closer, '\n']).map_or(text.len(), |length| at + 3 + length);
                if *kind == b'x' {
                    push(Token::Name("system"));
                }
                push(Token::Text(text[at + 3..end].to_owned()));
                text.len().min(end + 1)
            }
            (b'f' | b'r' | b'b', Some(b'"' | b'\'')) | (b' ' | b'\t' | b'\r' | b'$' | b'!', _) => at + 1,
            (byte, _) if is_name(byte) => {
                let end = bytes[at..].iter().position(|&byte| !is_name(byte)).map_or(bytes.len(), |length| at + length);
                push(Token::Name(&text[at..end]));
                end
            }
            (byte, _) => {
                push(Token::Mark(byte));
                at + 1
            }
        };
        line += bytes[start..at].iter().filter(|&&byte| byte == b'\n').count();
    }
    tokens
}

fn ahead(text: &str) -> &str {
    &text[..text.floor_char_boundary(LOOKAHEAD_BYTES)]
}

/// A quote or a backtick in a regular expression opens no string.
fn regex_end(text: &str, at: usize, before: Option<&Token>, hash_comments: bool) -> Option<usize> {
    let expects_a_value = || match before {
        // Only where Python could have no `/`.
        Some(Token::Mark(mark)) if hash_comments => b"(=~".contains(mark),
        Some(Token::Mark(mark)) => b"(,=:[!&|?{;>+\n".contains(mark),
        other => other == Some(&Token::Name("return")),
    };
    let body = (text.as_bytes()[at] == b'/' && expects_a_value()).then(|| ahead(&text[at + 1..]))?;
    let length = regex_length(body).filter(|&length| body[length..].starts_with('/'))?;
    (length > 0 && !body.starts_with('*') && !body[..length].contains('\n')).then_some(at + length + 2)
}

/// The length of the `${…}` that opens a text, with any templates within it.
fn code_length(text: &str) -> Option<usize> {
    let mut depth = 0;
    let closes = |character| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        character == '}' && depth == 0
    };
    let code = &text[..=ahead(text).find(closes)?];
    // A brace in a string has led past the template's own end.
    (code.matches('`').count() - code.matches("\\`").count()).is_multiple_of(2).then_some(code.len())
}

/// Ruby's `<<~SQL`.
fn opens_a_heredoc(after_arrows: &str) -> bool {
    after_arrows.strip_prefix(['~', '-']).is_some_and(|tag| tag.starts_with(|first: char| first.is_ascii_uppercase()))
}

/// The value of the string that opens at `start`, and where it ends.
fn string(text: &str, start: usize, is_template: bool) -> (String, usize) {
    let quote = &text[start..=start];
    let closer = text.get(start..start + 3).filter(|three| three.matches(quote).count() == 3).unwrap_or(quote);
    let body = start + closer.len();
    let mut value = String::new();
    let mut characters = text[body..].char_indices();
    // Where the code within a template ends.
    let mut code_end = 0;
    while let Some((at, character)) = characters.next() {
        if is_template && at >= code_end && text[body + at..].starts_with("${") {
            code_end = at + code_length(&text[body + at..]).unwrap_or(0);
        }
        match character {
            '`' if at < code_end => value.push(character),
            _ if text[body + at..].starts_with(closer) => return (value, body + at + closer.len()),
            // A stray quote, as in a regular expression, spoils one line only.
            '\n' if matches!(closer, "'" | "\"") => return (value, body + at),
            '\\' => match characters.next().map(|(_, escaped)| escaped) {
                // The line goes on.
                Some('\r') => _ = characters.next(),
                Some('\n') => {}
                escaped => value.extend(escaped.map(|it| if it == 'n' { '\n' } else { it })),
            },
            _ => value.push(character),
        }
    }
    (value, text.len())
}
