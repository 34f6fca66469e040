//! Follows a shell's functions.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use super::walker::{Provenance, STEP_COST};
use super::{Hop, Stream, Walker, dispatch};
use crate::parse::shell::Node;

/// Those in reach.
#[derive(Clone, Default)]
pub struct Functions {
    bodies: Rc<BTreeMap<String, Rc<Function>>>,
    /// Differs for each set of them within a call.
    pub edition: usize,
    /// One has the name of a program that matters.
    hides_a_program: bool,
}

#[derive(Clone)]
struct Function {
    body: Arc<Node>,
    provenance: Provenance,
    /// The file that defines it.
    file: Option<PathBuf>,
    /// Its definition may not have run, and so the name may mean what it did before.
    is_optional: bool,
    /// It has been unset, or may not have been exported.
    may_be_gone: bool,
    earlier: Option<Rc<Function>>,
}

impl Function {
    /// The latest first.
    fn definitions(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |it| it.earlier.as_deref())
    }
}

impl Functions {
    pub fn has(&self, name: &str) -> bool {
        self.bodies.contains_key(name)
    }
}

impl Walker<'_> {
    pub fn define(&mut self, name: &str, body: Arc<Node>, provenance: Provenance) {
        let is_shared = Rc::strong_count(&self.functions.bodies) > 1;
        if self.spend(if is_shared { 32 * self.functions.bodies.len() } else { 0 }) {
            self.definitions += 1;
            self.functions.edition = self.definitions;
            self.functions.hides_a_program |= dispatch::matters(name);
            let file = self.chain.last().map(|hop| hop.path.clone());
            let earlier = self.functions.bodies.get(name).filter(|_| self.uncertain).cloned();
            let known: Vec<_> = earlier.iter().flat_map(|it| it.definitions()).collect();
            // A library is often read more than once.
            if !self.spend(STEP_COST * known.len()) || known.iter().any(|it| Arc::ptr_eq(&it.body, &body)) {
                return;
            }
            let function =
                Function { body, provenance, file, is_optional: self.uncertain, may_be_gone: false, earlier };
            Rc::make_mut(&mut self.functions.bodies).insert(name.to_owned(), function.into());
        }
    }

    /// Makes each chosen name mean its program too.
    pub fn doubt_functions(&mut self, is_chosen: impl Fn(&str) -> bool) {
        if self.spend(32 * self.functions.bodies.len()) {
            self.definitions += 1;
            self.functions.edition = self.definitions;
            for (_, function) in Rc::make_mut(&mut self.functions.bodies).iter_mut().filter(|(name, _)| is_chosen(name))
            {
                Rc::make_mut(function).may_be_gone = true;
            }
        }
    }

    /// A subshell, with the functions that it defines.
    pub fn apart(&mut self, body: impl FnOnce(&mut Self) -> Stream) -> Stream {
        let functions = self.functions.clone();
        let output = self.in_subshell(body);
        self.functions = functions;
        output
    }

    /// In another process, `git` may be the program though a function has that name. Only a test exports such stubs.
    pub fn in_new_process(&mut self, body: impl FnOnce(&mut Self) -> Stream) -> Stream {
        self.apart(|walker| {
            if !walker.shell.errand.tests && std::mem::take(&mut walker.functions.hides_a_program) {
                walker.doubt_functions(dispatch::matters);
            }
            body(walker)
        })
    }

    pub fn call_function(&mut self, name: &str, arguments: &[String], input: &Stream) -> Option<Stream> {
        let function = self.functions.bodies.get(name)?.clone();
        let (given, caller, before) = (arguments, self.chain.last().map(|hop| hop.line), self.found.effects.len());
        let arguments = match self.active.iter().filter(|active| *active == name).count() {
            0 => Some(arguments),
            // Within itself, the name of a function such as `git` means the program.
            _ if dispatch::listed(name).is_some() => return None,
            1 => Some(arguments),
            // One more round, with any arguments, stands for all the deeper ones.
            2 => None,
            _ => return Some(Stream::Unknown),
        };
        let call = format!("{name}({})", arguments.map_or("…".into(), |known| known.join("\0")));
        let output = self.remembered(&call, input, |walker| {
            walker.active.push(name.to_owned());
            let outer_arguments = std::mem::take(&mut walker.shell.arguments);
            let looping = std::mem::take(&mut walker.looping);
            let outer_returned = std::mem::take(&mut walker.may_have_returned);
            let (outer_locals, traps) = (std::mem::take(&mut walker.shell.locals), walker.traps.len());
            let run = |walker: &mut Self, definition: &Function| {
                walker.shell.arguments = arguments.map(Into::into).unwrap_or_default();
                let outer = std::mem::replace(&mut walker.is_sure_in_function, true);
                let output = walker.run_body(definition, input);
                walker.is_sure_in_function = outer;
                output
            };
            for earlier in function.definitions().skip(1) {
                walker.perhaps(|walker| run(walker, earlier));
            }
            let output = match function.earlier {
                Some(_) => walker.perhaps(|walker| run(walker, &function)),
                None => run(walker, &function),
            };
            walker.status.take_if(|_| function.earlier.is_some());
            let locals = std::mem::replace(&mut walker.shell.locals, outer_locals);
            // A trap that it has set still needs them.
            for name in locals.iter().filter(|name| !walker.traps[traps..].iter().any(|it| it.0.contains(*name))) {
                walker.scopes.last_mut().expect("never empty").remove(name);
            }
            if std::mem::replace(&mut walker.may_have_returned, outer_returned) {
                // Nor is an `exit` further down sure to be reached.
                (walker.status, walker.leaving) = (None, None);
            }
            (walker.shell.arguments, walker.looping) = (outer_arguments, looping);
            walker.active.pop();
            output
        });
        if let Some(line) = caller {
            let last = self.chain.len() - 1;
            self.chain[last].line = line;
            // What a helper such as `retry` or `on_server` is handed stands where it is called.
            let text = if self.found.effects.len() > before { given.join(" ") } else { String::new() };
            let is_handed = |words: &[String]| words.len() > 1 && text.contains(&words[..2].join(" "));
            let mut found = self.found.effects.split_off(before);
            for effect in found.iter_mut().filter(|effect| is_handed(&effect.words) || self.is_put_together(effect)) {
                if effect.chain[last..]
                    .iter()
                    .all(|hop| hop.path == self.chain[last].path || Some(&hop.path) == function.file.as_ref())
                {
                    effect.chain.clone_from(&self.chain);
                }
            }
            self.found.effects.extend(found);
        }
        let may_be_the_program = dispatch::listed(name).is_some()
            && (function.may_be_gone || function.definitions().all(|it| it.is_optional));
        (!may_be_the_program).then_some(output)
    }

    /// A function of another file takes the chain there.
    fn run_body(&mut self, function: &Function, input: &Stream) -> Stream {
        let (Provenance::File { lines_before, .. }, Some(file)) = (function.provenance, &function.file) else {
            return self.run_from(&function.body, function.provenance, input);
        };
        let outer = self.chain.len();
        if self.chain.last().is_none_or(|hop| hop.path != *file) {
            self.chain.push(Hop::new(file.clone()));
        }
        let output = self.run_from(&function.body, Provenance::File { hop: self.chain.len() - 1, lines_before }, input);
        self.chain.truncate(outer);
        output
    }

    /// `cmd_$1` may call any function whose name begins so.
    pub fn call_functions_like(&mut self, spelt: &str, input: &Stream) {
        let start = spelt.split('$').next().unwrap_or_default();
        if start.is_empty() || !self.spend(self.functions.bodies.len()) {
            return;
        }
        let names: Vec<_> = self.functions.bodies.keys().filter(|name| name.starts_with(start)).cloned().collect();
        for name in names {
            self.call_function(&name, &[], input);
            self.leaving = None;
        }
    }
}
