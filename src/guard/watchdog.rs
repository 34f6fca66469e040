//! Turns a panic, a stack overflow or a passed deadline into a refusal. The client would run the call otherwise.

use std::io::{self, Write};
use std::time::Duration;

use crate::claude::event::BLOCK;

const TOO_SLOW: &str = "skill-audit ran out of time checking this call, so it was stopped. Try a simpler one.\n";

pub fn start(deadline: Duration) {
    std::panic::set_hook(Box::new(|panic| {
        _ = writeln!(io::stderr(), "skill-audit failed while checking this call, so it was stopped: {panic}");
        std::process::exit(BLOCK.into());
    }));
    timer::start(deadline);
}

pub use timer::restart;

/// A signal costs three system calls; a thread would cost a tenth of the whole run.
#[cfg(unix)]
#[allow(unsafe_code)]
mod timer {
    use super::{BLOCK, Duration, TOO_SLOW};

    const ABORTED: &str = "skill-audit ran out of memory checking this call, so it was stopped. Try a simpler one.\n";

    pub fn start(deadline: Duration) {
        // The runtime aborts on a stack overflow and on a failed allocation.
        for signal in [libc::SIGALRM, libc::SIGABRT] {
            // SAFETY: `refuse` makes only async-signal-safe calls.
            unsafe { libc::signal(signal, refuse as extern "C" fn(libc::c_int) as libc::sighandler_t) };
        }
        restart(deadline);
    }

    pub fn restart(deadline: Duration) {
        // SAFETY: `alarm` touches no memory.
        unsafe { libc::alarm(deadline.as_secs() as libc::c_uint) };
    }

    extern "C" fn refuse(signal: libc::c_int) {
        let message = if signal == libc::SIGALRM { TOO_SLOW } else { ABORTED };
        // SAFETY: the buffer is static, and both calls are async-signal-safe.
        unsafe {
            libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
            libc::_exit(BLOCK.into());
        }
    }
}

#[cfg(not(unix))]
mod timer {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::{BLOCK, Duration, TOO_SLOW, Write, io};

    static LATEST: AtomicUsize = AtomicUsize::new(0);

    pub use restart as start;

    pub fn restart(deadline: Duration) {
        let this = LATEST.fetch_add(1, Ordering::SeqCst) + 1;
        std::thread::spawn(move || {
            std::thread::sleep(deadline);
            if LATEST.load(Ordering::SeqCst) == this {
                _ = io::stderr().write_all(TOO_SLOW.as_bytes());
                std::process::exit(BLOCK.into());
            }
        });
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::hint::black_box;

    use super::*;

    fn overflow(depth: u64) -> u64 {
        if black_box(true) { black_box(overflow(depth + 1)) + black_box([depth; 64])[0] } else { 0 }
    }

    /// Runs itself again as a child, which fails in the way that `FAILURE` names.
    #[test]
    fn every_failure_ends_in_a_block() {
        if let Ok(failure) = std::env::var("FAILURE") {
            start(Duration::from_secs(if failure == "time" { 1 } else { 60 }));
            match failure.as_str() {
                "failed" => panic!("on purpose"),
                "memory" => _ = overflow(0),
                _ => std::thread::sleep(Duration::from_secs(60)),
            }
            return;
        }
        for failure in ["failed", "memory", "time"] {
            let mut child = std::process::Command::new(std::env::current_exe().unwrap());
            let output = child.arg("every_failure_ends_in_a_block").env("FAILURE", failure).output().unwrap();
            assert_eq!(output.status.code(), Some(2), "{failure}");
            assert!(String::from_utf8_lossy(&output.stderr).contains(failure), "{failure}");
        }
    }
}
