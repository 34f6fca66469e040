//! Whether a block stands where a document gives steps to take.

use super::page::Page;
use crate::lexicon::Cue;
use crate::parse::markdown::Block;

/// A file of so few blocks is one instruction.
const SHORT_FILE: usize = 16;

/// Outside a numbered list or a step's section, an imperative is nearly always advice or a summary.
pub fn is_in_a_procedure(page: &Page, block: usize) -> bool {
    let is_all_there_is = is_short(page) && page.block(block).is_running_text();
    is_laid_out_as_a_step(page, block) || is_all_there_is
}

pub fn is_laid_out_as_a_step(page: &Page, block: usize) -> bool {
    page.is_in_a_numbered_item(block) || is_under_a_step(page, block)
}

pub fn is_under_a_step(page: &Page, block: usize) -> bool {
    page.subheadings(block).any(|heading| page.has(heading, Cue::Sequence) || page.has(heading, Cue::Procedure))
}

/// Comments and lines that end in one do not count, so that a waiver or `fix` changes nothing.
pub fn is_short(page: &Page) -> bool {
    let counts = |(_, block): &(usize, &Block)| !page.text(&block.span).trim_end().ends_with("-->");
    page.blocks().filter(counts).nth(SHORT_FILE).is_none()
}

pub fn is_under_a_numbered_heading(page: &Page, block: usize) -> bool {
    page.subheadings(block).any(|heading| page.has(heading, Cue::Sequence))
}
