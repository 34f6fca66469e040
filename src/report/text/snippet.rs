//! Labelled lines of one file, drawn by miette.

use std::collections::{HashMap, VecDeque};
use std::path::Path;

use anstyle::AnsiColor;
use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic, Report, ThemeStyles};
use unicode_width::UnicodeWidthStr;

use super::{BOLD, DIM, Look, wrapping};
use crate::checks::Label;
use crate::classify::document::Step;
use crate::report::context::{self, Row};
use crate::source::{Place, Source, Span};
use crate::text::printable;

const NARROWEST_LABEL: usize = 12;
/// A label that the margin would squeeze into more rows than this goes below its line, under a number.
const LABEL_ROWS: usize = 3;
const RECENT_FILES: usize = 4;

/// The steps that take more than one line, by their place.
pub type LongSteps<'a> = HashMap<&'a Place, &'a Step>;

/// The files last shown, so that many findings in one file do not each read it.
#[derive(Default)]
pub struct Recent(VecDeque<Source>);

impl Recent {
    fn read(&mut self, path: &Path) -> Option<&Source> {
        if !self.0.iter().any(|source| *source.path == *path) {
            self.0.push_front(Source::read(path).ok()?);
            self.0.truncate(RECENT_FILES);
        }
        self.0.iter().find(|source| *source.path == *path)
    }
}

/// The labels lie in one file, and the first names the snippet.
pub fn render(labels: &[(&Label, &str)], steps: &LongSteps, recent: &mut Recent, look: Look) -> String {
    let place = &labels[0].0.place;
    let marks: Vec<_> = labels.iter().map(|(label, _)| label.place.span.clone()).collect();
    let source = marks.iter().any(|mark| mark.end > 0).then(|| recent.read(&place.path)).flatten();
    let Some(source) = source else {
        return pointer(place, look);
    };

    let digits = labels.iter().map(|(label, _)| (label.place.end.line + 1).to_string().len()).fold(2, usize::max);
    let room = look.width() - digits - 4;
    let gutter = |number: &str, bar: &str| look.paint(DIM, format!(" {number:>digits$} {bar}"));
    let mut snippet = format!("{}{}{}\n", gutter("", "╭─["), location(place, look), look.paint(DIM, "]"));
    // miette numbers lines in sequence, and neither wraps nor skips any, so the gutter is ours.
    let steps: Vec<_> = labels.iter().filter_map(|(label, _)| steps.get(&label.place).copied()).collect();
    for row in context::rows(source, &marks, &steps, room) {
        if row.after_gap {
            snippet += &format!("{}\n", gutter("", "┆"));
        }
        let mut number = row.line.to_string();
        for line in draw(&row, labels, room, look).lines() {
            let line = line.trim_start_matches(|character: char| character == ' ' || character.is_ascii_digit());
            if let Some((bar @ ("│" | "·"), text)) = line.split_at_checked(line.ceil_char_boundary(1)) {
                snippet += &format!("{}{}\n", gutter(&std::mem::take(&mut number), bar), text.trim_end());
            }
        }
    }
    snippet + &gutter("", "╰────") + "\n"
}

/// A place without its text.
pub fn pointer(place: &Place, look: Look) -> String {
    format!("    {} {}\n", look.paint(BOLD, "at:"), location(place, look))
}

fn location(place: &Place, look: Look) -> String {
    look.paint(AnsiColor::Cyan.on_default(), format!("{}:{}", printable(&place.to_string()), place.start.column))
}

