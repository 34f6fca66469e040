//! Where a sentence belongs, and in what form: a paragraph, an item of a bullet list, or a bullet under a numbered item.
//! A numbered list never gains an item, since other text may refer to its numbers.

use super::lines::{Gap, Slot};
use crate::fix::outline::{Kind, Outline};
use crate::source::Span;

/// The rule stays near the top, however long the introduction.
const OPENING_BLOCKS: usize = 5;
/// For a step more lines down a numbered list than this, a question is better within its item than above the list.
const NEAR_LINES: usize = 15;
/// After so many numbered steps of other work, a yes is stale.
const SEVERAL_STEPS: usize = 3;

/// For the standing rule: after the title and its introduction, and before any step. Where the file opens
/// with a step, as near the top as will do. The best comes first.
pub fn for_rule(outline: &Outline, first_step: usize) -> Vec<Slot> {
    let opening = outline.top_level().take_while(|&block| {
        let fits = match outline.kind(block) {
            Kind::Heading(level) => level == 1 && outline.blocks[block].previous.is_none_or(|it| outline.leads_in(it)),
            Kind::Paragraph | Kind::Quote | Kind::Html => true,
            _ => false,
        };
        fits && outline.blocks[block].span.end <= first_step
    });
    let ends_a_thought = |&block: &usize| {
        let shows = outline.blocks[block]
            .next
            .is_some_and(|next| matches!(outline.kind(next), Kind::Table | Kind::Code | Kind::List { ordered: false }));
        matches!(outline.kind(block), Kind::Heading(_)) || !(outline.leads_in(block) || shows)
    };
    // Where a file has no title and its first line must stay first, that line stands in for one.
    let is_a_caption = |&block: &usize| {
        let is_above_the_work = outline.leads_in(block) || outline.blocks[block].span.end <= first_step;
        matches!(outline.kind(block), Kind::Heading(2..) | Kind::Paragraph) && is_above_the_work
    };
    let with_its_code = |block: usize| {
        let is_shown = |&next: &usize| outline.kind(next) == Kind::Code && outline.blocks[next].span.end <= first_step;
        outline.blocks[block].next.filter(is_shown).filter(|_| outline.kind(block) == Kind::Paragraph).unwrap_or(block)
    };
    let caption = outline.top_level().take(1).filter(is_a_caption);
    let under_caption = caption.map(|block| paragraph_after(outline, with_its_code(block)));
    let mut slots: Vec<_> =
        opening.filter(ends_a_thought).take(OPENING_BLOCKS).map(|block| paragraph_after(outline, block)).collect();
    slots.reverse();
    let later = outline.top_level().filter(|&block| outline.blocks[block].span.end > first_step);
    let later = later.filter(ends_a_thought).take(OPENING_BLOCKS).map(|block| paragraph_after(outline, block));
    slots.into_iter().chain([at_top(outline)]).chain(under_caption).chain(later).collect()
}

/// After the author's checkpoint and whatever it introduces, if that is still before the step.
pub fn at_checkpoint(outline: &Outline, checkpoint: &Span, step: usize) -> Option<Slot> {
    let mut last = outside_quotes(outline, outline.at(checkpoint.end.saturating_sub(1))?);
    while let Some(next) = outline.blocks[last].next {
        let belongs =
            outline.leads_in(last) || matches!(outline.kind(next), Kind::Quote | Kind::List { ordered: false });
        if !belongs || matches!(outline.kind(next), Kind::Heading(_) | Kind::Rule) {
            break;
        }
        last = next;
    }
    let in_bullets =
        |&item: &usize| outline.blocks[item].parent.is_some_and(|it| outline.kind(it) == Kind::List { ordered: false });
    let last =
        outline.blocks[last].parent.filter(|_| outline.blocks[last].next.is_none()).filter(in_bullets).unwrap_or(last);
    (outline.blocks[last].span.end <= step).then(|| after(outline, last))
}

/// For a step that shares its block with its checkpoint ("Only if they agree, run…"): the author's question is just above.
pub fn right_before(outline: &Outline, step: usize) -> Option<Slot> {
    outline.ancestors(outside_quotes(outline, outline.at(step)?)).find_map(|block| before(outline, block))
}

