//! Hooks that are meant as gates, and cannot be relied on to block.

use std::collections::HashSet;

use super::{Check, Finding, Severity};
use crate::claude::hook::{Handler, PRE_SKILL_SHELL, PRE_TOOL_USE, Status};
use crate::claude::layout::{self, Scope};
use crate::claude::tools;
use crate::enforce::hooks::{Absence, Fault, Phantom};
use crate::enforce::{AssessedProject, Hook};
use crate::paths::absolute;
use crate::source::Place;

const SETTINGS: (&str, &str) = (
    ".claude/settings.json",
    r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "sh \"$CLAUDE_PROJECT_DIR\"/.claude/hooks/gate.sh"}
]}]}}
"#,
);

pub static CHECK: Check = Check {
    id: "hook-fails-open",
    severity: Severity::Error,
    what: "A hook is meant to stop a call, and cannot be relied on to.",
    why: "The client stops a call only for exit status 2 or a well-formed decision on stdout. After anything else \
          the call runs: `exit 1`, a script or program that is missing or not executable, a decision in the wrong shape, an \
          `async` hook. So does a call that the hook never sees, because it looks in `$TOOL_INPUT` or `$1` \
          and the event is JSON on stdin. A gate that ends by answering `allow` also removes the \
          usual prompt from everything that it did not catch.\n\n\
          It is a warning where the gate works until something changes: the agent leaves the folder that a relative \
          path starts from, `jq` is not installed, the script lies in one person's home folder, or it opens `/dev/stdin` \
          and runs on Linux. It is a note where only a space in the project's path would break the gate. \
          Hooks that format, log or notify are not gates, and are left alone.",
    before: &[SETTINGS, (".claude/hooks/gate.sh", "if grep -q 'db reset'; then\n  echo 'Blocked' >&2\n  exit 1\nfi\n")],
    after: &[SETTINGS, (".claude/hooks/gate.sh", "if grep -q 'db reset'; then\n  echo 'Blocked' >&2\n  exit 2\nfi\n")],
    run,
};

fn run(project: &AssessedProject, found: &mut Vec<Finding>) {
    let mut seen = HashSet::new();
    let is_before_call = |handler: &Handler| [PRE_TOOL_USE, PRE_SKILL_SHELL].contains(&handler.event.as_str());
    for hook in project.hooks().iter().filter(|hook| is_before_call(&hook.handler)) {
        let handler = &hook.handler;
        if !handler.runs() {
            found.extend(never_started(project, hook));
            continue;
        }
        found.extend(missing_guard(hook));
        let Some(reading) = project.reading(hook) else { continue };
        if let Some(key) = &handler.background {
            found.extend(reading.refusal().map(|refusal| {
                CHECK
                    .finding(key, "this gate runs in the background, so the call goes ahead without its answer")
                    .label("the client does not wait")
                    .related(&refusal, "refuses here")
                    .help("Remove this key.")
            }));
            continue;
        }
        let mut faults = reading.faults(handler.matcher.matches(tools::BASH));
        // A hook that only steers the choice of subagent guards nothing on the machines where it fails.
        let sees = |tool: &&str| handler.matcher.matches(tool);
        if tools::BUILT_IN.into_iter().filter(sees).all(|tool| matches!(tool, "Agent" | "Task")) && sees(&"Agent") {
            faults.retain(|(fault, _)| !fault.is_conditional());
        }
        let same_kind = faults.chunk_by(|(left, _), (right, _)| left == right);
        // One script may serve several handlers.
        found.extend(same_kind.filter(|places| seen.insert(places[0].clone())).map(|places| finding(hook, places)));
    }
}

fn never_started(project: &AssessedProject, hook: &Hook) -> Option<Finding> {
    let Status::Refused(variable) = hook.handler.status else { return None };
    // A script that is not found may be a gate by its name.
    let is_gate = project.reading(hook).is_none_or(|reading| reading.is_gate() || !reading.faults(false).is_empty());
    if !is_gate {
        return None;
    }
    let (label, help) = match variable {
        "${user_config." => ("not allowed in a shell command", "Pass the value in `args`, which no shell reads."),
        _ => (
            "not available to this hook",
            "Start the path with \"$CLAUDE_PROJECT_DIR\"/, or move the hook to a plugin.",
        ),
    };
    let name = variable.trim_matches(['$', '{', '}', '.']);
    let message = format!("the client does not start this gate, because it names `{name}`, so every call goes through");
    let finding = CHECK.finding(&hook.handler.place, message).label(label).help(help);
    let severity = if is_template(hook) { Severity::Warning } else { CHECK.severity };
    Some(Finding { severity, ..finding })
}

