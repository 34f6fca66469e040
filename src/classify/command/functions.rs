//! Follows a shell's functions, and remembers each run so that a repeat costs nothing.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::expand::Variable;
use super::{Stream, Walker, dispatch};
use crate::parse::shell::Leave;

/// The variables that a running function has taken from its callers, with their values if they had any.
pub struct Inputs {
    /// How many scopes are its callers'.
    pub outer_scopes: usize,
    pub values: BTreeMap<String, Option<Variable>>,
}

/// A function does the same again while its inputs are the same.
pub struct Run {
    inputs: Inputs,
    piped: Stream,
    assigned: BTreeMap<String, Variable>,
    output: Stream,
    status: Option<bool>,
    leaving: Option<Leave>,
}

impl Walker<'_> {
    pub fn call_function(&mut self, name: &str, arguments: &[String], input: &Stream) -> Option<Stream> {
        self.functions.get(name)?;
        let arguments = match self.active.iter().filter(|active| *active == name).count() {
            0 => Some(arguments),
            // Within itself, the name of a function such as `git` means the program.
            _ if dispatch::listed(name).is_some() => return None,
            1 => Some(arguments),
            // One more round, with any arguments, stands for all the deeper ones.
            2 => None,
            _ => return Some(Stream::Unknown),
        };
        let shell = &self.shell;
        let place = (self.span.start, self.chain.last().map(|hop| &hop.path), &shell.cwd, shell.machine);
        let key = format!("{name} {arguments:?} {place:?} {} {:?}", shell.live, shell.rehearsal);
        let earlier = self.function_runs.get(&key).cloned().filter(|run| {
            run.piped == *input && run.inputs.values.iter().all(|(name, value)| self.variable(name) == *value)
        });
        let run = earlier.unwrap_or_else(|| {
            let (cwd, revision) = (self.shell.cwd.clone(), self.revision);
            let run = Rc::new(self.run_function(name, arguments, input));
            if self.shell.cwd == cwd && self.revision == revision {
                self.function_runs.insert(key, run.clone());
            }
            run
        });
        let printed = if let Stream::Text(text) = &run.output { text.len() } else { 0 };
        if !self.spend(printed + 32 * (run.inputs.values.len() + run.assigned.len())) {
            return Some(Stream::Unknown);
        }
        // They are the caller's inputs too.
        run.inputs.values.keys().for_each(|name| drop(self.variable(name)));
        self.scopes.last_mut().expect("never empty").extend(run.assigned.clone());
        (self.status, self.leaving) = (run.status, run.leaving);
        Some(run.output.clone())
    }

    fn run_function(&mut self, name: &str, arguments: Option<&[String]>, input: &Stream) -> Run {
        let (body, provenance) = self.functions[name].clone();
        self.active.push(name.to_owned());
        self.inputs.push(Inputs { outer_scopes: self.scopes.len(), values: BTreeMap::new() });
        self.scopes.push(BTreeMap::new());
        let outer_arguments = std::mem::replace(&mut self.shell.arguments, arguments.map(Rc::from));
        let looping = std::mem::take(&mut self.looping);
        let output = self.run_from(&body, provenance, input);
        (self.shell.arguments, self.looping) = (outer_arguments, looping);
        self.active.pop();
        Run {
            inputs: self.inputs.pop().expect("pushed above"),
            piped: input.clone(),
            assigned: self.scopes.pop().expect("pushed above"),
            output,
            status: self.status,
            leaving: self.leaving.filter(|leave| *leave == Leave::Shell),
        }
    }

    /// A function or a file's text has changed, and any run may have depended on it.
    pub fn forget_runs(&mut self) {
        self.function_runs.clear();
        self.revision += 1;
    }

    /// `cmd_$1` may call any function whose name begins so.
    pub fn call_functions_like(&mut self, spelt: &str, input: &Stream) {
        let start = spelt.split('$').next().unwrap_or_default();
        if start.is_empty() || !self.spend(self.functions.len()) {
            return;
        }
        let names: Vec<_> = self.functions.keys().filter(|name| name.starts_with(start)).cloned().collect();
        for name in names {
            self.call_function(&name, &[], input);
            self.leaving = None;
        }
    }
}
