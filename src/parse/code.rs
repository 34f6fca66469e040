//! The calls and strings of a program in Python, JavaScript, Ruby, Perl, PHP or a language like them.
//!
//! Any text gives a result, with no control flow. Hooks need more, and are read by [`super::program`].

use std::borrow::Cow;
use std::collections::BTreeMap;

/// How many tokens of a call's arguments are read, which keeps nested calls linear.
const ARGUMENT_TOKENS: usize = 120;
/// How many names of a chain such as `a.b().c()` are kept.
const CHAIN_NAMES: usize = 6;

#[derive(Debug, Clone, PartialEq)]
enum Token<'a> {
    Name(&'a str),
    Text(String),
    Mark(u8),
}

#[derive(Debug, Default)]
pub struct Program {
    pub calls: Vec<Call>,
    pub strings: Vec<String>,
}

#[derive(Debug)]
pub struct Call {
    /// The chain that leads to it, in lower case and ending in its own name: `shutil`, `rmtree`.
    pub names: Vec<String>,
    /// The same as the author wrote it: `fs.rmSync`.
    pub spelt: String,
    pub arguments: Vec<Argument>,
    pub line: usize,
}

/// An expression, reduced to its strings. What is not known stands as `$name`.
#[derive(Debug, Default, Clone)]
pub struct Argument {
    pub keyword: Option<String>,
    /// One for each element of a list or field of an object; otherwise one.
    pub items: Vec<String>,
    pub is_list: bool,
}

/// `hash_comments` tells Python, Ruby and Perl, where backticks run a command, from the C family.
pub fn parse(text: &str, hash_comments: bool) -> Program {
    let (tokens, lines): (Vec<_>, Vec<_>) = tokenize(text, hash_comments).into_iter().unzip();
    let mut program = Program::default();
    let mut constants = BTreeMap::new();
    let mut chain: Vec<&str> = Vec::new();
    let mut outer_chains = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let before = at.checked_sub(1).map(|before| &tokens[before]);
        let rest = &tokens[at + 1..tokens.len().min(at + ARGUMENT_TOKENS)];
        match token {
            Token::Text(text) => program.strings.push(text.clone()),
            Token::Mark(b'(') => outer_chains.push(chain.clone()),
            Token::Mark(b')') => chain = outer_chains.pop().unwrap_or_default(),
            Token::Mark(_) => {}
            Token::Name(name) => {
                let is_member = before == Some(&Token::Mark(b'.'));
                chain.drain(..if is_member { chain.len().saturating_sub(CHAIN_NAMES) } else { chain.len() });
                chain.push(name);
                let arguments = match rest {
                    _ if matches!(before, Some(Token::Name("def" | "function" | "sub" | "class" | "fn" | "func"))) => {
                        continue;
                    }
                    [Token::Mark(b'='), value @ ..] if !matches!(value, [Token::Mark(b'='), ..]) => {
                        if outer_chains.is_empty() || matches!(before, Some(Token::Name("const" | "let" | "var"))) {
                            let value = arguments(value, &constants, true).into_iter().next();
                            constants.insert(*name, value.unwrap_or_default());
                        }
                        continue;
                    }
                    [Token::Mark(b'('), inside @ ..] => arguments(inside, &constants, false),
                    // Ruby and Perl call without brackets.
                    [Token::Text(_), ..] => arguments(rest, &constants, true),
                    [] | [Token::Mark(b'\n' | b';' | b'}'), ..] if is_member && hash_comments => Vec::new(),
                    _ => continue,
                };
                let names = chain.iter().map(|name| name.to_ascii_lowercase()).collect();
                program.calls.push(Call { names, spelt: chain.join("."), arguments, line: lines[at] });
            }
        }
    }
    program
}

/// The names in the code, with the strings that could name a module.
pub fn names(text: &str, hash_comments: bool) -> impl Iterator<Item = Cow<'_, str>> {
    tokenize(text, hash_comments).into_iter().filter_map(|(token, _)| match token {
        Token::Name(name) => Some(name.into()),
        Token::Text(text) if !text.contains(' ') => Some(text.into()),
        _ => None,
    })
}

