//! Files as text, and places in them that outlive the text.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use encoding_rs::{Encoding, UTF_8};

use crate::limits;

/// Byte offsets into decoded text.
pub type Span = Range<usize>;

const EXCERPT_BYTES: usize = 400;
const COLUMN_STRIDE: usize = 1024;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("it is not a regular file")]
    NotAFile,
    #[error("it is larger than the limit of {} MiB", limit >> 20)]
    TooLarge { limit: u64 },
}

impl ReadError {
    pub fn is_missing(&self) -> bool {
        matches!(self, Self::Io(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory))
    }
}

/// The bytes of a regular file within the size limit.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, ReadError> {
    read_up_to(limits::FILE_BYTES, path)
}

pub fn read_up_to(limit: u64, path: &Path) -> Result<Vec<u8>, ReadError> {
    // Asked before opening, because opening a named pipe blocks.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(ReadError::NotAFile);
    }
    if metadata.len() > limit {
        return Err(ReadError::TooLarge { limit });
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A path as reports show it: forward slashes on every platform.
pub fn display_path(path: &Path) -> String {
    let text = dunce::simplified(path).to_string_lossy();
    if cfg!(windows) { text.replace('\\', "/") } else { text.into_owned() }
}

#[derive(Debug)]
pub struct Source {
    pub path: Arc<Path>,
    /// Decoded, without its byte-order mark. Line ends are as saved.
    pub text: String,
    /// The encoding that the file's byte-order mark names, if it has one.
    pub bom: Option<&'static Encoding>,
    index: OnceLock<Index>,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self, ReadError> {
        Ok(Self::decode(path, &read_bytes(path)?))
    }

    pub fn decode(path: &Path, bytes: &[u8]) -> Self {
        let bom = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
        Self { bom, ..Self::new(path, UTF_8.decode(bytes).0) }
    }

    pub fn new(path: impl AsRef<Path>, text: impl Into<String>) -> Self {
        Self { path: path.as_ref().into(), text: text.into(), bom: None, index: OnceLock::new() }
    }

    /// What in the way that it was saved would make the text be misread, judged by its first line.
    pub fn garbling(&self) -> Option<&'static str> {
        let line = self.text.lines().next()?.trim_end_matches('\r');
        if line.contains('\0') {
            Some("it holds NUL bytes, as UTF-16 without a byte-order mark does; save it as UTF-8")
        } else {
            line.contains('\r').then_some("its lines end in a lone carriage return; save it with LF or CRLF line ends")
        }
    }

    /// For a syntax error: what to do about a character on its line that only looks like syntax.
    pub fn look_alike_near(&self, offset: usize) -> Option<&'static str> {
        self.text[self.line_span(self.line_of(offset))].chars().find_map(|character| match character {
            '\u{a0}' => Some("This line holds a no-break space: type an ordinary one."),
            '“' | '”' => Some("This line holds curly quotes: type straight ones."),
            _ => None,
        })
    }

    /// The line that holds a byte offset, counting from 1.
    pub fn line_of(&self, offset: usize) -> usize {
        self.index().line_starts.partition_point(|&start| start <= offset)
    }

    /// The span of a line, without its line end. Empty past the end of the file.
    pub fn line_span(&self, line: usize) -> Span {
        let starts = &self.index().line_starts;
        let start_of = |index: usize| starts.get(index).copied().unwrap_or(self.text.len());
        let start = start_of(line.saturating_sub(1));
        let text = &self.text[start..start_of(line).max(start)];
        start..start + text.trim_end_matches(['\r', '\n']).len()
    }

    /// A span is widened to character boundaries and cut to the file.
    pub fn place(&self, span: Span) -> Place {
        let start = self.text.floor_char_boundary(span.start);
        let end = self.text.ceil_char_boundary(span.end.clamp(start, self.text.len()));
        let excerpt_end = self.text.floor_char_boundary(end.min(start + EXCERPT_BYTES));
        Place {
            path: self.path.clone(),
            span: start..end,
            start: self.position(start),
            end: self.position(end),
            excerpt: self.text[start..excerpt_end].into(),
        }
    }

    fn position(&self, offset: usize) -> Position {
        let line = self.line_of(offset);
        let line_start = self.index().line_starts[line - 1];
        let bytes = self.text.as_bytes();
        let units = if offset - line_start <= COLUMN_STRIDE {
            utf16_len(&bytes[line_start..offset])
        } else {
            self.utf16_offset(offset) - self.utf16_offset(line_start)
        };
        Position { line, column: units + 1 }
    }

    /// Through a table, so that many places on one huge line stay linear.
    fn utf16_offset(&self, offset: usize) -> usize {
        let bytes = self.text.as_bytes();
        let strides = self.index().utf16_strides.get_or_init(|| {
            let totals = bytes.chunks(COLUMN_STRIDE).scan(0, |total, chunk| {
                *total += utf16_len(chunk);
                Some(*total)
            });
            std::iter::once(0).chain(totals).collect()
        });
        let stride = offset / COLUMN_STRIDE;
        strides[stride] + utf16_len(&bytes[stride * COLUMN_STRIDE..offset])
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1);
            Index { line_starts: std::iter::once(0).chain(breaks).collect(), utf16_strides: OnceLock::new() }
        })
    }
}

#[derive(Debug)]
struct Index {
    line_starts: Vec<usize>,
    utf16_strides: OnceLock<Vec<usize>>,
}

fn utf16_len(utf8: &[u8]) -> usize {
    utf8.iter().map(|&byte| usize::from(byte & 0xC0 != 0x80) + usize::from(byte >= 0xF0)).sum()
}

/// Both count from 1. Columns are UTF-16 code units, as SARIF and editors count them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// A part of a file. Stages keep places and drop the text, so memory follows the findings.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Place {
    pub path: Arc<Path>,
    pub span: Span,
    pub start: Position,
    /// One past the last character.
    pub end: Position,
    /// The start of the text within the span.
    pub excerpt: Box<str>,
}

impl Place {
    /// For what concerns a whole file, or one that could not be read.
    pub fn top_of(path: &Path) -> Self {
        Source::new(path, "").place(0..0)
    }

    pub fn line(&self) -> usize {
        self.start.line
    }
}

/// `path:line`
impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}", display_path(&self.path), self.line())
    }
}

/// Something that could not be audited, and why.
#[derive(Debug, Clone)]
pub struct Unreadable {
    pub place: Place,
    pub reason: String,
}

impl Unreadable {
    pub fn file(path: &Path, reason: impl ToString) -> Self {
        Self { place: Place::top_of(path), reason: reason.to_string() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_utf16_units_on_short_and_huge_lines() {
        for repeats in [1, 3000] {
            let source = Source::new("a.md", format!("top\r\n{}git push\n", "部🚀".repeat(repeats)));
            let at = source.text.find("git").unwrap();
            let place = source.place(at..at + 8);
            assert_eq!(place.start, Position { line: 2, column: 3 * repeats + 1 });
            assert_eq!(&*place.excerpt, "git push");
        }
    }

    #[test]
    fn a_marked_utf16_file_decodes() {
        let source = Source::decode(Path::new("a.md"), b"\xff\xfeh\0i\0");
        assert_eq!((source.text.as_str(), source.bom), ("hi", Some(encoding_rs::UTF_16LE)));
    }

    #[test]
    fn a_line_span_leaves_out_its_line_end() {
        let source = Source::new("a.md", "one\r\ntwo");
        assert_eq!([1, 2, 3].map(|line| source.line_span(line)), [0..3, 5..8, 8..8]);
    }
}
