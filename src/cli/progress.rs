//! A count of files on stderr, for scans that take long enough to need one.
//!
//! No progress-bar crate: their rate estimates link the maths library, which every guard call would then load.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_millis(400);
const FILES_A_REDRAW: usize = 16;

/// It draws only on a terminal, and clears itself when dropped.
pub struct Progress {
    /// None where stderr is no terminal.
    started: Option<Instant>,
    done: AtomicUsize,
    drawn_width: AtomicUsize,
}

impl Progress {
    pub fn start() -> Self {
        let started = io::stderr().is_terminal().then(Instant::now);
        Self { started, done: AtomicUsize::new(0), drawn_width: AtomicUsize::new(0) }
    }

    pub fn advance(&self, total: usize) {
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        if done.is_multiple_of(FILES_A_REDRAW) && self.started.is_some_and(|started| started.elapsed() > PATIENCE) {
            let line = format!("\rAudited {done} of {total} files");
            self.drawn_width.fetch_max(line.len(), Ordering::Relaxed);
            _ = io::stderr().write_all(line.as_bytes());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let width @ 1.. = *self.drawn_width.get_mut() {
            _ = write!(io::stderr(), "\r{:width$}\r", "");
        }
    }
}
