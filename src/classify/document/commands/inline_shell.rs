//! `` !`command` `` and `!` fences, which run as the skill loads, whatever the text around them says.

use super::{Page, Reader, Steps, shifted};
use crate::classify::command::{self, Context, Dialect, ToolCall};
use crate::source::Span;

/// `body` is where the client takes the body to start.
pub fn find(page: &Page, body: usize, context: &Context, steps: &mut Steps) {
    let text = &page.source.text[body..];
    let first = steps.found.len();
    let mut spans: Vec<_> = fences(text).chain(quoted(text)).map(|span| shifted(&span, body)).collect();
    spans.sort_by_key(|span| span.start);
    for span in spans {
        let block = page.outline.blocks.partition_point(|block| block.span.start <= span.start).saturating_sub(1);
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

/// The client searches the raw text, so whatever follows the `!` is part of the command.
fn fences(text: &str) -> impl Iterator<Item = Span> {
    let mut read = 0;
    std::iter::from_fn(move || {
        let start = read + memchr::memmem::find(&text.as_bytes()[read..], b"```!")? + 4;
        let end = start + text[start..].find("```")?;
        read = end + 3;
        Some(start..end)
    })
}

fn quoted(text: &str) -> impl Iterator<Item = Span> {
    // White space, as JavaScript has it.
    let is_space = |letter: char| letter == '\u{feff}' || (letter.is_whitespace() && letter != '\u{85}');
    let mut closers = code_span_ends(text).peekable();
    let mut read = 0;
    memchr::memmem::find_iter(text.as_bytes(), b"!`").filter_map(move |bang| {
        if bang < read || !text[..bang].chars().next_back().is_none_or(is_space) {
            return None;
        }
        while closers.next_if(|&tick| tick < bang).is_some() {}
        if closers.peek() == Some(&(bang + 1)) {
            return None;
        }
        let end = bang + 2 + text[bang + 2..].find('`')?;
        read = end;
        Some(bang + 2..end)
    })
}

/// The backticks that close a code span on one line. A span that follows a `!` or a backtick hides nothing.
fn code_span_ends(text: &str) -> impl Iterator<Item = usize> {
    let mut open = None;
    memchr::memchr2_iter(b'`', b'\n', text.as_bytes()).filter(move |&at| {
        let is_tick = text.as_bytes()[at] == b'`';
        let closed = open.take().filter(|&start| is_tick && start + 1 < at);
        open = (is_tick && closed.is_none()).then_some(at);
        closed.is_some_and(|start| !text[..start].ends_with(['!', '`']))
    })
}
