//! Writing to a terminal or a pipe.

use std::io::{self, BufWriter, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::AnsiColor;

use crate::text::printable;

pub const BUFFER_BYTES: usize = 1 << 16;

/// Writes to stdout, byte for byte. A closed pipe is no error, so the caller keeps its exit status.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, AutoStream::always(io::stdout().lock()));
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        done => done,
    }
}

/// Writes `error: ...` or the like to stderr. The message may quote scanned text.
pub fn complain(level: &str, message: &str) {
    let style = AnsiColor::Red.on_default().bold();
    let lines: Vec<_> = message.lines().map(printable).collect();
    // There is nowhere left to report a failure to.
    let _ = writeln!(anstream::stderr(), "{style}{level}:{style:#} {}", lines.join("\n"));
}

/// Whether stdout should be coloured: it is a terminal, or colour is forced, and `NO_COLOR` is unset.
pub fn wants_color() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}