/// Before a step and its lead-in, and then before each block that holds it.
pub fn before_step(outline: &Outline, step: usize) -> Vec<Slot> {
    let Some(block) = outline.at(step) else { return Vec::new() };
    let mut blocks: Vec<_> = outline.ancestors(outside_quotes(outline, block)).collect();
    blocks.sort_by_key(|&block| is_better_above_its_list(outline, block));
    let mut far_down = outline.ancestors(block).filter(|&it| is_far_down(outline, it));
    let mut in_its_item = far_down.find_map(|it| below_title(outline, it, step));
    let mut slots = Vec::new();
    for block in blocks {
        if outline.kind(block) == (Kind::List { ordered: true }) {
            slots.extend(in_its_item.take());
        }
        slots.extend(before(outline, block));
    }
    slots
}

fn is_far_down(outline: &Outline, item: usize) -> bool {
    let list = outline.blocks[item].parent.filter(|&it| outline.kind(it) == Kind::List { ordered: true });
    let above = list.map(|list| &outline.text[outline.blocks[list].span.start..outline.blocks[item].span.start]);
    above.is_some_and(|above| above.lines().nth(NEAR_LINES).is_some())
}

/// Within a numbered item that opens with a title and takes its step further down.
fn below_title(outline: &Outline, item: usize, step: usize) -> Option<Slot> {
    // Running text that ends in a colon stays with what it introduces.
    let is_title = |&first: &usize| !(outline.leads_in(first) && outline.text_of(first).trim_end().contains('\n'));
    let title = outline.blocks[item].last_child.map(|_| item + 1).filter(is_title)?;
    let work = outline.blocks[title].next.filter(|&it| outline.blocks[it].span.start <= step)?;
    Some(match outline.kind(work) {
        Kind::List { ordered: false } => {
            Slot { after: Some(end_of(outline, title)), gap: Gap::None, ..item_after(outline, work + 1) }
        }
        _ => after(outline, title),
    })
}

/// Among bullets, a question would read as one more option; among numbers, as a part of the item before.
fn is_better_above_its_list(outline: &Outline, block: usize) -> bool {
    let Some(list) = outline.blocks[block].parent else { return false };
    match outline.kind(list) {
        Kind::List { ordered: true } => true,
        Kind::List { ordered: false } => !outline.text_of(block)[1..].trim_start().starts_with("[ ] "),
        _ => false,
    }
}

/// The level of each heading within a span.
pub fn headings_within(outline: &Outline, span: Span) -> impl Iterator<Item = usize> {
    let blocks = outline.at(span.start).unwrap_or(0)..outline.at(span.end).unwrap_or(0);
    blocks.filter_map(|block| if let Kind::Heading(level) = outline.kind(block) { Some(level) } else { None })
}

/// Whether a whole section of other work lies between two steps, so that a yes to the first is no yes to the second.
pub fn has_stage_between(outline: &Outline, span: Span) -> bool {
    sections_opened(outline, span) > 1
}

/// Whether several whole numbered steps, as items or as sections, lie between a checkpoint and a step.
pub fn has_steps_between(outline: &Outline, span: Span) -> bool {
    let is_numbered =
        |&item: &usize| outline.blocks[item].parent.is_some_and(|it| outline.kind(it) == Kind::List { ordered: true });
    let is_passed = |item: usize| {
        let mut later = std::iter::successors(outline.blocks[item].next, |&it| outline.blocks[it].next);
        later.nth(SEVERAL_STEPS - 1).is_some_and(|it| outline.blocks[it].span.end <= span.end)
    };
    let around = outline.at(span.start).into_iter().flat_map(|block| outline.ancestors(block));
    around.filter(is_numbered).any(is_passed) || sections_opened(outline, span) > SEVERAL_STEPS
}

fn sections_opened(outline: &Outline, span: Span) -> usize {
    let levels: Vec<_> = headings_within(outline, span).collect();
    let top = levels.iter().min();
    levels.iter().filter(|&level| Some(level) == top).count()
}

fn outside_quotes(outline: &Outline, block: usize) -> usize {
    outline.ancestors(block).filter(|&block| outline.kind(block) == Kind::Quote).last().unwrap_or(block)
}

