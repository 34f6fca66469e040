//! What `verify` prints: the hooks that it asks consent for, and its results as text or JSON.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use serde_json::json;

use super::{Outcome, Trial};
use crate::call::ToolCall;
use crate::claude::hook::Action;
use crate::enforce::Hook;
use crate::secrets::masked;
use crate::source::{Place, display_path};
use crate::text::{count, escaped, printable};

fn located(place: &Place) -> String {
    printable(&place.to_string()).into()
}

/// Commands are shown whole, since they are what is being consented to.
pub fn write_hooks(hooks: &[&Hook], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "verify runs {} with your permissions. It never runs a step.", count(hooks.len(), "hook"))?;
    for Hook { handler, .. } in hooks {
        if let Action::Command { command, args } = &handler.action {
            let words = [command.as_str(), &args.as_deref().unwrap_or_default().join(" ")].join(" ");
            writeln!(out, "  {}  {}", located(&handler.place), escaped(words.trim_end()))?;
        }
    }
    Ok(())
}

/// The variables that settings add, which can change what those commands do.
pub fn write_environment(trials: &[Trial], out: &mut dyn Write) -> io::Result<()> {
    let projects = trials.chunk_by(|left, right| std::ptr::eq(left.project, right.project));
    let running = projects.filter(|trials| trials.iter().any(|trial| !trial.hooks.is_empty()));
    for (name, value) in running.flat_map(|trials| trials[0].project.config.variables()) {
        let is_secret =
            ["KEY", "TOKEN", "SECRET", "PASS", "AUTH"].iter().any(|word| name.to_uppercase().contains(word));
        writeln!(out, "  with {}={}", printable(name), printable(if is_secret { "…" } else { value }))?;
    }
    Ok(())
}

pub fn write_text(trials: &[Trial], color: bool, out: &mut dyn Write) -> io::Result<()> {
    for trial in trials {
        let outcome = trial.outcome();
        let style = match outcome {
            _ if !color => Style::new(),
            _ if trial.fails() => AnsiColor::Red.on_default().bold(),
            Outcome::Blocked | Outcome::Asked => AnsiColor::Green.on_default(),
            _ => Style::new().dimmed(),
        };
        let shown = trial.call.map_or(&*trial.step.effect.operation, ToolCall::text);
        writeln!(out, "{style}{:<11}{style:#}  {}  {}", outcome.name(), located(&trial.step.place), printable(shown))?;
        let mut notes = Vec::new();
        for (hook, response) in trial.hooks.iter().zip(&trial.responses) {
            let said = format!(
                "{} {}: {}",
                located(&hook.handler.place),
                response.outcome.name(),
                printable(&response.detail)
            );
            notes.push(said.trim_end_matches([':', ' ']).to_owned());
        }
        if notes.is_empty() {
            notes.push(if trial.call.is_some() { "no hook sees this call" } else { "the step names no call" }.into());
        }
        notes.extend(trial.otherwise().filter(|_| outcome < Outcome::Asked).map(Into::into));
        notes.iter().try_for_each(|note| writeln!(out, "{:13}{note}", ""))?;
    }
    let outcomes = [Outcome::Blocked, Outcome::Asked, Outcome::LetThrough, Outcome::Broken, Outcome::NotTried];
    let tally = outcomes.map(|outcome| {
        format!("{} {}", trials.iter().filter(|trial| trial.outcome() == outcome).count(), outcome.name())
    });
    writeln!(out, "{}{}: {}", if trials.is_empty() { "" } else { "\n" }, count(trials.len(), "step"), tally.join(", "))
}

pub fn write_json(trials: &[Trial], out: &mut dyn Write) -> io::Result<()> {
    let steps = trials.iter().map(|trial| {
        let hooks = trial.hooks.iter().zip(&trial.responses).map(|(Hook { handler, .. }, response)| {
            json!({
                "path": display_path(&handler.place.path),
                "line": handler.place.line(),
                "command": handler.command().map(masked),
                "outcome": response.outcome,
                "failed": response.has_failed,
                "detail": masked(&response.detail),
            })
        });
        json!({
            "path": display_path(&trial.step.place.path),
            "line": trial.step.place.line(),
            "operation": trial.step.effect.operation,
            "call": trial.call.map(ToolCall::text).map(masked),
            "outcome": trial.outcome(),
            "fails": trial.fails(),
            "hooks": hooks.collect::<Vec<_>>(),
        })
    });
    writeln!(out, "{:#}", json!({"version": 1, "steps": steps.collect::<Vec<_>>()}))
}
