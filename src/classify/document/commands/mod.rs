//! Steps that are commands or scripts.

mod bare;
mod described;
mod fenced;
mod inline_shell;
pub mod on_server;
mod programs;
mod quoted;
mod sieve;

pub use sieve::opens_a_command;

use super::fence::{self, Content};
use super::page::Page;
use super::purpose::QuietCall;
use super::{Form, Step, Steps, Variation, placeholders, tools};
use crate::classify::command::{self, Analysis, Basis, Context, Dialect, Effect, Invocation, InvocationKind, ToolCall};
use crate::claude::tools::MCP_PREFIX;
use crate::parse::frontmatter::Frontmatter;
use crate::parse::shell;
use crate::source::{Span, Unreadable};

/// A longer fence is never given whole as the call of one of its steps.
const LONGEST_CALL: usize = 4096;

pub fn find(page: &Page, frontmatter: &Frontmatter, context: &Context, steps: &mut Steps) {
    let is_invocable = page.file.is_invocable();
    let first_inline = steps.found.len();
    if is_invocable {
        inline_shell::find(page, frontmatter.client_body_start(), context, steps);
    }
    let first_written = steps.found.len();
    for (block, it) in page.blocks() {
        let mut reader = Reader::new(page, context, block, steps);
        match fence::content(page, block) {
            Some(content @ Content::Commands(dialect)) => reader.fence(content, dialect),
            Some(Content::Mixed) => reader.fence(Content::Mixed, Dialect::Posix),
            Some(Content::Other) if is_invocable => reader.program(),
            None if it.is_prose() => {
                reader.code_spans();
                reader.bare();
            }
            _ => {}
        }
    }
    let mut written = steps.found.split_off(first_written);
    written.retain(|(_, step)| !overlaps(&steps.found[first_inline..], |(_, it)| &it.place.span, &step.place.span));
    steps.found.extend(written);
}

/// The effects of a command or a tool quoted in a code span.
pub fn quoted(page: &Page, code: &Span, context: &Context) -> Vec<Effect> {
    let text = page.text(code);
    if text.starts_with(MCP_PREFIX) {
        return command::analyze(&tools::call_of(text), context).effects;
    }
    analyze(text, dialect_of(text), context).effects
}

pub fn dialect_of(code: &str) -> Dialect {
    let first = code.split_whitespace().next().unwrap_or_default();
    if ["DROP", "TRUNCATE", "DELETE", "UPDATE", "ALTER"].contains(&first) {
        Dialect::Sql
    } else if shell::begins_as_powershell(code) {
        Dialect::PowerShell
    } else {
        Dialect::Posix
    }
}

fn analyze(text: &str, dialect: Dialect, context: &Context) -> Analysis {
    if !sieve::could_matter(text, context) {
        return Analysis::default();
    }
    command::analyze(&ToolCall::Shell { dialect, command: text.into() }, context)
}

pub fn is_a_script(call: &Invocation) -> bool {
    matches!(call.kind, InvocationKind::ReadScript | InvocationKind::UnreadScript)
}

/// "Graceful shutdown timeout" is no command. One that is a common word and takes no subcommand is known only by an
/// option, a time, a program that starts it, or by standing alone.
fn is_a_noun(text: &str, effect: &Effect) -> bool {
    let is_an_argument =
        |word: &String| word == "now" || word.starts_with(|c: char| "-/+".contains(c) || c.is_ascii_digit());
    let is_started = |first: &str| ["sudo", "doas", "ssh"].contains(&first);
    effect.operation == "machine.shutdown"
        && effect.chain.is_empty()
        && effect.words.first().is_some_and(|it| ["shutdown", "reboot", "halt"].contains(&it.as_str()))
        && !effect.words.iter().any(is_an_argument)
        && text.split_once(' ').is_some_and(|(first, _)| !is_started(first))
}

/// Whether a span meets any of `sorted`.
fn overlaps<T>(sorted: &[T], span_of: impl Fn(&T) -> &Span, span: &Span) -> bool {
    sorted
        .get(sorted.partition_point(|it| span_of(it).end <= span.start))
        .is_some_and(|it| span_of(it).start < span.end)
}

fn shifted(span: &Span, by: usize) -> Span {
    span.start + by..span.end + by
}

/// Reads one block.
struct Reader<'a> {
    page: &'a Page<'a>,
    context: &'a Context<'a>,
    block: usize,
    steps: &'a mut Steps,
}

