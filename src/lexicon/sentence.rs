//! Splits prose into sentences, and each into units.

use std::cell::OnceCell;

use super::terms::Terms;
use super::units::{self, CODE, Class, END, START, Spelling};
use crate::source::Span;

/// Positions in a sentence are bits of a `u128`. A longer sentence is cut.
const MOST_UNITS: usize = 126;
const ABBREVIATIONS: [&str; 8] = ["e.g", "i.e", "vs", "cf", "ex", "z.b", "p.ej", "bzw"];
/// Authors set these in backticks or not, and mean the same word.
const BRANCHES: [&str; 4] = ["main", "master", "develop", "trunk"];

#[derive(Debug, Clone, Default)]
pub struct Sentence {
    /// In the file.
    pub span: Span,
    pub(super) units: Vec<Unit>,
    /// Looked up when a phrase is first sought.
    terms: OnceCell<Terms>,
    spelling: Spelling,
}

#[derive(Debug, Clone)]
pub(super) struct Unit {
    /// In the file.
    pub offset: usize,
    spelt: Span,
}

impl Sentence {
    /// The sentences of `text[span]`. Each of `code`, which are in order, is one unit.
    pub fn split(text: &str, span: Span, code: &[Span]) -> Vec<Self> {
        let mut sentences = Vec::new();
        let mut current = Self::default();
        let mut code = code.iter().peekable();
        let mut at = span.start;
        while let Some(c) = text.get(at..span.end).and_then(|rest| rest.chars().next()) {
            let rest = &text[at..span.end];
            let mut length = c.len_utf8();
            let mut ends = false;
            if let Some(code) = code.next_if(|code| code.start <= at) {
                length = code.end.saturating_sub(at);
                match text.get(code.clone()).map(|it| it.trim_matches('`')).filter(|it| BRANCHES.contains(it)) {
                    Some(branch) => current.push(branch, false, at..at + length),
                    None => current.push_mark(CODE, at..at + length),
                }
            } else {
                match units::class(c) {
                    Class::Letter => {
                        length = units::word_length(rest);
                        current.push(&rest[..length], false, at..at + length);
                    }
                    Class::Ideograph => current.push(&rest[..length], true, at..at + length),
                    Class::Mark(mark @ ('.' | '!' | '?' | ';')) => {
                        ends = !c.is_ascii() || current.ends_at(&rest[1..]);
                        if mark == '?' {
                            current.push_mark(mark, at..at + length);
                        }
                    }
                    Class::Mark('=') | Class::Space if rest.starts_with("->") || rest.starts_with("=>") => {
                        length = 2;
                        current.push_mark('→', at..at + length);
                    }
                    Class::Mark(mark) => current.push_mark(mark, at..at + length),
                    Class::Space if c == '\n' => ends = opens_a_statement(&rest[1..]),
                    Class::Space if rest.starts_with(" - ") || rest.starts_with(" -- ") => {
                        current.push_mark('—', at + 1..at + 2);
                    }
                    Class::Space if rest.starts_with("](") => {
                        length = rest.find([')', ' ', '\n']).map_or(rest.len(), |close| close + 1);
                    }
                    Class::Space => {}
                }
            }
            at += length;
            if ends || current.units.len() >= MOST_UNITS {
                sentences.extend(std::mem::take(&mut current).finish());
            }
        }
        sentences.extend(current.finish());
        sentences
    }

    pub fn first_of(text: &str) -> Option<Self> {
        Self::split(text, 0..text.len(), &[]).into_iter().next()
    }

    /// How many units it has, its two ends aside.
    pub fn length(&self) -> usize {
        self.units.len() - 2
    }

    /// The unit at an offset in the file. The first after the sentence's start is 1.
    pub fn unit_at(&self, offset: usize) -> usize {
        self.units[..self.units.len() - 1].partition_point(|unit| unit.offset <= offset).saturating_sub(1)
    }

    /// A unit in lower case, or its plain mark.
    pub fn unit(&self, index: usize) -> &str {
        self.units.get(index).map_or("", |unit| &self.spelling.text[unit.spelt.clone()])
    }

    pub(super) fn terms(&self) -> &Terms {
        self.terms
            .get_or_init(|| Terms::look_up(&self.spelling.text, self.units.len(), |at| self.units[at].spelt.clone()))
    }

    fn ends_at(&self, after: &str) -> bool {
        let next = after.trim_start_matches(['*', '_', '"', ')', '”']).chars().next();
        let last = self.unit(self.units.len().saturating_sub(1));
        next.is_none_or(char::is_whitespace) && !ABBREVIATIONS.contains(&last)
    }

    fn push_mark(&mut self, mark: char, span: Span) {
        self.push(mark.encode_utf8(&mut [0; 4]), false, span);
    }

    fn push(&mut self, unit: &str, is_ideograph: bool, span: Span) {
        if self.units.is_empty() {
            self.span.start = span.start;
            self.units.reserve(32);
            self.spelling.text.reserve(192);
            self.spell(START.encode_utf8(&mut [0; 4]), false, span.start);
        }
        self.spell(unit, is_ideograph, span.start);
        self.span.end = span.end;
    }

    fn spell(&mut self, unit: &str, is_ideograph: bool, offset: usize) {
        let start = self.spelling.push(unit, is_ideograph);
        self.units.push(Unit { offset, spelt: start..self.spelling.text.len() });
    }

    fn finish(mut self) -> Option<Self> {
        if self.units.is_empty() {
            return None;
        }
        self.push_mark(END, self.span.end..self.span.end);
        Some(self)
    }
}

/// Whether a line within a paragraph starts afresh, as `**Label:**` and `- item` do, instead of wrapping.
fn opens_a_statement(line: &str) -> bool {
    let line = line.trim_start_matches([' ', '\t', '>']);
    let label = line.strip_prefix("**").is_some_and(|label| label.starts_with(|c: char| !c.is_lowercase() && c != '`'));
    // A list that starts at 7 cannot interrupt a paragraph, so its items stay in it.
    let is_numbered = line
        .strip_prefix(|c: char| c.is_ascii_digit())
        .is_some_and(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(". "));
    label || is_numbered || line.starts_with("- ") || line.starts_with(['❌', '✅', '•', '<'])
}
