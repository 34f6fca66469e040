//! Steps whose gate has a known gap.

use super::examples::{BARE_DEPLOY, GUARD, SETTINGS};
use super::{Check, Finding, Severity, steps};
use crate::claude::layout::Scope;
use crate::enforce::{AssessedProject, Enforcement, GateKind};

pub static CHECK: Check = Check {
    id: "partial-enforcement",
    severity: Severity::Note,
    what: "A step is stopped as the skill spells it, but its gate has a known gap.",
    why: "A Bash rule or a pattern hook matches text, so `git -C . push` or `bash -c` gets past it. A skill's own hooks \
          and `disallowed-tools` hold only part of the time. A user-only skill gates the skill, never the command. The \
          finding names the gap.\n\n\
          The guard reads what the shell would run, on every call. `skill-audit fix --write` registers it beside the \
          gate that is there.",
    before: &[BARE_DEPLOY, (SETTINGS, "{\"permissions\": {\"ask\": [\"Bash(kubectl apply *)\"]}}\n")],
    after: &[BARE_DEPLOY, GUARD],
    run,
};

fn run(project: &AssessedProject, found: &mut Vec<Finding>) {
    for (file, step, verdict) in steps::all(project) {
        let (Enforcement::Partial, Some(gate), Some(gap)) = (verdict.enforcement, &verdict.gate, &verdict.gap) else {
            continue;
        };
        // A step that is refused outright is `blocked-step`'s to report.
        if verdict.accepted || verdict.refused_by.is_some() {
            continue;
        }
        let help = match (gate.kind, gate.scope) {
            _ if step.call.is_none() => "Write the command in the step, and run `skill-audit fix --write` to gate it.",
            _ if verdict.needs_policy_entry => "Add the command to the policy as a gate to close the gap.",
            _ if file.document.file.in_plugin => "Run `skill-audit fix --write --scope plugin` to close the gap.",
            (GateKind::Guard, Scope::Skill) => "Run `skill-audit fix --write --scope project` to close the gap.",
            (GateKind::Guard, _) => "Run `skill-audit fix --write --strict` to close the gap.",
            _ => "Run `skill-audit fix --write` to close the gap.",
        };
        let message = match gate.kind {
            GateKind::UserOnly => {
                format!("only the user can start this skill, but nothing stops {}", steps::name(step))
            }
            _ => format!("{} is stopped, but not in every case", steps::name(step)),
        };
        found.push(steps::finding(&CHECK, project, step, message).related(&gate.place, gap).offering_gate(help));
    }
}
