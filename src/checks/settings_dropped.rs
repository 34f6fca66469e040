//! Settings files that the client throws away, or never opens.

use super::examples::SETTINGS;
use super::{Check, Edit, Finding, Severity};
use crate::claude::hook::PRE_TOOL_USE;
use crate::claude::layout::Scope;
use crate::claude::permission::Behavior;
use crate::claude::settings::{Cost, Fault, FaultKind, Settings};
use crate::enforce::AssessedProject;
use crate::text::count;

pub static CHECK: Check = Check {
    id: "settings-dropped",
    severity: Severity::Error,
    what: "The client would discard this settings file, with its rules and hooks.",
    why: "One malformed PreToolUse handler, one known key of the wrong type, a comment or a trailing comma is enough. \
          So is a PreToolUse hook that has been set aside under another key, such as `_disabled`. \
          The client then runs without any of the file, and in print mode only its debug log says so. The same fault in \
          a plugin's hooks stops the whole plugin from loading. Hooks in `.claude/hooks.json` are never read at all.\n\n\
          Mend the value that the finding points at. Nothing in a dropped file counts as enforcement until then.",
    before: &[(
        SETTINGS,
        r#"{"permissions": {"deny": ["Bash(terraform destroy *)"]},
 "hooks": {"PreToolUse": [{"hooks": ["echo checked"]}]}}
"#,
    )],
    after: &[(
        SETTINGS,
        r#"{"permissions": {"deny": ["Bash(terraform destroy *)"]},
 "hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "echo checked"}]}]}}
"#,
    )],
    run,
};

fn run(project: &AssessedProject, found: &mut Vec<Finding>) {
    for settings in &project.config.files {
        found.extend(settings.fatal_faults().map(|fault| dropped(settings, fault)));
    }
    // Beside settings that register PreToolUse hooks, such a file is the template that they came from.
    if !project.config.handlers().any(|handler| handler.event == PRE_TOOL_USE) {
        let mut strays = project.config.strays.iter().flat_map(|file| &file.handlers);
        found.extend(strays.find(|handler| handler.event == PRE_TOOL_USE).map(|handler| {
            CHECK
                .finding(&handler.event_place, "the client never opens this file")
                .label("these hooks never run")
                .help("Move the `hooks` object into `.claude/settings.json`.")
        }));
    }
}

fn dropped(settings: &Settings, fault: &Fault) -> Finding {
    let message = match fault.cost {
        Cost::Plugin => "the client refuses to load this plugin".into(),
        Cost::Hooks => "the client discards the hooks of this file".into(),
        Cost::File if settings.scope == Scope::Managed => "the client does not start with this file".into(),
        Cost::File | Cost::Entry => format!("the client discards this whole file{}", losses(settings)),
    };
    let mut finding = CHECK.finding(&fault.place, message).label(&fault.cause).help(&fault.advice);
    finding.help_is_example = true;
    if let FaultKind::BareHandler { mended } = &fault.kind {
        finding.help = format!("Run `skill-audit fix --write`, which makes it `{mended}`.");
        finding.edit = Some(Edit { place: fault.place.clone(), replacement: mended.clone() });
    }
    finding
}

fn losses(settings: &Settings) -> String {
    let rules = settings.rules.iter().filter(|rule| rule.behavior != Behavior::Allow).count();
    let counts = [(rules, "deny or ask rule"), (settings.handlers.len(), "valid hook")];
    let named = counts.iter().filter(|(count, _)| *count > 0);
    let named: Vec<_> = named.map(|(number, noun)| count(*number, noun)).collect();
    if named.is_empty() { String::new() } else { format!(", with its {}", named.join(" and ")) }
}
