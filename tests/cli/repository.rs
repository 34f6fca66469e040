//! This repository's own files, for the tests that read them.

use std::fs;
use std::path::{Path, PathBuf};

pub fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// At any depth, sorted, and named from the repository's root with forward slashes.
pub fn files_under(folder: &str, extension: &str) -> Vec<String> {
    let mut files = Vec::new();
    for entry in fs::read_dir(path(folder)).unwrap().map(Result::unwrap) {
        let name = format!("{folder}/{}", entry.file_name().display());
        if entry.path().is_dir() {
            files.extend(files_under(&name, extension));
        } else if entry.path().extension().is_some_and(|own| own == extension) {
            files.push(name);
        }
    }
    files.sort();
    files
}

/// The `[[section]]` entries of `rules/*.toml`, in the catalog's order.
pub fn catalog_entries(section: &str) -> Vec<toml::Value> {
    let files = files_under("rules", "toml").into_iter().filter(|name| !name.starts_with("rules/languages/"));
    let tables = files.map(|name| fs::read_to_string(path(&name)).unwrap().parse::<toml::Table>().unwrap());
    tables.filter_map(|mut table| table.remove(section)).flat_map(|list| list.as_array().unwrap().clone()).collect()
}
