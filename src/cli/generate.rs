//! `skill-audit generate`

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::CommandFactory;

use super::terminal;
use crate::policy;
use crate::report::json;
use crate::source::display_path;

/// Make shell completions, man pages or a JSON Schema
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    what: What,
}

#[derive(clap::Subcommand)]
enum What {
    /// Print a completion script
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man {
        /// Write it to this folder instead, with a page for each subcommand
        folder: Option<PathBuf>,
    },
    /// Print the JSON Schema of `--format json`
    ReportSchema,
    /// Print the JSON Schema of `skill-audit.toml`
    PolicySchema,
}

pub fn run(args: Args) -> super::Outcome {
    let mut command = super::Cli::command();
    // Gathered first, because clap_complete panics on a closed pipe.
    let mut text = Vec::new();
    match args.what {
        What::Completions { shell } => clap_complete::generate(shell, &mut command, env!("CARGO_PKG_NAME"), &mut text),
        What::Man { folder: None } => clap_mangen::Man::new(command).render(&mut text)?,
        What::Man { folder: Some(folder) } => std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(command, &folder))
            .map_err(|error| format!("cannot write to {}: {error}", display_path(&folder)))?,
        What::ReportSchema => writeln!(text, "{:#}", json::schema().as_value())?,
        What::PolicySchema => writeln!(text, "{:#}", policy::schema().as_value())?,
    }
    terminal::print(|out| out.write_all(&text))?;
    Ok(ExitCode::SUCCESS)
}
