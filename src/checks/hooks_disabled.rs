//! Settings that switch off the hooks that a project relies on.

use super::examples::GUARD;
use super::{Check, Finding, Severity};
use crate::claude::hook::{Action, GATING_EVENTS, Status};
use crate::enforce::{AssessedProject, Hook};

pub static CHECK: Check = Check {
    id: "hooks-disabled",
    severity: Severity::Error,
    what: "`disableAllHooks` or `allowManagedHooksOnly` switches off a gate.",
    why: "`disableAllHooks` in user, project or local settings silences every hook but the managed ones, and a project's \
          `false` does not undo a user's `true`. `allowManagedHooksOnly` does the same for a whole organisation, and \
          so do `strictPluginOnlyCustomization`, and `CLAUDE_CODE_SIMPLE` or `CLAUDE_CODE_SAFE_MODE` under a user's `env`. \
          The gate is still there to read, and never runs. Deny and ask rules are not affected.\n\n\
          Remove the switch, or move the gate to managed settings with `skill-audit fix --scope managed`.",
    before: &[GUARD, (".claude/settings.local.json", "{\"disableAllHooks\": true}\n")],
    after: &[GUARD, (".claude/settings.local.json", "{}\n")],
    run,
};

fn run(project: &AssessedProject, found: &mut Vec<Finding>) {
    let first = found.len();
    for hook in project.hooks().iter().filter(|hook| hook.handler.status != Status::Dropped) {
        let handler = &hook.handler;
        let Some(switch) = project.config.hooks_switch(handler.scope).filter(|_| is_gate(project, hook)) else {
            continue;
        };
        let key = switch.excerpt.split('"').nth(1).unwrap_or_default();
        let help = match key {
            "allowManagedHooksOnly" | "strictPluginOnlyCustomization" => {
                "Have an administrator deploy the gate: `skill-audit fix --scope managed` writes the files.".into()
            }
            _ => format!("Remove `{key}`."),
        };
        if !found[first..].iter().any(|finding| finding.primary.place == *switch) {
            let finding = CHECK.finding(switch, "a gate is switched off").label("this silences the hooks");
            found.push(finding.related(&handler.place, "so this gate never runs").help(help));
        }
    }
}

fn is_gate(project: &AssessedProject, hook: &Hook) -> bool {
    let judged_by_model =
        matches!(&hook.handler.action, Action::Remote { kind, .. } if kind == "prompt" || kind == "agent");
    GATING_EVENTS.contains(&hook.handler.event.as_str())
        && (hook.guard.is_some() || judged_by_model || project.reading(hook).is_some_and(|reading| reading.is_gate()))
}
