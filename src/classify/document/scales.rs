//! Weighs the clues for and against one reading of a sentence. `docs/languages.md` says where the weights come from.

use super::layout;
use super::page::Page;
use super::stance::{self, Stance};
use crate::claude::layout::FileKind;
use crate::lexicon::{Language, Match, Question, Sentence, weight};
use crate::parse::markdown::Kind;

/// How many units on each side of the word in question are clues.
const REACH: usize = 12;
/// How many units of a heading or a lead-in are.
const CONTEXT_REACH: usize = 10;
/// How many units of a sentence a phrase can leave over and still settle it. The weights know English best.
const LEFT_OVER_IN_ENGLISH: usize = 2;
const LEFT_OVER_ELSEWHERE: usize = 8;

/// The least total of a yes that is no close call, in hundredths of the log-odds.
pub const BEYOND_DOUBT: i32 = 100;

/// One weighing, kept so that weights can be fitted to labelled files.
#[derive(Debug, Clone)]
pub struct Case {
    pub question: Question,
    pub line: usize,
    pub clues: Vec<String>,
}

pub struct Scales<'a> {
    page: &'a Page<'a>,
    question: Question,
    offset: usize,
    total: i32,
    is_settled: bool,
    kept: Option<Vec<String>>,
}

impl<'a> Scales<'a> {
    /// With the clues that bear on every question: the words around an offset, and where their block stands.
    pub fn new(page: &'a Page<'a>, question: Question, block: usize, sentence: &Sentence, offset: usize) -> Self {
        let mut scales = Self::of_block(page, question, block, offset);
        scales.add_words(sentence);
        scales.add_grammar(block, sentence);
        scales
    }

    /// For a place in a block of code, which has no sentences.
    pub fn of_block(page: &'a Page<'a>, question: Question, block: usize, offset: usize) -> Self {
        let mut scales =
            Self { page, question, offset, total: 0, is_settled: false, kept: page.cases.is_some().then(Vec::new) };
        scales.add(&["bias"]);
        scales.add_layout(block);
        scales
    }

    /// The first words of a heading, a lead-in or a comment.
    pub fn add_context(&mut self, kind: &str, sentence: &Sentence) {
        (1..=sentence.length().min(CONTEXT_REACH)).for_each(|index| self.add(&[kind, word(sentence, index)]));
    }

    pub fn add(&mut self, clue: &[&str]) {
        self.total += weight(self.question, clue);
        self.kept.iter_mut().for_each(|kept| kept.push(clue.join(" ")));
    }

    /// A phrase that is nearly all of its sentence leaves no room for another meaning, so in its place it is a yes.
    /// That also lets a language's phrases work before any weights have been fitted to it.
    pub fn add_phrase(&mut self, sentence: &Sentence, phrase: Match, is_in_place: bool) {
        let left_over = sentence.length().saturating_sub(phrase.end - phrase.start);
        self.add(&["is", "phrased-but-for", order_of_size(left_over)]);
        let most = if phrase.language == Language::default() { LEFT_OVER_IN_ENGLISH } else { LEFT_OVER_ELSEWHERE };
        self.settle_if(is_in_place && left_over <= most);
    }

    /// The answer is yes, whatever the clues weigh.
    pub fn settle_if(&mut self, is_plain: bool) {
        self.is_settled |= is_plain;
    }

    pub fn add_facts<const N: usize>(&mut self, facts: [(&str, bool); N]) {
        facts.into_iter().filter(|(_, holds)| *holds).for_each(|(fact, _)| self.add(&["is", fact]));
    }

    /// Above zero, the answer is yes.
    pub fn total(self) -> i32 {
        let offset = self.offset;
        self.total_for(offset)
    }

    /// Where the answer is about another place than the sentence.
    pub fn total_for(self, offset: usize) -> i32 {
        if let Some((cases, clues)) = self.page.cases.as_ref().zip(self.kept) {
            let line = self.page.source.line_of(offset);
            cases.borrow_mut().push(Case { question: self.question, line, clues });
        }
        if self.is_settled { self.total.max(BEYOND_DOUBT) } else { self.total }
    }

    fn add_words(&mut self, sentence: &Sentence) {
        let (at, last) = (sentence.unit_at(self.offset).max(1), sentence.length());
        let word = |index| word(sentence, index);
        self.add(&["at", word(at)]);
        self.add(&["at", word(at), word(at + 1)]);
        self.add(&["previous", word(at - 1)]);
        self.add(&["next", word(at + 1)]);
        self.add(&["first", word(1)]);
        self.add(&["last", word(last)]);
        self.add(&["length", order_of_size(last)]);
        self.add(&["position", order_of_size(at)]);
        for index in at.saturating_sub(REACH).max(1)..=(at + REACH).min(last) {
            if index != at {
                self.add(&[if index < at { "before" } else { "after" }, word(index)]);
            }
            self.add(&["pair", word(index), word(index + 1)]);
        }
    }

    fn add_grammar(&mut self, block: usize, sentence: &Sentence) {
        let (page, at) = (self.page, sentence.unit_at(self.offset));
        self.add_facts([
            ("negated", stance::is_negated(sentence, at)),
            ("stated", stance::is_stated(sentence, at)),
            ("for-another", stance::is_done_by_another(sentence, at)),
            ("in-quotes", page.is_in_quotes(block, self.offset)),
            ("in-brackets", page.is_in_brackets(block, self.offset)),
            ("opening", page.sentences(block).first().is_some_and(|it| it.span == sentence.span)),
        ]);
    }

    fn add_layout(&mut self, block: usize) {
        let page = self.page;
        let kind = match page.block(block).kind {
            Kind::Heading => "heading",
            Kind::Paragraph => "paragraph",
            Kind::Item { numbered: true } => "numbered",
            Kind::Item { numbered: false } => "bullet",
            Kind::Cell { .. } => "cell",
            Kind::Code { .. } | Kind::Comment => "fence",
        };
        self.add(&["block", kind]);
        let stance = stance::of_block(page, block);
        self.add_facts([
            ("in-a-reference", page.file == FileKind::Reference),
            ("in-instructions", page.file.is_standing()),
            ("in-a-procedure", layout::is_in_a_procedure(page, block)),
            ("in-a-series", layout::is_under_a_numbered_heading(page, block)),
            ("in-a-numbered-item", page.is_in_a_numbered_item(block)),
            ("in-a-quotation", page.block(block).quoted),
            ("a-checkbox", page.is_a_checkbox(block)),
            ("forbidden", stance == Stance::Forbidden),
            ("shown", stance == Stance::Shown),
        ]);
        let heading = page.subheadings(block).find(|&it| it != block).and_then(|it| page.sentences(it).last());
        for (kind, sentence) in [("heading", heading), ("lead-in", page.lead_ins(block).next())] {
            sentence.into_iter().for_each(|sentence| self.add_context(kind, sentence));
        }
    }
}

/// All numbers are alike.
fn word(sentence: &Sentence, index: usize) -> &str {
    let unit = sentence.unit(index);
    if unit.starts_with(|c: char| c.is_ascii_digit()) { "0" } else { unit }
}

pub fn order_of_size(count: usize) -> &'static str {
    ["1", "2", "4", "8", "16"].get(count.max(1).ilog2() as usize).unwrap_or(&"32")
}
