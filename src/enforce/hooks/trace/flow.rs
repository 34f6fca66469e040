//! Control flow: where a condition is not known, both ways are followed and their states joined.

use std::collections::BTreeMap;

use super::Tracer;
use super::value::{Data, Marks, Value};
use super::variables::Variables;
use crate::limits;
use crate::parse::program::{Kind, Leave, Node};

/// All that differs between two ways through a script.
#[derive(Debug, Clone, Default)]
pub struct State {
    pub scopes: BTreeMap<usize, Variables>,
    pub stdin: Value,
    pub stdout: Value,
    /// `$?`, or the exit code that a program has set for later.
    pub status: Value,
    /// What the conditions on the way here depend on, and what was said.
    pub path: Marks,
    pub has_left: bool,
}

/// A way that has left by `return`, `exit` or their like, and waits to be joined where it lands.
#[derive(Debug)]
pub struct Departure {
    pub how: Leave,
    pub state: State,
    pub value: Value,
}

fn join_values(left: &Value, left_path: Marks, right: &Value, right_path: Marks) -> Value {
    if left == right {
        return left.clone().marked(right.marks);
    }
    Value::either([left.clone().marked(left_path), right.clone().marked(right_path)])
}

impl State {
    fn join(&mut self, other: Self) {
        let join = |left: &Value, right: &Value| join_values(left, self.path, right, other.path);
        for (id, theirs) in other.scopes {
            self.scopes.entry(id).or_insert_with(|| theirs.clone()).join(&theirs, join);
        }
        self.stdin = join(&self.stdin, &other.stdin);
        self.stdout = join(&self.stdout, &other.stdout);
        self.status = join(&self.status, &other.status);
    }
}

