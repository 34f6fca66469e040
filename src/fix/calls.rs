//! The words of a step's call, and the policy entry that names it.

use crate::classify::command::{self, Basis, Context, Invocation, ToolCall};
use crate::classify::document::Step;
use crate::policy::Target;

/// How many words after a program can be its subcommand.
const SUBCOMMAND_WORDS: usize = 2;
/// Options that turn a preview into the real thing. An entry that names one leaves the preview alone.
const GO_OPTIONS: [&str; 8] =
    ["--apply", "--commit", "--delete", "--deploy", "--execute", "--live", "--publish", "--send"];
/// Programs that say nothing of a call without the script or task that follows them.
const RUNNERS: [&str; 14] = [
    "bash", "sh", "zsh", "pwsh", "python", "python3", "node", "tsx", "ts-node", "deno", "ruby", "perl", "php", "source",
];

/// The simple command, as the document has it, that leads to a step's effect.
pub fn invocation(step: &Step, context: &Context) -> Option<Invocation> {
    let mut invocations = command::analyze(step.call.as_ref()?, context).invocations;
    let own = |it: &Invocation| step.effect.chain.is_empty() && it.words == step.effect.words;
    let around = |it: &Invocation| it.span.start < step.effect.span.end && step.effect.span.start < it.span.end;
    let index = invocations.iter().position(own).or_else(|| invocations.iter().position(around))?;
    Some(invocations.swap_remove(index))
}

/// The words of that command, from its program or script on.
pub fn written_words(step: &Step, context: &Context) -> Vec<String> {
    let mut words = invocation(step, context).map_or_else(|| step.effect.words.clone(), |it| it.words);
    if words.first().is_some_and(|program| RUNNERS.contains(&file_name(program))) {
        let script = words.iter().skip(1).position(|word| !word.starts_with('-') && word.contains(['.', '/']));
        words.drain(..script.map_or(0, |at| at + 1));
    }
    words
}

/// The policy entry that a step needs, if the guard, which reads no skills, would not know it.
pub fn gate(step: &Step, context: &Context) -> Option<Target> {
    match step.call.as_ref().filter(|_| step.effect.basis == Basis::Text && step.effect.custom.is_empty())? {
        ToolCall::Mcp { name, .. } => Some(Target::Tool(name.clone())),
        ToolCall::Shell { .. } => {
            let words = written_words(step, context);
            let (program, arguments) = words.split_first()?;
            let options = arguments.iter().filter(|word| GO_OPTIONS.contains(&word.as_str())).take(1);
            // A script is named without its folder, since the agent may reach it by any path.
            let program = file_name(program);
            let named: Vec<_> =
                [program].into_iter().chain(subcommand(step, arguments)).chain(options.map(String::as_str)).collect();
            is_literal(step, program).then(|| Target::Command(named.join(" ")))
        }
    }
}

pub fn is_subcommand(word: &str) -> bool {
    is_plain(word)
        && word.starts_with(|it: char| it.is_ascii_lowercase() || it == '+')
        && !word.contains(['/', '.', '='])
}

fn subcommand<'a>(step: &'a Step, arguments: &'a [String]) -> impl Iterator<Item = &'a str> {
    let words = arguments.iter().map(String::as_str);
    words.take_while(move |word| is_subcommand(word) && is_literal(step, word)).take(SUBCOMMAND_WORDS)
}

/// Whether a word stands in the document as itself, and not as the filling of a placeholder.
pub fn is_literal(step: &Step, word: &str) -> bool {
    let text = &step.place.excerpt;
    let in_placeholder = |at: usize| text[..at].ends_with(['<', '{', '[', '$']);
    is_plain(word) && text.match_indices(word).any(|(at, _)| !in_placeholder(at))
}

/// Whether a word means only itself in a shell, a permission rule, a policy entry and Markdown.
pub fn is_plain(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() || "-_./:@=+~".contains(it))
}

pub fn is_destructive(call: &ToolCall, context: &Context) -> bool {
    !command::analyze(call, context).effects.is_empty()
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
