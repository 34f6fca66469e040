//! The command line: one file a subcommand.

mod explain;
mod fix;
mod generate;
mod git;
mod patch;
mod progress;
mod scan;
mod split;
mod terminal;
mod verify;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// An error means that no report could be made: it is printed, and the exit status is 2.
type Outcome<T = ExitCode> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

const SCAN_EXAMPLES: &str = "\
Examples:
  Audit this project
    skill-audit
  Audit a skills folder, and fail only on errors
    skill-audit .claude/skills --fail-on error
  See the gate that would stop the steps found, then write it
    skill-audit fix
    skill-audit fix --write
  Accept today's findings, and fail only on new ones
    skill-audit --write-baseline skill-audit-baseline.json
    skill-audit --baseline skill-audit-baseline.json
  Make a page for a review
    skill-audit --format html --output audit.html

Exit status:
  0  nothing at or above --fail-on
  1  findings
  2  no report could be made";

#[derive(Parser)]
#[command(version, about, args_conflicts_with_subcommands = true, after_help = SCAN_EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    scan: scan::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Find destructive steps and what really stops them (the default)
    #[command(after_help = SCAN_EXAMPLES)]
    Scan(scan::Args),
    Fix(fix::Args),
    /// Answer one Claude Code hook event on stdin
    Guard,
    Verify(verify::Args),
    Split(split::Args),
    Explain(explain::Args),
    Generate(generate::Args),
}

pub fn run() -> ExitCode {
    // The guard runs before every tool call, so it does not pay for the argument parser.
    if std::env::args_os().skip(1).eq(["guard"]) {
        return crate::guard::run();
    }
    let cli = Cli::parse();
    let outcome = match cli.command.unwrap_or(Command::Scan(cli.scan)) {
        Command::Scan(args) => scan::run(args),
        Command::Fix(args) => fix::run(args),
        Command::Guard => Ok(crate::guard::run()),
        Command::Verify(args) => verify::run(args),
        Command::Split(args) => split::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Generate(args) => generate::run(args),
    };
    outcome.unwrap_or_else(|error| {
        terminal::complain("error", &error.to_string());
        ExitCode::from(2)
    })
}
