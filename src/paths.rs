//! Names for files that do not depend on the working directory.

use std::path::{Component, Path, PathBuf};

use crate::source::display_path;

/// Absolute, without `.` or `..`. Links are left as they are.
pub fn absolute(path: &Path) -> PathBuf {
    let joined = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.into());
    let mut plain = PathBuf::new();
    for component in joined.components() {
        if component == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(component);
        }
    }
    plain
}

/// Absolute, with links followed as far as the path exists.
pub fn real(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| {
        let path = absolute(path);
        path.parent().zip(path.file_name()).map_or_else(|| path.clone(), |(folder, name)| real(folder).join(name))
    })
}

/// The last part of a path that a command spells, with either kind of slash.
pub fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit(['/', '\\']).next().unwrap_or(path)
}

/// `web:/srv`, as opposed to a drive (`C:\shop`) or a name with a colon in it (`logs/12:00`).
pub fn names_a_host(path: &str) -> bool {
    let is_drive = |host: &str, rest: &str| host.len() <= 1 && rest.starts_with(['/', '\\']);
    path.split_once(':').is_some_and(|(host, rest)| !is_drive(host, rest) && !host.contains('/'))
}

/// A path that a command spells, without `.`, `..` and doubled slashes. A `..` stays where it is not known what it
/// leads out of: the first part of a relative path, or a part that `is_unknown`.
pub fn normalize(path: &str, is_unknown: fn(&str) -> bool) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/') {
        match (part, &parts[..]) {
            (_, []) => parts.push(part),
            ("" | ".", _) | ("..", [""]) => {}
            ("..", [_, .., last]) if *last != ".." && !is_unknown(last) => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    if parts == [""] { "/".to_owned() } else { parts.join("/") }
}

/// A folder that files are named from.
#[derive(Debug)]
pub struct Anchor(PathBuf);

impl Anchor {
    pub fn folder_of(file: &Path) -> Self {
        Self(real(absolute(file).parent().unwrap_or(file)))
    }

    /// The root of the repository that holds all the paths. Outside one, the working directory or the paths' own.
    pub fn repository_of(paths: &[PathBuf]) -> Self {
        let paths: Vec<_> = paths.iter().map(|path| absolute(path)).collect();
        let holds_all = |folder: &&Path| paths.iter().all(|path| path.starts_with(folder)) && folder.is_dir();
        let here = absolute(Path::new(""));
        let common = paths.first().and_then(|path| path.ancestors().find(holds_all)).unwrap_or(&here);
        let repository = common.ancestors().find(|folder| folder.join(".git").exists());
        Self(real(repository.or(Some(here.as_path()).filter(holds_all)).unwrap_or(common)))
    }

    /// A file's path within the folder: that of its real file, or of its link where the link leads out.
    pub fn within(&self, path: &Path) -> Option<String> {
        let inside = |path: &Path| path.strip_prefix(&self.0).ok().map(display_path);
        inside(&real(path)).or_else(|| {
            let link = absolute(path);
            link.ancestors().skip(1).find_map(|folder| inside(&real(folder).join(link.strip_prefix(folder).ok()?)))
        })
    }

    /// As [`Self::within`], but climbing with `..` to a file that lies outside.
    pub fn relative(&self, path: &Path) -> String {
        self.within(path).unwrap_or_else(|| {
            let path = real(path);
            let climb = |(up, folder)| Some("../".repeat(up) + &display_path(path.strip_prefix(folder).ok()?));
            self.0.ancestors().enumerate().find_map(climb).unwrap_or_else(|| display_path(&path))
        })
    }
}

#[test]
fn dots_are_resolved_only_where_the_folder_is_known() {
    for (path, plain) in [("/a//./b/../c/", "/a/c"), ("/../..", "/"), ("$X/../a", "$X/../a"), ("/?/../..", "/?/../..")]
    {
        assert_eq!(normalize(path, |part| part == "?"), plain);
    }
}
