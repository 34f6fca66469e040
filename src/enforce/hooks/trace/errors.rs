//! Mistakes that the interpreter finds. Each is only a possibility, since a value may hold more than was followed.

use super::value::{Data, Form, HOLE, Marks, Value, index_among};
use super::{Cause, Note, Tracer};
use crate::parse::program::{CLASS, Kind, Node};

const PYTHON_NAMES: &str = "KeyboardInterrupt NotImplemented StopIteration SystemExit abs all any bool bytearray bytes \
    callable chr classmethod dict dir divmod enumerate eval exec exit filter float format frozenset getattr globals \
    hasattr hash hex id input int isinstance issubclass iter len list locals map max min next object open ord pow \
    print property quit range repr reversed round set setattr slice sorted str sum super tuple type vars zip";
const JAVASCRIPT_NAMES: &str = "AbortController AbortSignal Array Atomics BigInt Boolean Buffer Bun Date Deno Infinity \
    Int32Array Intl JSON Map Math NaN Number Object Promise Reflect RegExp Set SharedArrayBuffer String Symbol \
    TextDecoder TextEncoder URL URLSearchParams Uint8Array WeakMap WeakSet await clearInterval clearTimeout console crypto \
    decodeURIComponent encodeURIComponent eval exports fetch global globalThis import isFinite isNaN module parseFloat \
    parseInt performance process require setImmediate setInterval setTimeout structuredClone typeof";

impl Tracer<'_> {
    pub(super) fn may_raise(&mut self, why: &'static str) {
        if self.frame.is_guarded {
            let cause = self.cause(Cause::NotFollowed);
            self.may_throw(cause);
        } else {
            self.note(Note::MayFail(why));
        }
    }

    /// For a name that the script does not define.
    pub(super) fn check_global(&mut self, name: &str) {
        let names = if self.is_javascript() { JAVASCRIPT_NAMES } else { PYTHON_NAMES };
        let is_error = ["Error", "Exception"].iter().any(|ending| name.ends_with(ending));
        if !(is_error || name.starts_with("__") || names.split(' ').any(|known| known == name)) {
            self.may_raise("may raise an error first, for a name that is not defined");
        }
    }

    pub(super) fn check_owner(&mut self, node: &Node, object: &Value) {
        if object.data == Data::Null && !matches!(node.kind, Kind::Optional(_)) {
            self.may_raise("may raise an error first, for a member of a value that is not there");
        }
    }

    pub(super) fn checked(&mut self, pattern: Value) -> Value {
        if matches!(&pattern.data, Data::Pattern(pattern) if self.scripts.regexes.is_malformed(pattern)) {
            self.may_raise("may raise an error first, for a pattern that is malformed");
        }
        pattern
    }

    /// Authors slip into another language's name for a method, or give a list for a tuple of prefixes.
    pub(super) fn check_text_method(&mut self, object: &Value, name: &str, first: &Value) {
        let foreign = match self.is_javascript() {
            true => ["contains", "endswith", "find", "lower", "startswith", "strip", "upper"],
            false => ["contains", "endsWith", "includes", "startsWith", "toLowerCase", "toUpperCase", "trim"],
        };
        let wants_tuple = name.ends_with("swith") && first.items().is_some() && first.form != Form::Tuple;
        if matches!(object.data, Data::Text(_)) && (foreign.contains(&name) || wants_tuple) {
            self.may_raise("may raise an error first, for a call that a text does not take");
        }
    }

    /// Python unpacks only a sequence of the right length.
    pub(super) fn check_unpacking(&mut self, targets: &[Node], value: &Value) {
        let fits = match &value.data {
            Data::List(items) => {
                items.len() == targets.len() || targets.iter().any(|it| matches!(it.kind, Kind::Spread(_)))
            }
            data => !matches!(data, Data::Null | Data::Bool(_) | Data::Number(_)),
        };
        if !fits && !self.is_javascript() {
            self.may_raise("may raise an error first, for a value that does not unpack");
        }
    }

    /// Python adds only text to a text.
    pub(super) fn check_sum(&mut self, left: &Value, right: &Value) {
        if matches!(left.data, Data::Text(_))
            && matches!(right.data, Data::Null | Data::Bool(_) | Data::Number(_) | Data::List(_) | Data::Map(_))
        {
            self.may_raise("may raise an error first, for adding something else to a text");
        }
    }

    /// Python raises for an index or key that is not there.
    pub(super) fn check_key(&mut self, object: &Value, key: &Value, is_attribute: bool) {
        let may_lack = match (&object.data, &key.data) {
            // Instances and modules are maps too.
            (Data::Map(_), _) if is_attribute && [CLASS, "__name__"].iter().all(|key| object.field(key).is_none()) => {
                true
            }
            (Data::List(items), Data::Number(index)) => index_among(*index, items.len()).is_none(),
            (Data::Map(_), _) => {
                key.known_key().is_some_and(|key| [&key, HOLE, CLASS].iter().all(|key| object.field(key).is_none()))
            }
            (Data::Unknown, Data::Number(_)) => self.event.is_survey && object.marks.has(Marks::CALL),
            _ => false,
        };
        if may_lack {
            self.may_raise("may raise an error first, for an index or key that is not there");
        }
    }
}
