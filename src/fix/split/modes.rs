//! Sections of which a run takes only one, so that they cannot be cut as one sequence.

use crate::fix::outline::{Kind, Outline};
use crate::lexicon::{Cue, Sentence};
use crate::source::Span;

struct Section<'a> {
    title: &'a str,
    level: usize,
    heading: Span,
    /// A cut lies below the heading.
    is_cut: bool,
    has_own_list: bool,
}

/// The titles of a mode that is cut and of a later one, which would end up behind that cut.
pub fn cut_across<'a>(outline: &Outline<'a>, cuts: &[usize]) -> Option<[&'a str; 2]> {
    let sections = sections(outline, cuts);
    sections.iter().enumerate().filter(|(_, section)| section.is_cut).find_map(|(index, section)| {
        let within_parent = sections[index + 1..].iter().take_while(|later| later.level >= section.level);
        let mut siblings = within_parent.filter(|later| later.level == section.level);
        siblings.find(|later| are_modes([section, later], outline)).map(|later| [section.title, later.title])
    })
}

/// "Option A" and "Option B", "Mode: Note" and "Mode: Publish", or two procedures that each have their own stop.
fn are_modes(pair: [&Section; 2], outline: &Outline) -> bool {
    let has = |section: &Section, cue| {
        Sentence::split(outline.text, section.heading.clone(), &[]).iter().any(|it| it.has(cue))
    };
    let is_in_order = pair.iter().any(|it| is_numbered(it.title) || has(it, Cue::Sequence));
    let [label, other_label] = pair.map(|it| it.title.split_once([':', '：']).map(|(label, _)| label));
    let are_alike = (label.is_some() && label == other_label) || pair.iter().all(|it| it.is_cut && it.has_own_list);
    pair.iter().all(|it| has(it, Cue::Alternative)) || (are_alike && !is_in_order)
}

pub fn is_numbered(title: &str) -> bool {
    title.chars().take(10).any(|it| it.is_numeric() || "一二三四五六七八九十".contains(it))
}

fn sections<'a>(outline: &Outline<'a>, cuts: &[usize]) -> Vec<Section<'a>> {
    let blocks: Vec<_> = outline.top_level().collect();
    let section = |(index, &block): (usize, &usize)| {
        let Kind::Heading(level) = outline.kind(block) else { return None };
        let is_inside = |&&later: &&usize| !matches!(outline.kind(later), Kind::Heading(it) if it <= level);
        let mut body = blocks[index + 1..].iter().take_while(is_inside);
        let title = outline.text_of(block).trim_start_matches(['#', ' ']);
        let end = outline.blocks[block].span.end;
        let below = end..body.clone().last().map_or(end, |&last| outline.blocks[last].span.end);
        Some(Section {
            title,
            level,
            heading: end - title.len()..end,
            is_cut: cuts.iter().any(|cut| below.contains(cut)),
            has_own_list: body.any(|&it| outline.kind(it) == Kind::List { ordered: true }),
        })
    };
    blocks.iter().enumerate().filter_map(section).collect()
}
