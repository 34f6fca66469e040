//! Writes a set of changes: every file or none, and each file whole at every moment.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::{Change, Changes, changed_error, lock};
use crate::fix::Error;
use crate::parallel;
use crate::source;

impl Changes {
    pub fn write(&self) -> Result<(), Error> {
        let Some(folder) = self.common_folder() else { return Ok(()) };
        let _lock = lock::tree(folder)?;
        let mut pending = Vec::new();
        for change in self.iter() {
            if change.is_pending()? {
                change.check_writable()?;
                pending.push(change);
            }
        }
        // A run that is killed between two files has then written the gate first, and deleted nothing that it moves.
        pending.sort_by_key(|change| (change.deletes(), change.target.extension().is_some_and(|kind| kind == "md")));

        let mut new_folders = Vec::new();
        let outcome = make_folders(&pending, &mut new_folders).and_then(|()| replace_all(&pending));
        let mut emptied = match outcome {
            Ok(()) => pending.iter().filter_map(|change| change.emptied_folder()).collect(),
            Err(_) => new_folders,
        };
        emptied.sort_unstable();
        for folder in emptied.iter().rev() {
            // This fails, as it should, for a folder that still holds something.
            let _ = fs::remove_dir(folder);
        }
        outcome
    }
}

fn make_folders<'a>(changes: &[&'a Change], made: &mut Vec<&'a Path>) -> Result<(), Error> {
    for change in changes.iter().filter(|change| change.creates()) {
        let missing: Vec<_> = change.target.ancestors().skip(1).take_while(|folder| !folder.exists()).collect();
        for folder in missing.into_iter().rev() {
            fs::create_dir(folder).map_err(|error| change.failure(error))?;
            made.push(folder);
        }
    }
    Ok(())
}

/// All that can fail for want of space or rights happens before the first file is replaced.
fn replace_all(changes: &[&Change]) -> Result<(), Error> {
    let stage = |change: &&Change| change.stage(change.after.as_deref()).map_err(|error| change.failure(error));
    let staged: Vec<_> = parallel::map(changes, stage).into_iter().collect::<Result<_, _>>()?;
    for (done, (change, staged)) in changes.iter().zip(staged).enumerate() {
        // Asked again, since an editor takes no lock and may have saved while the others were staged.
        if let Err(error) = change.is_pending().and_then(|_| change.replace(staged).map_err(|why| change.failure(why)))
        {
            return Err(roll_back(&changes[..done], error));
        }
    }
    Ok(())
}

fn roll_back(done: &[&Change], cause: Error) -> Error {
    let restore = |change: &Change| change.replace(change.stage(change.before.as_deref())?);
    let stuck = done.iter().filter(|change| restore(change).is_err());
    let files: Vec<_> = stuck.map(|change| source::display_path(&change.path)).collect();
    if files.is_empty() { cause } else { Error::PartlyWritten { cause: cause.to_string(), files: files.join(", ") } }
}

impl Change {
    /// False if another run has just made the same change.
    fn is_pending(&self) -> Result<bool, Error> {
        let current = match source::read_bytes(&self.target) {
            Ok(bytes) => Some(bytes),
            Err(error) if error.is_missing() => None,
            Err(error) => return Err(self.failure(io::Error::other(error))),
        };
        if current != self.before && current != self.after {
            return Err(changed_error(&self.path));
        }
        Ok(current == self.before)
    }

    /// A rename would replace a read-only file without complaint, so its mode is honoured here.
    fn check_writable(&self) -> Result<(), Error> {
        let Ok(metadata) = fs::metadata(&self.target) else { return Ok(()) };
        if metadata.permissions().readonly() {
            return Err(Error::file(&self.path, "is read-only", "Make it writable"));
        }
        File::options().write(true).open(&self.target).map(drop).map_err(|error| self.failure(error))
    }

    /// Writes the bytes beside the target. The name is fixed, so the next run clears what a killed one left.
    fn stage(&self, bytes: Option<&[u8]>) -> io::Result<Option<TempPath>> {
        let Some(bytes) = bytes else { return Ok(None) };
        check_size_limit(bytes.len())?;
        let mut name = self.target.clone().into_os_string();
        name.push(".skill-audit-tmp");
        let path = PathBuf::from(name);
        let _ = fs::remove_file(&path);
        let mut file = File::create_new(&path)?;
        let staged = TempPath::try_from_path(path)?;
        if let Ok(metadata) = fs::metadata(&self.target) {
            copy_owner(&metadata, &file);
            file.set_permissions(metadata.permissions())?;
        }
        file.write_all(bytes)?;
        file.sync_data()?;
        Ok(Some(staged))
    }

    fn replace(&self, staged: Option<TempPath>) -> io::Result<()> {
        match staged {
            Some(staged) => Ok(staged.persist(&self.target)?),
            None => fs::remove_file(&self.target),
        }
    }

    fn emptied_folder(&self) -> Option<&Path> {
        self.target.parent().filter(|_| self.deletes() && !self.keep_folder)
    }

    fn failure(&self, error: io::Error) -> Error {
        Error::file(&self.path, format!("cannot be written: {error}"), "Mend that")
    }
}

#[cfg(unix)]
fn copy_owner(from: &Metadata, to: &File) {
    use std::os::unix::fs::{MetadataExt, fchown};
    // Only root may give a file away. Anyone else keeps at least its group, as an editor would.
    let _ = fchown(to, Some(from.uid()), Some(from.gid())).or_else(|_| fchown(to, None, Some(from.gid())));
}

/// A write past `ulimit -f` would end the process by a signal, with no clean-up.
#[cfg(unix)]
fn check_size_limit(bytes: usize) -> io::Result<()> {
    let limit = rustix::process::getrlimit(rustix::process::Resource::Fsize).current;
    if limit.is_some_and(|limit| bytes as u64 > limit) { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(()) }
}

#[cfg(not(unix))]
fn copy_owner(_from: &Metadata, _to: &File) {}

#[cfg(not(unix))]
fn check_size_limit(_bytes: usize) -> io::Result<()> {
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::super::{Bounds, Draft};
    use super::*;

    fn changes(folder: &Path, files: &[(&str, &str)]) -> Changes {
        let mut changes = Changes::default();
        for (name, text) in files {
            let mut draft = Draft::open(&folder.join(name)).unwrap();
            draft.text = Some((*text).into());
            changes.extend(draft.finish(&Bounds::Anywhere).unwrap());
        }
        changes
    }

    #[test]
    fn a_file_that_changed_after_it_was_read_stops_every_write() {
        let dir = tempfile::tempdir().unwrap();
        fs::write(dir.path().join("b.md"), "old").unwrap();
        let planned = changes(dir.path(), &[("new/a.json", "{}"), ("b.md", "ours")]);
        fs::write(dir.path().join("b.md"), "theirs").unwrap();
        assert!(planned.write().unwrap_err().to_string().contains("changed after it was read"));
        assert_eq!(fs::read_to_string(dir.path().join("b.md")).unwrap(), "theirs");
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_failure_part_way_puts_back_what_was_replaced() {
        let dir = tempfile::tempdir().unwrap();
        for name in ["a.md", "b.md"] {
            fs::write(dir.path().join(name), "old").unwrap();
        }
        let planned = changes(dir.path(), &[("a.md", "ours"), ("b.md", "ours")]);
        fs::write(dir.path().join("b.md"), "theirs").unwrap();
        assert!(replace_all(&planned.iter().collect::<Vec<_>>()).is_err());
        assert_eq!(fs::read_to_string(dir.path().join("a.md")).unwrap(), "old");
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 2);
    }
}
