//! The part of a module that runs when another program calls some of its functions.

use std::collections::{BTreeMap, BTreeSet};

use super::Program;
use super::lines::{defined, names};

/// What may stand before the name of a function or a method that is being defined.
const LEADING: [&str; 12] = [
    "export", "default", "module", "exports", "const", "let", "var", "async", "static", "public", "private", "function",
];
pub const KEYWORDS: [&str; 7] = ["if", "for", "while", "switch", "catch", "with", "return"];

impl Program<'_> {
    /// The lines of the calls that lie in none of the `wanted` functions, nor in one that they call.
    pub fn lines_outside(&self, wanted: &BTreeSet<&str>) -> BTreeSet<usize> {
        let lines = self.outline.lines();
        let mut owners: Vec<Option<&str>> = Vec::with_capacity(lines.len());
        for line in lines {
            owners.push(line.parent.and_then(|parent| owners[parent]).or_else(|| function_at(line.code)));
        }
        let mut calls: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for call in &self.calls {
            let at = lines.binary_search_by_key(&call.line, |line| line.number);
            calls.entry(at.ok().and_then(|at| owners[at])).or_default().push(call);
        }
        let mut pending: Vec<_> = wanted.iter().copied().collect();
        while let Some(name) = pending.pop() {
            let own = calls.remove(&Some(name)).into_iter().flatten();
            pending.extend(own.map(|call| call.spelt.trim_start_matches("self.").trim_start_matches("this.")));
        }
        calls.into_values().flatten().map(|call| call.line).collect()
    }

    /// The modules that are imported outside these lines.
    pub fn imported_outside(&self, unreached: &BTreeSet<usize>) -> impl Iterator<Item = &String> {
        let imports = self.modules.iter().zip(&self.import_lines);
        imports.filter(|(_, line)| !unreached.contains(line)).map(|(module, _)| module)
    }

    /// The functions that the calls outside these lines ask of other modules: as the program starts, and only when a
    /// request comes in. What it asks of the `foreign` ones is left out.
    pub fn wanted(&self, unreached: &BTreeSet<usize>, foreign: &BTreeSet<&str>) -> (BTreeSet<&str>, BTreeSet<&str>) {
        let own: BTreeSet<_> = self.outline.lines().iter().filter_map(|line| defined(line.code)).collect();
        let reached = self.calls.iter().filter(|call| !unreached.contains(&call.line) && !own.contains(&*call.spelt));
        let (mut at_start, mut by_handlers) = (BTreeSet::new(), BTreeSet::new());
        for call in
            reached.filter(|call| !call.spelt.rsplit_once('.').is_some_and(|(owner, _)| foreign.contains(owner)))
        {
            let names = if self.outline.only_serves(call.line) { &mut by_handlers } else { &mut at_start };
            names.extend(call.spelt.rsplit('.').next());
        }
        (at_start, by_handlers)
    }
}

/// Of `def post(`, `exports.post = async (`, or a method's `async post(text) {`.
fn function_at(code: &str) -> Option<&str> {
    defined(code).or_else(|| {
        let name = names(code).find(|name| !LEADING.contains(name)).filter(|name| !KEYWORDS.contains(name))?;
        let rest = code.split_once(name)?.1;
        let value = rest.strip_prefix(" = ").or(rest.strip_prefix(": "));
        let is_function = match value {
            Some(value) => ["(", "async", "function"].iter().any(|start| value.starts_with(start)),
            None => rest.starts_with(['(', '<']) && rest.ends_with(['{', '(']),
        };
        is_function.then_some(name)
    })
}
