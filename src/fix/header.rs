//! Adds keys and hooks to a skill's frontmatter, and takes them out again.
//!
//! A comment on a line of its own marks the entry below it. At the end of a line, the client can take a comment for
//! part of the value.

use serde_json::Value;

use super::COMMENT;
use super::files::line_end;
use super::settings::json::{indentation, ordered};
use crate::parse::frontmatter::{self, Frontmatter};
use crate::source::Source;

const FENCE: &str = "---";
const INDENT: &str = "  ";

/// The lines of a header, with their line ends, and the text around them.
struct Header<'a> {
    opening: &'a str,
    lines: Vec<String>,
    rest: &'a str,
}

impl<'a> Header<'a> {
    fn of(text: &'a str) -> Option<Self> {
        let mut lines = text.split_inclusive('\n');
        let opening = lines.next().filter(|line| line.trim_end() == FENCE)?;
        let lines: Vec<_> = lines.take_while(|line| !line.starts_with(FENCE)).map(String::from).collect();
        let rest = &text[opening.len() + lines.iter().map(String::len).sum::<usize>()..];
        (!rest.is_empty()).then_some(Self { opening, lines, rest })
    }

    fn text(&self) -> String {
        format!("{}{}{}", self.opening, self.lines.concat(), self.rest)
    }

    /// One past the last line of the key or list item that starts on a line.
    fn end_of(&self, start: usize) -> usize {
        let mut later = (start + 1..self.lines.len()).filter(|&at| is_content(&self.lines[at]));
        let inside = later.by_ref().take_while(|&at| depth(&self.lines[at]) > depth(&self.lines[start]));
        inside.last().unwrap_or(start) + 1
    }

    /// Adds lines as the last entry under a path of keys, making the keys that are missing.
    fn add(&mut self, path: &[&str], entry: Vec<String>) {
        let (mut within, mut margin) = (0..self.lines.len(), String::new());
        let mut missing = path;
        while let [key, below @ ..] = missing {
            let opens = |&at: &usize| self.lines[at].trim_end() == format!("{margin}{key}:");
            let Some(at) = within.clone().find(opens) else { break };
            (within, missing) = (at + 1..self.end_of(at), below);
            let first = self.lines[within.clone()].iter().find(|line| is_content(line));
            margin = first.map_or(format!("{margin}{INDENT}"), |line| indentation(line).into());
        }
        let mut added = Vec::new();
        for key in missing {
            added.push(format!("{margin}{key}:"));
            margin += INDENT;
        }
        added.extend([COMMENT.into()].into_iter().chain(entry).map(|line: String| format!("{margin}{line}")));
        let eol = line_end(self.opening);
        self.lines.splice(within.end..within.end, added.into_iter().map(|line| line + eol));
    }

    /// Removes each marked entry that `is_meant`, and the keys that held nothing else.
    fn remove(&mut self, is_meant: impl Fn(&str) -> bool) {
        let is_marked = |header: &Self, at: usize| {
            header.lines[at - 1].trim() == COMMENT && is_meant(&header.lines[at..header.end_of(at)].concat())
        };
        while let Some(entry) = (1..self.lines.len()).rfind(|&at| is_marked(self, at)) {
            let (mut at, mut level) = (entry - 1, depth(&self.lines[entry]));
            self.lines.drain(at..self.end_of(entry));
            while at > 0 && depth(&self.lines[at - 1]) < level && self.is_bare_key(at - 1) {
                at -= 1;
                level = depth(&self.lines.remove(at));
            }
        }
    }

    fn is_bare_key(&self, at: usize) -> bool {
        is_content(&self.lines[at]) && self.lines[at].trim_end().ends_with(':') && self.end_of(at) == at + 1
    }
}

fn is_content(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim().starts_with('#')
}

/// A list may stand at its key's own indentation, and is inside it all the same.
fn depth(line: &str) -> usize {
    2 * indentation(line).len() + usize::from(line.trim_start().starts_with("- "))
}

/// The text with a top-level key added. None if the client would not then read the header as it is meant.
pub fn with_key(text: &str, key: &str, value: &Value) -> Option<String> {
    let written = value.as_str().map_or(value.to_string(), String::from);
    let edited = with_entry(text, &[], vec![format!("{key}: {written}")])?;
    let mut expected = keys(text);
    (expected.insert(key.into(), value.clone()).is_none() && keys(&edited) == expected).then_some(edited)
}

