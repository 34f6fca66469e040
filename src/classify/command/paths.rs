//! Paths as text with forward slashes, resolved without touching the disk, and which of them can be lost.

use std::path::Path;

use super::Walker;
use super::expand::is_known;
use super::walker::Machine;
use crate::catalog::lists;
pub use crate::paths::file_name;
use crate::source::display_path;

pub fn text_of(path: &Path) -> String {
    normalize(&display_path(path))
}

pub fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

pub fn parent(path: &str) -> &str {
    match path.trim_end_matches('/').rsplit_once('/') {
        Some(("", _)) => "/",
        Some((folder, _)) => folder,
        None if is_known(path) => ".",
        None => path,
    }
}

/// What follows `folder` in `path`, if `path` is that folder or lies in it.
pub fn within<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder.trim_end_matches('/'))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || matches!(path.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z', b':'] | [_, b':', b'/' | b'\\', ..])
}

/// An unknown part counts as one folder, so that `/tmp/$x/../..` is not taken to lie in `/tmp`.
fn normalize(path: &str) -> String {
    crate::paths::normalize(path, |_| false)
}

impl Walker<'_> {
    /// The absolute form of a path, or one that begins with what is not known.
    pub fn resolve(&self, path: &str) -> String {
        let path = if self.shell.windows { &path.replace('\\', "/") } else { path };
        match within(path, "~") {
            Some(rest) => normalize(&format!("{}/{rest}", self.home().as_deref().unwrap_or("${HOME}"))),
            None if is_absolute(path) || path.starts_with(['$', '<', '{']) => normalize(path),
            None => normalize(&format!("{}/{path}", self.shell.cwd)),
        }
    }

    pub fn home(&self) -> Option<String> {
        self.context.home.filter(|_| self.shell.machine == Machine::Local).map(text_of)
    }

    /// Whether a path is temporary or can be made again.
    pub fn is_disposable(&self, spelt: &str) -> bool {
        let path = self.resolve(spelt);
        let in_project = within(&path, &self.root).filter(|_| self.shell.machine == Machine::Local);
        if in_project.is_none() && self.is_temp(spelt, &path) {
            return true;
        }
        let home = self.home();
        // `../other/bin` lies in another project.
        let beside = within(&path, parent(&self.root)).and_then(|rest| rest.split_once('/')).filter(|(other, _)| {
            spelt.starts_with("../") && !other.starts_with('.') && self.shell.machine == Machine::Local
        });
        let in_a_project = in_project.or(beside.map(|(_, rest)| rest));
        let own_part = in_a_project.or_else(|| within(&path, home.as_deref()?)).unwrap_or(&path);
        let own_part = own_part.trim_end_matches("/*").trim_end_matches("/**");
        let parts: Vec<_> = own_part.split('/').filter(|part| !part.is_empty()).collect();
        // Names such as `build` are output in a project; on a server or elsewhere on the disk they may be anything.
        let output_from = match self.shell.machine {
            Machine::Remote => parts.len(),
            _ if in_a_project.is_some() || !is_absolute(&path) => 0,
            _ if lists::IN_SERVICE.has(&path) => parts.len(),
            _ => parts.len().saturating_sub(1).max(2),
        };
        let is_source = |at: usize| {
            parts[..at.min(8)].iter().any(|part| lists::SOURCE_FOLDERS.has(part))
                || (at > 0 && lists::PACKAGE_FOLDERS.has(parts[at - 1]))
        };
        let is_leaf = |part: &str| {
            lists::OUTPUT_LEAVES.has(part) || (lists::OUTPUT_IF_IGNORED.has(part) && self.is_ignored(own_part))
        };
        let is_output = |at: usize, part: &str| {
            at >= output_from
                && (lists::OUTPUT_FOLDERS.has(part) || (at + 1 == parts.len() && output_from == 0 && is_leaf(part)))
                && !is_source(at)
        };
        let regenerates = (self.shell.errand.builds || self.shell.errand.cleans)
            && in_project.is_some_and(|path| !lists::DATA_NAMES.has_word_of(path));
        parts.iter().enumerate().any(|(at, part)| {
            let part = part.strip_suffix('*').map_or(*part, |stem| stem.trim_end_matches(['-', '_', '.']));
            lists::REGENERABLE.has(part)
                || (lists::CACHES.has(part) && !is_source(at))
                || is_output(at, part)
                || (regenerates
                    && lists::GENERATED_FOLDERS.has(part)
                    && !(at > 0 && lists::PACKAGE_FOLDERS.has(parts[at - 1]))
                    && !parts[at..].contains(&"src"))
                || ((self.in_document() || !self.chain.is_empty()) && is_temp_placeholder(part))
        }) || parts.last().is_some_and(|name| lists::REGENERABLE_FILES.has(name))
            || parts.windows(2).any(|pair| lists::REGENERABLE.has(&pair.join("/")))
            || (in_project.is_some() && (self.is_task_output(own_part) || is_dotnet_output(&path)))
    }

    /// What a task or script such as `clean` deletes is its output, if git ignores it and its name does not speak of data.
    fn is_task_output(&self, path: &str) -> bool {
        let mut names = self.active.iter().filter_map(|active| active.split(' ').next()?.rsplit(['#', '/']).next());
        names.any(|name| lists::TIDYING_TASKS.has_word_of(name))
            && !lists::DATA_NAMES.has_word_of(path)
            && self.is_ignored_output(path)
    }

    /// A folder's own `.gitignore` often hides state, which only a build is trusted to make again.
    pub fn is_ignored_output(&self, path: &str) -> bool {
        self.is_ignored(path) && (self.shell.errand.builds || self.ignored.has_at_top(self.context.root, path))
    }

    /// `path` leads from the project's root.
    pub fn is_ignored(&self, path: &str) -> bool {
        self.ignored.has(self.context.root, path)
    }

    /// A project or home that lives in a temp folder is not temporary, nor is what stands beside it.
    fn is_temp(&self, spelt: &str, path: &str) -> bool {
        let Some(folder) = path
            .match_indices('/')
            .map(|(at, _)| &path[..at])
            .chain([path])
            .take(8)
            .find(|start| lists::TEMP_FOLDERS.has(start))
        else {
            return false;
        };
        let top = |path: &str| within(path, folder).and_then(|rest| rest.split('/').next()).map(str::to_owned);
        let leaves_project = !is_absolute(spelt) && within(&self.shell.cwd, &self.root).is_some();
        let holds = |kept: &str| within(kept, path).is_some() || top(kept) == top(path);
        self.shell.machine != Machine::Local
            || !(leaves_project || holds(&self.root) || self.home().is_some_and(|home| holds(&home)))
    }
}

/// `$TMP_DIR` or `<cache-dir>`: a document or a script says by the name what the folder is.
pub fn is_temp_placeholder(part: &str) -> bool {
    !is_known(part) && lists::DISPOSABLE_NAMES.has_word_of(part)
}

/// `bin` or `obj` beside a .NET project's file, even among source.
fn is_dotnet_output(path: &str) -> bool {
    let is_a_project =
        |entry: std::fs::DirEntry| entry.path().extension().is_some_and(|it| it == "csproj" || it == "fsproj");
    matches!(file_name(path), "bin" | "obj")
        && std::fs::read_dir(parent(path)).is_ok_and(|all| all.flatten().any(is_a_project))
}
