//! Output through a device's path. A hook has no terminal, and its streams are sockets, which Linux does not open.

use super::calls::Arguments;
use super::shell::{ERRORS_MOVED, OUTPUT_MOVED};
use super::value::Value;
use super::{Cause, Note, Tracer};
use crate::parse::program::Leave;

const STDOUT: [&str; 3] = ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"];
const STDERR: [&str; 3] = ["/dev/stderr", "/dev/fd/2", "/proc/self/fd/2"];
const TERMINAL: &str = "/dev/tty";

impl Tracer<'_> {
    /// Whether a path opens for writing. Any file is taken to.
    pub(super) fn opens(&mut self, path: &Value) -> Value {
        let path = path.shown();
        let may_be_file = match &*path {
            path if STDOUT.contains(&path) && self.frame.is_heard => self.has_option(OUTPUT_MOVED),
            path if STDERR.contains(&path) => {
                self.frame.moves_stderr || self.frame.merges_stderr || self.has_option(ERRORS_MOVED)
            }
            TERMINAL => false,
            _ => return Some(true).into(),
        };
        if may_be_file {
            return Value::unknown().marked(self.cause(Cause::File(path.to_string())));
        }
        self.note(Note::UnopenedDevice(path.to_string()));
        Some(self.event.as_intended).into()
    }

    /// None for a function that opens no device.
    pub(super) fn device_function(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        let writes = match name {
            "open" | "io.open" | "fs.openSync" => false,
            "fs.writeFileSync" | "fs.appendFileSync" => true,
            _ => return None,
        };
        let path = arguments.at(0);
        let is_stdout = STDOUT.contains(&&*path.shown());
        (is_stdout || STDERR.contains(&&*path.shown()) || &*path.shown() == TERMINAL).then_some(())?;
        let opens = self.opens(&path);
        Some(self.branch(&opens, |this, opens| match (opens, writes) {
            (false, _) => this.leave(Leave::Throw, Value::unknown()),
            (_, true) if is_stdout => {
                this.print(&arguments.at(1));
                Value::null()
            }
            (_, false) if is_stdout && name != "fs.openSync" => Value::library("sys.stdout"),
            _ => Value::unknown(),
        }))
    }
}
