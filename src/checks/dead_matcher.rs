//! Matchers, events and rules that are spelt so that they match nothing.

use std::collections::HashSet;

use super::examples::SETTINGS;
use super::{Check, Finding, Severity, steps};
use crate::claude::hook::{GATING_EVENTS, Handler, PRE_TOOL_USE};
use crate::claude::layout::Scope;
use crate::claude::permission::{Behavior, Rule};
use crate::claude::tools::Slip;
use crate::enforce::AssessedProject;
use crate::source::Place;

pub static CHECK: Check = Check {
    id: "dead-matcher",
    severity: Severity::Warning,
    what: "A hook's matcher, or a deny or ask rule, can match nothing.",
    why: "The client accepts these without a word, so the gate looks installed and never fires. A matcher sees only the \
          tool's name, case-sensitively: `Bash(git push:*)`, `bash`, `Bash.` and `mcp__db` select nothing. A rule takes `*` and \
          no regular expression, `:*` only at its end, no parentheses on an MCP tool, and `Edit(path)` rather than \
          `Write(path)`, which is not reported where an `Edit` rule or a `Read` deny rule covers the path.\n\n\
          A tool name that is merely unknown is reported only where it is one letter away from a known one.",
    before: &[(SETTINGS, "{\"permissions\": {\"deny\": [\"Bash(git push.*)\"]}}\n")],
    after: &[(SETTINGS, "{\"permissions\": {\"deny\": [\"Bash(git push *)\"]}}\n")],
    run,
};

fn run(project: &AssessedProject, found: &mut Vec<Finding>) {
    let mut reported = HashSet::new();
    let handlers = || project.hooks().iter().map(|hook| &hook.handler);
    let written = project.config.files.iter().flat_map(|file| &file.events).map(|(event, place)| (event, place));
    let events = written.chain(handlers().map(|handler| (&handler.event, &handler.event_place)));
    let dead_events = events.filter_map(|(event, place)| {
        Some(finding(place, format!("hooks under `{}` never run", steps::shorten(event)), event_slip(event)?))
    });
    let dead_hooks = dead_events.chain(handlers().filter_map(dead_handler));
    found.extend(dead_hooks.filter(|finding| reported.insert(finding.primary.place.clone())));
    let from_settings = project.config.files.iter().flat_map(|file| &file.rules);
    let invocable = project.files.iter().filter(|file| file.document.file.kind.is_invocable());
    let rules: Vec<&Rule> = from_settings.chain(invocable.flat_map(|file| &file.keys.disallowed)).collect();
    let restrictions = || rules.iter().filter(|rule| rule.behavior != Behavior::Allow);
    let path_rules: Vec<_> = restrictions().filter(|rule| rule.holds_back_writing()).collect();
    // `Write(path)` beside a rule that does cover the path is idle, and leaves nothing open.
    let is_covered = |rule: &Rule| {
        let path = rule.pattern.specifier.as_deref().filter(|_| rule.pattern.is_on_writing_tool());
        path.is_some_and(|path| path_rules.iter().any(|other| other.pattern.spans(path)))
    };
    for rule in restrictions().filter(|rule| !is_covered(rule)) {
        let message = || format!("the rule `{}` stops nothing", rule.pattern.text);
        let is_empty = rule.pattern.text.ends_with("()") && rule.scope != Scope::Skill;
        let empty =
            || Slip::new("the client skips a rule with empty parentheses", format!("Write `{}`.", rule.pattern.tool));
        found.extend(
            rule.pattern.slip().or_else(|| is_empty.then(empty)).map(|slip| finding(&rule.place, message(), slip)),
        );
    }
}

/// An event that the client does not have, named as one that comes before a call.
fn event_slip(event: &str) -> Option<Slip> {
    const CALLS: [&str; 8] = ["tool", "bash", "shell", "command", "commit", "push", "edit", "write"];
    let letters = event.replace(['_', '-'], "").to_ascii_lowercase();
    let misspelt =
        GATING_EVENTS.into_iter().find(|known| strsim::osa_distance(&letters, &known.to_ascii_lowercase()) <= 1);
    let subject = letters.strip_prefix("pre").or(letters.strip_prefix("before"));
    let invented = subject.is_some_and(|subject| CALLS.iter().any(|call| subject.starts_with(call)));
    let meant = misspelt.or(invented.then_some(PRE_TOOL_USE)).filter(|meant| *meant != event)?;
    // A malformed entry costs nothing under an unknown event, and the whole file under this one.
    Some(Slip::new(
        format!("there is no event `{event}`"),
        format!("Write `{meant}`, then scan again to check its entries."),
    ))
}

fn dead_handler(handler: &Handler) -> Option<Finding> {
    if !GATING_EVENTS.contains(&handler.event.as_str()) {
        return None;
    }
    if let Some((place, slip)) = handler.matcher_place.as_ref().zip(handler.matcher.slip()) {
        let matcher = steps::shorten(&handler.matcher.text);
        return Some(finding(place, format!("the matcher `{matcher}` misses the calls that it is meant for"), slip));
    }
    let filter = handler.filter.as_ref()?;
    let slip = filter.slip()?;
    Some(finding(
        &handler.place,
        format!("this hook's `if`, `{}`, matches no call", steps::shorten(&filter.pattern.text)),
        slip,
    ))
}

fn finding(place: &Place, message: String, slip: Slip) -> Finding {
    Finding { help_is_example: true, ..CHECK.finding(place, message).label(slip.cause).help(slip.advice) }
}
