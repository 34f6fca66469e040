//! A Markdown file's YAML header, read as the client reads it.

mod bounds;
mod loss;
mod retry;

use std::sync::{Arc, OnceLock};

pub use loss::{Loss, Mend};

use self::bounds::Bounds;
use super::tree::{Entry, Node, SyntaxError};
use super::yaml;
use crate::source::{Place, Source, Span};

/// Making one costs a copy of the header. Its YAML is parsed when a key is first asked for.
#[derive(Debug, Clone, Default)]
pub struct Frontmatter {
    /// Where the Markdown begins: after the header that the author meant, even one that the client loses.
    pub body_start: usize,
    header: Option<Arc<Header>>,
}

#[derive(Debug)]
struct Header {
    /// The file up to the end of its header, so that places hold.
    source: Source,
    bounds: Bounds,
    /// What the client takes for the header.
    block: Option<Span>,
    parsed: OnceLock<Parsed>,
}

#[derive(Debug, Default)]
struct Parsed {
    root: Option<Node>,
    /// Why the first attempt failed. The second may still have given keys.
    error: Option<SyntaxError>,
    too_large: bool,
}

/// A line of the header that looks like a key, whether or not the client sees it.
#[derive(Debug, Clone)]
pub struct WrittenKey<'a> {
    pub name: &'a str,
    pub name_span: Span,
    /// The rest of its line.
    pub value: &'a str,
    /// The key and the rest of its line.
    pub span: Span,
    /// The unindented key that it stands under, if it is nested.
    pub parent: Option<&'a str>,
}

impl Frontmatter {
    pub fn parse(source: &Source) -> Self {
        let Some(bounds) = Bounds::find(&source.text) else { return Self::default() };
        let body_start = bounds.body_start;
        let block = bounds.client_block(&source.text).filter(|_| !is_utf16(source));
        let end = block.as_ref().map_or(0, |block| block.end + 3).max(body_start);
        let mut head = Source::new("", &source.text[..end]);
        (head.path, head.bom) = (source.path.clone(), source.bom);
        Self { body_start, header: Some(Arc::new(Header { source: head, bounds, block, parsed: OnceLock::new() })) }
    }

    /// Where the client takes the Markdown to begin: at the top, if it loses the header.
    pub fn client_body_start(&self) -> usize {
        self.header.as_ref().and_then(|header| header.block.as_ref()).map_or(0, |block| block.end + 3)
    }

    /// The keys that the client sees.
    pub fn keys(&self) -> &[Entry] {
        self.header.as_ref().and_then(|header| header.parsed().root.as_ref()).map_or(&[], Node::entries)
    }

    pub fn get(&self, key: &str) -> Option<&Entry> {
        self.keys().iter().find(|entry| entry.key == key)
    }

    /// The file up to the end of its header, for placing the spans of keys.
    pub fn source(&self) -> Option<&Source> {
        self.header.as_ref().map(|header| &header.source)
    }

    /// The keys as the author wrote them, found without parsing.
    pub fn written_keys(&self) -> impl Iterator<Item = WrittenKey<'_>> {
        self.header.iter().flat_map(|header| header.written_keys())
    }

    /// Why the client may see less than the author wrote.
    pub fn loss(&self) -> Option<Loss> {
        loss::of(self.header.as_ref()?)
    }

    /// The opening mark, if the header was parsed and its aliases expand past the limit.
    pub fn oversized(&self) -> Option<Place> {
        let header = self.header.as_ref()?;
        header.parsed.get()?.too_large.then(|| header.source.place(header.bounds.opening.clone()))
    }
}

/// Where the Markdown of a file begins.
pub fn body_start(text: &str) -> usize {
    Bounds::find(text).map_or(0, |bounds| bounds.body_start)
}

/// The client reads Markdown as UTF-8, whatever its byte-order mark says.
fn is_utf16(source: &Source) -> bool {
    source.bom.is_some_and(|encoding| encoding != encoding_rs::UTF_8)
}

impl Header {
    fn parsed(&self) -> &Parsed {
        self.parsed.get_or_init(|| {
            let Some(block) = self.block.clone() else { return Parsed::default() };
            let text = &self.source.text;
            let (result, error) = match yaml::parse(&text[block.clone()], &|offset| block.start + offset) {
                Err(yaml::Error::Syntax(error)) => (retry::parse(text, block), Some(error)),
                result => (result, None),
            };
            Parsed { too_large: result == Err(yaml::Error::TooLarge), root: result.ok(), error }
        })
    }

    fn written_keys(&self) -> impl Iterator<Item = WrittenKey<'_>> {
        let content = &self.bounds.content;
        let (mut top_indent, mut top_key) = (None, None);
        bounds::lines(&self.source.text[..content.end], content.start).filter_map(move |(at, line)| {
            let line = line.trim_end();
            let name = bounds::key_of(line)?;
            let indent = line.len() - line.trim_start().len();
            let nested = indent > *top_indent.get_or_insert(indent);
            if !nested {
                top_key = Some(name);
            }
            let start = at + line.find(name)?;
            Some(WrittenKey {
                name,
                name_span: start..start + name.len(),
                value: line.split_once([':', '：'])?.1.trim_start(),
                span: at + indent..at + line.len(),
                parent: top_key.filter(|_| nested),
            })
        })
    }
}

#[cfg(test)]
mod tests;
