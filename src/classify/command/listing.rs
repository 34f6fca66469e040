//! The project's files that a pattern names.

use super::walker::STEP_COST;
use super::{Walker, paths};
use crate::catalog::lists;
use crate::limits::LISTED_FILES;
use crate::wildcard::fits;

impl Walker<'_> {
    /// Absolute and sorted. A `*` stands within one name, and never for a hidden one or for installed software.
    /// The paths are not known to be there, unless the last name has a `*`.
    pub fn files_like(&mut self, pattern: &str) -> Vec<String> {
        let path = self.resolve(pattern);
        let Some(start) = path.find('*').and_then(|star| path[..star].rfind('/')) else { return vec![path] };
        if paths::within(&path, &self.root).is_none() {
            return Vec::new();
        }
        let mut found = vec![path[..start].to_owned()];
        let mut parts = path[start + 1..].split('/').peekable();
        while let Some(part) = parts.next() {
            let is_last = parts.peek().is_none();
            let names = |folder| if part.contains('*') { names_in(folder, part, is_last) } else { vec![part.into()] };
            let inner =
                found.iter().flat_map(|folder| names(folder).into_iter().map(move |it| format!("{folder}/{it}")));
            found = inner.take(LISTED_FILES).collect();
        }
        if self.spend(STEP_COST * found.len()) { found } else { Vec::new() }
    }
}

fn names_in(folder: &str, pattern: &str, is_last: bool) -> Vec<String> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let entries = entries.filter(|entry| is_last || entry.file_type().is_ok_and(|kind| kind.is_dir()));
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let mut names: Vec<_> =
        names.filter(|name| !name.starts_with('.') && !lists::INSTALLED.has(name) && fits(pattern, name)).collect();
    names.sort();
    names
}
