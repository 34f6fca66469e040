//! The shell's traps on `EXIT` and `ERR`, by which a script may turn any ending into another.

use super::Tracer;
use super::value::{HOLE, Value};
use crate::parse::program::{Language, Leave};

const ON_EXIT: &str = "trap EXIT";
const ON_ERROR: &str = "trap ERR";
/// `set -E`, under which functions and subshells inherit the trap on errors.
pub const INHERIT_ERROR_TRAP: &str = "option errtrace";

impl Tracer<'_> {
    /// The `trap` command. No signal is supposed to arrive.
    pub(super) fn set_traps(&mut self, args: &[Value]) {
        let args = &args[usize::from(args.first().is_some_and(|first| &*first.shown() == "--"))..];
        let Some((code, events)) = args.split_first() else { return };
        let code = if &*code.shown() == "-" { Value::text("") } else { code.clone() };
        for event in events {
            match event.shown().to_uppercase().as_str() {
                "EXIT" | "0" => self.set(ON_EXIT, code.clone().sited(Some(self.site())), false),
                "ERR" if !self.frame.is_posix_shell => self.set(ON_ERROR, code.clone().sited(Some(self.site())), false),
                "ERR" => drop(self.doubt_here("sets a trap on errors, which not every `sh` has")),
                _ => {}
            }
        }
    }

    /// For the start of a subshell.
    pub(super) fn drop_traps(&mut self) {
        for trap in [ON_EXIT, ON_ERROR] {
            if self.is_trap_set(trap) && (trap == ON_EXIT || !self.has_option(INHERIT_ERROR_TRAP)) {
                self.set(trap, Value::text(""), false);
            }
        }
    }

    fn is_trap_set(&self, trap: &str) -> bool {
        self.variable(trap).is_some_and(|code| code.truth(false) != Some(false))
    }

    pub(super) fn traps_errors(&self) -> bool {
        self.is_trap_set(ON_ERROR) && (self.frame.scope == self.frame.globals || self.has_option(INHERIT_ERROR_TRAP))
    }

    pub(super) fn spring_error_trap(&mut self, failure: &Value) {
        if self.traps_errors() {
            let was_testing = std::mem::replace(&mut self.frame.is_testing, true);
            self.spring(ON_ERROR, failure);
            self.frame.is_testing = was_testing;
        }
    }

    /// The status with which the shell then ends.
    pub(super) fn spring_exit_trap(&mut self, status: Value) -> Value {
        if !self.is_trap_set(ON_EXIT) {
            return status;
        }
        self.catch(Leave::Exit, |this| {
            this.for_each(&status, |this, status| {
                this.spring(ON_EXIT, status);
                status.clone()
            })
        })
    }

    fn spring(&mut self, trap: &str, status: &Value) {
        let code = self.variable(trap).unwrap_or_default();
        self.for_each(&code, |this, code| {
            let text = code.shown();
            if text.starts_with(HOLE) {
                return this.doubt("it sets a trap whose code is not known");
            }
            // In a trap, a bare `exit` keeps the status from before.
            let before_exit = text.trim_end().strip_suffix("exit").map(|rest| rest.trim_end_matches(' '));
            let before_exit = before_exit.filter(|rest| rest.is_empty() || rest.ends_with([';', '\n']));
            this.state.status = status.clone();
            let script =
                this.scripts.inline(Language::Shell, before_exit.unwrap_or(&text), code.site.unwrap_or(this.site()));
            this.run_here(script);
            if before_exit.is_some() { this.exit(status) } else { Value::null() }
        });
        self.state.status = status.clone();
    }
}
