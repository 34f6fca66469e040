//! The places where a document tells the agent to get a person's go-ahead.

mod reading;
mod scope;

pub use reading::stop_in;

use super::Checkpoint;
use super::actions::Actions;
use super::fence;
use super::page::Page;
use crate::classify::command::Context;
use crate::claude::tools::ASK_TOOL;
use crate::lexicon::{Cue, Sentence, Sought};
use crate::parse::markdown::{Block, Kind};

/// How many blocks back an "on approval" can point.
const RECALLED_WITHIN: usize = 8;

/// A checkpoint, with what is needed to tell which steps it covers.
pub struct Found {
    pub checkpoint: Checkpoint,
    pub block: usize,
    pub sentence: Sentence,
    /// Of the word that makes the sentence a checkpoint.
    pub offset: usize,
    /// The actions that it speaks of.
    pub named: Actions,
    /// It holds back whatever comes next in its workflow.
    pub halts: bool,
    /// A later block that says "once they approve", and so carries it into its own workflow.
    pub recalled_in: Option<usize>,
    pub is_about_something_harmless: bool,
    /// The actions, among the commands shown just above it, that it is about.
    pub looks_back: Actions,
}

pub fn find(page: &Page, context: &Context) -> Vec<Found> {
    let tool_mentions: Vec<_> = memchr::memmem::find_iter(page.source.text.as_bytes(), ASK_TOOL).collect();
    let finder = |block| Finder { page, context, block, tool_mentions: &tool_mentions };
    let in_block = |(index, block): (usize, &Block)| match fence::content(page, index) {
        None if block.is_prose() => finder(index).in_prose(),
        None => Vec::new(),
        Some(content) => finder(index).in_code(content),
    };
    let mut found: Vec<Found> = page.blocks().flat_map(in_block).collect();

    // "Stop at every gate and use AskUserQuestion" says what each place marked as a gate is, and how it is asked.
    let gate_rules = found.iter().filter(|it| page.has(it.block, Cue::EveryGate));
    if let Some(kind) = gate_rules.map(|rule| rule.checkpoint.kind).max() {
        for (block, _) in page.blocks() {
            let label = page
                .sentences_for(block, Sought::GateLabel)
                .next()
                .and_then(|_| page.sentences(block).first())
                .filter(|first| first.has(Cue::GateLabel));
            found.extend(label.map(|label| finder(block).found(label, label.span.start, false)));
        }
        found.sort_by_key(|it| it.checkpoint.place.span.start);
        let gates = found.iter_mut().map(|it| &mut it.checkpoint).filter(|it| it.phase_gate);
        gates.for_each(|gate| gate.kind = gate.kind.max(kind));
    }
    // What stands under a gate's heading spells that one gate out.
    let mut gate = None;
    for it in &mut found {
        let block = page.block(it.block);
        if block.kind == Kind::Heading && it.checkpoint.phase_gate {
            gate = Some((block.section, it.checkpoint.kind));
        } else if let Some((_, kind)) = gate.filter(|&(section, _)| section == block.section) {
            (it.checkpoint.kind, it.checkpoint.phase_gate) = (it.checkpoint.kind.max(kind), false);
        }
    }
    found.dedup_by(|next, last| {
        // A heading only announces the checkpoint below it, and "on approval" only recalls the one above it.
        let is_announced = page.block(last.block).kind == Kind::Heading && !last.checkpoint.phase_gate;
        if is_announced && page.block(last.block).section == page.block(next.block).section && next.halts {
            std::mem::swap(next, last);
            return true;
        }
        if next.block <= last.block + RECALLED_WITHIN && last.halts && next.sentence.has(Cue::Afterwards) {
            last.recalled_in = Some(next.block);
            return true;
        }
        let shares_a_line = last.checkpoint.place.line() == next.checkpoint.place.line();
        if shares_a_line {
            last.absorb(next);
        }
        shares_a_line
    });
    found
}

impl Found {
    fn absorb(&mut self, other: &Self) {
        let (mine, theirs) = (&mut self.checkpoint, &other.checkpoint);
        mine.kind = mine.kind.max(theirs.kind);
        mine.about |= theirs.about;
        mine.reaches_other_files |= theirs.reaches_other_files;
        mine.standing |= theirs.standing;
        mine.phase_gate = (mine.phase_gate || theirs.phase_gate) && !mine.standing;
        self.named |= other.named;
        self.is_about_something_harmless &= other.is_about_something_harmless;
        self.halts |= other.halts;
        self.looks_back |= other.looks_back;
    }
}

struct Finder<'a> {
    page: &'a Page<'a>,
    context: &'a Context<'a>,
    block: usize,
    /// Every offset of the ask tool's name in the file.
    tool_mentions: &'a [usize],
}
