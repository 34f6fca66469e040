//! Labelled lines of one file, drawn by miette.

use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic, Report, ThemeStyles};
use unicode_width::UnicodeWidthStr;

use super::{BOLD, DIM, Look, wrapping};
use crate::checks::Label;
use crate::report::context::{self, Row};
use crate::report::path_and_line;
use crate::report::terminal::printable;
use crate::source::Source;

const NARROWEST_LABEL: usize = 12;

/// The labels lie in one file, and the first names the snippet.
pub fn render(labels: &[(&Label, &str)], look: Look) -> String {
    let place = &labels[0].0.place;
    let location = look.paint(BOLD, format!("{}:{}", printable(&path_and_line(place)), place.start.column));
    let marks: Vec<_> = labels.iter().map(|(label, _)| label.place.span.clone()).collect();
    let source = marks.iter().any(|mark| mark.end > 0).then(|| Source::read(&place.path).ok()).flatten();
    let Some(source) = source else {
        return format!("  {} {location}\n", look.paint(DIM, "──▶"));
    };

    let digits = labels.iter().map(|(label, _)| (label.place.end.line + 1).to_string().len()).fold(2, usize::max);
    let room = look.width - digits - 4;
    let rows = context::rows(&source, &marks, room);
    let gutter = |number: &str, bar: &str| look.paint(DIM, format!(" {number:>digits$} {bar}"));
    let mut snippet = format!("{}{location}{}\n", gutter("", "╭─["), look.paint(DIM, "]"));
    // miette numbers lines in sequence, and would box distant ones apart, so the gutter is ours.
    let drawn = draw(&rows, labels, room, look);
    let mut rows = rows.iter();
    for line in drawn.lines() {
        let line = line.trim_start_matches(|character: char| character == ' ' || character.is_ascii_digit());
        if let Some(text) = line.strip_prefix('│')
            && let Some(row) = rows.next()
        {
            if row.after_gap {
                snippet += &format!("{}\n", gutter("", "┆"));
            }
            snippet += &format!("{}{}\n", gutter(&row.line.to_string(), "│"), text.trim_end());
        } else if let Some(text) = line.strip_prefix('·') {
            snippet += &format!("{}{}\n", gutter("", "·"), text.trim_end());
        }
    }
    snippet + &gutter("", "╰────") + "\n"
}

/// The rows as miette draws them, each label under the first line of its place.
fn draw(rows: &[Row], labels: &[(&Label, &str)], room: usize, look: Look) -> String {
    let mut text = String::new();
    let mut spans = Vec::new();
    for row in rows {
        let line: String = row.pieces.iter().map(|piece| piece.text.as_str()).collect();
        let offset_of =
            |at| row.pieces.iter().filter(|piece| piece.span.start < at).map(|piece| piece.text.len()).sum();
        for (label, said) in labels.iter().filter(|(label, _)| label.place.line() == row.line) {
            let (start, end): (usize, usize) = (offset_of(label.place.span.start), offset_of(label.place.span.end));
            let middle = line[..start].width() + line[start..end].width() / 2;
            let said = textwrap::fill(&printable(said), wrapping(room.saturating_sub(middle + 4).max(NARROWEST_LABEL)));
            spans.push(LabeledSpan::new((!said.is_empty()).then_some(said), text.len() + start, end - start));
        }
        text += &line;
        text += " \n";
    }
    let styles = ThemeStyles {
        highlights: if look.color { ThemeStyles::ansi() } else { ThemeStyles::none() }.highlights,
        ..ThemeStyles::none()
    };
    let handler = GraphicalReportHandler::new_themed(GraphicalTheme { styles, ..GraphicalTheme::unicode_nocolor() });
    let report = Report::new(MietteDiagnostic::new("").with_labels(spans)).with_source_code(text);
    let mut drawn = String::new();
    // Writing to a string cannot fail.
    let _ = handler.with_context_lines(rows.len()).render_report(&mut drawn, report.as_ref());
    drawn
}