fn before(outline: &Outline, block: usize) -> Option<Slot> {
    let mut earlier = std::iter::successors(outline.blocks[block].previous, |&block| outline.blocks[block].previous);
    let found = earlier.find(|&block| matches!(outline.kind(block), Kind::Heading(_)) || !outline.leads_in(block));
    match found {
        Some(previous) => Some(after(outline, previous)),
        None => outline.blocks[block].parent.is_none().then(|| at_top(outline)),
    }
}

fn after(outline: &Outline, block: usize) -> Slot {
    let parent = outline.blocks[block].parent;
    match (outline.kind(block), parent.map(|parent| outline.kind(parent))) {
        (Kind::Item, Some(Kind::List { ordered: false })) => item_after(outline, block),
        (Kind::Item, _) => after(outline, outline.blocks[block].last_child.or(parent).unwrap_or(block)),
        (kind, Some(Kind::Item)) if parent.is_some_and(|item| !is_spaced(outline, item)) => {
            match outline.blocks[block].last_child.filter(|_| kind == Kind::List { ordered: false }) {
                Some(item) => item_after(outline, item),
                None => {
                    Slot { after: Some(end_of(outline, block)), prefix: indent(outline, block) + "- ", gap: Gap::None }
                }
            }
        }
        _ => paragraph_after(outline, block),
    }
}

fn item_after(outline: &Outline, item: usize) -> Slot {
    let start = outline.blocks[item].span.start;
    let (bullet, rest) = outline.text_of(item).split_at(1);
    let text = rest.trim_start_matches([' ', '\t']);
    let space = Some(&rest[..rest.len() - text.len()]).filter(|space| !space.is_empty()).unwrap_or(" ");
    let checkbox = if text.starts_with("[ ] ") { "[ ] " } else { "" };
    let gap = if is_spaced(outline, item) { Gap::Above } else { Gap::None };
    Slot {
        after: Some(end_of(outline, item)),
        prefix: format!("{}{bullet}{space}{checkbox}", margin(outline, start)),
        gap,
    }
}

fn paragraph_after(outline: &Outline, block: usize) -> Slot {
    let end = end_of(outline, block);
    let is_closed = matches!(outline.kind(block), Kind::Heading(_) | Kind::Code | Kind::Rule);
    let gap = if is_closed && !blank_follows(outline, end) { Gap::Below } else { Gap::Above };
    Slot { after: Some(end), prefix: indent(outline, block), gap }
}

fn at_top(outline: &Outline) -> Slot {
    let after = outline.text[..outline.body_start]
        .trim_end()
        .char_indices()
        .next_back()
        .map(|(last, _)| outline.line_end(last));
    let gap = if after.is_some_and(|end| blank_follows(outline, end)) { Gap::Above } else { Gap::Below };
    Slot { after, prefix: String::new(), gap }
}

fn end_of(outline: &Outline, block: usize) -> usize {
    // A list's own span may run on over the link definitions that follow it.
    let last = std::iter::successors(Some(block), |&block| outline.blocks[block].last_child).last().unwrap_or(block);
    outline.line_end(outline.blocks[last].span.end)
}

fn blank_follows(outline: &Outline, line_end: usize) -> bool {
    outline.text[line_end..].lines().nth(1).is_none_or(|line| line.trim().is_empty())
}

/// Whether the author sets blank lines between this item and its neighbours.
fn is_spaced(outline: &Outline, item: usize) -> bool {
    let block = &outline.blocks[item];
    let upper = if block.next.is_some() { Some(item) } else { block.previous };
    upper.is_some_and(|upper| blank_follows(outline, end_of(outline, upper)))
}

/// The indentation at which a block's siblings start.
fn indent(outline: &Outline, block: usize) -> String {
    let first_child = outline.blocks[block].parent.map(|parent| parent + 1);
    first_child.map_or_else(String::new, |first| margin(outline, outline.blocks[first].span.start))
}

/// White space as wide as what stands before an offset on its line.
fn margin(outline: &Outline, offset: usize) -> String {
    outline.text[outline.line_start(offset)..offset].chars().map(|it| if it == '\t' { it } else { ' ' }).collect()
}
