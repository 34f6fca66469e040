//! A Markdown file's YAML header, read as the client reads it.

use crate::source::{Place, Source};

#[derive(Debug, Clone, Default)]
pub struct Frontmatter {
    /// The keys that the client sees.
    pub keys: Vec<Key>,
    /// Where the Markdown begins: after the header that the author meant, even one that the client loses.
    pub body_start: usize,
}

#[derive(Debug, Clone)]
pub struct Key {
    pub name: String,
    pub value: serde_json::Value,
    pub place: Place,
}

impl Frontmatter {
    pub fn parse(source: &Source) -> Self {
        let end = source.text.strip_prefix("---").and_then(|rest| rest.find("\n---"));
        Self { keys: Vec::new(), body_start: end.map_or(0, |end| end + 7) }
    }
}
