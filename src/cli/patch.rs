//! What `fix` and `split` do with a plan: the patch goes to stdout, and all else to stderr.

use std::io::{self, IsTerminal, Write};

use anstyle::{AnsiColor, Style};

use super::{git, terminal};
use crate::claude::layout::{self, Scope};
use crate::fix::files::Change;
use crate::fix::{Notes, Options, Plan};
use crate::source::display_path;
use crate::text::{count, escaped, more_like_it, printable};

/// How many tasks the summary names.
const SHOWN_TASKS: usize = 12;
/// How many lines of one kind the summary shows.
const LISTED: usize = 8;

/// Prints the patch or applies it, and says which. `nothing` is said of an empty plan.
pub fn deliver(plan: &Plan, write: bool, nothing: &str) -> super::Outcome<()> {
    let files = count(plan.changes.iter().len(), "file");
    if plan.changes.is_empty() {
        say(nothing);
    } else if write {
        plan.changes.write()?;
        say(&format!("Changed {files}:"));
        list(plan.changes.iter().map(describe));
        if plan.changes.iter().any(|it| it.creates() && is_for_the_team(it)) {
            say("`git add` the new files and commit them: until then, teammates and new worktrees lack them.");
        }
    } else {
        let patch = plan.changes.patch(&plan.roots);
        let show = if io::stdout().is_terminal() {
            show_on_terminal
        } else {
            |out: &mut dyn Write, bytes: &[u8]| out.write_all(bytes)
        };
        terminal::print(|out| show(out, &patch.bytes))?;
        let place = patch.apply_in.map(|folder| format!(" in {}", display_path(&folder))).unwrap_or_default();
        say(&format!("This would change {files}. Add --write, or give the patch to `git apply`{place}."));
    }
    let ignored = git::ignored_among(plan.changes.iter().filter(|it| is_for_the_team(it)).map(|it| &*it.path));
    if !ignored.is_empty() {
        say("warning: git ignores these, so nobody else gets them unless you stage them with `git add --force`:");
        list(ignored.into_iter().map(display_path));
    }
    Ok(())
}

fn is_for_the_team(change: &Change) -> bool {
    !change.deletes() && !change.path.ends_with(layout::LOCAL_SETTINGS) && git::checkout_of(&change.path).is_some()
}

fn describe(change: &Change) -> String {
    let verb = if change.creates() {
        "created"
    } else if change.deletes() {
        "deleted"
    } else {
        "edited "
    };
    format!("{verb} {}", display_path(&change.path))
}

/// A file's own control characters must not reach a terminal.
fn show_on_terminal(out: &mut dyn Write, patch: &[u8]) -> io::Result<()> {
    let in_color = terminal::wants_color();
    for line in String::from_utf8_lossy(patch).lines() {
        let style = match line.as_bytes() {
            _ if !in_color => Style::new(),
            [b'+', b'+', b'+', b' ', ..] | [b'-', b'-', b'-', b' ', ..] | [b'd', ..] => Style::new().bold(),
            [b'+', ..] => AnsiColor::Green.on_default(),
            [b'-', ..] => AnsiColor::Red.on_default(),
            [b'@', ..] => AnsiColor::Cyan.on_default(),
            _ => Style::new(),
        };
        writeln!(out, "{style}{}{style:#}", line.split('\t').map(escaped).collect::<Vec<_>>().join("\t"))?;
    }
    Ok(())
}

/// What the gate does not cover, and what is left to do.
pub fn advise(plan: &Plan, options: &Options) {
    let notes = &plan.notes;
    if let Some(scope) = notes.scope_for_guard {
        let scope = if scope == Scope::User { "user" } else { "project" };
        say("A scan can miss a step, and the guard stops destructive commands whether or not a skill names them.");
        say(&format!("To install it anyway, run this again with `--scope {scope} --write`."));
    }
    if !notes.mends.is_empty() {
        say("Mends, which --undo keeps:");
        list(notes.mends.iter().map(|(path, what)| format!("{}: {what}", display_path(path))));
    }
    if !notes.scopes.is_empty() && !plan.changes.is_empty() {
        say("Limits:");
        list(limits(plan, options).into_iter());
    }
    if !options.rules_only && notes.scopes.iter().any(|&scope| scope != Scope::Managed) {
        say(&match which::which("skill-audit") {
            Ok(path) => format!("The hook runs skill-audit from PATH: {}", display_path(&path)),
            Err(_) if notes.steps == 0 && !options.strict => {
                "warning: skill-audit is not on PATH. Until it is, the hook lets commands through.".into()
            }
            Err(_) => {
                let stopped = if options.strict { "every call" } else { "each call that names a step's command" };
                format!("warning: skill-audit is not on PATH. Until it is, the hook refuses {stopped}.")
            }
        });
    }
    if !notes.to_do.is_empty() {
        say("Left for you:");
        list(notes.to_do.iter().cloned());
    }
}

