//! The lines around some places in a file, made printable and fitted to a width.

use std::collections::BTreeSet;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::terminal::printable;
use crate::source::{Source, Span};

/// How many lines of one place are shown.
const PLACE_LINES: usize = 4;
/// Places this close are shown with everything between them.
const BRIDGED_LINES: usize = 6;
/// Where a line must be cut, a marked piece keeps this many times more than the text around it.
const MARK_WEIGHT: usize = 4;

pub struct Row {
    pub line: usize,
    /// Lines are left out before this one.
    pub after_gap: bool,
    pub pieces: Vec<Piece>,
}

/// A part of a line that lies wholly inside or outside each mark.
pub struct Piece {
    pub text: String,
    /// In the file.
    pub span: Span,
    pub marked: bool,
}

pub fn rows(source: &Source, marks: &[Span], width: usize) -> Vec<Row> {
    let mut lines = BTreeSet::new();
    for mark in marks {
        let first = source.line_of(mark.start);
        let last = source.line_of(mark.end.saturating_sub(1)).clamp(first, first + PLACE_LINES - 1);
        let has_text = |line: &usize| *line > 0 && !source.text[source.line_span(*line)].trim().is_empty();
        lines.extend((first..=last).chain([first - 1, last + 1].into_iter().filter(has_text)));
    }
    let mut rows: Vec<Row> = Vec::new();
    for line in lines {
        let next = rows.last().map_or(line, |row| row.line + 1);
        let after_gap = line - next > BRIDGED_LINES;
        for line in if after_gap { line } else { next }..=line {
            rows.push(Row { line, after_gap, pieces: pieces(source, line, marks, width) });
        }
    }
    rows
}

fn pieces(source: &Source, line: usize, marks: &[Span], width: usize) -> Vec<Piece> {
    let line = source.line_span(line);
    let edges = marks.iter().flat_map(|mark| [mark.start, mark.end]).map(|at| source.text.floor_char_boundary(at));
    let edges: BTreeSet<_> = edges.filter(|at| line.contains(at)).chain([line.start, line.end]).collect();
    let piece = |(&start, &end): (&usize, &usize)| {
        let marked = marks.iter().any(|mark| mark.contains(&start));
        let text = &source.text[start..end];
        // Only the end that can be shown is copied, however long the line.
        let reach = (width * 8).min(text.len());
        let text = match start == line.start && end < line.end && !marked {
            true => &text[text.floor_char_boundary(text.len() - reach)..],
            false => &text[..text.ceil_char_boundary(reach)],
        };
        Piece { text: printable(text).into(), span: start..end, marked }
    };
    let mut pieces: Vec<_> = edges.iter().zip(edges.iter().skip(1)).map(piece).collect();
    fit(&mut pieces, width);
    pieces
}

fn fit(pieces: &mut [Piece], width: usize) {
    let has_lead = pieces.len() > 1 && !pieces[0].marked;
    if has_lead {
        // This leaves room for a label below the mark.
        pieces[0].text = keep_end(&pieces[0].text, width / 2);
    }
    let widths: Vec<_> =
        pieces.iter().map(|piece| (piece.text.width(), if piece.marked { MARK_WEIGHT } else { 1 })).collect();
    let fits = |share: &usize| widths.iter().map(|&(whole, weight)| whole.min(share * weight)).sum::<usize>() <= width;
    let share = (1..=width).rev().find(fits).unwrap_or(1);
    for (index, (piece, (whole, weight))) in pieces.iter_mut().zip(widths).enumerate() {
        if whole > share * weight {
            let keep = if index == 0 && has_lead { keep_end } else { keep_start };
            piece.text = keep(&piece.text, share * weight);
        }
    }
}

fn keep_start(text: &str, width: usize) -> String {
    format!("{}…", &text[..bytes_within(text.chars(), width - 1)])
}

/// The end of a text, in at most `width` columns.
pub fn keep_end(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.into();
    }
    format!("…{}", &text[text.len() - bytes_within(text.chars().rev(), width - 1)..])
}

fn bytes_within(characters: impl Iterator<Item = char>, width: usize) -> usize {
    let within = characters.scan(width, |left, character| {
        *left = left.checked_sub(character.width().unwrap_or(0))?;
        Some(character.len_utf8())
    });
    within.sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_marks_on_a_huge_line_stay_in_view() {
        let filler = "說明".repeat(5000);
        let source = Source::new("a.md", format!("{filler}先確認{filler}git push{filler}"));
        let marks = ["先確認", "git push"].map(|text| source.text.find(text).map(|at| at..at + text.len()).unwrap());
        let [row] = &rows(&source, &marks, 72)[..] else { panic!("one line gives one row") };
        let marked: Vec<_> = row.pieces.iter().filter(|piece| piece.marked).map(|piece| &piece.text).collect();
        assert_eq!(marked, ["先確認", "git push"]);
        assert!(row.pieces.iter().map(|piece| piece.text.width()).sum::<usize>() <= 72);
    }
}
