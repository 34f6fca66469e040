//! `skill-audit split`

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> super::Outcome {
    Err("not built yet".into())
}
