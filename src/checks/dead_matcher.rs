//! Matchers, events and rules that are spelt so that they match nothing.

use std::collections::HashSet;

use super::examples::SETTINGS;
use super::{Check, Finding, Severity, steps};
use crate::claude::hook::{GATING_EVENTS, Handler};
use crate::claude::permission::{Behavior, Rule};
use crate::claude::tools::Slip;
use crate::enforce::AssessedProject;
use crate::source::Place;

pub static CHECK: Check = Check {
    id: "dead-matcher",
    severity: Severity::Warning,
    what: "A hook's matcher, or a deny or ask rule, can match nothing.",
    why: "The client accepts these without a word, so the gate looks installed and never fires. A matcher sees only the \
          tool's name, case-sensitively: `Bash(git push:*)`, `bash` and `mcp__db` select nothing. A rule takes `*` and \
          no regular expression, `:*` only at its end, no parentheses on an MCP tool, and `Edit(path)` rather than \
          `Write(path)`.\n\n\
          A tool name that is merely unknown is never reported.",
    before: &[(SETTINGS, "{\"permissions\": {\"deny\": [\"Bash(git push.*)\"]}}\n")],
    after: &[(SETTINGS, "{\"permissions\": {\"deny\": [\"Bash(git push *)\"]}}\n")],
    run,
};

fn run(project: &AssessedProject, found: &mut Vec<Finding>) {
    let mut reported = HashSet::new();
    for handler in project.hooks().iter().map(|hook| &hook.handler) {
        let Some((place, slip)) = handler_slip(handler).filter(|(place, _)| reported.insert(*place)) else { continue };
        found.push(finding(
            place,
            format!(
                "`{}` keeps this hook from the calls that it is meant for",
                steps::shorten(place.excerpt.trim_matches('"'))
            ),
            slip,
        ));
    }
    let from_settings = project.config.files.iter().flat_map(|file| &file.rules);
    let invocable = project.files.iter().filter(|file| file.document.file.kind.is_invocable());
    let rules: Vec<&Rule> = from_settings.chain(invocable.flat_map(|file| &file.keys.disallowed)).collect();
    let restrictions = || rules.iter().filter(|rule| rule.behavior != Behavior::Allow);
    let edit_rules: HashSet<_> =
        restrictions().filter(|rule| rule.pattern.tool == "Edit").map(|rule| &rule.pattern.specifier).collect();
    // `Write(path)` beside `Edit(path)` is idle, and leaves nothing open.
    for rule in
        restrictions().filter(|rule| rule.pattern.specifier.is_none() || !edit_rules.contains(&rule.pattern.specifier))
    {
        let message = || format!("the rule `{}` stops nothing", rule.pattern.text);
        found.extend(rule.pattern.slip().map(|slip| finding(&rule.place, message(), slip)));
    }
}

fn handler_slip(handler: &Handler) -> Option<(&Place, Slip)> {
    let event = handler.event.as_str();
    if !GATING_EVENTS.contains(&event) {
        let letters = event.replace(['_', '-'], "").to_ascii_lowercase();
        let meant =
            GATING_EVENTS.iter().find(|known| strsim::osa_distance(&letters, &known.to_ascii_lowercase()) <= 1)?;
        return Some((
            &handler.event_place,
            Slip::new(format!("there is no event `{event}`"), format!("Write `{meant}`.")),
        ));
    }
    let in_filter = || {
        let slip = handler.filter.as_ref().filter(|filter| filter.tool != "Write")?.slip()?;
        Some((&handler.place, Slip { cause: format!("its `if` matches nothing: {}", slip.cause), ..slip }))
    };
    handler.matcher_place.as_ref().and_then(|place| Some((place, handler.matcher.slip()?))).or_else(in_filter)
}

fn finding(place: &Place, message: String, slip: Slip) -> Finding {
    CHECK.finding(place, message).label(slip.cause).help(slip.advice)
}
