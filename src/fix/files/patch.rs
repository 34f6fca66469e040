//! Changes as a unified diff that `git apply` takes.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use similar::udiff::UnifiedHunkHeader;
use similar::{Algorithm, ChangeTag};

use super::{Change, Changes};
use crate::parallel;
use crate::paths;

const CONTEXT_LINES: usize = 3;
/// Past this a diff is still right, only longer than it need be.
const DIFF_TIME: Duration = Duration::from_secs(2);

#[derive(Debug, Default)]
pub struct Patch {
    /// Bytes, since a file need not be UTF-8.
    pub bytes: Vec<u8>,
    /// The folder to apply it in, unless the working directory will do.
    pub apply_in: Option<PathBuf>,
}

impl Changes {
    /// Paths start at the working directory, or else at the nearest folder that holds all of the `projects` and the
    /// changed files. Within a repository they start at its top, as in `git diff`.
    pub fn patch(&self, projects: &[PathBuf]) -> Patch {
        let Some(common) = self.common_folder() else { return Patch::default() };
        let here = Some(paths::real(Path::new(""))).filter(|here| common.starts_with(here));
        let holds_projects = |folder: &&Path| projects.iter().all(|project| project.starts_with(folder));
        let start = here.as_deref().or_else(|| common.ancestors().find(holds_projects)).unwrap_or(common);
        let base = start.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(start);
        let diffs = parallel::map(&self.0, |(_, change)| change.diff(base));
        Patch { bytes: diffs.concat(), apply_in: here.is_none().then(|| base.into()) }
    }
}

impl Change {
    fn diff(&self, base: &Path) -> Vec<u8> {
        let path = self.target.strip_prefix(base).unwrap_or(&self.target);
        let (old_name, new_name) = (header_name("a", path), header_name("b", path));
        let mut header = format!("diff --git {old_name} {new_name}\n");
        if self.creates() {
            header += "new file mode 100644\n";
        } else if self.deletes() {
            header += "deleted file mode 100644\n";
        }
        for (sign, name, content) in [("---", old_name, &self.before), ("+++", new_name, &self.after)] {
            let name = if content.is_some() { &name } else { "/dev/null" };
            // A tab marks the end of a name that has a space in it.
            header += &format!("{sign} {name}{}\n", if name.contains(' ') { "\t" } else { "" });
        }

        let mut out = header.into_bytes();
        let (old, new) = (lines(&self.before), lines(&self.after));
        let ops = similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(Instant::now() + DIFF_TIME));
        for hunk in similar::group_diff_ops(ops, CONTEXT_LINES) {
            out.extend(format!("{}\n", UnifiedHunkHeader::new(&hunk)).bytes());
            for line in hunk.iter().flat_map(|op| op.iter_changes(&old, &new)) {
                out.push(match line.tag() {
                    ChangeTag::Equal => b' ',
                    ChangeTag::Delete => b'-',
                    ChangeTag::Insert => b'+',
                });
                out.extend(line.value());
                if !line.value().ends_with(b"\n") {
                    out.extend(b"\n\\ No newline at end of file\n");
                }
            }
        }
        out
    }
}

/// Only a line feed ends a line, as for git.
fn lines(bytes: &Option<Vec<u8>>) -> Vec<&[u8]> {
    bytes.as_deref().unwrap_or_default().split_inclusive(|&byte| byte == b'\n').collect()
}

/// A name as git writes it: in quotes, with octal escapes, if it could be misread.
fn header_name(side: &str, path: &Path) -> String {
    let parts = path.iter().flat_map(|part| b"/".iter().chain(part.as_encoded_bytes()));
    let bytes: Vec<u8> = side.as_bytes().iter().chain(parts).copied().collect();
    let is_special = |letter: char| letter.is_control() || matches!(letter, '"' | '\\');
    match str::from_utf8(&bytes) {
        Ok(name) if !name.contains(is_special) => name.into(),
        _ => {
            let escape = |&byte: &u8| match char::from(byte) {
                letter if letter.is_ascii() && !is_special(letter) => letter.to_string(),
                _ => format!("\\{byte:03o}"),
            };
            format!("\"{}\"", bytes.iter().map(escape).collect::<String>())
        }
    }
}
