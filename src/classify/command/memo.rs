//! Remembers each run of a function or a script, so that a repeat within one call costs nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::variables::Variable;
use super::{Effect, Stream, Walker};
use crate::parse::shell::Leave;

#[derive(Default)]
pub struct Memo {
    /// The last run of each, by its name, arguments and setting.
    runs: BTreeMap<String, Rc<Run>>,
    /// For each that is running, innermost last.
    running: Vec<Inputs>,
    /// The files that any run has looked for.
    files: BTreeSet<String>,
    /// How often the runs have been forgotten.
    revision: usize,
    /// How often a file has been given content, by a run or a repeat of one.
    stores: usize,
    /// How often text has been printed by a branch that may not run.
    pub branch_outputs: usize,
}

/// The variables that a run has taken from its callers, with their values if they had any.
struct Inputs {
    /// How many scopes are its callers'.
    outer_scopes: usize,
    values: BTreeMap<String, Option<Variable>>,
}

/// Code does the same again while its inputs are the same.
struct Run {
    inputs: Inputs,
    piped: Stream,
    assigned: BTreeMap<String, Variable>,
    /// One of each operation, with the part of its chain that lies within the run.
    effects: Vec<Effect>,
    doubts: usize,
    stores: bool,
    prints_by_branch: bool,
    output: Stream,
    status: Option<bool>,
    leaving: Option<Leave>,
}

impl Memo {
    /// `scope` is the index of the one that holds the variable.
    pub fn note_variable(&mut self, name: &str, scope: Option<usize>, variable: Option<&Variable>) {
        let inputs = self.running.last_mut().filter(|inputs| scope < Some(inputs.outer_scopes));
        if let Some(inputs) = inputs.filter(|inputs| !inputs.values.contains_key(name)) {
            inputs.values.insert(name.to_owned(), variable.cloned());
        }
    }

    pub fn note_file(&mut self, path: &str) {
        if !self.files.contains(path) {
            self.files.insert(path.to_owned());
        }
    }

    pub fn note_store(&mut self) {
        self.stores += 1;
    }

    /// With `replaces`, the run that wrote the earlier text would have to write it again.
    pub fn note_change(&mut self, path: &str, replaces: bool) {
        if self.files.contains(path) {
            self.forget();
        } else if replaces {
            self.runs.retain(|_, run| !run.stores);
            self.revision += 1;
        }
    }

    /// For when something other than a variable changes what a run would do.
    pub fn forget(&mut self) {
        self.runs.clear();
        self.revision += 1;
    }
}

impl Walker<'_> {
    /// Runs `body` in a scope of its own, or repeats what it did when last called so.
    pub fn remembered(&mut self, call: &str, input: &Stream, body: impl FnOnce(&mut Self) -> Stream) -> Stream {
        let key = self.key_of(call);
        let earlier = self.memo.runs.get(&key).cloned().filter(|run| {
            run.piped == *input && run.inputs.values.iter().all(|(name, value)| self.variable(name) == *value)
        });
        earlier.iter().flat_map(|run| &run.effects).for_each(|effect| self.repeat(effect));
        self.doubts += earlier.as_ref().map_or(0, |run| run.doubts.min(1));
        self.memo.stores += usize::from(earlier.as_ref().is_some_and(|run| run.stores));
        self.memo.branch_outputs += usize::from(earlier.as_ref().is_some_and(|run| run.prints_by_branch));
        let run = earlier.unwrap_or_else(|| {
            let revision = self.memo.revision;
            let run = Rc::new(self.record(input, body));
            // What changes the folder, defines a function or alters a file in use is not the same twice.
            if self.memo.revision == revision && self.key_of(call) == key {
                self.memo.runs.insert(key, run.clone());
            }
            run
        });
        let printed = if let Stream::Text(text) = &run.output { text.len() } else { 0 };
        if !self.spend(printed + 32 * (run.inputs.values.len() + run.assigned.len())) {
            return Stream::Unknown;
        }
        // They are the caller's inputs too.
        run.inputs.values.keys().for_each(|name| drop(self.variable(name)));
        self.scopes.last_mut().expect("never empty").extend(run.assigned.clone());
        (self.status, self.leaving) = (run.status, run.leaving);
        run.output.clone()
    }

    fn key_of(&self, call: &str) -> String {
        let shell = &self.shell;
        let place =
            (self.span.start, self.functions.edition, shell.machine, shell.live, shell.errand, shell.may_lose_options);
        format!("{call}\0{}\0{place:?}{:?}", shell.cwd, (&shell.rehearsal, &shell.host, &shell.task_settings))
    }

    fn record(&mut self, input: &Stream, body: impl FnOnce(&mut Self) -> Stream) -> Run {
        let (before, doubts, stores) = (self.found.effects.len(), self.doubts, self.memo.stores);
        let branch_outputs = self.memo.branch_outputs;
        self.memo.running.push(Inputs { outer_scopes: self.scopes.len(), values: BTreeMap::new() });
        self.scopes.push(BTreeMap::new());
        let output = body(self);
        let mut seen = BTreeSet::new();
        let distinct = self.found.effects[before..].iter().filter(|it| seen.insert((&it.operation, &it.custom)));
        let within = |effect: &Effect| Effect { chain: effect.chain[self.chain.len()..].to_vec(), ..effect.clone() };
        Run {
            effects: distinct.map(within).collect(),
            inputs: self.memo.running.pop().expect("pushed above"),
            piped: input.clone(),
            assigned: self.scopes.pop().expect("pushed above"),
            doubts: self.doubts - doubts,
            stores: self.memo.stores > stores,
            prints_by_branch: self.memo.branch_outputs > branch_outputs && matches!(output, Stream::Text(_)),
            output,
            status: self.status,
            leaving: self.leaving.filter(|leave| *leave == Leave::Shell),
        }
    }

    /// The policy's entries for the commands that lead here may differ from those of the first run.
    fn repeat(&mut self, effect: &Effect) {
        if self.spend(effect.words.iter().map(|word| word.len() + 24).sum()) {
            self.found.effects.push(Effect { chain: [&self.chain[..], &effect.chain].concat(), ..effect.clone() });
        }
    }
}
