//! `skill-audit explain`

mod call;

use std::io::{self, Write};
use std::process::ExitCode;

use call::{row, session_here, write_judgement};
use clap::ValueEnum;

use super::terminal;
use crate::call::{Dialect, ToolCall};
use crate::catalog;
use crate::checks::{self, Check};
use crate::claude::event::Prompting;
use crate::claude::layout::{CONFIG_DIR, POLICY};
use crate::parse::shell;
use crate::policy::{Decision, Target};
use crate::text::{nearest, single_quoted};

const EXAMPLES: &str = "\
Examples:
  List the checks
    skill-audit explain
  Read about one
    skill-audit explain prose-only-checkpoint
  Read about an operation that a report names
    skill-audit explain git.push
  See what the guard makes of a command, a whole command line, or an MCP tool
    skill-audit explain -- git push --force
    skill-audit explain -- 'make build && ./ops/release.sh'
    skill-audit explain -- mcp__db__query '{\"sql\": \"DROP TABLE users\"}'";

const IN_WORDS: &str = "\
An id that starts with `prose.` marks an order in words that names no command, so no gate can be tied to it.
`skill-audit explain unbound-step` says what to do.";

/// Show a check's page, what an operation does, or how the guard sees a command
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The id of a check or an operation
    #[arg(value_name = "ID")]
    check: Option<String>,
    /// A command, which is read and never run
    #[arg(last = true, conflicts_with = "check")]
    command: Vec<String>,
    /// The permission mode to answer for
    #[arg(long, default_value = "default", requires = "command")]
    #[arg(value_parser = ["default", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"])]
    mode: String,
    /// The shell that would run the command [default: bash, unless it begins as PowerShell does]
    #[arg(long, requires = "command")]
    shell: Option<Shell>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Shell {
    Bash,
    Powershell,
}

pub fn run(args: Args) -> super::Outcome {
    if let Some(id) = &args.check {
        match checks::by_id(id) {
            Some(check) => terminal::print(|out| write_page(check, out))?,
            None if catalog::is_operation(id) => terminal::print(|out| write_operation(id, out))?,
            None if id.starts_with("prose.") => terminal::print(|out| writeln!(out, "{IN_WORDS}"))?,
            None => return Err(unknown_id(id).into()),
        }
    } else if args.command.is_empty() {
        terminal::print(write_list)?;
    } else {
        let (call, session) = (call_of(&args)?, session_here()?);
        terminal::print(|out| {
            if args.shell.is_none() && matches!(call, ToolCall::Shell { dialect: Dialect::PowerShell, .. }) {
                row(out, "shell", "PowerShell, going by its first word. `--shell bash` says otherwise")?;
                writeln!(out)?;
            }
            write_judgement(&session, call, Prompting::of_mode(&args.mode), out)
        })?;
    }
    Ok(ExitCode::SUCCESS)
}

fn unknown_id(id: &str) -> String {
    let operations = catalog::operation_ids();
    let ids = || checks::ALL.iter().map(|check| check.id).chain(operations.iter().map(String::as_str));
    let advice = match nearest(id, ids()).or_else(|| ids().find(|known| known.starts_with(id))) {
        Some(known) => format!("; did you mean `{known}`?"),
        None => ". `skill-audit explain` lists the checks; put `--` before a command".into(),
    };
    format!("no check or operation is called `{id}`{advice}")
}

/// An operation and those under it, and how a policy names them.
fn write_operation(id: &str, out: &mut dyn Write) -> io::Result<()> {
    let mut meanings = catalog::meanings();
    meanings.retain(|(full, _)| format!("{full}.").starts_with(&format!("{id}.")));
    let width = meanings.iter().map(|(full, _)| full.len()).max().unwrap_or(0);
    for (full, why) in &meanings {
        writeln!(out, "{full:width$}  {why}")?;
    }
    let passed = if meanings.iter().any(|(full, _)| full == id) { id.into() } else { format!("{id}.*") };
    let entry = Target::Operation(passed.clone()).entry(Some(Decision::Pass), None);
    write_entry(&format!("By default the guard asks. To let `{passed}` through"), &entry, out)?;
    writeln!(out, "\nA pass covers only the id that it spells out; `ask` and `deny` also cover those under it.")
}

fn write_entry(purpose: &str, entry: &str, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\n{purpose}, add this to {CONFIG_DIR}/{POLICY}:\n")?;
    entry.lines().try_for_each(|line| writeln!(out, "    {line}"))
}

fn write_list(out: &mut dyn Write) -> io::Result<()> {
    let width = checks::ALL.iter().map(|check| check.id.len()).max().unwrap_or(0);
    for check in checks::ALL {
        writeln!(out, "{:width$}  {:7}  {}", check.id, check.severity.name(), check.what)?;
    }
    writeln!(out, "\n`skill-audit explain CHECK` says why, and what to do.")
}

fn write_page(check: &Check, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{} ({})\n\n{}\n\n{}", check.id, check.severity.name(), check.what, check.why)?;
    write_example("Before", check.before, out)?;
    write_example("After", &check.changed(), out)
}

fn write_example(title: &str, files: &[(&str, &str)], out: &mut dyn Write) -> io::Result<()> {
    for (path, content) in files {
        writeln!(out, "\n{title}, in {path}:\n")?;
        content.lines().try_for_each(|line| writeln!(out, "{}", format!("    {line}").trim_end()))?;
    }
    Ok(())
}

/// One argument is a command line. Several are words that the user's shell has already unquoted.
fn call_of(args: &Args) -> Result<ToolCall, String> {
    let dialect = match args.shell {
        Some(Shell::Powershell) => Dialect::PowerShell,
        None if shell::begins_as_powershell(&args.command[0]) => Dialect::PowerShell,
        _ => Dialect::Posix,
    };
    let quoted = |word: &String| match word.is_empty() || word.contains([' ', '\t', '\n', '\'', '"', '(', '#']) {
        true => single_quoted(word),
        false => word.clone(),
    };
    Ok(match args.command.as_slice() {
        [name, input @ ..] if name.starts_with("mcp__") => {
            let input = serde_json::from_str(input.first().map_or("{}", String::as_str));
            ToolCall::Mcp {
                name: name.clone(),
                input: input.map_err(|error| format!("the tool's input is not JSON: {error}"))?,
            }
        }
        [line] => ToolCall::Shell { dialect, command: line.clone() },
        words => ToolCall::Shell { dialect, command: words.iter().map(quoted).collect::<Vec<_>>().join(" ") },
    })
}
