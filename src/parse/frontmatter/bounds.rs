//! Where the header that the author meant begins and ends, and the part of it that the client takes.

use crate::source::Span;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Bounds {
    /// The opening dashes.
    pub opening: Span,
    /// The lines between the two marks.
    pub content: Span,
    /// The closing dashes or dots.
    pub closing: Option<Span>,
    pub body_start: usize,
}

impl Bounds {
    pub fn find(text: &str) -> Option<Self> {
        let start = text.len() - skip_preamble(text).len();
        let mut lines = lines(text, start);
        let (_, first) = lines.next().filter(|(_, line)| is_rule(line.trim_end(), b'-'))?;
        let opening = start..start + first.trim_end().len();
        let content_start = start + first.len();
        let (mut has_key, mut first_gap) = (false, None);
        for (at, line) in lines {
            let mark = line.trim_end();
            if is_rule(mark, b'-') || mark == "..." {
                let closing = Some(at..at + mark.len());
                return has_key.then(|| Self {
                    opening,
                    content: content_start..at,
                    closing,
                    body_start: at + line.len(),
                });
            }
            if mark.is_empty() {
                first_gap = first_gap.or(has_key.then_some(at));
            } else if !has_key && !mark.trim_start().starts_with('#') {
                // Dashes above prose are a thematic break.
                if !mark.trim_start().starts_with('{') {
                    key_of(mark)?;
                }
                has_key = true;
            }
        }
        let end = first_gap?;
        Some(Self { opening, content: content_start..end, closing: None, body_start: end })
    }

    /// The client wants exactly `---` at the very top, and stops at the next `---` even inside a line.
    pub fn client_block(&self, text: &str) -> Option<Span> {
        let rest = text.get(self.content.start..).filter(|_| self.opening == (0..3))?;
        Some(self.content.start..self.content.start + rest.find("---")?)
    }
}

/// Each line with its line end, and its offset.
pub fn lines(text: &str, from: usize) -> impl Iterator<Item = (usize, &str)> {
    let mut start = from;
    let ends = memchr::memchr_iter(b'\n', &text.as_bytes()[from..]).map(move |at| from + at + 1);
    ends.chain([text.len()]).filter_map(move |end| {
        let at = std::mem::replace(&mut start, end);
        (at < end).then(|| (at, &text[at..end]))
    })
}

/// The key of a line that looks like `key: value`, however it is indented, quoted or punctuated.
pub fn key_of(line: &str) -> Option<&str> {
    let line = line.trim_start().trim_start_matches(['"', '\'']);
    let (key, rest) = line.split_at(line.find(|c: char| !(c.is_alphanumeric() || matches!(c, '-' | '_' | '.' | '$')))?);
    (!key.is_empty() && rest.trim_start_matches(['"', '\'', ' ']).starts_with([':', '：'])).then_some(key)
}

fn is_rule(line: &str, mark: u8) -> bool {
    line.len() >= 3 && line.bytes().all(|byte| byte == mark)
}

fn skip_preamble(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        match text.strip_prefix("<!--").and_then(|comment| comment.split_once("-->")) {
            Some((_, rest)) => text = rest,
            None => return text,
        }
    }
}
