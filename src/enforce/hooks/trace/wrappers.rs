//! Programs that start another: package runners, `env`, `timeout`. The catalog says where the command begins.

use super::Tracer;
use super::value::Value;
use super::world::WORKING_DIRECTORY;
use crate::catalog::{Fit, Program, Runs, Setting, Wrapper};
use crate::limits;
use crate::parse::program::Language;
use crate::paths::file_name;

/// The catalog's entries for these hold the other package runners too.
const PACKAGE_RUNNERS: [&str; 2] = ["npx", "uvx"];
/// Of the catalog's other wrappers, those that are known to hand on stdin, stdout and the exit status as they are.
const TRANSPARENT: [&str; 9] = ["env", "gtimeout", "mise", "nice", "nohup", "pdm", "pipenv", "poetry", "timeout"];

impl Tracer<'_> {
    /// The status of the command that a wrapper runs. None for any other program.
    pub(super) fn run_wrapped(&mut self, words: &[Value]) -> Option<Value> {
        let (program, args) = words.split_first().filter(|_| words.len() <= limits::HOOK_ROUNDS)?;
        let program = program.shown();
        let (name, texts) = (file_name(&program), args.iter().map(|arg| arg.shown().to_string()).collect::<Vec<_>>());
        let fit = wrapper(name, &texts).filter(|fit| {
            is_package_runner(fit.entry)
                || (TRANSPARENT.contains(&name) && matches!(fit.entry.runs, Runs::Command | Runs::ScriptOrCommand))
        })?;
        if !fit.own_values(fit.entry.inline.get()).is_empty() || self.depth >= limits::HOOK_DEPTH {
            return Some(self.unread_program(name, words));
        }
        let rest = &args[fit.start()..];
        let (assignments, command) = rest.split_at(rest.iter().take_while(|word| assignment(word).is_some()).count());
        self.depth += limits::HOOK_DEPTH / 32;
        let status = self.subshell(|this| {
            for folder in fit.own_values(fit.entry.chdir.get()) {
                this.set(WORKING_DIRECTORY, Value::text(this.absolute(folder)), false);
            }
            for (variable, value) in assignments.iter().filter_map(assignment) {
                this.set(&variable, value, false);
                this.export(&variable);
            }
            match command.first() {
                Some(script) if name == "uv" && script.shown().ends_with(".py") => {
                    this.interpret(Language::Python, "python", command)
                }
                Some(_) => this.launch(command),
                None => this.unread_program(name, &[]),
            }
        });
        self.depth -= limits::HOOK_DEPTH / 32;
        Some(status)
    }
}

fn wrapper<'a>(name: &str, args: &'a [String]) -> Option<Fit<'a, Wrapper>> {
    Program::named(name)?.wrapper(args, &Setting::LOCAL)
}

fn is_package_runner(entry: &Wrapper) -> bool {
    PACKAGE_RUNNERS.iter().filter_map(|name| wrapper(name, &[])).any(|fit| std::ptr::eq(fit.entry, entry))
}

/// The name and value in `NAME=value`.
fn assignment(word: &Value) -> Option<(String, Value)> {
    let text = word.shown();
    let (name, value) = text.split_once('=')?;
    let is_name = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    is_name.then(|| (name.to_owned(), Value::text(value).marked(word.marks)))
}
