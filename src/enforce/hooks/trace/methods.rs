//! Which method a call reaches, under its Python or JavaScript name; those of maps; and what the others share.

use super::Tracer;
use super::calls::{Arguments, awaited};
use super::mutation::changed_by;
use super::scripts;
use super::value::{Data, HOLE, Marks, Value};
use crate::parse::program::CLASS;
use crate::paths::file_name;

impl Tracer<'_> {
    /// The result, and the object if the method changes it.
    pub(super) fn method(&mut self, object: &Value, name: &str, arguments: &Arguments) -> (Value, Option<Value>) {
        let marks = object.marks | arguments.marks();
        if let Data::Library(path) = &object.data {
            return (self.call_library(&format!("{path}.{name}"), arguments), None);
        }
        if let Some((result, changed)) = changed_by(object, name, arguments, self.is_javascript()) {
            return (result, Some(changed));
        }
        let result = match &object.data {
            _ if name == "then" => Some(self.call(&arguments.at(0), &Arguments::of([awaited(object)]))),
            Data::Null => Some(Value::null()),
            // Python's comprehensions, which are calls of this, also go over keys and letters.
            Data::Map(_) | Data::Text(_) if name == "flatMap" => {
                self.sequence(object).and_then(|items| self.list_method(&items, name, arguments))
            }
            Data::Match(found) => found
                .method(name, arguments)
                .or_else(|| self.list_method(&found.groups, name, arguments))
                .map(|result| result.marked(object.marks.only(Marks::CALL | Marks::MATCH))),
            Data::Map(_) => self.map_method(object, name, arguments),
            Data::List(items) => self
                .list_method(items, name, arguments)
                .map(|result| result.marked(object.marks.only(Marks::CALL | Marks::MATCH))),
            Data::Pattern(pattern) => self.pattern_method(pattern, object, name, arguments),
            Data::Text(_) | Data::Unknown => {
                self.check_text_method(object, name, &arguments.at(0));
                self.text_method(object, name, arguments).map(|result| result.marked(marks))
            }
            _ => None,
        };
        let result = result.unwrap_or_else(|| {
            let is_own_code = object.field(CLASS).is_some()
                || (object.data == Data::Unknown && object.marks.has(Marks::UNREAD) && !object.marks.has(Marks::CALL));
            if is_own_code {
                self.doubt_here("calls code that could not be read")
            } else {
                self.unknown_call(arguments).marked(marks)
            }
        });
        (result, None)
    }

    fn map_method(&mut self, map: &Value, name: &str, arguments: &Arguments) -> Option<Value> {
        let key = arguments.at(0);
        let Data::Map(entries) = &map.data else { return None };
        let listed = |item: fn(&str, &Value) -> Value| {
            map.field(HOLE).is_none().then(|| Value::list(entries.iter().map(|(key, value)| item(key, value))))
        };
        match name {
            "get" => Some(match key.known_key() {
                Some(key) => self.field(map, &key).unwrap_or_else(|| arguments.at(1)),
                None => Value::either([self.member(map, &key), arguments.at(1)]),
            }),
            "items" | "entries" => listed(|key, value| Value::list([Value::from_key(key), value.clone()])),
            "keys" => listed(|key, _| Value::from_key(key)),
            "values" => listed(|_, value| value.clone()),
            "copy" => Some(Value::map(entries.iter().cloned()).marked(map.marks)),
            _ => None,
        }
    }
}

pub fn bounds(arguments: &Arguments, length: usize) -> Option<std::ops::Range<usize>> {
    let bound = |index: usize, default: usize| match arguments.at(index) {
        Value { data: Data::Null, .. } => Some(default),
        bound => bound
            .as_number()
            .map(|at| if at < 0 { length.saturating_sub(at.unsigned_abs() as usize) } else { length.min(at as usize) }),
    };
    let start = bound(0, 0)?;
    Some(start..bound(1, length)?.max(start))
}

pub fn joined(items: &[Value], separator: &str) -> Value {
    match items {
        [] => Value::text(""),
        [only] => Value::text("").followed_by(only),
        _ => {
            let (left, right) = items.split_at(items.len() / 2);
            joined(left, separator).followed_by(&Value::text(separator)).followed_by(&joined(right, separator))
        }
    }
}

pub fn join_paths(parts: &[Value]) -> Value {
    let start = parts.iter().rposition(|part| part.shown().starts_with('/')).unwrap_or(0);
    joined(&parts[start..], "/")
}

/// A property of Python's `Path`, which is kept as its text.
pub fn path_property(path: &Value, name: &str) -> Option<Value> {
    let text = path.known()?;
    let value = match name {
        "parent" => Value::text(scripts::parent(&text)),
        "name" => Value::text(file_name(&text)),
        "parents" => {
            let parents =
                std::iter::successors(Some(&*text), |path| Some(scripts::parent(path)).filter(|parent| parent != path));
            Value::list(parents.skip(1).take(16).map(Value::text))
        }
        _ => return None,
    };
    Some(value.marked(path.marks))
}