fn arguments(tokens: &[Token], constants: &BTreeMap<&str, Argument>, ends_with_line: bool) -> Vec<Argument> {
    let mut all = vec![Argument::default()];
    let mut open = Vec::new();
    let mut item = String::new();
    for (at, token) in tokens.iter().enumerate() {
        let argument = all.last_mut().expect("never empty");
        let next = tokens.get(at + 1);
        match token {
            Token::Mark(b')' | b']' | b'}' | b';') if open.is_empty() => break,
            Token::Mark(b'\n') if open.is_empty() && ends_with_line => break,
            Token::Mark(b')' | b']' | b'}') => drop(open.pop()),
            Token::Mark(bracket @ (b'(' | b'[' | b'{')) => {
                argument.is_list |= open.is_empty() && *bracket != b'(' && item.is_empty();
                open.push(*bracket);
            }
            Token::Mark(b',') if open.is_empty() || (open.len() == 1 && argument.is_list) => {
                argument.items.extend((!item.is_empty()).then(|| std::mem::take(&mut item)));
                all.extend(open.is_empty().then(Argument::default));
            }
            // Both join the parts of a path.
            Token::Mark(b',' | b'/') => item.push('/'),
            Token::Mark(b':') if argument.is_list => item.push(':'),
            Token::Mark(_) => {}
            Token::Text(text) => item.push_str(text),
            Token::Name(name)
                if open.is_empty() && item.is_empty() && matches!(next, Some(Token::Mark(b'=' | b':'))) =>
            {
                argument.keyword = Some(name.to_ascii_lowercase());
            }
            Token::Name(name) if next == Some(&Token::Mark(b':')) => item.push_str(name),
            Token::Name(name) => match constants.get(name) {
                Some(list) if list.is_list && item.is_empty() => {
                    argument.items.extend(list.items.iter().take(ARGUMENT_TOKENS).cloned());
                    argument.is_list = true;
                }
                Some(Argument { items, .. }) if matches!(&items[..], [value] if item.len() + value.len() < 4096) => {
                    item.push_str(&items[0])
                }
                // These only wrap or join the strings within them.
                _ if matches!(
                    *name,
                    "os" | "path"
                        | "Path"
                        | "pathlib"
                        | "join"
                        | "resolve"
                        | "str"
                        | "text"
                        | "File"
                        | "expanduser"
                        | "split"
                        | "await"
                        | "new"
                ) => {}
                _ => item.extend(["${", name, "}"]),
            },
        }
    }
    all.last_mut().expect("never empty").items.extend((!item.is_empty()).then_some(item));
    all.retain(|argument| !argument.items.is_empty());
    all
}

fn tokenize(text: &str, hash_comments: bool) -> Vec<(Token<'_>, usize)> {
    let bytes = text.as_bytes();
    let is_name = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii();
    let until = |from: usize, end: &str| text[from..].find(end).map_or(text.len(), |at| from + at);
    let mut tokens = Vec::new();
    let (mut at, mut line) = (0, 1);
    while at < bytes.len() {
        let start = at;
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
                let (value, end) = string(text, at);
                if quote == b'`' && hash_comments {
                    push(Token::Name("system"));
                }
                push(Token::Text(value));
                end
            }
            (b'$', Some(b'`')) => {
                push(Token::Name("system"));
                at + 1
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

/// The value of the string that opens at `start`, and where it ends.
fn string(text: &str, start: usize) -> (String, usize) {
    let quote = &text[start..=start];
    let closer = text.get(start..start + 3).filter(|three| three.matches(quote).count() == 3).unwrap_or(quote);
    let body = start + closer.len();
    let mut value = String::new();
    let mut characters = text[body..].char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            _ if text[body + at..].starts_with(closer) => return (value, body + at + closer.len()),
            // A stray quote, as in a regular expression, spoils one line only.
            '\n' if matches!(closer, "'" | "\"") => return (value, body + at),
            '\\' => value.extend(characters.next().map(|(_, escaped)| if escaped == 'n' { '\n' } else { escaped })),
            _ => value.push(character),
        }
    }
    (value, text.len())
}
