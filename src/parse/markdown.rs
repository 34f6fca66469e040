//! A Markdown file as a flat list of blocks, each knowing its section and what introduces it.
//!
//! Blocks are spans of the file's own text, so every offset is one in the file.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::source::Span;

#[derive(Debug)]
pub struct Outline {
    pub blocks: Vec<Block>,
    /// The first is the text above any heading.
    pub sections: Vec<Section>,
    /// Code spans with their backticks, and the lines of code blocks without their container's prefix.
    pieces: Vec<Span>,
}

#[derive(Debug, Clone)]
pub struct Section {
    /// The block of its heading.
    pub heading: Option<usize>,
    pub level: u8,
    pub parent: Option<usize>,
}

#[derive(Debug, Clone)]
pub struct Block {
    pub kind: Kind,
    pub span: Span,
    pub section: usize,
    /// The list item's text that holds it, the paragraph above its list, or its column's header.
    pub parent: Option<usize>,
    /// The end of the outermost list, item or table that opens with this block, or else its own.
    pub extent: usize,
    pub quoted: bool,
    pieces: Range<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Kind {
    Heading,
    Paragraph,
    /// The first paragraph of a list item.
    Item {
        numbered: bool,
    },
    /// `row` is the block of the row's first cell.
    Cell {
        row: usize,
    },
    /// `language` is the first word after the fence.
    Code {
        language: Span,
    },
    Comment,
}

impl Block {
    /// Prose that is neither a heading nor a table's cell.
    pub fn is_running_text(&self) -> bool {
        matches!(self.kind, Kind::Paragraph | Kind::Item { .. })
    }

    pub fn is_prose(&self) -> bool {
        !matches!(self.kind, Kind::Code { .. } | Kind::Comment)
    }
}

impl Outline {
    /// Parses `text[body_start..]`.
    pub fn parse(text: &str, body_start: usize) -> Self {
        let outline = Self::build(text, body_start, None);
        // Inline shell runs from a lost header or a link definition too, and each step needs a block.
        let above = &text[..outline.blocks.first().map_or(text.len(), |block| block.span.start)];
        let may_run = above.contains("!`") || above.contains("```!");
        if may_run { Self::build(text, body_start, Some(0..above.len())) } else { outline }
    }

    fn build(text: &str, body_start: usize, comment: Option<Span>) -> Self {
        let body = without_html_blocks(&text[body_start..]);
        let top = Section { heading: None, level: 0, parent: None };
        let outline = Self { blocks: Vec::new(), sections: vec![top], pieces: Vec::new() };
        let mut builder = Builder { text, outline, containers: Vec::new(), open: false, quotes: 0, table: (0, 0) };
        if let Some(span) = comment {
            builder.open_block(Kind::Comment, span);
            builder.open = false;
        }
        for (event, span) in Parser::new_ext(&body, Options::ENABLE_TABLES).into_offset_iter() {
            builder.take(event, span.start + body_start..span.end + body_start);
        }
        builder.outline
    }

    /// A prose block's code spans, or a code block's lines.
    pub fn pieces(&self, block: &Block) -> &[Span] {
        &self.pieces[block.pieces.clone()]
    }

    /// A section and those around it, innermost first.
    pub fn enclosing(&self, section: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(section), |&section| self.sections[section].parent)
    }

    /// The blocks that introduce one, nearest first.
    pub fn parents(&self, block: usize) -> impl Iterator<Item = usize> {
        const NEAREST: usize = 6;
        std::iter::successors(self.blocks[block].parent, |&block| self.blocks[block].parent).take(NEAREST)
    }
}

/// Skills wrap Markdown in tags such as `<important>`. The model reads what is inside, so no tag may open an HTML block.
fn without_html_blocks(body: &str) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(body);
    for at in memchr::memchr_iter(b'<', body.as_bytes()) {
        let opens_line = || body[..at].bytes().rev().find(|&byte| byte != b' ').is_none_or(|byte| byte == b'\n');
        if !body[at..].starts_with("<!--") && opens_line() {
            masked.to_mut().replace_range(at..=at, "x");
        }
    }
    masked
}

struct Container {
    first_block: usize,
    end: usize,
    /// What introduces the blocks inside.
    parent: Option<usize>,
    kind: ContainerKind,
}

#[derive(Clone, Copy, PartialEq)]
enum ContainerKind {
    List { numbered: bool },
    Item { numbered: bool },
    Table,
}

struct Builder<'a> {
    text: &'a str,
    outline: Outline,
    containers: Vec<Container>,
    /// The last block is still taking content.
    open: bool,
    quotes: usize,
    /// The first cell of the header row, and of the current row.
    table: (usize, usize),
}

