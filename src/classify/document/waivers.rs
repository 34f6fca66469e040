//! `<!-- skill-audit: ignore CHECK -- reason -->`, and the block that it silences. `ignore-file` silences the file.

use super::Waiver;
use super::page::Page;
use crate::parse::markdown::Kind;
use crate::source::Span;

pub fn find(page: &Page) -> Vec<Waiver> {
    let text = &page.source.text;
    let (mut searched, mut passed) = (0, 0);
    let waiver = |start: usize| {
        if start < searched {
            return None;
        }
        let directive = strip_word(&text[start + "<!--".len()..], "skill-audit")?.trim_start().strip_prefix(':')?;
        let directive = strip_word(directive, "ignore")?;
        let file_wide = strip_word(directive, "-file");
        let directive = file_wide.unwrap_or(directive);
        let length = directive.find("-->");
        searched = length.map_or(text.len(), |length| text.len() - directive.len() + length + "-->".len());
        let directive = &directive[..length?];
        let (checks, reason) =
            ["--", "—", "–"].iter().find_map(|it| directive.split_once(it)).unwrap_or((directive, ""));
        Some(Waiver {
            place: page.source.place(start..searched),
            checks: checks
                .split(|c: char| c == ',' || c.is_whitespace())
                .filter(|it| !it.is_empty())
                .map(str::to_lowercase)
                .collect(),
            reason: reason.trim().into(),
            target: target(page, start..searched, &mut passed)
                .map(|block| file_wide.map_or(block, |_| 0..text.len()))?,
            file_wide: file_wide.is_some(),
        })
    };
    memchr::memmem::find_iter(text.as_bytes(), "<!--").filter_map(waiver).collect()
}

fn strip_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (head, rest) = text.trim_start().split_at_checked(word.len())?;
    head.eq_ignore_ascii_case(word).then_some(rest)
}

/// None where the comment is only shown, in code. `passed` is where the last search past comments ended.
fn target(page: &Page, comment: Span, passed: &mut usize) -> Option<Span> {
    let blocks = &page.outline.blocks;
    let own = blocks.partition_point(|block| block.span.start <= comment.start).checked_sub(1)?;
    let pieces = page.outline.pieces(&blocks[own]);
    if pieces.get(pieces.partition_point(|it| it.end <= comment.start)).is_some_and(|it| it.contains(&comment.start)) {
        return None;
    }
    let Some(next) = (own.max(*passed)..blocks.len()).find(|&index| blocks[index].kind != Kind::Comment) else {
        *passed = blocks.len();
        return Some(comment.end..comment.end);
    };
    *passed = next;
    let span = match blocks[next].kind {
        Kind::Cell { row } if next == own => {
            let cells = blocks[row..].iter().take_while(|cell| cell.kind == Kind::Cell { row });
            blocks[row].span.start..cells.last()?.span.end
        }
        _ if next == own => blocks[own].span.clone(),
        _ => blocks[next].span.start..blocks[next].extent,
    };
    // "Run:" and its fence are one step.
    let fence = blocks.get(next + 1).filter(|it| blocks[next].is_prose() && matches!(it.kind, Kind::Code { .. }));
    Some(span.start..fence.map_or(span.end, |fence| fence.span.end.max(span.end)))
}
