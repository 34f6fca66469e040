//! An expression reduced to its strings: lists, objects, constants, and paths that start from the program's own file.

use std::collections::BTreeMap;

use super::tokens::Token;
use super::{ARGUMENT_TOKENS, Argument};

/// Stands for the folder of the program's file.
pub const OWN_FOLDER: &str = "${__dirname}";
const OWN_FILE: &str = "${__dirname}/file";
/// These only wrap or join the strings within them.
const WRAPPING: [&str; 23] = [
    "os",
    "path",
    "Path",
    "pathlib",
    "join",
    "resolve",
    "str",
    "text",
    "File",
    "expanduser",
    "split",
    "await",
    "new",
    "abspath",
    "realpath",
    "normpath",
    "absolute",
    "fileURLToPath",
    "URL",
    "pathname",
    "import",
    "meta",
    "dirname",
];
/// Among the open brackets, that of `dirname(`.
const DIRNAME: u8 = b'd';
const VALUE_BYTES: usize = 4096;
const LEADING_WORDS: usize = 4;

pub type Constants<'a> = BTreeMap<&'a str, Argument>;

fn is_required(value: &Argument) -> bool {
    value.items.first().is_some_and(|text| text.starts_with("${require}"))
}

pub fn arguments(tokens: &[Token], constants: &Constants, ends_with_line: bool) -> Vec<Argument> {
    let mut all = vec![Argument::default()];
    let mut open = Vec::new();
    let mut item = String::new();
    for (at, token) in tokens.iter().enumerate() {
        let argument = all.last_mut().expect("never empty");
        let next = tokens.get(at + 1);
        // Whether the name stands just before, or before a dot or a bracket.
        let is_after = |name: &str| matches!(&tokens[..at], [.., Token::Name(it)] | [.., Token::Name(it), Token::Mark(b'.' | b'[' | b'(')] if *it == name);
        match token {
            Token::Mark(b')' | b']' | b'}' | b';') if open.is_empty() => break,
            Token::Mark(b'\n') if open.is_empty() && ends_with_line => break,
            // What is added to a list, as in `["git"] + rest`, is no part of its last element.
            Token::Mark(b']')
                if open.len() == 1
                    && argument.is_list
                    && matches!(
                        &tokens[at + 1..],
                        [Token::Mark(b'+'), ..] | [Token::Mark(b'.'), Token::Name("join"), ..]
                    ) =>
            {
                argument.items.extend((!item.is_empty()).then(|| std::mem::take(&mut item)));
                open.pop();
            }
            Token::Mark(b')' | b']' | b'}') => {
                if open.pop() == Some(DIRNAME) {
                    climb(&mut item, 1);
                }
            }
            Token::Mark(b'(') if tokens[..at].ends_with(&[Token::Name("dirname")]) => open.push(DIRNAME),
            Token::Mark(bracket @ (b'(' | b'[' | b'{')) => {
                if open.is_empty() && argument.is_list && tokens[..at].ends_with(&[Token::Mark(b'+')]) {
                    argument.items.extend((!item.is_empty()).then(|| std::mem::take(&mut item)));
                }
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
            Token::Text(joint) if argument.is_list && open.len() == 1 && item.is_empty() && is_after("join") => {
                item = std::mem::take(&mut argument.items).join(joint);
                argument.is_list = false;
            }
            Token::Name("executable") if is_after("sys") => item = "python3".into(),
            Token::Name("execPath") if is_after("process") => item = "node".into(),
            Token::Text(text) => item.push_str(with_constant_start(text, constants).as_ref().unwrap_or(text)),
            Token::Name("__file__" | "__FILE__" | "__filename") => item.push_str(OWN_FILE),
            Token::Name("__dir__" | "__DIR__") => item.push_str(OWN_FOLDER),
            Token::Name("dir" | "dirname") if is_after("meta") => item.push_str(OWN_FOLDER),
            // `new URL("..", import.meta.url)`
            Token::Name("url") if is_after("meta") && item.ends_with('/') => item = format!("{OWN_FOLDER}/{item}"),
            Token::Name("url" | "filename") if is_after("meta") => item.push_str(OWN_FILE),
            Token::Name("parent") if item.starts_with(OWN_FOLDER) => climb(&mut item, 1),
            Token::Name("parents") if next == Some(&Token::Mark(b'[')) => {}
            Token::Name(index) if is_after("parents") && index.len() == 1 && index.parse::<usize>().is_ok() => {
                climb(&mut item, index.parse().map_or(1, |index: usize| index + 1));
            }
            Token::Name(name)
                if open.is_empty() && item.is_empty() && matches!(next, Some(Token::Mark(b'=' | b':'))) =>
            {
                argument.keyword = Some(name.to_ascii_lowercase());
            }
            Token::Name(name) if next == Some(&Token::Mark(b':')) => item.push_str(name),
            // `const path = require("path")` names a module, and gives no value.
            Token::Name(name) => match constants.get(name).filter(|it| *name != "path" || !is_required(it)) {
                Some(list) if list.is_list && item.is_empty() => {
                    // A list that many calls name is copied to each.
                    let cut = |text: &String| text[..text.floor_char_boundary(VALUE_BYTES)].to_owned();
                    let mut bytes = 0;
                    let has_room = |text: &&String| {
                        let before = bytes;
                        bytes += text.len();
                        before < VALUE_BYTES
                    };
                    argument.items.extend(list.items.iter().take(ARGUMENT_TOKENS).take_while(has_room).map(cut));
                    argument.is_list = true;
                }
                Some(Argument { items, .. }) if matches!(&items[..], [value] if item.len() + value.len() < VALUE_BYTES) => {
                    item.push_str(&items[0])
                }
                // By themselves, `path` and `text` are variables.
                _ if WRAPPING.contains(name)
                    && !(matches!(*name, "path" | "text") && stands_alone(&tokens[..at], next)) => {}
                _ => item.extend(["${", name, "}"]),
            },
        }
    }
    all.last_mut().expect("never empty").items.extend((!item.is_empty()).then_some(item));
    all.retain(|argument| !argument.items.is_empty());
    all
}

fn stands_alone(before: &[Token], next: Option<&Token>) -> bool {
    before.last() != Some(&Token::Mark(b'.')) && !matches!(next, Some(Token::Mark(b'.' | b'(')))
}

/// A string such as `{BASE}/users` with its first part filled in, if that is an address or a folder of the program's.
fn with_constant_start(text: &str, constants: &Constants) -> Option<String> {
    let (name, rest) = text.trim_start_matches('$').strip_prefix('{')?.split_once('}')?;
    let value = constants.get(name)?.items.first()?;
    (value.starts_with("https://") || value.starts_with(OWN_FOLDER)).then(|| format!("{value}{rest}"))
}

/// The variables that are whole words near the start of a command's text, as in `terraform {verb}`.
pub fn leading_slots(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split(' ')
        .take(LEADING_WORDS)
        .filter_map(|word| Some((word, word.trim_start_matches(['$', '#']).strip_prefix('{')?.strip_suffix('}')?)))
}

/// Makes a path that starts from the program's file lead so many folders up. Nothing is known of another's parents.
fn climb(path: &mut String, folders: usize) {
    if path.starts_with(OWN_FOLDER) {
        path.push_str(&"/..".repeat(folders));
    } else {
        path.push_str("${parent}");
    }
}