fn missing_guard(Hook { handler, guard, .. }: &Hook) -> Option<Finding> {
    let guard = guard.as_ref()?;
    let path = guard.missing.as_ref()?;
    // Blocking is safe, and the binary may well be installed on the machines that run the client.
    let (severity, result) = if guard.is_dead() {
        (Severity::Error, "goes through")
    } else {
        (Severity::Note, "that it matches is blocked")
    };
    let finding = CHECK
        .finding(&handler.place, format!("the guard is not at `{path}`, so every call {result}"))
        .label("no such program on this machine")
        .help("Install it there, or correct the path.");
    Some(Finding { severity, ..finding })
}

fn finding(hook: &Hook, places: &[(Fault, Place)]) -> Finding {
    let handler = &hook.handler;
    let (fault, place) = &places[0];
    let (message, label, help) = describe(fault, handler);
    let mut finding = CHECK.finding(place, message).label(label).help(help);
    for (_, repeat) in &places[1..] {
        finding = finding.related(repeat, label);
    }
    if *place != handler.place {
        finding = finding.related(&handler.place, "registered here");
    }
    Finding { severity: severity(fault, hook), ..finding }
}

/// A skill or agent outside `.claude/` is to be installed in another project, where its script may be.
fn is_template(Hook { handler, in_plugin, .. }: &Hook) -> bool {
    let is_in_place = absolute(&handler.place.path).iter().any(|part| part == layout::CONFIG_DIR);
    handler.scope == Scope::Skill && !in_plugin && !is_in_place
}

fn severity(fault: &Fault, hook: &Hook) -> Severity {
    let handler = &hook.handler;
    match fault {
        Fault::UnquotedDirectory { .. } => Severity::Note,
        Fault::MissingScript { why: Absence::OnOtherMachines, .. } if handler.scope == Scope::Local => Severity::Note,
        Fault::MissingScript { why: Absence::OnOtherMachines, .. }
        | Fault::PhantomInput(Phantom::StdinByPath)
        | Fault::UnopenedDevice { .. } => Severity::Warning,
        Fault::MissingScript { .. } if is_template(hook) => Severity::Warning,
        _ if fault.is_conditional() => Severity::Warning,
        _ => CHECK.severity,
    }
}

