//! The shell's statements: commands, assignments, pipes and redirections.

use super::expansion::parts_of;
use super::value::{Data, Marks, Status, Value};
use super::world::export_flag;
use super::{Note, Tracer};
use crate::parse::program::{Kind, Leave, Node, Shell, Sink};

pub const ARGUMENTS: &str = "@";
pub const EXIT_ON_ERROR: &str = "option errexit";
pub const EXIT_ON_UNSET: &str = "option nounset";
pub const PIPE_FAILURE: &str = "option pipefail";
pub const EXPORT_ALL: &str = "option allexport";
pub const OUTPUT_MOVED: &str = "option moved output";
pub const ERRORS_MOVED: &str = "option moved errors";

impl Tracer<'_> {
    pub(super) fn shell(&mut self, shell: &Shell, at: usize) -> Value {
        match shell {
            Shell::Statement { body, checked } => {
                let status = self.eval(body);
                self.finish_statement(status, *checked)
            }
            Shell::Command { environment, words } => self.command(environment, words, None, at),
            Shell::Pipeline(stages) => self.pipeline(stages),
            Shell::Subshell(body) => self.subshell(|this| this.eval(body)),
            Shell::BashOnly(body) => {
                self.needs_bash();
                self.eval(body)
            }
            Shell::Opening { body, path } => {
                let path = self.eval(path);
                let opens = self.opens(&path);
                self.branch(&opens, |this, opens| if opens { this.eval(body) } else { Value::code(1) })
            }
            Shell::Errors(body) => {
                let moved = std::mem::replace(&mut self.frame.moves_stderr, true);
                let status = self.eval(body);
                self.frame.moves_stderr = moved;
                status
            }
            _ => self.shell_value(shell),
        }
    }

    /// `sh` is dash on Debian and Ubuntu, and Bash on most other systems.
    pub(super) fn needs_bash(&mut self) {
        if self.frame.is_posix_shell {
            self.note(Note::MayFail("uses Bash syntax under `sh`, which many systems reject"));
        }
    }

    fn shell_value(&mut self, shell: &Shell) -> Value {
        let site = Some(self.site());
        match shell {
            Shell::Word(parts) => {
                let word = parts
                    .iter()
                    .fold(Value::text(""), |word, (part, quoted)| word.followed_by(&self.part(part, *quoted)));
                let quotes_tilde =
                    matches!(parts.first(), Some((Node { kind: Kind::Text(text), .. }, true)) if text.starts_with('~'));
                let word = if quotes_tilde { word.marked(Marks::LITERAL_TILDE) } else { word };
                if word.site.is_none() { word.sited(site) } else { word }
            }
            Shell::Fields(words) => {
                let (fields, is_open) = self.fields(words);
                if is_open { Value::unknown().marked(Marks::of(&fields)) } else { Value::list(fields) }
            }
            Shell::Parameter { name, index, expansion } => self.parameter(name, index, expansion),
            Shell::Set { name, value, append, local } => {
                let mut value = self.eval(value);
                if self.has_option(&format!("readonly {name}")) {
                    self.note(Note::MayFail("assigns to a variable that is read-only"));
                }
                if let Some(old) = self.variable(name).filter(|_| *append) {
                    value = old.each(|old| match (old.items(), value.items()) {
                        (Some(old), Some(new)) => Value::list(old.iter().chain(new).cloned()),
                        // Whether it was declared an integer, so that this is a sum, is not kept.
                        _ if matches!(old.data, Data::Number(_)) => Value::unknown().marked(old.marks | value.marks),
                        _ => old.followed_by(&value),
                    });
                }
                self.set(name, value.clone(), *local);
                if self.has_option(EXPORT_ALL) {
                    self.export(name);
                }
                value
            }
            Shell::Number(word) => {
                let word = self.eval(word);
                word.each(|one| {
                    one.as_number()
                        .or(one.shown().is_empty().then_some(0))
                        .map_or_else(Value::unknown, Value::number)
                        .marked(one.marks)
                })
            }
            Shell::Capture(body) => {
                let (status, output) = self.diverted(false, |this| this.subshell(|this| this.substitution(body)));
                self.state.status = status;
                output.edited(|text| text.trim_end_matches('\n').into())
            }
            Shell::Input { body, from, is_file } => {
                let from = self.eval(from);
                let Some(input) = (if *is_file { self.read_file(&from) } else { Some(from) }) else {
                    return Value::code(1);
                };
                match &body.kind {
                    // Its words are expanded first, with the earlier stdin.
                    Kind::Shell(inner) if let Shell::Command { environment, words } = &**inner => {
                        self.command(environment, words, Some(input), body.at)
                    }
                    _ => self.fed(input, |this| this.eval(body)),
                }
            }
            Shell::Merged(body) => {
                let merged = std::mem::replace(&mut self.frame.merges_stderr, true);
                let status = self.eval(body);
                self.frame.merges_stderr = merged;
                status
            }
            Shell::ReadOnly(name) => {
                self.set(&format!("readonly {name}"), Some(true).into(), false);
                Value::code(0)
            }
            Shell::MoveOutput => {
                self.set(OUTPUT_MOVED, Some(true).into(), false);
                Value::code(0)
            }
            Shell::MoveErrors => {
                self.set(ERRORS_MOVED, Some(true).into(), false);
                Value::code(0)
            }
            Shell::Export(name) => {
                self.export(name);
                Value::code(0)
            }
            Shell::Output { body, to } => {
                let (status, output) = self.diverted(false, |this| this.eval(body));
                if *to == Sink::Descriptor {
                    self.may_print(output);
                } else if *to == Sink::Stderr {
                    let was_heard = std::mem::replace(&mut self.frame.is_heard, true);
                    self.complain(&output);
                    self.frame.is_heard = was_heard;
                }
                status
            }
            Shell::Matches { subject, pattern, is_regex } => self.matches(subject, pattern, *is_regex),
            _ => Value::unknown(),
        }
    }

    /// Bash turns `set -e` off inside `$(…)`.
    fn substitution(&mut self, body: &Node) -> Value {
        if !self.frame.is_posix_shell && self.has_option(EXIT_ON_ERROR) && !self.has_option("option inherit_errexit") {
            self.set(EXIT_ON_ERROR, Some(false).into(), false);
        }
        self.eval(body)
    }

    fn finish_statement(&mut self, status: Value, checked: bool) -> Value {
        self.state.status = status.clone();
        // An ordinary command whose status is not known is taken to work, unless it searches the call.
        let may_fail = |one: &Value| match one.data {
            Data::Status(Status::Ordinary) => one.marks.has(Marks::MATCH),
            _ => one.truth(false) != Some(true),
        };
        let is_fatal = checked && !self.frame.is_testing && status.alternatives().iter().any(may_fail);
        if !is_fatal || !(self.has_option(EXIT_ON_ERROR) || self.traps_errors()) {
            return status;
        }
        self.branch(&status, |this, succeeded| {
            if succeeded {
                return Value::code(0);
            }
            let failure = status.narrowed(false, false);
            this.spring_error_trap(&failure);
            if this.has_option(EXIT_ON_ERROR) { this.exit(&failure) } else { failure }
        })
    }

    pub(super) fn has_option(&self, option: &str) -> bool {
        self.variable(option).is_some_and(|value| value.truth(false) == Some(true))
    }

    /// Runs `body` in a copy of the shell, which its `exit` ends and whose variables are then lost.
    pub(super) fn subshell(&mut self, body: impl FnOnce(&mut Self) -> Value) -> Value {
        let scopes = self.state.scopes.clone();
        self.drop_traps();
        let status = self.catch(Leave::Exit, |this| this.catch(Leave::Return, body));
        let status = self.spring_exit_trap(status);
        self.state.scopes = scopes;
        status
    }

    fn pipeline(&mut self, [first, last]: &[Node; 2]) -> Value {
        let (earlier, output) = self.diverted(false, |this| this.subshell(|this| this.condition(first)));
        let status = self.fed(output, |this| this.subshell(|this| this.eval(last)));
        if self.has_option(PIPE_FAILURE) {
            return status.each(|one| match one.data {
                Data::Status(Status::Code(0)) => earlier.clone().marked(one.marks),
                Data::Status(Status::Ordinary) => Value::either([earlier.clone().marked(one.marks), one.clone()]),
                _ => one.clone(),
            });
        }
        status
    }

    fn command(&mut self, environment: &[Node], words: &[Node], input: Option<Value>, at: usize) -> Value {
        if words.is_empty() {
            // `$(<file)`
            input.iter().for_each(|input| self.print(input));
            // Its status is that of its last substitution, and until then `$?` is the earlier command's.
            let substitutes = environment.iter().any(holds_capture);
            environment.iter().for_each(|assignment| drop(self.eval(assignment)));
            return if substitutes { self.state.status.clone() } else { Value::code(0) };
        }
        if self.frame.is_posix_shell && input.is_some() && environment.iter().any(holds_capture) {
            self.note(Note::MayFail("has an assignment whose stdin differs between shells"));
        }
        let (fields, _) = self.fields(words);
        let names = environment.iter().filter_map(|assignment| match &assignment.kind {
            Kind::Shell(shell) if let Shell::Set { name, .. } = &**shell => Some(name),
            _ => None,
        });
        let lent = names.clone().flat_map(|name| [name.clone(), export_flag(name)]);
        let earlier: Vec<_> = lent.map(|name| (self.variable(&name), name)).collect();
        environment.iter().for_each(|assignment| drop(self.eval(assignment)));
        names.for_each(|name| self.export(name));
        self.at = at;
        let status = match input {
            Some(input) => self.fed(input, |this| this.run(&fields)),
            None => self.run(&fields),
        };
        for (value, name) in earlier {
            self.set(&name, value.unwrap_or_else(Value::null), false);
        }
        status
    }
}

fn holds_capture(node: &Node) -> bool {
    let Kind::Shell(shell) = &node.kind else { return false };
    match &**shell {
        Shell::Set { value, .. } => parts_of(value).iter().any(|(part, _)| holds_capture(part)),
        other => matches!(other, Shell::Capture(_)),
    }
}
