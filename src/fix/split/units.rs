//! The pieces of a skill that a cut never goes through.

use std::iter::successors;

use crate::fix::outline::{Kind, Outline};
use crate::source::Span;

/// A top-level block, or an item of a top-level numbered list with all that belongs to it.
pub struct Unit {
    /// Its first block.
    pub block: usize,
    /// Whole lines, up to the next unit.
    pub span: Span,
    /// Context that every part needs, as opposed to work that one part does.
    pub shared: bool,
}

pub fn of(outline: &Outline) -> Vec<Unit> {
    let items_or_block = |block: usize| {
        let is_numbered = outline.kind(block) == Kind::List { ordered: true };
        successors(Some(block + usize::from(is_numbered)), move |&it| outline.blocks[it].next.filter(|_| is_numbered))
    };
    let blocks: Vec<_> = outline.top_level().flat_map(items_or_block).collect();
    let mut units: Vec<Unit> = Vec::new();
    let mut at = 0;
    while let Some(&block) = blocks.get(at) {
        let start = outline.line_start(outline.blocks[block].span.start);
        if let Some(previous) = units.last_mut() {
            previous.span.end = start;
        }
        units.push(Unit { block, span: start..outline.text.len(), shared: false });
        at += 1 + if outline.kind(block) == Kind::Item { unindented(outline, &blocks[at..]) } else { 0 };
    }
    units
}

/// How many blocks after an item are its own, though their author did not indent them: all up to the item that carries
/// the numbers on or, after the last item, the code that follows and whatever is introduced.
fn unindented(outline: &Outline, from_item: &[usize]) -> usize {
    let is_loose = |block: &&usize| !matches!(outline.kind(**block), Kind::Item | Kind::Heading(_) | Kind::Rule);
    let loose = from_item[1..].iter().take_while(is_loose).count();
    let carries_on = |&next: &usize| outline.kind(next) == Kind::Item && number(outline, next) > Some(1);
    if from_item.get(loose + 1).is_some_and(carries_on) {
        return loose;
    }
    let introduces = |block: usize| outline.leads_in(outline.blocks[block].last_child.unwrap_or(block));
    let belongs = |pair: &&[usize]| outline.kind(pair[1]) == Kind::Code || introduces(pair[0]);
    from_item[..=loose].windows(2).take_while(belongs).count()
}

fn number(outline: &Outline, item: usize) -> Option<usize> {
    outline.text_of(item).split(['.', ')']).next()?.parse().ok()
}
