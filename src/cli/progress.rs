//! A progress bar on stderr, for scans that take long enough to need one.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish};

const PATIENCE: Duration = Duration::from_millis(400);

/// The bar draws only on a terminal, and clears itself when dropped.
pub struct Progress {
    started: Instant,
    done: AtomicU64,
    bar: OnceLock<ProgressBar>,
}

impl Progress {
    pub fn start() -> Self {
        Self { started: Instant::now(), done: AtomicU64::new(0), bar: OnceLock::new() }
    }

    pub fn advance(&self, total: usize) {
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        if self.started.elapsed() > PATIENCE {
            let bar = self.bar.get_or_init(|| ProgressBar::new(total as u64).with_finish(ProgressFinish::AndClear));
            bar.set_position(done);
        }
    }
}