fn limits(plan: &Plan, options: &Options) -> Vec<String> {
    let mut limits: Vec<_> = plan.notes.scopes.iter().map(|&scope| reach(scope, options)).collect();
    if let Some(first) = plan.notes.nested.first() {
        limits.push(format!(
            "{}{} loads only in a client started in its project. One started at the repository's root can still load \
             that project's skills.",
            display_path(first),
            more_like_it(plan.notes.nested.len())
        ));
    }
    let policy = match Vec::from_iter(&plan.notes.policies)[..] {
        [only] if !only.ends_with(layout::PLUGIN_POLICY) => display_path(only),
        // A plugin's own policy can only tighten.
        _ => format!("the {}/{} of the project where it runs", layout::CONFIG_DIR, layout::POLICY),
    };
    limits.push(if options.rules_only {
        "Rules miss other spellings, may prompt on dry runs, and refuse unattended runs.".into()
    } else {
        format!("With nobody to ask, as in CI, the guard refuses a step. To let one through, give it `decision = \"pass\"` in {policy}.")
    });
    if !plan.notes.tasks.is_empty() {
        let shown: Vec<_> = plan.notes.tasks.iter().take(SHOWN_TASKS).map(|call| format!("`{call}`")).collect();
        let more = if plan.notes.tasks.len() > shown.len() { " and more" } else { "" };
        limits.push(format!(
            "The guard will stop {}{more}. For a routine one, `skill-audit explain -- TASK` prints an entry that passes it.",
            shown.join(", ")
        ));
    }
    limits.extend(second_go_ahead(&plan.notes).filter(|_| !options.rules_only));
    if let Some(first) = plan.notes.doubtful.first() {
        let more = more_like_it(plan.notes.doubtful.len());
        limits.push(format!("{first}{more} is a close call: it is gated to be safe, and gets no sentence."));
    }
    if let Some(first) = plan.notes.serverless.first() {
        let more = more_like_it(plan.notes.serverless.len());
        limits.push(format!(
            "{first}{more} names a tool without its server, so no gate can be tied to it. \
             Write the name as `mcp__SERVER__TOOL`, and run `fix` again."
        ));
    }
    if let Some((first, policy)) = plan.notes.unbound.first() {
        let more = more_like_it(plan.notes.unbound.len());
        let gate = match options.rules_only {
            true => "run `fix` again".into(),
            false => format!("add a `[[gate]]` for it to {} if it is a tool of your own", display_path(policy)),
        };
        limits.push(format!(
            "{first}{more} names no command that is known to do it, so the one that the model runs may not be stopped. \
             Write the command in the step, and {gate}."
        ));
    }
    limits
}

fn second_go_ahead(notes: &Notes) -> Option<String> {
    let (first, more) = (notes.started_by_user.first()?, more_like_it(notes.started_by_user.len()));
    Some(format!(
        "{first}{more} is user-only, so a step with no checkpoint of its own gets no sentence. The guard cannot see who \
         started a skill, and still asks."
    ))
}

fn reach(scope: Scope, options: &Options) -> String {
    match scope {
        Scope::Project => {
            "Claude Code loads the hook only when it is started at the top of the project, not in a subfolder.".into()
        }
        Scope::Local => "Local settings cover you alone: keep them out of git, and scan with --user.".into(),
        Scope::User => "User settings cover you alone: scan with --user.".into(),
        Scope::Plugin => "A plugin's hooks hold only while it is enabled.".into(),
        Scope::Skill => "A skill's hooks start when it is invoked, and miss subagents and its inline shell. \
                         The model needs permission to start a skill that has hooks."
            .into(),
        Scope::Managed => format!(
            "Nothing holds until an administrator copies the contents of {} to {}, and the binary to {}.",
            display_path(&options.managed_out),
            display_path(layout::managed_dir()),
            display_path(&options.binary),
        ),
    }
}

fn list(lines: impl ExactSizeIterator<Item = String>) {
    let more = lines.len().saturating_sub(LISTED);
    for line in lines.take(LISTED).chain((more > 0).then(|| format!("and {more} more"))) {
        say(&format!("  {line}"));
    }
}

/// With stderr closed there is nobody left to tell, so a failure is let go.
pub fn say(line: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(line));
}
