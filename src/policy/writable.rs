//! Whether this process's user could change what a path holds.

use std::path::{Path, PathBuf};

/// The file itself, or the folder above it, by which this user could create, change or replace `path`.
#[cfg(unix)]
pub(super) fn writable_part(path: &Path) -> Option<PathBuf> {
    unix::writable_part(path, 0)
}

/// Access lists are not read, so no path is known to be out of reach.
#[cfg(not(unix))]
pub(super) fn writable_part(path: &Path) -> Option<PathBuf> {
    Some(path.into())
}

#[cfg(unix)]
mod unix {
    use std::fs;
    use std::os::unix::fs::MetadataExt;
    use std::path::{Path, PathBuf};

    use rustix::fs::{Access, StatVfsMountFlags};

    const MOST_LINKS: usize = 16;

    pub fn writable_part(path: &Path, links: usize) -> Option<PathBuf> {
        if links > MOST_LINKS || can_write(path) {
            return Some(path.into());
        }
        path.ancestors().find_map(|entry| {
            let folder = entry.parent()?;
            // What is read-only in a writable folder is a mount point, which cannot be renamed or removed.
            if can_write(folder) && (entry.is_symlink() || !is_read_only(entry)) {
                return Some(folder.into());
            }
            let target = folder.join(fs::read_link(entry).ok()?);
            let below = path.strip_prefix(entry).ok()?;
            writable_part(&target.components().chain(below.components()).collect::<PathBuf>(), links + 1)
        })
    }

    fn can_write(path: &Path) -> bool {
        // An owner can give itself the permission, except on a read-only mount.
        let owned = || fs::metadata(path).is_ok_and(|it| it.uid() == rustix::process::geteuid().as_raw());
        rustix::fs::access(path, Access::WRITE_OK).is_ok() || (owned() && !is_read_only(path))
    }

    fn is_read_only(path: &Path) -> bool {
        rustix::fs::statvfs(path).is_ok_and(|mount| mount.f_flag.contains(StatVfsMountFlags::RDONLY))
    }
}
