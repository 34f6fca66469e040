//! Whether git ignores a path of the project, which shows that it is made and not written.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::str::Lines;

use crate::source::Source;
use crate::wildcard::fits_any_case;

/// How many folders down a `.gitignore` is looked for.
const DEPTH: usize = 8;

/// The text of each folder's `.gitignore`, read when it is first needed.
#[derive(Default)]
pub struct Ignored(RefCell<BTreeMap<String, String>>);

impl Ignored {
    /// `path` leads from `root`. The last line that fits decides, and a deeper file comes later.
    pub fn has(&self, root: &Path, path: &str) -> bool {
        // A folder's own file may ignore all that is in it, but for itself and a `.gitkeep`.
        let ignores_all = |lines: Lines| lines.rev().find(|it| !it.is_empty() && !it.starts_with("!.")) == Some("*");
        self.has_within(root, path, DEPTH) || self.lines_of(root, &format!("{path}/"), ignores_all)
    }

    /// Going by the root's own `.gitignore` alone.
    pub fn has_at_top(&self, root: &Path, path: &str) -> bool {
        self.has_within(root, path, 1)
    }

    fn has_within(&self, root: &Path, path: &str, depth: usize) -> bool {
        let starts = std::iter::once(0).chain(path.match_indices('/').map(|(at, _)| at + 1)).take(depth);
        starts.map(|start| path.split_at(start)).fold(false, |so_far, (folder, rest)| {
            self.lines_of(root, folder, |lines| {
                let last = lines.rev().map(str::trim).find(|line| covers(line.trim_start_matches('!'), rest));
                last.map_or(so_far, |line| !line.starts_with('!'))
            })
        })
    }

    fn lines_of(&self, root: &Path, folder: &str, decide: impl FnOnce(Lines) -> bool) -> bool {
        let read = || Source::read(&root.join(folder).join(".gitignore")).map(|it| it.text).unwrap_or_default();
        decide(self.0.borrow_mut().entry(folder.to_owned()).or_insert_with(read).lines())
    }
}

/// Whether a pattern names the path itself, or all that is in it.
fn covers(pattern: &str, path: &str) -> bool {
    let is_anchored = pattern.trim_end_matches('/').contains('/') && !pattern.starts_with("**/");
    let pattern = pattern.trim_start_matches("**/").trim_end_matches("/**").trim_end_matches("/*").trim_matches('/');
    let ends = path.match_indices('/').map(|(at, _)| &path[at + 1..]).filter(|_| !is_anchored);
    std::iter::once(path).chain(ends).any(|end| fits_any_case(pattern, end))
}

#[test]
fn a_pattern_with_a_slash_in_it_holds_only_where_it_stands() {
    assert!(["lib", "lib/", "**/lib/*", "app/lib", "/app/l*"].iter().all(|pattern| covers(pattern, "app/lib")));
    assert!(!["/lib", "lib/*", "app", "# lib", ""].iter().any(|pattern| covers(pattern, "app/lib")));
}
