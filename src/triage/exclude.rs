//! `[scan] exclude`: paths that are neither read nor reported.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use globset::{Glob, GlobBuilder, GlobSet};

use crate::claude::layout::{self, CONFIG_DIR, POLICY};
use crate::paths::absolute;
use crate::policy::Policy;

/// Each policy's globs, under the folder that they start from.
#[derive(Default)]
pub struct Excludes(HashMap<PathBuf, GlobSet>);

impl Excludes {
    /// The excludes of these projects, and of any project around them or around the `others`:
    /// a vendored folder is excluded even where it is a project of its own.
    pub fn gather<'a>(
        projects: impl Iterator<Item = (&'a Path, &'a Policy)>,
        others: impl Iterator<Item = &'a Path>,
    ) -> Self {
        let mut excludes = Self::default();
        let mut starts = Vec::new();
        for (root, policy) in projects {
            starts.push(absolute(root));
            excludes.add(absolute(root), policy);
        }
        let known: HashSet<_> = starts.iter().cloned().chain(layout::home()).collect();
        starts.extend(others.map(absolute));
        let around: HashSet<_> = starts.iter().flat_map(|start| start.ancestors().skip(1)).collect();
        for folder in around {
            if !known.contains(folder) && folder.join(CONFIG_DIR).join(POLICY).is_file() {
                excludes.add(folder.into(), &Policy::load(folder, None));
            }
        }
        excludes
    }

    fn add(&mut self, root: PathBuf, policy: &Policy) {
        if policy.exclude.is_empty() {
            return;
        }
        // A pattern that is no glob excludes nothing, and is reported with its project.
        if let Ok(globs) = GlobSet::new(policy.exclude.iter().filter_map(|(pattern, _)| glob(pattern).ok())) {
            self.0.insert(root, globs);
        }
    }

    pub fn covers(&self, path: &Path) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let path = absolute(path);
        path.ancestors().any(|root| {
            self.0.get(root).zip(path.strip_prefix(root).ok()).is_some_and(|(globs, within)| {
                within.ancestors().any(|part| !part.as_os_str().is_empty() && globs.is_match(part))
            })
        })
    }
}

/// `vendor`, `vendor/`, `/vendor` and `./vendor/**` all name the folder, and so everything in it.
pub fn glob(pattern: &str) -> Result<Glob, globset::Error> {
    let plain = pattern.trim_start_matches("./").trim_end_matches("/**").trim_matches('/');
    GlobBuilder::new(plain).literal_separator(true).build()
}
