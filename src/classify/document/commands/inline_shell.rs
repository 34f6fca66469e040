//! `` !`command` `` and `!` fences, which run as the skill loads, whatever the text around them says.

use super::{Page, Reader, Steps, shifted};
use crate::classify::command::{self, Context, Dialect, ToolCall};

pub fn find(page: &Page, context: &Context, steps: &mut Steps) {
    let text = &page.source.text;
    let first = steps.found.len();
    let body = page.outline.blocks.first().map_or(text.len(), |block| block.span.start);
    for bang in memchr::memchr_iter(b'!', &text.as_bytes()[body..]).map(|at| body + at) {
        let (before, after) = (&text[..bang], &text[bang + 1..]);
        let span = if before.ends_with("```") && after.starts_with(['\r', '\n', ' ']) {
            after.find("```").map(|end| bang + 1..bang + 1 + end)
        } else if after.starts_with('`') && before.chars().next_back().is_none_or(char::is_whitespace) {
            after[1..].find('`').map(|end| bang + 2..bang + 2 + end)
        } else {
            None
        };
        let Some(span) = span else { continue };
        let block = page.outline.blocks.partition_point(|block| block.span.start <= bang).saturating_sub(1);
        let mut reader = Reader::new(page, context, block, steps);
        let command = page.text(&span);
        // No sieve here: this text is certain to run, however it is spelt.
        let analysis = command::analyze(&ToolCall::Shell { dialect: Dialect::Posix, command: command.into() }, context);
        reader.unreadable(span.clone(), analysis.unreadable);
        for effect in analysis.effects {
            reader.add(command, Dialect::Posix, shifted(&effect.span, span.start), effect);
        }
    }
    steps.found[first..].iter_mut().for_each(|(_, step)| step.inline = true);
}
