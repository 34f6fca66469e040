//! The command line: one file a subcommand.

mod explain;
mod fix;
mod scan;
mod split;
mod verify;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// An error means that no report could be made: it is printed, and the exit status is 2.
type Outcome = Result<ExitCode, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Parser)]
#[command(version, about, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    scan: scan::Args,
}

#[derive(Subcommand)]
enum Command {
    Scan(scan::Args),
    Fix(fix::Args),
    /// Answer one Claude Code hook event on stdin
    Guard,
    Verify(verify::Args),
    Split(split::Args),
    Explain(explain::Args),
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
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::from(2)
    })
}
