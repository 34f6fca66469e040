//! The words of a step's call.

use crate::classify::command::{self, Context, Invocation, ToolCall};
use crate::classify::document::Step;
use crate::enforce;
use crate::paths::file_name;
use crate::secrets::masked;
use crate::text::is_plain;

/// Programs that say nothing of a call without the script or task that follows them.
pub const INTERPRETERS: [&str; 14] = [
    "bash", "sh", "zsh", "pwsh", "python", "python3", "node", "tsx", "ts-node", "deno", "ruby", "perl", "php", "source",
];

/// The simple command, as the document has it, that leads to a step's effect.
pub fn invocation(step: &Step, context: &Context) -> Option<Invocation> {
    let mut invocations = command::analyze(step.call.as_ref()?, context).invocations;
    let own = |it: &Invocation| {
        step.effect.chain.is_empty()
            && it.words.first() == step.effect.words.first()
            && step.effect.words.starts_with(&it.words)
    };
    let overlap = |it: &Invocation| {
        it.span.end.min(step.effect.span.end).saturating_sub(it.span.start.max(step.effect.span.start))
    };
    let around = || {
        (0..invocations.len()).filter(|&at| overlap(&invocations[at]) > 0).max_by_key(|&at| overlap(&invocations[at]))
    };
    // The effect's span lies in the text of its whole fence, of which the call may be a single line.
    let only = (invocations.len() == 1).then_some(0);
    let index = only.or_else(|| invocations.iter().position(own)).or_else(around)?;
    Some(invocations.swap_remove(index))
}

/// The words of that command, from its program or script on.
pub fn written_words(step: &Step, context: &Context) -> Vec<String> {
    let is_direct = step.effect.chain.is_empty()
        && step.effect.words.first().is_some_and(|program| step.place.excerpt.starts_with(program.as_str()));
    let outer = if is_direct { None } else { invocation(step, context) };
    let mut words = outer.map_or_else(|| step.effect.words.clone(), |it| it.words);
    if words.first().is_some_and(|program| INTERPRETERS.contains(&file_name(program))) {
        let script = words.iter().skip(1).position(|word| !word.starts_with('-') && word.contains(['.', '/']));
        words.drain(..script.map_or(0, |at| at + 1));
    }
    words
}

pub fn is_subcommand(word: &str) -> bool {
    is_plain(word)
        && word.starts_with(|it: char| it.is_ascii_lowercase() || it == '+')
        && !word.contains(['/', '.', '='])
}

/// Whether a word stands in the document as itself: it fills no placeholder, and holds no secret.
pub fn is_literal(step: &Step, word: &str) -> bool {
    let text = masked(&step.place.excerpt);
    let in_placeholder = |at: usize| text[..at].ends_with(['<', '{', '[', '$']);
    is_plain(word) && text.match_indices(word).any(|(at, _)| !in_placeholder(at))
}

pub fn is_destructive(call: &ToolCall, context: &Context) -> bool {
    !command::analyze(call, context).effects.is_empty()
}

/// Whether the guard, which has only the call to go by, would see no harm in it.
pub fn escapes_guard(step: &Step, call: &ToolCall, context: &Context) -> bool {
    let mut calls = [call].into_iter().chain(enforce::with_plain_values(&step.variants));
    calls.all(|call| may_escape_guard(step, call, context))
}

/// Whether it would see none with the words of the step's placeholders, which a real value may share.
pub fn may_escape_guard(step: &Step, call: &ToolCall, context: &Context) -> bool {
    enforce::seen_by_guard(call, &step.effect, context).next().is_none()
}
