//! Adds marked lines to Markdown, and takes them out again byte for byte.
//!
//! A line brings at most one blank line with it: above it, or else, for a paragraph, below it.

use crate::classify::document::MARKER;
use crate::fix::files::line_end;
use crate::fix::outline::{Kind, Outline};
use crate::source::Span;

/// A place for one line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Slot {
    /// The end of the line to follow, before its line end. None for the top of the file.
    pub after: Option<usize>,
    /// Indentation, and the bullet of a list item.
    pub prefix: String,
    pub gap: Gap,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    Above,
    Below,
    None,
}

/// The text with each sentence in its slot.
pub fn insert(text: &str, additions: &[(&Slot, &str)]) -> String {
    let mut additions = additions.to_vec();
    additions.sort_by_key(|(slot, _)| slot.after);
    let eol = line_end(text);
    let (mut out, mut copied) = (String::new(), 0);
    for (Slot { after, prefix, gap }, sentence) in additions {
        let [above, below] = [Gap::Above, Gap::Below].map(|side| if *gap == side { eol } else { "" });
        let line = format!("{prefix}{sentence} {MARKER}");
        let at = after.unwrap_or(0);
        out += &text[copied..at];
        out += &match after {
            Some(_) => format!("{eol}{above}{line}{below}"),
            None => format!("{line}{eol}{eol}"),
        };
        copied = at;
    }
    out + &text[copied..]
}

/// The lines that end in our marker, without their line ends. One shown in a code block is not ours.
pub fn marked(outline: &Outline) -> Vec<Span> {
    let ends = memchr::memmem::find_iter(outline.text.as_bytes(), MARKER).map(|at| at + MARKER.len());
    ends.filter(|&end| outline.text[end..outline.line_end(end)].trim().is_empty())
        .filter(|&end| outline.at(end).is_some_and(|block| outline.kind(block) != Kind::Code))
        .map(|end| outline.line_start(end)..outline.line_end(end))
        .collect()
}

pub fn remove(outline: &Outline) -> String {
    let mut text = outline.text.to_owned();
    for line in marked(outline).into_iter().rev() {
        let is_bullet = text[line.clone()].trim_start().starts_with(['-', '*', '+']);
        let (above, below) = (&text[..line.start], &text[line.end..]);
        let (above, below) = match strip_last_line_end(above) {
            None => (above, strip_first_line_end(below).map_or(below, |it| strip_first_line_end(it).unwrap_or(it))),
            Some(above) => match (strip_last_line_end(above), strip_first_line_end(below)) {
                (Some(above), _) => (above, below),
                (None, Some(rest)) if !is_bullet && strip_first_line_end(rest).is_some() => (above, rest),
                _ => (above, below),
            },
        };
        let cut = above.len()..text.len() - below.len();
        text.replace_range(cut, "");
    }
    text
}

fn strip_last_line_end(text: &str) -> Option<&str> {
    text.strip_suffix("\r\n").or_else(|| text.strip_suffix('\n'))
}

fn strip_first_line_end(text: &str) -> Option<&str> {
    text.strip_prefix("\r\n").or_else(|| text.strip_prefix('\n'))
}

/// Whether `after` is `before` with paragraphs of ours added, each other block keeping its text, its depth and its
/// number, and whether they can be taken out again.
pub fn only_adds(before: &Outline, after: &Outline) -> bool {
    shape(before).eq(shape(after)) && remove(before) == remove(after)
}

fn shape<'a>(outline: &'a Outline) -> impl Iterator<Item = (Kind, Option<Kind>, &'a str)> {
    let is_ours = |text: &str| text.ends_with(MARKER) && !text.contains('\n');
    outline.blocks.iter().enumerate().filter_map(move |(index, block)| {
        let (parent, text) = (block.parent.map(|parent| outline.kind(parent)), outline.text_of(index));
        match block.kind {
            Kind::Paragraph if is_ours(text) => None,
            Kind::Item if parent == Some(Kind::List { ordered: false }) => None,
            Kind::List { ordered: false } => None,
            kind if kind.is_container() => Some((kind, parent, "")),
            kind => Some((kind, parent, text)),
        }
    })
}
