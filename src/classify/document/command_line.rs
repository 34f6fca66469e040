//! The command line that a step stands in. A hook is handed all of it, so one anchored at `^rm` misses `cd x && rm y`.

use super::{Step, Variation};
use crate::classify::command::ToolCall;

/// How far a line is followed on each side of its step.
const REACH: usize = 4096;
const OPERATORS: [char; 3] = ['&', '|', ';'];

/// None where the step's call is all of it. `text` is that of the step's file.
pub fn around(step: &Step, text: &str) -> Option<ToolCall> {
    // The call is then a whole fence already.
    if step.variants.iter().any(|(how, _)| *how == Variation::LineAlone) {
        return None;
    }
    let ToolCall::Shell { dialect, command } = step.call.as_ref()? else { return None };
    let span = &step.place.span;
    let before = text.get(text.ceil_char_boundary(span.start.saturating_sub(REACH))..span.start)?;
    let after = text.get(span.end..text.floor_char_boundary(span.end + REACH))?;
    let (before, after) = if step.inline { whole_script(before, after) } else { whole_line(step, before, after) };
    let holds_them = command.contains(before.trim()) && command.contains(after.trim());
    (!holds_them).then(|| ToolCall::Shell { dialect: *dialect, command: [before, command, after].concat() })
}

/// The client runs inline shell whole.
fn whole_script<'a>(before: &'a str, after: &'a str) -> (&'a str, &'a str) {
    let (before, after) = between(&['`'], before, after);
    (before.trim_start_matches('!').trim_start(), after.trim_end())
}

fn whole_line<'a>(step: &Step, before: &'a str, after: &'a str) -> (&'a str, &'a str) {
    let continues = |line: &str| step.fenced && line.trim_end_matches([' ', '\r']).ends_with(['\\', '&', '|']);
    let start = before.rmatch_indices('\n').find(|(at, _)| !continues(&before[..*at])).map_or(0, |(at, _)| at + 1);
    let end = after.match_indices('\n').find(|(at, _)| !continues(&after[..*at])).map_or(after.len(), |(at, _)| at);
    let (before, after) = (&before[start..], &after[..end]);
    let edges: &[char] = match before.matches('`').count() % 2 {
        _ if step.fenced => &[],
        1 => &['`'],
        // Outside code, a bar ends a table's cell.
        _ => &['`', '|'],
    };
    let (before, after) = between(edges, before, after);
    let before = before.trim_start_matches([' ', '\t', '>']).trim_start_matches("$ ");
    let after = after.split(" #").next().unwrap_or_default().trim_end();
    // Other words beside a command are a label or a remark.
    if before.contains(OPERATORS) || before.ends_with("$(") {
        (before, after)
    } else {
        ("", if after.trim_start_matches([' ', '\\', '\r', '\n']).starts_with(OPERATORS) { after } else { "" })
    }
}

fn between<'a>(edges: &[char], before: &'a str, after: &'a str) -> (&'a str, &'a str) {
    (before.rsplit(edges).next().unwrap_or_default(), after.split(edges).next().unwrap_or_default())
}
