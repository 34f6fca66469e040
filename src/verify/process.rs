//! Runs one hook as the client does, and makes sure that it ends.

use std::io::{self, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use wait_timeout::ChildExt;

use crate::limits;

/// How long to wait for output that a process outside the hook's group still holds open.
const GRACE: Duration = Duration::from_millis(500);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    Exited(i32),
    Killed,
    TimedOut,
}

#[derive(Debug)]
pub struct Finished {
    pub end: End,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(mut command: Command, input: String, timeout: Duration) -> io::Result<Finished> {
    let (mut stdin, their_stdin) = platform::towards_child()?;
    let ((stdout, their_stdout), (stderr, their_stderr)) = (platform::from_child()?, platform::from_child()?);
    command.stdin(their_stdin).stdout(their_stdout).stderr(their_stderr);
    let mut child = platform::spawn_group(&mut command)?;
    // It holds the child's ends open, which would keep ours from ever closing.
    drop(command);
    // A hook need not read its input, so a failure to write it is no fault.
    thread::spawn(move || drop(stdin.write_all(input.as_bytes())));
    let outputs = [collect(stdout), collect(stderr)];

    let status = child.wait_timeout(timeout);
    platform::kill_group(&mut child);
    child.wait()?;
    let end = status?.map_or(End::TimedOut, |status| status.code().map_or(End::Killed, End::Exited));
    let deadline = Instant::now() + GRACE;
    let [stdout, stderr] = outputs.map(|chunks| {
        let next = || chunks.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok();
        String::from_utf8_lossy(&std::iter::from_fn(next).flatten().collect::<Vec<u8>>()).into_owned()
    });
    Ok(Finished { end, stdout, stderr })
}

/// What lies past the limit is read and thrown away, so that the hook is never held up.
fn collect(stream: impl Read + Send + 'static) -> mpsc::Receiver<Vec<u8>> {
    let (sender, chunks) = mpsc::channel();
    thread::spawn(move || {
        let (mut kept, mut buffer) = (stream.take(limits::HOOK_OUTPUT_BYTES), [0; 8192]);
        while let Ok(length @ 1..) = kept.read(&mut buffer) {
            drop(sender.send(buffer[..length].to_vec()));
        }
        drop(io::copy(&mut kept.into_inner(), &mut io::sink()));
    });
    chunks
}

#[cfg(unix)]
mod platform {
    use std::os::fd::OwnedFd;
    use std::os::unix::net::UnixStream;
    use std::os::unix::process::CommandExt;
    use std::sync::atomic::Ordering;

    use rustix::process::{Pid, Signal, kill_process_group, setsid};

    use super::*;

    /// The client's streams are sockets, so `/dev/stdin` cannot be opened on Linux.
    pub fn towards_child() -> io::Result<(UnixStream, Stdio)> {
        UnixStream::pair().map(|(ours, theirs)| (ours, OwnedFd::from(theirs).into()))
    }

    pub use towards_child as from_child;

    /// In a session of its own, as under the client, so that `/dev/tty` cannot be opened.
    #[allow(unsafe_code)]
    pub fn spawn_group(command: &mut Command) -> io::Result<Child> {
        interruption::forward();
        // SAFETY: `setsid` is async-signal-safe, and nothing is allocated.
        let child = unsafe { command.pre_exec(|| Ok(setsid().map(drop)?)) }.spawn()?;
        interruption::GROUP.store(child.id().cast_signed(), Ordering::SeqCst);
        Ok(child)
    }

    pub fn kill_group(child: &mut Child) {
        // It fails only where the whole group has ended.
        let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
        interruption::GROUP.store(0, Ordering::SeqCst);
    }

    /// In a group of its own, a hook does not get the terminal's Ctrl-C, and would outlive us.
    #[allow(unsafe_code)]
    mod interruption {
        use std::sync::atomic::{AtomicI32, Ordering};

        /// The running hook's group, or 0.
        pub static GROUP: AtomicI32 = AtomicI32::new(0);

        pub fn forward() {
            for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT] {
                // SAFETY: `end` makes only async-signal-safe calls.
                unsafe {
                    if libc::signal(signal, end as extern "C" fn(libc::c_int) as libc::sighandler_t) == libc::SIG_IGN {
                        libc::signal(signal, libc::SIG_IGN);
                    }
                }
            }
        }

        extern "C" fn end(signal: libc::c_int) {
            // SAFETY: these calls are async-signal-safe, and touch no memory.
            unsafe {
                if let group @ 1.. = GROUP.load(Ordering::SeqCst) {
                    libc::killpg(group, libc::SIGKILL);
                }
                libc::signal(signal, libc::SIG_DFL);
                libc::raise(signal);
            }
        }
    }
}

#[cfg(not(unix))]
mod platform {
    use super::*;

    pub fn towards_child() -> io::Result<(io::PipeWriter, Stdio)> {
        io::pipe().map(|(theirs, ours)| (ours, theirs.into()))
    }

    pub fn from_child() -> io::Result<(io::PipeReader, Stdio)> {
        io::pipe().map(|(ours, theirs)| (ours, theirs.into()))
    }

    pub fn spawn_group(command: &mut Command) -> io::Result<Child> {
        command.spawn()
    }

    pub fn kill_group(child: &mut Child) {
        // It fails only where the hook has ended.
        let _ = child.kill();
    }
}
