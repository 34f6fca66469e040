//! `skill-audit verify`

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use super::terminal;
use crate::audit::{self, Request};
use crate::verify::{self, Trial, report};

/// Hand each step's event to the project's hooks, and report what they answer
///
/// This runs the hooks, with your permissions, and never the steps. It lists them and asks first.
/// The exit status is 1 if a hook is broken or nothing stops a step.
#[derive(clap::Args)]
pub struct Args {
    /// Projects, skills folders or Markdown files
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Run the hooks without asking
    #[arg(short, long)]
    yes: bool,
    /// The form of the report
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Add personal skills, and the hooks of user, local and managed settings
    #[arg(long)]
    user: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(args: Args) -> super::Outcome {
    let audit = audit::audit(&Request { paths: args.paths, user: args.user }, &|_| {})?;
    let mut trials = verify::plan(&audit.projects);
    let hooks = verify::hooks_to_run(&trials);
    if !hooks.is_empty() {
        report::write_hooks(&hooks, &mut io::stderr())?;
        report::write_environment(&trials, &mut io::stderr())?;
        if !args.yes {
            ask_consent()?;
        }
    }
    verify::run(&mut trials)?;
    terminal::print(|out| match args.format {
        Format::Text => report::write_text(&trials, terminal::wants_color(), out),
        Format::Json => report::write_json(&trials, out),
    })?;
    let is_incomplete = audit.omitted.unaudited > 0;
    if is_incomplete {
        terminal::complain(
            "warning",
            "some files could not be read, so steps may be missing. `skill-audit scan` names them",
        );
    }
    Ok(ExitCode::from(u8::from(is_incomplete || trials.iter().any(Trial::fails))))
}

fn ask_consent() -> super::Outcome<()> {
    if !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
        return Err("there is no terminal to ask on, so no hook was run. If you trust these hooks, pass --yes".into());
    }
    write!(io::stderr(), "Run them? [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    if matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") { Ok(()) } else { Err("no hook was run".into()) }
}
