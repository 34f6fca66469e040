//! Follows a shell's functions.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use super::walker::Provenance;
use super::{Stream, Walker, dispatch};
use crate::parse::shell::Node;

/// Those in reach.
#[derive(Clone, Default)]
pub struct Functions {
    bodies: Rc<BTreeMap<String, (Arc<Node>, Provenance)>>,
    /// Differs for each set of them within a call.
    pub edition: usize,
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
            Rc::make_mut(&mut self.functions.bodies).insert(name.to_owned(), (body, provenance));
        }
    }

    pub fn call_function(&mut self, name: &str, arguments: &[String], input: &Stream) -> Option<Stream> {
        let (body, provenance) = self.functions.bodies.get(name)?.clone();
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
        Some(self.remembered(&call, input, |walker| {
            walker.active.push(name.to_owned());
            let outer_arguments = std::mem::replace(&mut walker.shell.arguments, arguments.map(Rc::from));
            let looping = std::mem::take(&mut walker.looping);
            let outer_returned = std::mem::take(&mut walker.may_have_returned);
            let output = walker.run_from(&body, provenance, input);
            if std::mem::replace(&mut walker.may_have_returned, outer_returned) {
                walker.status = None;
            }
            (walker.shell.arguments, walker.looping) = (outer_arguments, looping);
            walker.active.pop();
            output
        }))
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