fn describe(fault: &Fault, handler: &Handler) -> (String, &'static str, &'static str) {
    match fault {
        Fault::MissingScript { path, why, blocks } => {
            let result = fate(*blocks);
            match why {
                Absence::Everywhere => (
                    format!("the client does not find the hook's script `{path}`, so every call {result}"),
                    "no such script",
                    "Add the script, or correct its path. It must lie in the project (\"$CLAUDE_PROJECT_DIR\"), or in the plugin's own folder (\"${CLAUDE_PLUGIN_ROOT}\").",
                ),
                Absence::UnderNoFolder => (
                    format!("the client looks for the hook's script at `{path}`, so every call {result}"),
                    "the variable that opens its path is empty here",
                    "No hook is given CLAUDE_SKILL_DIR. That of a plugin or a SKILL.md has its folder in \"${CLAUDE_PLUGIN_ROOT}\"; for any other, start the path with \"$CLAUDE_PROJECT_DIR\"/.",
                ),
                Absence::LiteralTilde => (
                    format!("the client does not find the hook's script `{path}`, so every call {result}"),
                    "`~` is not expanded here",
                    "Only a shell expands `~`, and only outside quotes. Write \"$HOME\"/ in a `command` without `args`.",
                ),
                Absence::OutsidePlugin => (
                    format!("in a project that installs this plugin, `{path}` is not found and every call {result}"),
                    "relative to that project, not to the plugin",
                    "Start the path with \"${CLAUDE_PLUGIN_ROOT}\"/.",
                ),
                Absence::OnOtherMachines => (
                    format!("on anyone else's machine, `{path}` is not found and every call {result}"),
                    "in one person's home folder",
                    "Keep the script in the project, and start its path with \"$CLAUDE_PROJECT_DIR\"/.",
                ),
            }
        }
        Fault::NotExecutable { path } => (
            format!("`{path}` is not executable, so on Linux and macOS the hook fails and every call goes through"),
            "cannot be started",
            "Name its interpreter in the command, or commit the script with `git add --chmod=+x` after `chmod +x`.",
        ),
        Fault::PhantomInput(input) => describe_input(input, handler),
        Fault::UnopenedDevice { path } => (
            format!("on Linux this gate's refusal is lost: a hook cannot open `{path}` there"),
            "cannot be opened on Linux",
            "Write to the stream itself, as with plain `echo`, `>&2` or `sys.stderr`.",
        ),
        Fault::WrongExit { code } => (
            format!("this gate refuses with exit status {code}, after which the call runs"),
            "only exit 2 blocks",
            "Exit with status 2, and give the reason on stderr.",
        ),
        Fault::Malformed(flaw) => (
            format!("the client ignores this gate's decision: {}", flaw.describe()),
            "not a decision",
            "Exit with status 2 instead, and give the reason on stderr.",
        ),
        Fault::DecisionOnStderr => (
            "this gate writes its decision to stderr and exits 0, so the call runs".into(),
            "the client reads only stdout",
            "Print the decision on stdout, or exit with status 2.",
        ),
        Fault::ClosingAllow => (
            "this gate answers `allow` to whatever it does not catch, which removes the permission prompt".into(),
            "runs the call unasked",
            "Print nothing for a call that the hook has no objection to.",
        ),
        Fault::RelativePath { path, blocks } => (
            format!("once the agent changes folder, `{path}` is not found and every call {}", fate(*blocks)),
            "relative to the agent's folder",
            "Start the path with \"$CLAUDE_PROJECT_DIR\"/.",
        ),
        Fault::UnquotedDirectory { blocks } => (
            format!("where the project's path holds a space, this gate is not found and every call {}", fate(*blocks)),
            "the variable is not quoted",
            "Put double quotes around $CLAUDE_PROJECT_DIR.",
        ),
        Fault::PastedCommand => (
            "a command that holds a quote breaks this gate's decision, and then runs".into(),
            "the command is pasted into the JSON",
            "Build the decision with `jq -n --arg`, or exit with status 2.",
        ),
        Fault::MissingTool { tool } => (
            format!("on a machine without `{tool}`, this gate lets every call through"),
            "passes when it is missing",
            "Look for the program before its first use. If it is missing, exit with status 2 and say how to install it.",
        ),
    }
}

/// What becomes of a call when the hook's script is not found.
fn fate(blocks: Option<bool>) -> &'static str {
    match blocks {
        Some(true) => "that the hook matches is blocked",
        Some(false) => "goes through",
        None => "goes through or is blocked, depending on the system's `sh`",
    }
}

fn describe_input(input: &Phantom, handler: &Handler) -> (String, &'static str, &'static str) {
    let sees = |tool: &str| handler.matcher.matches(tool);
    let is_for_files = (!sees(tools::BASH) && ["Edit", "Write", "Read"].into_iter().any(sees))
        || matches!(input, Phantom::Variable(name) if name.contains("FILE"));
    let from_stdin = match is_for_files {
        true => "Read the JSON event from stdin, as with `jq -r .tool_input.file_path`.",
        false => "Read the JSON event from stdin, as with `jq -r .tool_input.command`.",
    };
    let looks_in = |place: &str, help| {
        (format!("this gate never sees the call: it looks in {place}"), "never holds the call", help)
    };
    match input {
        Phantom::Variable(name) => looks_in(&format!("`${name}`"), from_stdin),
        Phantom::Arguments => looks_in("its command-line arguments", from_stdin),
        Phantom::Field(key) => looks_in(
            &format!("the event's `{key}` field"),
            "The event has no such field. The tool's name is in `tool_name`, and its arguments are under `tool_input`, as in `tool_input.command` and `tool_input.file_path`.",
        ),
        Phantom::StdinByPath => (
            "on Linux this gate never sees the call: stdin is a socket there, which `/dev/stdin` cannot open".into(),
            "cannot be opened on Linux",
            "Read stdin itself, as with plain `cat`, `readFileSync(0)` or `sys.stdin`.",
        ),
    }
}
