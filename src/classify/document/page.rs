//! A parsed file whose sentences are worked out only where something asks for them.

use std::cell::{Cell, OnceCell, RefCell};

use super::scales::Case;
use crate::claude::layout::FileKind;
use crate::lexicon::{Cue, Gist, Sentence, Sought};
use crate::parse::markdown::{Block, Kind, Outline};
use crate::source::{Source, Span};

/// How many comments, such as waivers, may stand between a block and the text that introduces it.
const COMMENTS_BETWEEN: usize = 4;

pub struct Page<'a> {
    pub source: &'a Source,
    pub file: FileKind,
    pub outline: Outline,
    /// Kept only while weights are fitted.
    pub cases: Option<RefCell<Vec<Case>>>,
    /// The block last asked about, and whether it follows a login. A fence is asked about for each of its steps.
    pub last_login: Cell<Option<(usize, bool)>>,
    /// For each block, the cues that were looked for and those that were found.
    cues: Vec<Cell<(u128, u128)>>,
    gists: Vec<OnceCell<Gist>>,
    sentences: Vec<OnceCell<Vec<Sentence>>>,
    speaks_of_tools: OnceCell<bool>,
    speaks_of_git: OnceCell<bool>,
}

impl<'a> Page<'a> {
    pub fn new(file: FileKind, source: &'a Source, body_start: usize) -> Self {
        let outline = Outline::parse(&source.text, body_start);
        let blocks = outline.blocks.len();
        Self {
            source,
            file,
            outline,
            cases: None,
            last_login: Cell::default(),
            cues: vec![Cell::default(); blocks],
            gists: vec![OnceCell::new(); blocks],
            sentences: vec![OnceCell::new(); blocks],
            speaks_of_tools: OnceCell::new(),
            speaks_of_git: OnceCell::new(),
        }
    }