impl Tracer<'_> {
    pub(super) fn leave(&mut self, how: Leave, value: Value) -> Value {
        if !self.state.has_left {
            self.departures.push(Departure { how, state: self.state.clone(), value });
            self.state.has_left = true;
        }
        Value::unknown()
    }

    /// Notes that the current operation may throw, which matters only inside a `try`.
    pub(super) fn may_throw(&mut self, marks: Marks) {
        if self.frame.is_guarded {
            self.maybe(marks, |this| this.leave(Leave::Throw, Value::unknown()));
        }
    }

    pub(super) fn truth(&self, value: &Value) -> Option<bool> {
        value.truth(self.is_javascript())
    }

    /// Evaluates a condition, in which a failing command does not end the script.
    pub(super) fn condition(&mut self, node: &Node) -> Value {
        let was_testing = std::mem::replace(&mut self.frame.is_testing, true);
        let value = self.eval(node);
        self.frame.is_testing = was_testing;
        value
    }

    pub(super) fn branch(&mut self, condition: &Value, mut follow: impl FnMut(&mut Self, bool) -> Value) -> Value {
        match self.truth(condition) {
            Some(truth) => follow(self, truth),
            None => self.fork(condition.marks, 2, |this, way| follow(this, way == 0)),
        }
    }

    pub(super) fn maybe(&mut self, marks: Marks, mut follow: impl FnMut(&mut Self) -> Value) -> Value {
        self.fork(marks, 2, |this, way| if way == 0 { follow(this) } else { Value::null() })
    }

    /// Follows each alternative of a value.
    pub(super) fn for_each(&mut self, value: &Value, mut follow: impl FnMut(&mut Self, &Value) -> Value) -> Value {
        match value.alternatives() {
            [only] => follow(self, only),
            all => self.fork(value.marks, all.len(), |this, way| follow(this, &all[way])),
        }
    }

    fn fork(&mut self, marks: Marks, ways: usize, mut follow: impl FnMut(&mut Self, usize) -> Value) -> Value {
        if self.state.has_left {
            return Value::unknown();
        }
        let (before, mark) = (self.state.clone(), self.departures.len());
        let mut ends = Vec::new();
        for way in 0..ways {
            self.state = before.clone();
            self.state.path |= marks.without(Marks::SAID | Marks::EXITED);
            let value = follow(self, way);
            ends.push((self.state.clone(), value));
        }
        self.merge(ends, before.path, mark)
    }

    /// Runs `body`, and joins the ways that leave it by `how` with the way that ends it.
    pub(super) fn catch(&mut self, how: Leave, body: impl FnOnce(&mut Self) -> Value) -> Value {
        let (path, mark) = (self.state.path, self.departures.len());
        let value = body(self);
        let mut ends = self.landed(mark, |departure| departure == how);
        if ends.is_empty() {
            return value;
        }
        ends.push((self.state.clone(), value));
        self.merge(ends, path, mark)
    }

    pub(super) fn landed(&mut self, mark: usize, lands: impl Fn(Leave) -> bool) -> Vec<(State, Value)> {
        let departures = self.departures.extract_if(mark.., |departure| lands(departure.how));
        departures.map(|departure| (departure.state, departure.value)).collect()
    }

    pub(super) fn merge(&mut self, mut ends: Vec<(State, Value)>, path_before: Marks, mark: usize) -> Value {
        ends.retain(|(state, _)| !state.has_left);
        let Some((mut state, mut value)) = ends.pop() else {
            self.state.has_left = true;
            return Value::unknown();
        };
        let (mut on_any, mut on_all) = (state.path, state.path);
        for (other, other_value) in ends {
            self.spend(other.scopes.values().map(|variables| 1 + variables.count() / 8).sum());
            (on_any, on_all) = (on_any | other.path, on_all.only(other.path));
            value = join_values(&value, state.path, &other_value, other.path);
            state.join(other);
            // What is joined so far carries its own marks from here on.
            state.path = on_all;
        }
        // Where some ways have left for good, getting here still depends on the conditions passed.
        let passed = if self.departures.len() > mark { on_any.without(Marks::SAID) } else { Marks::NONE };
        state.path = path_before | passed | on_all.only(Marks::SAID);
        self.state = state;
        value
    }

    pub(super) fn attempt(
        &mut self,
        [body, handler, last]: &[Node; 3],
        catches_exit: bool,
        classes: &[String],
    ) -> Value {
        let (path, mark) = (self.state.path, self.departures.len());
        let was_guarded = std::mem::replace(&mut self.frame.is_guarded, true);
        let mut value = self.eval(body);
        self.frame.is_guarded = was_guarded;
        let thrown = self.landed(mark, |how| how == Leave::Throw || (catches_exit && how == Leave::Exit));
        // An error of a class that is not named may yet inherit from one that is. One of no known class is taken to.
        let is_unnamed =
            |error: &Value| matches!(&error.data, Data::Text(class) if !classes.iter().any(|it| **it == **class));
        for (state, error) in thrown.iter().filter(|(_, error)| !classes.is_empty() && is_unnamed(error)) {
            self.departures.push(Departure { how: Leave::Throw, state: state.clone(), value: error.clone() });
        }
        if !thrown.is_empty() {
            let finished = (self.state.clone(), value);
            let cause = thrown.iter().fold(path, |marks, (state, _)| marks | state.path.without(Marks::SAID));
            self.merge(thrown, cause, mark);
            let handled = self.eval(handler);
            value = self.merge(vec![finished, (self.state.clone(), handled)], path, mark);
        }
        self.finish_departures(mark, last);
        self.eval(last);
        value
    }

    /// Takes the ways that left a `try` through its `finally`, which may send them elsewhere.
    fn finish_departures(&mut self, mark: usize, last: &Node) {
        if matches!(last.kind, Kind::Null) {
            return;
        }
        let (staying, exits_at_once) = (self.state.clone(), self.is_javascript());
        let passes = |departure: &mut Departure| departure.how != Leave::Exit || !exits_at_once;
        for departure in self.departures.extract_if(mark.., passes).collect::<Vec<_>>() {
            self.state = departure.state;
            self.eval(last);
            self.leave(departure.how, departure.value);
        }
        self.state = staying;
    }

    pub(super) fn each_item(&mut self, [target, items, body]: &[Node; 3]) -> Value {
        let mut items = self.eval(items);
        if items.alternatives().len() > 1 && items.alternatives().iter().filter(|one| one.items().is_none()).count() > 1
        {
            items = Value::unknown().marked(items.marks);
        }
        let round = |this: &mut Self, item: Value| {
            this.assign(target, item, true);
            this.catch(Leave::Continue, |this| this.eval(body))
        };
        self.catch(Leave::Break, |this| {
            this.for_each(&items, |this, items| {
                match this.sequence(items) {
                    Some(known) => known.into_iter().for_each(|item| drop(round(this, item))),
                    // Twice, since a round may depend on what the last one set.
                    None => {
                        let once = |this: &mut Self| {
                            this.maybe(items.marks, |this| round(this, Value::unknown().marked(items.marks)))
                        };
                        once(this);
                        let earlier = this.state.scopes.clone();
                        once(this);
                        this.widen(&earlier, items.marks);
                    }
                }
                Value::null()
            })
        })
    }

    pub(super) fn repeat(&mut self, [condition, body, step]: &[Node; 3]) -> Value {
        self.catch(Leave::Break, |this| {
            let (mut uncertain_rounds, mut earlier) = (0, BTreeMap::new());
            for _ in 0..limits::HOOK_ROUNDS {
                let (goes_on, mark) = (this.condition(condition), this.departures.len());
                let truth = this.truth(&goes_on);
                if this.state.has_left || truth == Some(false) {
                    return Value::null();
                }
                match uncertain_rounds {
                    0 => {}
                    1 => earlier = this.state.scopes.clone(),
                    _ => {
                        this.widen(&earlier, goes_on.marks);
                        return Value::null();
                    }
                }
                this.branch(&goes_on, |this, truth| {
                    if truth {
                        this.catch(Leave::Continue, |this| this.eval(body));
                        this.eval(step);
                    }
                    Value::null()
                });
                let may_have_broken = this.departures[mark..].iter().any(|departure| departure.how == Leave::Break);
                uncertain_rounds += usize::from(truth.is_none() || (may_have_broken && this.event.is_survey));
            }
            this.doubt("a loop in it runs too long to follow")
        })
    }

    /// What still changed in the last round that was followed may become anything in those that were not.
    fn widen(&mut self, earlier: &BTreeMap<usize, Variables>, marks: Marks) {
        for (id, variables) in &mut self.state.scopes {
            let widened = |now: &Value, before: &Value| match now == before {
                true => now.clone(),
                false => Value::either([now.clone(), Value::unknown().marked(now.marks | marks)]),
            };
            earlier.get(id).into_iter().for_each(|before| variables.join(before, widened));
        }
    }

    /// Runs a block that has names of its own. It shares its function's scope, so what they hid is put back.
    pub(super) fn shadowing(&mut self, names: &[String], body: &Node) -> Value {
        let (scope, mark) = (self.frame.scope, self.departures.len());
        let hidden: Vec<_> =
            names.iter().filter_map(|name| Some((name, self.state.scopes.get(&scope)?.get(name)?.clone()))).collect();
        let value = self.eval(body);
        let left = self.departures[mark..].iter_mut().map(|departure| &mut departure.state);
        for variables in left.chain([&mut self.state]).filter_map(|state| state.scopes.get_mut(&scope)) {
            hidden.iter().for_each(|(name, value)| variables.set(name, value.clone()));
        }
        value
    }

    pub(super) fn open_scope(&mut self, parent: Option<usize>) -> usize {
        self.parents.push(parent);
        self.parents.len() - 1
    }

    /// The scope that holds a variable, as seen from `start`, and its value.
    fn holder(&self, start: usize, name: &str) -> Option<(usize, &Value)> {
        let mut chain = std::iter::successors(Some(start), |scope| self.parents[*scope]);
        chain.find_map(|scope| Some((scope, self.state.scopes.get(&scope)?.get(name)?)))
    }

    pub(super) fn variable_from(&self, start: usize, name: &str) -> Option<Value> {
        self.holder(start, name).map(|(_, value)| value.clone())
    }

    pub(super) fn variable(&self, name: &str) -> Option<Value> {
        self.variable_from(self.frame.scope, name)
    }

    pub(super) fn set(&mut self, name: &str, value: Value, declares: bool) {
        let scope = if declares {
            self.frame.scope
        } else {
            self.holder(self.frame.scope, name).map_or(self.frame.globals, |it| it.0)
        };
        self.state.scopes.entry(scope).or_default().set(name, value);
    }

    /// Runs `body` with its output diverted, and returns its value and that output.
    pub(super) fn diverted(&mut self, is_heard: bool, body: impl FnOnce(&mut Self) -> Value) -> (Value, Value) {
        let (stdout, mark) = (std::mem::replace(&mut self.state.stdout, Value::text("")), self.departures.len());
        let was_heard = std::mem::replace(&mut self.frame.is_heard, is_heard);
        let value = body(self);
        self.frame.is_heard = was_heard;
        for departure in &mut self.departures[mark..] {
            departure.state.stdout = stdout.clone();
        }
        (value, std::mem::replace(&mut self.state.stdout, stdout))
    }

    pub(super) fn fed(&mut self, input: Value, body: impl FnOnce(&mut Self) -> Value) -> Value {
        let (stdin, mark) = (std::mem::replace(&mut self.state.stdin, input), self.departures.len());
        let was_socket = std::mem::replace(&mut self.frame.stdin_is_socket, false);
        let value = body(self);
        self.frame.stdin_is_socket = was_socket;
        for departure in &mut self.departures[mark..] {
            departure.state.stdin = stdin.clone();
        }
        self.state.stdin = stdin;
        value
    }
}
