//! Writing to a terminal or a pipe.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::AnsiColor;

pub const BUFFER_BYTES: usize = 1 << 16;

/// Scanned text as one line that cannot move the cursor, change colours or reorder what is shown.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\t' => shown.push(' '),
            _ if is_unprintable(character) => shown.extend(character.escape_default()),
            _ => shown.push(character),
        }
    }
    shown.into()
}

fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_and_bidi_characters_are_spelt_out() {
        assert_eq!(printable("部署\x1b[2J\r\n\u{9b}\u{202e}\t🚀"), r"部署\u{1b}[2J\r\n\u{9b}\u{202e} 🚀");
    }
}
