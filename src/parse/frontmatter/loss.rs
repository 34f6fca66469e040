//! Why the client reads less of a header than its author wrote.

use super::{Frontmatter, Header, is_utf16, retry};
use crate::parse::tree::SyntaxError;
use crate::source::{Place, Source, Span};

#[derive(Debug, Clone)]
pub struct Loss {
    pub place: Place,
    /// What is wrong there.
    pub cause: String,
    /// What to do about it, as a sentence.
    pub advice: &'static str,
    pub mend: Option<Mend>,
}

/// A replacement that keeps the author's meaning.
#[derive(Debug, Clone)]
pub struct Mend {
    pub place: Place,
    pub replacement: String,
}

pub(super) fn of(header: &Header) -> Option<Loss> {
    let Header { source, bounds, block, .. } = header;
    let loss = |span: Span, cause: &str, advice, replacement: Option<&str>| {
        let place = source.place(span);
        let mend = replacement.map(|replacement| Mend { place: place.clone(), replacement: replacement.into() });
        Some(Loss { place, cause: cause.into(), advice, mend })
    };
    let opening = bounds.opening.clone();
    if is_utf16(source) {
        return loss(opening, "the file is saved as UTF-16", "Save the file as UTF-8.", None);
    }
    if opening.start > 0 {
        let blank = source.text[..opening.start].trim().is_empty();
        let cause = "the header counts only if the file starts with it";
        return loss(0..opening.end, cause, "Make `---` the very first line of the file.", blank.then_some("---"));
    }
    if opening.len() > 3 {
        return loss(opening, "a header opens with exactly three dashes", "Open the header with `---`.", Some("---"));
    }
    if let Some(block) = block.as_ref().filter(|block| block.end < bounds.content.end) {
        let cause = "the client ends the header at these dashes";
        return loss(block.end..block.end + 3, cause, "Take `---` out of this line.", None);
    }
    match bounds.closing.clone() {
        None => loss(opening, "this header is never closed", "Close the header with a `---` line.", None),
        Some(closing) if source.text[closing.clone()] == *"..." => {
            loss(closing, "only `---` closes a header", "Close the header with a `---` line.", Some("---"))
        }
        Some(_) => header.parsed().error.as_ref().map(|error| bad_yaml(header, error)),
    }
}

fn bad_yaml(header: &Header, error: &SyntaxError) -> Loss {
    let source = &header.source;
    let last_line = source.line_of(header.bounds.content.end.saturating_sub(1));
    let line = source.line_span(source.line_of(error.span.start).min(last_line));
    let mend = quote_line(source, line.clone());
    Loss {
        place: source.place(line),
        cause: format!("not valid YAML: {}", error.message),
        advice: if mend.is_some() { "Put this value in quotes." } else { "Make the header valid YAML." },
        mend,
    }
}

/// Offered only where that one change makes the whole header valid.
fn quote_line(source: &Source, line: Span) -> Option<Mend> {
    let (key, value) = retry::top_level_pair(source.text[line.clone()].trim_end())?;
    // With one quote at its start, or one at each end, it is unclear which are the author's own.
    let quotes = value.chars().next().filter(|first| matches!(first, '"' | '\''));
    if quotes.is_some_and(|quote| value.ends_with(quote) || value.matches(quote).count() == 1) {
        return None;
    }
    let replacement = retry::quoted(key, value);
    let mut text = source.text.clone();
    text.replace_range(line.clone(), &replacement);
    let mended = Frontmatter::parse(&Source::new("", text)).header?;
    mended.parsed().error.is_none().then(|| Mend { place: source.place(line), replacement })
}