/// The text with a matcher group added under an event, on the same condition.
pub fn with_hook(text: &str, event: &str, group: &Value) -> Option<String> {
    let edited = with_entry(text, &["hooks", event], yaml(&Value::Array(vec![group.clone()])))?;
    let mut expected = keys(text);
    let events = expected.entry("hooks").or_insert(Value::Object(Default::default())).as_object_mut()?;
    events.entry(event).or_insert(Value::Array(Vec::new())).as_array_mut()?.push(group.clone());
    (keys(&edited) == expected).then_some(edited)
}

/// The text with top-level keys set, or removed where the value is null, on the same condition. Nothing is marked.
pub fn rewritten(text: &str, changes: &[(&str, Value)]) -> Option<String> {
    let headed = with_header(text);
    let mut header = Header::of(&headed)?;
    let mut expected = keys(text);
    for (key, value) in changes {
        let count = header.lines.len();
        let found = header.lines.iter().rposition(|line| line.strip_prefix(key).is_some_and(|it| it.starts_with(':')));
        let is_marked = |at: usize| at > 0 && header.lines[at - 1].trim() == COMMENT;
        let old = found.map_or(count..count, |at| at - usize::from(is_marked(at))..header.end_of(at));
        let line = format!("{key}: {}{}", yaml(value).concat(), line_end(text));
        header.lines.splice(old, (!value.is_null()).then_some(line));
        expected.insert((*key).into(), value.clone());
        expected.retain(|name, value| name != key || !value.is_null());
    }
    Some(header.text()).filter(|edited| keys(edited) == expected)
}

fn with_header(text: &str) -> String {
    let eol = line_end(text);
    let has_header = frontmatter::body_start(text) > 0;
    if has_header { text.into() } else { format!("{FENCE}{eol}{FENCE}{eol}{text}") }
}

fn with_entry(text: &str, path: &[&str], entry: Vec<String>) -> Option<String> {
    // A new header above one that is never closed would turn its keys into text.
    if text.lines().next().is_some_and(|line| line.trim_end() == FENCE) {
        Header::of(text)?;
    }
    let headed = with_header(text);
    let mut header = Header::of(&headed)?;
    header.add(path, entry);
    Some(header.text()).filter(|edited| without(edited, |_| true) == without(text, |_| true))
}

/// The text without the entries of ours whose text `is_meant`, and without a header that held nothing else.
pub fn without(text: &str, is_meant: impl Fn(&str) -> bool) -> String {
    let Some(mut header) = Header::of(text).filter(|header| !header.lines.is_empty()) else { return text.into() };
    header.remove(is_meant);
    if header.lines.is_empty() { header.rest.split_once('\n').unwrap_or_default().1.into() } else { header.text() }
}

/// The keys that the client sees.
pub fn keys(text: &str) -> serde_json::Map<String, Value> {
    Frontmatter::parse(&Source::new("", text))
        .keys()
        .iter()
        .map(|entry| (entry.key.clone(), entry.node.to_json()))
        .collect()
}

/// Block-style YAML. A JSON string is a YAML string too, and is used for all but plain words.
fn yaml(value: &Value) -> Vec<String> {
    let nested = |lines: Vec<String>| lines.into_iter().map(|line| format!("{INDENT}{line}"));
    match value {
        Value::Array(items) => {
            let bullet = |(index, line): (usize, String)| if index == 0 { line.replacen(' ', "-", 1) } else { line };
            items.iter().flat_map(|item| nested(yaml(item)).enumerate().map(bullet)).collect()
        }
        Value::Object(object) => ordered(object)
            .flat_map(|(key, value)| match value {
                Value::Array(_) | Value::Object(_) => {
                    [format!("{key}:")].into_iter().chain(nested(yaml(value))).collect()
                }
                _ => vec![format!("{key}: {}", yaml(value).concat())],
            })
            .collect(),
        Value::String(word) if is_plain_word(word) => vec![word.clone()],
        _ => vec![value.to_string()],
    }
}

fn is_plain_word(word: &str) -> bool {
    word.starts_with(char::is_alphabetic) && word.chars().all(|letter| letter.is_alphanumeric() || letter == '-')
}
