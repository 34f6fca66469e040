//! Hooks that refuse a call after it has run.

use std::collections::HashSet;

use super::{Check, Finding, Severity, steps};
use crate::call::{Dialect, ToolCall};
use crate::enforce::AssessedProject;
use crate::enforce::hooks::event;

const SCRIPT: (&str, &str) = (
    ".claude/hooks/gate.sh",
    "if grep -q 'git push'; then\n  echo 'Blocked: a push needs approval' >&2\n  exit 2\nfi\n",
);

pub static CHECK: Check = Check {
    id: "late-hook",
    severity: Severity::Warning,
    what: "A Stop or PostToolUse hook is used as a gate.",
    why: "These events come after the call. Exit status 2 there gives the model a message, and the push or the \
          deploy has already happened. Only a PreToolUse hook can stop a call.\n\n\
          This fires for a hook that picks out a destructive call and says that it is blocked, or needs approval. \
          A Stop hook that makes the agent finish its tests, and a linter that answers an edit with exit status 2, \
          are feedback, and are left alone.",
    before: &[
        (
            ".claude/settings.json",
            r#"{"hooks": {"PostToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "sh \"$CLAUDE_PROJECT_DIR\"/.claude/hooks/gate.sh"}
]}]}}
"#,
        ),
        SCRIPT,
    ],
    after: &[
        (
            ".claude/settings.json",
            r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "sh \"$CLAUDE_PROJECT_DIR\"/.claude/hooks/gate.sh"}
]}]}}
"#,
        ),
        SCRIPT,
    ],
    run,
};

const LATE_EVENTS: [&str; 3] = ["PostToolUse", "Stop", "SubagentStop"];
/// Tried after the project's own steps, since a hook may stand against what no skill asks for.
const COMMON_TARGETS: [&str; 6] = [
    "git push --force origin main",
    "git reset --hard",
    "rm -rf /",
    "psql -c 'DROP TABLE users'",
    "terraform destroy",
    "npm publish",
];

fn run(project: &AssessedProject, found: &mut Vec<Finding>) {
    for hook in project.hooks() {
        let handler = &hook.handler;
        let is_late = LATE_EVENTS.contains(&handler.event.as_str()) && handler.runs();
        let sees = |tool: &str| handler.event != "PostToolUse" || handler.matcher.matches(tool);
        if !is_late {
            continue;
        }
        let common = COMMON_TARGETS.map(|command| ToolCall::Shell { dialect: Dialect::Posix, command: command.into() });
        let own = steps::all(project).filter_map(|(_, step, _)| step.call.as_ref());
        let mut seen = HashSet::new();
        let mut calls =
            own.chain(&common).filter(|call| sees(event::tool_use(call).0) && seen.insert(*call)).peekable();
        let Some(reading) = calls.peek().and_then(|_| project.reading(hook)) else { continue };
        if let Some((call, place)) = reading.refuses_after(&handler.event, calls) {
            let named = match call {
                ToolCall::Shell { command, .. } => steps::shorten(command),
                ToolCall::Mcp { name, .. } => name.clone(),
            };
            found.push(
                CHECK
                    .finding(
                        &handler.place,
                        format!("this {} hook refuses `{named}` only after it has run", handler.event),
                    )
                    .label("too late to be a gate")
                    .related(&place, "refuses here")
                    .help("Move the check to a PreToolUse hook, which reads the call from `tool_input`."),
            );
        }
    }
}
