//! Compiles the catalog.

use std::path::Path;

pub fn compile(_rules: &Path, _out: &Path) -> crate::Result<()> {
    Ok(())
}
