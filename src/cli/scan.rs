//! `skill-audit scan`

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use crate::audit::{self, Request};
use crate::checks::Severity;
use crate::report::{json, terminal};
use crate::source::display_path;

/// Find destructive steps and what really stops them (the default)
#[derive(clap::Args)]
pub struct Args {
    /// Projects, skills folders or Markdown files
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// The form of the report
    #[arg(long, value_enum, default_value = "json")]
    format: Format,
    /// Write the report to a file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The lowest severity that makes the exit status 1
    #[arg(long, value_enum, value_name = "SEVERITY", default_value = "warning")]
    fail_on: FailOn,
    /// Add personal skills, and let user, local and managed settings count
    #[arg(long)]
    user: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Json,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FailOn {
    Error,
    Warning,
    Note,
    Never,
}

impl FailOn {
    fn fails(self, severity: Severity) -> bool {
        match self {
            Self::Error => severity >= Severity::Error,
            Self::Warning => severity >= Severity::Warning,
            Self::Note => true,
            Self::Never => false,
        }
    }
}

pub fn run(args: Args) -> super::Outcome {
    let audit = audit::audit(&Request { paths: args.paths, user: args.user }, &|_| ())?;
    let render = |out: &mut dyn Write| match args.format {
        Format::Json => json::write(&audit, out),
    };
    match &args.output {
        None => terminal::print(render)?,
        Some(path) => File::create(path)
            .map(|file| BufWriter::with_capacity(terminal::BUFFER_BYTES, file))
            .and_then(|mut out| render(&mut out).and_then(|()| out.flush()))
            .map_err(|error| format!("cannot write {}: {error}", display_path(path)))?,
    }
    let failed = audit.findings.iter().any(|finding| args.fail_on.fails(finding.severity));
    Ok(ExitCode::from(u8::from(failed)))
}
