//! What the user asked of `fix`.

use std::path::{Path, PathBuf};

use super::files::Bounds;
use crate::audit::Request;
use crate::claude::layout::Scope;
use crate::claude::project::{Project, ProjectKind};
use crate::paths;
use crate::triage::baseline::Baseline;

#[derive(Debug, Default)]
pub struct Options {
    pub paths: Vec<PathBuf>,
    /// None leaves the choice to each file: plugin for a plugin's own, user for a personal one, or else project.
    pub scope: Option<Scope>,
    /// Where the files of the managed scope are written.
    pub managed_out: PathBuf,
    pub managed_hooks_only: bool,
    /// Where the binary stands on managed machines.
    pub binary: PathBuf,
    pub runtime_only: bool,
    pub rules_only: bool,
    pub harden: bool,
    pub strict: bool,
    pub follow_links: bool,
    /// The text of the steps that it accepts is left alone.
    pub baseline: Option<Baseline>,
}

impl Options {
    pub(super) fn request(&self) -> Request {
        Request { paths: self.paths.clone(), ..Request::default() }
    }

    /// A project's files may link to each other, and within any folder that was named. The user's own may go anywhere.
    pub(super) fn bounds(&self, project: &Project) -> Bounds {
        if self.follow_links || project.kind == ProjectKind::Personal {
            return Bounds::Anywhere;
        }
        let here = self.paths.is_empty().then_some(Path::new(""));
        let named = self.paths.iter().map(PathBuf::as_path).filter(|path| project.root.starts_with(path)).chain(here);
        Bounds::Within(named.chain([&*project.absolute_root]).map(paths::real).collect())
    }
}
