//! How a Python or JavaScript program ends, and the callbacks that Node runs on the way there.

use super::calls::Arguments;
use super::value::Value;
use super::{Cause, Tracer};
use crate::parse::program::Leave;

/// Pairs of an event and its callback.
pub const LISTENERS: &str = "event listeners";
pub const INPUT: &str = "input";
pub const END_OF_INPUT: &str = "end of input";
pub const TIMER: &str = "timer";

impl Tracer<'_> {
    /// Follows a program, and gives its exit status.
    pub(super) fn run_main(&mut self, script: u32) -> Value {
        self.set("__name__", Value::text("__main__"), true);
        self.set(LISTENERS, Value::list([]), true);
        let status = self.catch(Leave::Exit, |this| this.run_to_end(script));
        self.catch(Leave::Exit, |this| {
            this.state.status = status.clone();
            this.notify("exit", &status.each(|one| one.as_number().map_or_else(Value::unknown, Value::number)));
            this.state.status.clone()
        })
    }

    fn run_to_end(&mut self, script: u32) -> Value {
        let (path, mark) = (self.state.path, self.departures.len());
        self.catch(Leave::Return, |this| this.run_here(script));
        self.deliver_input();
        self.notify(TIMER, &Value::null());
        let mut ends = vec![(self.state.clone(), self.state.status.clone())];
        for (state, _) in self.landed(mark, |how| how == Leave::Throw) {
            self.state = state;
            self.notify("unhandledRejection", &Value::unknown());
            self.notify("uncaughtException", &Value::unknown());
            ends.push((self.state.clone(), Value::code(1)));
        }
        self.merge(ends, path, mark)
    }

    pub(super) fn listen(&mut self, event: &str, callback: Value) {
        self.append_to(LISTENERS, Value::list([Value::text(event), callback]));
    }

    /// For when the script has run, or waits for a promise.
    pub(super) fn deliver_input(&mut self) {
        let is_awaited = self.callbacks(INPUT).truth(false) != Some(false);
        if is_awaited && !self.state.stdin.shown().is_empty() {
            let input = self.take_stdin();
            self.notify(INPUT, &input);
        }
        self.notify(END_OF_INPUT, &Value::null());
    }

    /// A timer is known by its callback.
    pub(super) fn clear_timer(&mut self, timer: &Value) {
        self.forget(|event, callback| event == TIMER && callback == timer);
    }

    fn forget(&mut self, is_meant: impl Fn(&str, &Value) -> bool) {
        let stays =
            |pair: &&Value| !matches!(pair.items(), Some([event, callback]) if is_meant(&event.shown(), callback));
        let rest = |all: &Value| Value::list(all.items().unwrap_or_default().iter().filter(stays).cloned());
        self.set(LISTENERS, self.variable(LISTENERS).unwrap_or_default().each(rest), false);
    }

    fn callbacks(&self, event: &str) -> Value {
        let callback_of = |pair: &Value| match pair.items()? {
            [name, callback] if *name.shown() == *event => Some(callback.clone()),
            _ => None,
        };
        let listeners = self.variable(LISTENERS).unwrap_or_default();
        listeners.each(|all| Value::list(all.items().unwrap_or_default().iter().filter_map(callback_of)))
    }

    /// Each event happens once.
    fn notify(&mut self, event: &str, argument: &Value) {
        let (callbacks, arguments) = (self.callbacks(event), Arguments::of([argument.clone()]));
        self.forget(|name, _| name == event);
        self.for_each(&callbacks, |this, callbacks| {
            for callback in callbacks.items().unwrap_or_default() {
                // Whether a timer keeps the program waiting, and whether an error was a promise's, is not followed.
                if matches!(event, TIMER | "unhandledRejection") {
                    let cause = this.cause(Cause::NotFollowed);
                    this.maybe(cause, |this| this.call(callback, &arguments));
                } else {
                    this.call(callback, &arguments);
                }
            }
            Value::null()
        });
    }
}