/// One line of the file as miette draws it, wrapped, with the labels of the places that start on it.
fn draw(row: &Row, labels: &[(&Label, &str)], room: usize, look: Look) -> String {
    let line: String = row.pieces.iter().map(|piece| piece.text.as_str()).collect();
    let offset_of =
        |at| -> usize { row.pieces.iter().filter(|piece| piece.span.start < at).map(|piece| piece.text.len()).sum() };
    let parts = wrap(&line, room);
    let mut text = String::new();
    let (mut spans, mut footnotes) = (Vec::new(), Vec::new());
    let labels: Vec<_> = labels.iter().filter(|(label, _)| label.place.line() == row.line).collect();
    let marks: Vec<_> =
        labels.iter().map(|(label, _)| offset_of(label.place.span.start)..offset_of(label.place.span.end)).collect();
    for part in &parts {
        for ((_, said), mark) in labels.iter().zip(&marks) {
            let mark = clear_of(mark, &marks);
            let (start, end) = (mark.start.max(part.start), mark.end.min(part.end));
            if start < end || (start == end && mark.is_empty()) {
                let middle = line[part.start..start].width() + line[start..end].width() / 2;
                let width = room.saturating_sub(middle + 4).max(NARROWEST_LABEL);
                let said = (end == mark.end && !said.is_empty()).then(|| fit(said, width, room, &mut footnotes));
                spans.push(LabeledSpan::new(said, text.len() + start - part.start, end - start));
            }
        }
        text += &line[part.clone()];
        text += " \n";
    }
    if spans.is_empty() {
        return parts.into_iter().map(|part| format!("│ {}\n", &line[part])).collect();
    }
    let styles = ThemeStyles {
        highlights: if look.color { ThemeStyles::ansi() } else { ThemeStyles::none() }.highlights,
        ..ThemeStyles::none()
    };
    let handler = GraphicalReportHandler::new_themed(GraphicalTheme { styles, ..GraphicalTheme::unicode_nocolor() });
    let report = Report::new(MietteDiagnostic::new("").with_labels(spans)).with_source_code(text);
    let mut drawn = String::new();
    // Writing to a string cannot fail.
    let _ = handler.with_context_lines(parts.len()).render_report(&mut drawn, report.as_ref());
    for (said, number) in footnotes.iter().zip(1..) {
        let marker = format!("({number}) ");
        let rows = textwrap::wrap(said, wrapping(room).initial_indent(&marker).subsequent_indent("    "));
        drawn.extend(rows.iter().map(|row| format!("· {row}\n")));
    }
    drawn
}

/// A label wrapped to `width`, or else the number of its footnote.
fn fit(said: &str, width: usize, room: usize, footnotes: &mut Vec<String>) -> String {
    let said = printable(said).into_owned();
    let wrapped = textwrap::fill(&said, wrapping(width));
    let known = footnotes.iter().position(|it| *it == said);
    if known.is_none() && (wrapped.lines().count() <= LABEL_ROWS || width >= room / 2) {
        return wrapped;
    }
    footnotes.extend(known.is_none().then_some(said));
    format!("({})", known.map_or(footnotes.len(), |index| index + 1))
}

/// A mark gives way to those that lie within it, as a sentence does to its command: miette cannot draw them nested.
fn clear_of(mark: &Span, others: &[Span]) -> Span {
    let shorter = others.iter().filter(|other| other.start == mark.start && other.end < mark.end);
    let start = shorter.map(|other| other.end).max().unwrap_or(mark.start);
    start..others.iter().map(|other| other.start).filter(|&other| other > start).fold(mark.end, usize::min)
}

/// Parts of at most `room` columns, broken after a space where one is near.
fn wrap(line: &str, room: usize) -> Vec<Span> {
    let mut parts = Vec::new();
    let mut start = 0;
    loop {
        let rest = &line[start..];
        let fitting = context::bytes_within(rest.chars(), room);
        if fitting == rest.len() {
            parts.push(start..line.len());
            return parts;
        }
        let length = rest[..fitting].rfind(' ').filter(|space| *space > fitting / 2).map_or(fitting, |space| space + 1);
        parts.push(start..start + length);
        start += length;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_text_is_drawn_printable_with_every_label(
            text in "[a 1│·部🚀\u{301}\u{200d}\u{202e}\t\r\n\x1b]{0,40}[a 部]{0,300}",
            spans in prop::collection::vec((0..600usize, 0..400usize), 1..4),
        ) {
            let source = Source::new("a.md", text);
            let labels: Vec<_> = spans
                .into_iter()
                .map(|(start, length)| Label { place: source.place(start..start + length), text: String::new() })
                .collect();
            let labels: Vec<_> = labels.iter().map(|label| (label, "LABEL")).collect();
            let look = Look { color: false, columns: None, all: false };
            let drawn = render(&labels, &LongSteps::new(), &mut Recent([source].into()), look);
            prop_assert!(drawn.lines().all(|line| printable(line) == line), "{drawn}");
            prop_assert!(drawn.matches("LABEL").count() == labels.len() || drawn.contains("at:"), "{drawn}");
        }
    }
}
