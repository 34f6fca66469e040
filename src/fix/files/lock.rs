//! Keeps two runs from writing in one tree at once.
//!
//! The folders themselves are locked, so no lock file can be left behind. A run holds its own folder exclusively and
//! those above it shared, so two runs wait for each other exactly when one's tree holds the other's.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use crate::fix::Error;

const PATIENCE: Duration = Duration::from_secs(30);
const RETRY: Duration = Duration::from_millis(5);

/// Held until the result is dropped. Folders that do not exist yet, or that the system cannot lock, are passed over.
pub fn tree(folder: &Path) -> Result<Vec<File>, Error> {
    let deadline = Instant::now() + PATIENCE;
    let held: Vec<File> = folder.ancestors().filter_map(|folder| File::open(folder).ok()).collect();
    for (height, file) in held.iter().enumerate().rev() {
        while let Err(TryLockError::WouldBlock) = if height == 0 { file.try_lock() } else { file.try_lock_shared() } {
            if Instant::now() > deadline {
                return Err(Error::file(folder, "is locked by another run", "Let that finish"));
            }
            thread::sleep(RETRY);
        }
    }
    Ok(held)
}
