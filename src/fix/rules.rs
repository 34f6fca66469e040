//! Permission rules: `ask` for steps, and `deny` for what the instructions forbid outright.

use super::calls::{self, is_destructive};
use super::subject::Subject;
use crate::classify::command::{Basis, Context, Dialect, ToolCall};
use crate::classify::document::{Document, Prohibition, Step};
use crate::claude::permission::{Behavior, Call, Pattern};
use crate::secrets::masked;
use crate::source::Source;
use crate::text::is_plain;

/// The rule for a tool that is destructive whatever its input, which is exactly as wide as the step.
pub fn exact_ask(step: &Step, context: &Context) -> Option<String> {
    let Some(ToolCall::Mcp { name, .. }) = &step.call else { return None };
    let bare = ToolCall::Mcp { name: name.clone(), input: serde_json::json!({}) };
    (is_whole_tool_name(name) && is_destructive(&bare, context)).then(|| name.clone())
}

fn is_whole_tool_name(name: &str) -> bool {
    is_plain(name) && name.starts_with("mcp__") && name.split("__").count() > 2
}

/// The rule for a step where there is no guard: the fewest leading words that are destructive by themselves.
pub fn ask(step: &Step, context: &Context) -> Option<String> {
    let dialect = match step.call.as_ref()? {
        ToolCall::Mcp { name, .. } => return is_whole_tool_name(name).then(|| name.clone()),
        ToolCall::Shell { dialect, .. } => *dialect,
    };
    let words = calls::invocation(step, context).map_or_else(|| step.effect.words.clone(), |it| it.words);
    let fixed = words.iter().take_while(|word| calls::is_literal(step, word)).count();
    let is_enough =
        |&count: &usize| is_destructive(&ToolCall::Shell { dialect, command: words[..count].join(" ") }, context);
    let shortest = (1..=fixed).find(is_enough).filter(|_| step.effect.basis != Basis::Text);
    if let Some(count) = shortest {
        return rule(dialect, &format!("{} *", words[..count].join(" ")));
    }
    // Whatever varies from run to run becomes a wildcard.
    let shape = words.iter().map(|word| if calls::is_literal(step, word) { word } else { "*" }).chain(["*"]);
    let mut shape: Vec<_> = shape.collect();
    shape.dedup_by(|one, other| *one == "*" && *other == "*");
    rule(dialect, &shape.join(" ")).filter(|_| fixed > 0)
}

/// The rules for a prohibition, but for one that would be a guess, or would refuse something that the project itself asks for.
pub fn deny(prohibition: &Prohibition, document: &Document, subject: &Subject) -> Vec<String> {
    if !prohibition.plain || !prohibition.effect.chain.is_empty() {
        return Vec::new();
    }
    let forbidden = Call::new(&prohibition.call);
    if subject.config.rules().any(|it| it.behavior == Behavior::Deny && it.pattern.catches(&forbidden)) {
        return Vec::new();
    }
    let mut rules = match &prohibition.call {
        ToolCall::Mcp { name, .. } => Vec::from_iter(is_whole_tool_name(name).then(|| name.clone())),
        ToolCall::Shell { dialect, command: quoted } => {
            // A rule matches text, so `npx supabase db reset` needs one with its runner and one without.
            let bare = prohibition.effect.words.join(" ");
            let whole = (quoted.ends_with(&bare) && *quoted != bare).then_some(quoted);
            // With `RAILS_ENV=production`, the bare command is not what was forbidden.
            let is_narrowed = whole.is_some_and(|it| it[..it.len() - bare.len()].contains('='));
            let is_safe = |command: &&String| {
                prohibition.effect.words.iter().all(|it| is_plain(it))
                    && command.split(' ').all(is_plain)
                    && masked(&prohibition.place.excerpt).contains(*command)
                    && !has_harmless_use(command, *dialect, subject, &subject.context(&document.file))
            };
            let commands = whole.into_iter().chain((!is_narrowed).then_some(&bare));
            commands.filter(is_safe).filter_map(|command| rule(*dialect, &format!("{command} *"))).collect()
        }
    };
    rules.retain(|rule| {
        let pattern = Pattern::parse(rule);
        !subject.all_steps().filter_map(|step| step.call.as_ref()).any(|it| pattern.catches(&Call::new(it)))
    });
    rules
}

/// Whether any file shows a longer command that starts with this one and does no harm, such as its dry run.
fn has_harmless_use(command: &str, dialect: Dialect, subject: &Subject, context: &Context) -> bool {
    let start = format!("{command} ");
    let mut sources = subject.documents.iter().filter_map(|document| Source::read(&document.file.path).ok());
    sources.any(|source| {
        source.text.match_indices(&start).any(|(at, _)| {
            let command = source.text[at..].split(['`', '\n']).next().unwrap_or_default().into();
            !is_destructive(&ToolCall::Shell { dialect, command }, context)
        })
    })
}

fn rule(dialect: Dialect, pattern: &str) -> Option<String> {
    match dialect {
        Dialect::Posix => Some(format!("Bash({pattern})")),
        Dialect::PowerShell => Some(format!("PowerShell({pattern})")),
        Dialect::Sql => None,
    }
}
