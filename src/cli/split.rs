//! `skill-audit split`

use std::path::PathBuf;
use std::process::ExitCode;

use super::patch;
use crate::fix::{Options, split};

/// Cut a skill at its checkpoints into a prepare skill and user-only execute skills
///
/// Prints a patch that `git apply` takes, and changes nothing without --write.
#[derive(clap::Args)]
pub struct Args {
    /// A skill's folder or file, a command's file, or a name such as /deploy
    skill: PathBuf,
    /// Start a part at this line, in place of the checkpoints; may be repeated
    #[arg(long, value_name = "LINE")]
    at: Vec<usize>,
    /// Apply the patch: to every file or to none
    #[arg(long)]
    write: bool,
}

pub fn run(args: Args) -> super::Outcome {
    let plan = split::split(&args.skill, &args.at)?;
    patch::deliver(&plan, args.write, "Nothing to change.")?;
    patch::advise(&plan, &Options::default());
    Ok(ExitCode::SUCCESS)
}