impl Builder<'_> {
    fn take(&mut self, event: Event, span: Span) {
        let next = self.outline.blocks.len();
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                let mut above = self.outline.enclosing(self.outline.sections.len() - 1);
                let parent = above.find(|&section| self.outline.sections[section].level < level as u8);
                drop(above);
                self.outline.sections.push(Section { heading: Some(next), level: level as u8, parent });
                self.open_block(Kind::Heading, span);
            }
            Event::Start(Tag::Paragraph) => self.open_block(Kind::Paragraph, span),
            Event::Start(Tag::CodeBlock(kind)) => {
                let language = match kind {
                    CodeBlockKind::Fenced(_) => self.fence_language(&span),
                    CodeBlockKind::Indented => 0..0,
                };
                self.open_block(Kind::Code { language }, span);
            }
            Event::Start(Tag::HtmlBlock) => self.open_block(Kind::Comment, span),
            Event::Start(Tag::List(start)) => self.enter(ContainerKind::List { numbered: start.is_some() }, &span),
            Event::Start(Tag::Item) => {
                let numbered =
                    self.containers.last().is_some_and(|it| it.kind == ContainerKind::List { numbered: true });
                self.enter(ContainerKind::Item { numbered }, &span);
            }
            Event::Start(Tag::Table(_)) => {
                self.enter(ContainerKind::Table, &span);
                self.table = (next, next);
            }
            Event::Start(Tag::TableHead | Tag::TableRow) => self.table.1 = next,
            Event::Start(Tag::TableCell) => {
                let (header, row) = self.table;
                self.open_block(Kind::Cell { row }, span);
                if row != header {
                    self.outline.blocks[next].parent = Some(header + (next - row));
                }
            }
            Event::Start(Tag::BlockQuote(_)) => (self.quotes, self.open) = (self.quotes + 1, false),
            Event::End(TagEnd::BlockQuote(_)) => self.quotes -= 1,
            Event::End(TagEnd::List(_) | TagEnd::Item | TagEnd::Table) => self.leave(),
            Event::End(
                TagEnd::Heading(_) | TagEnd::Paragraph | TagEnd::CodeBlock | TagEnd::HtmlBlock | TagEnd::TableCell,
            )
            | Event::Rule => self.open = false,
            Event::End(_) => {}
            inline => self.inline(&inline, span),
        }
    }

    fn inline(&mut self, event: &Event, span: Span) {
        // An item of a tight list has no paragraph around its text.
        if !self.open {
            self.open_block(Kind::Paragraph, span.clone());
        }
        let Some(block) = self.outline.blocks.last_mut() else { return };
        block.span.end = block.span.end.max(span.end);
        block.extent = block.span.end;
        if matches!((event, &block.kind), (Event::Code(_), _) | (Event::Text(_), Kind::Code { .. })) {
            self.outline.pieces.push(span);
            block.pieces.end += 1;
        }
    }

    fn open_block(&mut self, mut kind: Kind, span: Span) {
        let index = self.outline.blocks.len();
        let parent = self.containers.last().and_then(|container| container.parent);
        if let Some(item) = self.containers.last_mut().filter(|it| it.first_block == index && kind == Kind::Paragraph)
            && let ContainerKind::Item { numbered } = item.kind
        {
            kind = Kind::Item { numbered };
            item.parent = Some(index);
        }
        let pieces = self.outline.pieces.len()..self.outline.pieces.len();
        let section = self.outline.sections.len() - 1;
        self.outline.blocks.push(Block {
            kind,
            extent: span.end,
            span,
            section,
            parent,
            quoted: self.quotes > 0,
            pieces,
        });
        self.open = true;
    }

    fn enter(&mut self, kind: ContainerKind, span: &Span) {
        let blocks = &self.outline.blocks;
        let inherited = self.containers.last().and_then(|container| container.parent);
        let paragraph_above = blocks.last().filter(|above| above.kind == Kind::Paragraph && above.parent == inherited);
        let parent = match kind {
            ContainerKind::Item { .. } => inherited,
            _ => paragraph_above.map(|_| blocks.len() - 1).or(inherited),
        };
        self.containers.push(Container { first_block: blocks.len(), end: span.end, parent, kind });
        self.open = false;
    }

    fn leave(&mut self) {
        self.open = false;
        if let Some(container) = self.containers.pop()
            && let Some(first) = self.outline.blocks.get_mut(container.first_block)
        {
            first.extent = first.extent.max(container.end);
        }
    }

    fn fence_language(&self, fence: &Span) -> Span {
        let info = self.text[fence.clone()].trim_start_matches(['`', '~', ' ', '\t', '{', '.']);
        let length = info.find(|c: char| c.is_whitespace() || matches!(c, ':' | ',' | '{' | '}')).unwrap_or(info.len());
        fence.end - info.len()..fence.end - info.len() + length
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces<'a>(text: &'a str, outline: &Outline, block: usize) -> Vec<&'a str> {
        outline.pieces(&outline.blocks[block]).iter().map(|piece| &text[piece.clone()]).collect()
    }

    #[test]
    fn a_fence_in_a_list_knows_its_item_and_loses_its_indent() {
        let text = "# Ship\n\nThen:\n\n1. Run `a`:\n\n   ~~~bash title\n   one\n   two\n   ~~~\n";
        let outline = Outline::parse(text, 0);
        assert_eq!(outline.parents(3).collect::<Vec<_>>(), [2, 1]);
        assert_eq!(outline.blocks[2].kind, Kind::Item { numbered: true });
        assert_eq!(pieces(text, &outline, 2), ["`a`"]);
        assert_eq!(pieces(text, &outline, 3), ["one\n", "two\n"]);
        let Kind::Code { language } = outline.blocks[3].kind.clone() else { panic!("not code") };
        assert_eq!(&text[language], "bash");
    }

    #[test]
    fn markdown_inside_a_tag_is_still_markdown() {
        let text = "<steps>\n```sh\none\n\ntwo\n```\n</steps>\n";
        assert_eq!(pieces(text, &Outline::parse(text, 0), 1), ["one\n\ntwo\n"]);
    }

    #[test]
    fn a_cell_knows_its_header() {
        let text = "| Do | Avoid |\n|-|-|\n| a | b |\n";
        let outline = Outline::parse(text, 0);
        assert_eq!(text[outline.blocks[outline.blocks[3].parent.unwrap()].span.clone()].trim(), "Avoid");
    }
}
