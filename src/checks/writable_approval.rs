//! Gates that take their approval from something the agent can write.

use std::path::Path;

use super::{Check, Finding, Severity};
use crate::claude::hook::{PRE_SKILL_SHELL, PRE_TOOL_USE};
use crate::enforce::AssessedProject;
use crate::enforce::hooks::Approval;
use crate::source::display_path;

pub static CHECK: Check = Check {
    id: "writable-approval",
    severity: Severity::Error,
    what: "A gate reads approval from something that the agent can write.",
    why: "An agent that is told \"not approved yet\" can create the file, or add the word to its command, and try \
          again. An environment variable is no better: an `env` block in local settings reaches every hook.\n\n\
          Answer `ask`, so that the prompt is the approval. For unattended runs, read it from a file or a program \
          that the agent's user cannot change.",
    before: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "mcp__routines__create", "hooks": [
  {"type": "command", "command": "test -f \"$CLAUDE_PROJECT_DIR\"/approved || exit 2"}
]}]}}
"#,
    )],
    after: &[(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"matcher": "mcp__routines__create", "hooks": [
  {"type": "command", "command": "test -f /run/approvals/routines || exit 2"}
]}]}}
"#,
    )],
    run,
};

const WRITABLE: [&str; 4] = ["/tmp", "/var/tmp", "/home", "/Users"];

fn run(project: &AssessedProject, found: &mut Vec<Finding>) {
    found.extend(project.policy.gates().filter_map(|gate| {
        // Judged by the text of the path, since the machine that runs the guard may be another.
        let is_writable = |path: &&Path| {
            !path.has_root()
                || path.starts_with(&project.project.absolute_root)
                || WRITABLE.iter().any(|top| path.starts_with(top))
        };
        let path = display_path(gate.approval.as_ref()?.paths().into_iter().find(is_writable)?);
        let message =
            format!("this gate takes its approval from `{path}`, which the agent can write, so the guard refuses it");
        Some(
            CHECK
                .finding(&gate.place, message)
                .label("never approved")
                .help("Name an absolute path that only another user can write."),
        )
    }));
    for hook in project.hooks() {
        let handler = &hook.handler;
        let is_gate = [PRE_TOOL_USE, PRE_SKILL_SHELL].contains(&handler.event.as_str()) && handler.background.is_none();
        let reading = (is_gate && handler.runs()).then(|| project.reading(hook)).flatten();
        for (approval, place) in reading.iter().flat_map(|reading| reading.approvals()) {
            let source = match approval {
                Approval::File(path) => format!("`{path}`, which the agent can write"),
                Approval::Variable(name) => format!("`${name}`, which the agent can set through local settings"),
                Approval::InCommand(name) => format!("`{name}=` in the command, which the agent writes"),
            };
            let finding = CHECK
                .finding(&place, format!("this gate takes its approval from {source}"))
                .label("the agent can approve itself")
                .help("Answer `ask`, so that the prompt is the approval, or keep the approval where the agent cannot write.");
            found.push(if place == handler.place {
                finding
            } else {
                finding.related(&handler.place, "registered here")
            });
        }
    }
}
