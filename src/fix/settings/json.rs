//! Edits to JSON text that leave every other byte alone. Removing what was appended gives the old text back.

use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use serde_json::Value;

use crate::fix::files::line_end;
use crate::source::Span;

/// Keys that are written first, in this order, as the client's documentation has them.
const KEY_ORDER: [&str; 5] = ["matcher", "hooks", "type", "command", "timeout"];

/// Valid JSON. Values are named by JSON pointer, and an edit to one that is not there does nothing.
#[derive(Debug)]
pub struct Json {
    text: String,
    value: Value,
}

/// Where a value is, and each of its entries or items.
struct Found {
    span: Span,
    children: Vec<Span>,
}

impl Json {
    pub fn parse(text: &str) -> serde_json::Result<Self> {
        Ok(Self { value: serde_json::from_str(text)?, text: text.into() })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn get(&self, pointer: &str) -> Option<&Value> {
        self.value.pointer(pointer)
    }

    pub fn items(&self, pointer: &str) -> &[Value] {
        self.get(pointer).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    /// The text of an object or list with nothing in it.
    pub fn empty_text(&self, pointer: &str) -> Option<&str> {
        let container = self.get(pointer).is_some_and(|value| value.is_object() || value.is_array());
        self.find(pointer).filter(|found| container && found.children.is_empty()).map(|found| &self.text[found.span])
    }

    /// Adds a last entry to an object, or with no key a last item to a list, laid out like its neighbours.
    pub fn append(&mut self, pointer: &str, key: Option<&str>, value: &Value) {
        let Some(Found { span, children }) = self.find(pointer) else { return };
        let label = key.map(|key| format!("{}: ", Value::from(key))).unwrap_or_default();
        let Some(last) = children.last() else {
            let outer = self.line_break_at(span.start);
            let inner = format!("{outer}{}", self.indent_unit());
            let body = format!("{inner}{label}{}{outer}", self.render(value, &inner));
            return self.splice(span.start + 1..span.end - 1, &body);
        };
        self.insert_after(last, &label, std::slice::from_ref(value));
    }

    /// Adds items to a list that has some already.
    pub fn extend(&mut self, list: &str, items: &[Value]) {
        if let Some(last) = self.find(list).and_then(|mut found| found.children.pop()) {
            self.insert_after(&last, "", items);
        }
    }

    fn insert_after(&mut self, last: &Span, label: &str, values: &[Value]) {
        let gap = &self.text[self.text[..last.start].trim_end().len()..last.start];
        let line_break = if gap.contains('\n') { self.line_break_at(last.start) } else { String::new() };
        let lead = if line_break.is_empty() { " " } else { &line_break };
        let entries = values.iter().map(|value| format!(",{lead}{label}{}", self.render(value, &line_break)));
        self.splice(last.end..last.end, &entries.collect::<String>());
    }

    /// Removes the items at these indexes, which ascend and are not 0.
    pub fn remove_items(&mut self, list: &str, indexes: &[usize]) {
        let Some(Found { span, children }) = self.find(list) else { return };
        let (mut kept, mut from) = (String::new(), span.start);
        for &index in indexes {
            kept += &self.text[from..children[index - 1].end];
            from = children[index].end;
        }
        self.splice(span.start..from, &kept);
    }

    pub fn remove(&mut self, pointer: &str) {
        let Some((parent, _)) = pointer.rsplit_once('/') else { return };
        let Some((gone, Found { span, children })) = self.find(pointer).zip(self.find(parent)) else { return };
        let index = children.partition_point(|child| child.end < gone.span.end);
        let cut = match (children[..index].last(), children.get(index + 1)) {
            (Some(previous), _) => previous.end..gone.span.end,
            (None, Some(next)) => children[index].start..next.start,
            (None, None) => span.start + 1..span.end - 1,
        };
        self.splice(cut, "");
    }

    pub fn set(&mut self, pointer: &str, value: &Value) {
        let Some(found) = self.find(pointer).filter(|_| self.get(pointer) != Some(value)) else { return };
        let spans_lines = self.text[found.span.clone()].contains('\n');
        let line_break = if spans_lines { self.line_break_at(found.span.start) } else { String::new() };
        self.splice(found.span, &self.render(value, &line_break));
    }

    /// Puts `text` in the place of a value, if it is another way to write that value.
    pub fn respell(&mut self, pointer: &str, text: &str) {
        let same = serde_json::from_str::<Value>(text).ok().as_ref() == self.get(pointer);
        if let Some(found) = self.find(pointer).filter(|_| same) {
            self.splice(found.span, text);
        }
    }

    fn splice(&mut self, span: Span, text: &str) {
        self.text.replace_range(span, text);
        self.value = serde_json::from_str(&self.text).expect("each edit keeps the JSON valid");
    }

    fn find(&self, pointer: &str) -> Option<Found> {
        let root = jsonc_parser::parse_to_ast(&self.text, &Default::default(), &Default::default()).ok()?.value?;
        let node = pointer.split('/').skip(1).try_fold(&root, |node, part| match node {
            // Of two entries with one key, the client reads the last.
            Node::Object(object) => Some(&object.properties.iter().rfind(|entry| entry.name.as_str() == part)?.value),
            Node::Array(array) => array.elements.get(part.parse::<usize>().ok()?),
            _ => None,
        })?;
        let children = match node {
            Node::Object(object) => object.properties.iter().map(|it| it.name.start()..it.value.end()).collect(),
            Node::Array(array) => array.elements.iter().map(|item| item.start()..item.end()).collect(),
            _ => Vec::new(),
        };
        Some(Found { span: node.start()..node.end(), children })
    }

    /// A line end, and the indentation of the line that holds `offset`.
    fn line_break_at(&self, offset: usize) -> String {
        let line = self.text[..offset].rsplit('\n').next().unwrap_or_default();
        format!("{}{}", line_end(&self.text), indentation(line))
    }

    fn indent_unit(&self) -> &str {
        self.text.lines().filter(|line| line.contains('"')).map(indentation).find(|it| !it.is_empty()).unwrap_or("  ")
    }

    /// On one line if `line_break` is empty.
    fn render(&self, value: &Value, line_break: &str) -> String {
        let is_flat = line_break.is_empty() || !(value.is_array() || value.is_object());
        let inner = if is_flat { String::new() } else { format!("{line_break}{}", self.indent_unit()) };
        let (open, parts, close): (_, Vec<_>, _) = match value {
            Value::Array(items) if !items.is_empty() => {
                ('[', items.iter().map(|item| self.render(item, &inner)).collect(), ']')
            }
            Value::Object(object) if !object.is_empty() => {
                let entry = |(key, value)| format!("{}: {}", Value::from(key), self.render(value, &inner));
                ('{', ordered(object).map(entry).collect(), '}')
            }
            _ => return value.to_string(),
        };
        let separator = if inner.is_empty() { ", ".into() } else { format!(",{inner}") };
        format!("{open}{inner}{}{line_break}{close}", parts.join(&separator))
    }
}

/// An object's entries in the order in which they are written.
pub fn ordered(object: &serde_json::Map<String, Value>) -> impl Iterator<Item = (&str, &Value)> {
    let mut entries: Vec<_> = object.iter().map(|(key, value)| (key.as_str(), value)).collect();
    entries.sort_by_key(|(key, _)| KEY_ORDER.iter().position(|known| known == key).unwrap_or(KEY_ORDER.len()));
    entries.into_iter()
}

pub fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
