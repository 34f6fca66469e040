//! YAML 1.2, with the span of every value and a bound on what aliases may expand to.

use std::collections::HashMap;

use serde_saphyr::granit_parser::{self, Event, Marker, Options, Parser, ScalarStyle, StrInput};

use super::tree::{Entry, Node, SyntaxError, Value};
use crate::limits;
use crate::source::Span;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Error {
    Syntax(SyntaxError),
    /// Its anchors and aliases expand past [`limits::YAML_COPIED_BYTES`].
    TooLarge,
}

/// The first document. `place` turns an offset in `text` into the offset that spans are to hold.
pub fn parse(text: &str, place: &dyn Fn(usize) -> usize) -> Result<Node, Error> {
    // The client takes the escape of a colour code, which YAML forbids.
    let text = &text.replace('\x1b', "_");
    let strict = build(text, place, true);
    // The client is strict about indentation, except that of a closing bracket.
    let closes_unindented = || text.contains("\n]") || text.contains("\n}");
    if strict.is_err() && closes_unindented() { build(text, place, false) } else { strict }
}

fn build(text: &str, place: &dyn Fn(usize) -> usize, strict_indentation: bool) -> Result<Node, Error> {
    let mut options = Options::default();
    options.strict_indentation = strict_indentation;
    options.block_nesting_limit = limits::YAML_DEPTH;
    options.flow_nesting_limit = limits::YAML_DEPTH;
    options.set_emit_comments(false);
    let events = Parser::new_from_str_with_options(text, options);
    let mut builder = Builder { events, place, anchors: HashMap::new(), copied: 0 };
    let root = builder.node()?;
    while builder.node()?.is_some() {}
    Ok(root.unwrap_or(Node { span: place(0)..place(0), value: Value::Null }))
}

struct Builder<'a> {
    events: Parser<'a, StrInput<'a>>,
    place: &'a dyn Fn(usize) -> usize,
    anchors: HashMap<usize, Node>,
    copied: usize,
}

impl Builder<'_> {
    /// None at the end of a collection or of the text.
    fn node(&mut self) -> Result<Option<Node>, Error> {
        loop {
            let Some(event) = self.events.next() else { return Ok(None) };
            let (event, span) = event.map_err(|error| {
                let at = self.offset(error.marker());
                Error::Syntax(SyntaxError { span: at..at, message: error.info() })
            })?;
            let mut span = self.span(&span);
            let value = match &event {
                Event::Scalar { value, style, .. } => scalar(value, *style),
                Event::SequenceStart { .. } => Value::List(self.children(&mut span)?),
                Event::MappingStart { .. } => mapping(self.children(&mut span)?),
                Event::Alias { anchor_id, .. } => {
                    let Some(anchored) = self.anchors.get(anchor_id) else { return Err(Error::TooLarge) };
                    copy(anchored, &mut self.copied)?.value
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => return Ok(None),
                _ => continue,
            };
            let node = Node { span, value };
            if let Some(id) = event.anchor_id() {
                self.anchors.insert(id, copy(&node, &mut self.copied)?);
            }
            return Ok(Some(node));
        }
    }

    fn children(&mut self, span: &mut Span) -> Result<Vec<Node>, Error> {
        let mut children = Vec::new();
        while let Some(child) = self.node()? {
            span.end = span.end.max(child.span.end);
            children.push(child);
        }
        Ok(children)
    }

    fn offset(&self, marker: &Marker) -> usize {
        (self.place)(marker.byte_offset().unwrap_or(0))
    }

    fn span(&self, span: &granit_parser::Span) -> Span {
        self.offset(&span.start)..self.offset(&span.end)
    }
}

fn copy(node: &Node, copied: &mut usize) -> Result<Node, Error> {
    *copied += weight(node);
    if *copied > limits::YAML_COPIED_BYTES { Err(Error::TooLarge) } else { Ok(node.clone()) }
}

fn weight(node: &Node) -> usize {
    let entries = node.entries().iter().map(|entry| entry.key.len() + weight(&entry.node));
    size_of::<Entry>()
        + node.as_str().map_or(0, str::len)
        + node.items().iter().map(weight).chain(entries).sum::<usize>()
}

fn scalar(text: &str, style: ScalarStyle) -> Value {
    let numeric = |first: char| first.is_ascii_digit() || matches!(first, '-' | '+' | '.');
    match text {
        _ if !matches!(style, ScalarStyle::Plain { .. }) => Value::String(text.into()),
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        _ => match text.parse() {
            Ok(number) if text.starts_with(numeric) => Value::Number(number),
            _ => prefixed_number(text).map_or_else(|| Value::String(text.into()), |it| Value::Number(it.into())),
        },
    }
}

fn prefixed_number(text: &str) -> Option<u32> {
    [("0x", 16), ("0o", 8)]
        .into_iter()
        .find_map(|(mark, radix)| u32::from_str_radix(text.strip_prefix(mark)?, radix).ok())
}

fn mapping(children: Vec<Node>) -> Value {
    let (mut merged, mut own) = (Vec::new(), Vec::new());
    let mut children = children.into_iter();
    while let (Some(key), Some(node)) = (children.next(), children.next()) {
        match key.value {
            Value::String(name) if name == "<<" => {
                merged.extend(node.items().iter().rev().chain([&node]).flat_map(Node::entries).cloned());
            }
            Value::String(name) => own.push(Entry { key: name, key_span: key.span, node }),
            _ => {}
        }
    }
    merged.append(&mut own);
    Value::map(merged)
}
