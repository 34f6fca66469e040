//! Which lines of a program lead to which, through blocks and the functions that they name.

use std::collections::{BTreeMap, BTreeSet};

use super::lines::{Line, defined, is_holder, names, strings};

/// How a program calls a function whose name is in a string.
const BY_NAME: [&str; 9] =
    ["getattr(", "globals()", "locals()", "vars()", "eval(", "this[", "exports[", "public_send", "send(:"];

/// How one part of a program leads to another.
#[derive(Debug)]
pub struct Links<'a> {
    /// For each line, the function that it defines.
    defined: Vec<Option<&'a str>>,
    /// For each line, the other functions of the program that it names.
    mentions: Vec<Vec<&'a str>>,
    /// The functions that any other line names, even in a string.
    mentioned: BTreeSet<&'a str>,
    /// The names that follow a dot.
    pub methods: BTreeSet<&'a str>,
    pub chosen: BTreeSet<&'a str>,
}

impl<'a> Links<'a> {
    pub fn of(text: &'a str, lines: &[Line<'a>], in_code: &[(usize, &'a str)]) -> Self {
        let mut has_calls = vec![false; lines.len()];
        lines
            .iter()
            .filter(|line| line.code.contains('('))
            .filter_map(|line| line.parent)
            .for_each(|at| has_calls[at] = true);
        // A table of handlers is reached by its name, as a function is.
        let defined = lines.iter().zip(has_calls).map(|(line, has_calls)| {
            let table = || table_at(line.code).filter(|_| line.parent.is_none() && !has_calls);
            defined(line.code).or_else(table)
        });
        let defined: Vec<_> = defined.collect();
        let functions: BTreeSet<_> = defined.iter().flatten().collect();
        let calls_by_name = BY_NAME.iter().any(|sign| text.contains(sign));
        // A function's name in a message or a docstring does not call it.
        let in_code: BTreeSet<_> = in_code.iter().filter(|(_, name)| functions.contains(name)).copied().collect();
        let mut mentioned = BTreeSet::new();
        let mentions = lines.iter().zip(&defined).map(|(line, own)| {
            let named = names(line.code).filter(|name| Some(*name) != *own && functions.contains(name));
            let is_plain = !calls_by_name && !line.code.contains(['{', '/']);
            let may_call = |name: &&str| !is_plain || in_code.contains(&(line.number, name));
            named.inspect(|name| _ = mentioned.insert(*name)).filter(may_call).collect()
        });
        let mentions = mentions.collect();
        let after_dots = text.split('.').skip(1).filter(|rest| !rest.trim_start().starts_with(['/', '#', '*']));
        let methods = after_dots.filter_map(|rest| names(rest).next()).collect();
        Self { mentions, mentioned, defined, methods, chosen: chosen_within(lines) }
    }

    /// From the top level, through blocks and the functions that they name. A function that nothing names is reached too.
    pub fn reach(
        &self,
        lines: &[Line],
        is_ruled_out: impl Fn(usize) -> bool,
        is_called_back: impl Fn(usize) -> bool,
    ) -> Vec<bool> {
        let mut blocks = vec![Vec::new(); lines.len()];
        let mut functions: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let mut pending = Vec::new();
        for (at, line) in lines.iter().enumerate() {
            match self.defined[at].filter(|name| self.mentioned.contains(name)) {
                Some(name) => functions.entry(name).or_default().push(at),
                None if is_ruled_out(at) => {}
                None => line.parent.map_or(&mut pending, |parent| &mut blocks[parent]).push(at),
            }
            // As a library calls the function of the subcommand that was given.
            if self.defined[at].is_some() && is_called_back(at) && !is_ruled_out(at) {
                pending.push(at);
            }
        }
        let mut reached = vec![false; lines.len()];
        while let Some(at) = pending.pop() {
            reached[at] = true;
            pending.append(&mut blocks[at]);
            pending.extend(self.mentions[at].iter().filter_map(|name| functions.remove(name)).flatten());
        }
        reached
    }
}

/// The subcommands that a program picks for itself, as in `command = "up"` or `dispatch("up")`.
fn chosen_within<'a>(lines: &[Line<'a>]) -> BTreeSet<&'a str> {
    let takes_one = |line: &&Line| line.code.split_once('(').is_some_and(|(_, parameters)| is_holder(parameters));
    let dispatchers: BTreeSet<_> = lines.iter().filter(takes_one).filter_map(|line| defined(line.code)).collect();
    let chosen = |line: &Line<'a>| {
        let (before, _) = line.code.split_once(['"', '\''])?;
        let last = names(before).last()?;
        let is_assigned = before.ends_with(" = ") && is_holder(last);
        let is_passed = before.trim_end_matches('[').ends_with('(') && dispatchers.contains(last);
        (is_assigned || is_passed).then(|| strings(line.code).next())?
    };
    lines.iter().filter_map(chosen).collect()
}

/// The name in `HANDLERS = {`.
fn table_at(code: &str) -> Option<&str> {
    let name = code.strip_suffix(" = {")?.trim_start_matches("const ").split(':').next()?;
    (names(name).next() == Some(name)).then_some(name)
}
