//! The build script: compiles `rules/` into static tables, so that no run parses or compiles a rule.

mod catalog;
mod lexicon;
mod link;
mod weights;
mod wording;

use std::path::{Path, PathBuf};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=rules");
    link::configure()?;
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    catalog::compile(Path::new("rules"), &out)?;
    wording::compile(Path::new("rules/languages"), &out)?;
    weights::compile(Path::new("rules/weights"), &out)?;
    lexicon::compile(Path::new("rules/languages"), &out)
}