impl<'a> Reader<'a> {
    fn new(page: &'a Page<'a>, context: &'a Context<'a>, block: usize, steps: &'a mut Steps) -> Self {
        Self { page, context, block, steps }
    }

    fn unreadable(&mut self, span: Span, reason: Option<String>) {
        self.steps.unreadable.extend(reason.map(|reason| Unreadable { place: self.page.source.place(span), reason }));
    }

    fn note_quiet_call(&mut self, text: &str, dialect: Dialect, span: Span, call: &Invocation) {
        let Some(quiet_calls) = &mut self.steps.quiet_calls else { return };
        let command = placeholders::fill(&text[call.span.clone()]);
        quiet_calls.push(QuietCall { block: self.block, span, invocation: call.clone(), dialect, command });
    }

    fn add(&mut self, text: &str, dialect: Dialect, span: Span, effect: Effect) {
        let by_script = !effect.chain.is_empty() || matches!(effect.basis, Basis::ScriptName | Basis::Text);
        self.add_as(if by_script { Form::Script } else { Form::Command }, text, dialect, span, effect);
    }

    fn add_as(&mut self, form: Form, text: &str, dialect: Dialect, mut span: Span, mut effect: Effect) {
        // The shell's reader takes the bracket of a remark, as in `git push (when green)`, for a word.
        if let Some(command) = text[effect.span.clone()]
            .strip_suffix('(')
            .filter(|it| self.page.text(&span).ends_with('(') && it.ends_with(' '))
        {
            let bracket = effect.span.len() - command.trim_end().len();
            (span.end, effect.span.end) = (span.end.saturating_sub(bracket).max(span.start), effect.span.end - bracket);
            effect.words.pop_if(|word| word == "(");
        }
        // A statement ends with its last word, which may stand in a placeholder.
        span.end += usize::from(dialect == Dialect::Sql && self.page.source.text[span.end..].starts_with('>'));
        let is_repeat =
            |(_, last): &(usize, Step)| last.place.span == span && last.effect.operation == effect.operation;
        if self.steps.found.last().is_some_and(is_repeat) {
            return;
        }
        let call = |command: String| ToolCall::Shell { dialect, command };
        let (command, line) = self.command(text, dialect, &effect);
        let (filled, plain) = (placeholders::fill(command), placeholders::fill_plainly(command));
        let alone = line.filter(|line| *line != command).map(|it| (Variation::LineAlone, call(placeholders::fill(it))));
        let plain = (plain != filled).then(|| (Variation::PlainValues, call(plain)));
        let step = Step::new(self.page.source.place(span), form, effect, Some(call(filled)));
        self.steps.found.push((self.block, Step { variants: alone.into_iter().chain(plain).collect(), ..step }));
    }

    /// The step's own command. Where that depends on the rest (a variable, a pipe, a heredoc), all of `text`, and the
    /// statement that the command stands in.
    fn command<'t>(&self, text: &'t str, dialect: Dialect, effect: &Effect) -> (&'t str, Option<&'t str>) {
        let own = text[effect.span.clone()].trim();
        let is_all = effect.span.len() == text.trim().len();
        if effect.basis == Basis::Text || is_all || text.len() > LONGEST_CALL {
            return (own, None);
        }
        let alone = command::analyze(&ToolCall::Shell { dialect, command: placeholders::fill(own) }, self.context);
        if alone.effects.iter().any(|it| it.operation == effect.operation) {
            return (own, None);
        }
        let met = whole_statements(text).filter(|it| it.start < effect.span.end && effect.span.start < it.end);
        (text.trim(), met.reduce(|first, last| first.start..last.end).map(|span| text[span].trim()))
    }
}

/// The statements of a text, each with its heredoc and the rest of a quotation that it leaves open.
fn whole_statements(text: &str) -> impl Iterator<Item = Span> {
    let mut statements = sieve::statements(text);
    std::iter::from_fn(move || {
        let mut span = statements.next()?;
        let after =
            text[span.clone()].split_once("<<").map_or("", |(_, it)| it.trim_start_matches(['-', ' ', '\'', '"']));
        let delimiter = after.split(|next: char| !next.is_alphanumeric() && next != '_').next().unwrap_or_default();
        if !delimiter.is_empty() {
            span.end = statements.find(|it| text[it.clone()].trim() == delimiter).map_or(text.len(), |it| it.end);
        }
        while text[span.clone()].matches('"').count() % 2 == 1
            && let Some(next) = statements.next()
        {
            span.end = next.end;
        }
        Some(span)
    })
}