    pub fn text(&self, span: &Span) -> &'a str {
        &self.source.text[span.clone()]
    }

    pub fn block(&self, index: usize) -> &Block {
        &self.outline.blocks[index]
    }

    pub fn blocks(&self) -> impl Iterator<Item = (usize, &Block)> {
        self.outline.blocks.iter().enumerate()
    }

    /// Empty for code and comments.
    pub fn sentences(&self, index: usize) -> &[Sentence] {
        self.sentences[index].get_or_init(|| {
            let block = self.block(index);
            if !block.is_prose() {
                return Vec::new();
            }
            Sentence::split(&self.source.text, block.span.clone(), self.outline.pieces(block))
        })
    }

    pub fn may_hold(&self, block: usize, sought: Sought) -> bool {
        self.gists[block].get_or_init(|| Gist::of(self.text(&self.block(block).span))).may_hold(sought)
    }

    /// A block's sentences, without those that cannot hold what is sought.
    pub fn sentences_for(&self, block: usize, sought: Sought) -> impl Iterator<Item = &Sentence> {
        let may_hold = self.block(block).is_prose() && self.may_hold(block, sought);
        let sentences = if may_hold { self.sentences(block) } else { &[] };
        sentences.iter().filter(move |it| sentences.len() == 1 || Gist::of(self.text(&it.span)).may_hold(sought))
    }

    pub fn sentence_at(&self, block: usize, offset: usize) -> Option<&Sentence> {
        let sentences = self.sentences(block);
        sentences.get(sentences.partition_point(|sentence| sentence.span.end <= offset))
    }

    /// The code spans within a part of a prose block, each with the span of its content.
    pub fn code_in(&self, block: usize, span: &Span) -> impl Iterator<Item = Span> {
        let pieces = self.outline.pieces(self.block(block));
        let (first, end) = (pieces.partition_point(|code| code.start < span.start), span.end);
        pieces[first..].iter().take_while(move |code| code.start < end).map(|code| {
            let opened = self.text(code).trim_start_matches('`').trim_start();
            let start = code.end - opened.len();
            start..start + opened.trim_end_matches('`').trim_end().len()
        })
    }

    pub fn has(&self, block: usize, cue: Cue) -> bool {
        let (known, present) = self.cues[block].get();
        let bit = 1 << cue as u8;
        if known & bit == 0 {
            let found = self.sentences(block).iter().any(|sentence| sentence.has(cue));
            self.cues[block].set((known | bit, if found { present | bit } else { present }));
        }
        self.cues[block].get().1 & bit != 0
    }

    pub fn has_at(&self, block: usize, cue: Cue, offset: usize) -> bool {
        self.sentence_at(block, offset).is_some_and(|sentence| sentence.has_at(cue, offset))
    }

    pub fn is_numbered(&self, block: usize) -> bool {
        self.block(block).kind == Kind::Item { numbered: true }
    }

    pub fn speaks_of_tools(&self) -> bool {
        let has = |word: &&str| memchr::memmem::find(self.source.text.as_bytes(), word.as_bytes()).is_some();
        *self.speaks_of_tools.get_or_init(|| ["MCP", "mcp_", "Tool: "].iter().any(has))
    }

    pub fn speaks_of_git(&self) -> bool {
        let in_words = || self.blocks().any(|(block, _)| !self.is_ours(block) && self.has(block, Cue::Git));
        *self.speaks_of_git.get_or_init(|| self.source.text.contains("git ") || in_words())
    }

    /// `fix` wrote it, so it means what it was written to mean and is not weighed.
    pub fn is_ours(&self, block: usize) -> bool {
        self.text(&self.block(block).span).trim_end().ends_with(super::MARKER)
    }

    /// The same of one line, which may have joined the author's paragraph.
    pub fn is_on_our_line(&self, offset: usize) -> bool {
        const LONGEST_SENTENCE: usize = 512;
        let rest = &self.source.text[offset..self.source.text.floor_char_boundary(offset + LONGEST_SENTENCE)];
        rest.lines().next().is_some_and(|line| line.trim_end().ends_with(super::MARKER))
    }

    pub fn is_a_checkbox(&self, block: usize) -> bool {
        ["[ ]", "[x]"].iter().any(|mark| self.text(&self.block(block).span).starts_with(mark))
    }

    pub fn is_in_a_numbered_item(&self, block: usize) -> bool {
        self.is_numbered(block) || self.outline.parents(block).any(|parent| self.is_numbered(parent))
    }

    pub fn is_among_rules(&self, block: usize) -> bool {
        self.subheadings(block).next().is_some_and(|heading| self.has(heading, Cue::Rules))
    }

    pub fn is_in_quotes(&self, block: usize, offset: usize) -> bool {
        self.marks_before(block, offset, &["\"", "“", "”", "「", "」"]) % 2 == 1
    }

    pub fn is_in_brackets(&self, block: usize, offset: usize) -> bool {
        self.marks_before(block, offset, &["(", "（"]) > self.marks_before(block, offset, &[")", "）"])
    }

    /// Counted outside code spans, and only nearby, so that a huge paragraph stays linear.
    fn marks_before(&self, block: usize, offset: usize, marks: &[&str]) -> usize {
        const NEARBY: usize = 600;
        let start =
            self.source.text.floor_char_boundary(offset.saturating_sub(NEARBY)).max(self.block(block).span.start);
        let outside_code = self.text(&(start.min(offset)..offset)).split('`').step_by(2);
        outside_code.map(|text| marks.iter().map(|mark| text.matches(mark).count()).sum::<usize>()).sum()
    }

    /// The headings over a block, innermost first.
    pub fn headings(&self, block: usize) -> impl Iterator<Item = usize> {
        self.outline.enclosing(self.block(block).section).filter_map(|section| self.outline.sections[section].heading)
    }

    /// The headings over a block but the file's title, which names a subject and frames nothing.
    pub fn subheadings(&self, block: usize) -> impl Iterator<Item = usize> {
        self.headings(block).filter(|&heading| self.block(heading).section > 1 || self.outline.sections[1].level > 1)
    }

    /// The sentences that lead into a block: the end of the text above a fence, of its list's intro, its column's header.
    pub fn lead_ins(&self, block: usize) -> impl Iterator<Item = &Sentence> {
        let opens_it = |&above: &usize| match self.block(block).kind {
            Kind::Paragraph => self.text(&self.block(above).span).trim_end().ends_with([':', '：']),
            _ => !self.block(block).is_prose(),
        };
        let above = self.text_above(block).filter(opens_it);
        let leads = |&parent: &usize| {
            let text = self.text(&self.block(parent).span).trim_end().trim_end_matches(['*', '_']);
            !text.ends_with(['.', '。'])
        };
        above.into_iter().chain(self.outline.parents(block)).filter(leads).filter_map(|it| self.sentences(it).last())
    }

    /// The paragraph or item just above a block, in its section.
    pub fn text_above(&self, block: usize) -> Option<usize> {
        let above = (0..block).rev().take(COMMENTS_BETWEEN + 1).find(|&it| self.block(it).kind != Kind::Comment);
        let above = above.map(|it| if it == 1 && self.has_our_rule_under_its_caption() { 0 } else { it });
        above.filter(|&above| self.block(above).is_running_text())
    }

    /// In a file with no title, `fix` may have to write below the first line, which still leads into what follows.
    fn has_our_rule_under_its_caption(&self) -> bool {
        self.outline.blocks.len() > 2
            && self.is_ours(1)
            && self.text(&self.block(0).span).trim_end().ends_with([':', '：'])
    }

    /// What a block introduces: its list, its nested items, the fence below it.
    pub fn introduced_by(&self, block: usize) -> impl Iterator<Item = usize> {
        const MOST: usize = 24;
        let block = if block == 0 && self.has_our_rule_under_its_caption() { 1 } else { block };
        let follows = move |&next: &usize| {
            let shown_below = (!self.block(next).is_prose() || self.block(next).quoted)
                && (block + 1..next).all(|between| self.block(between).kind == Kind::Comment);
            shown_below || self.outline.parents(next).any(|parent| parent == block)
        };
        (block + 1..self.outline.blocks.len()).take(MOST).take_while(follows)
    }
}
