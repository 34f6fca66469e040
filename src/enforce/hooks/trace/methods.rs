//! The methods of texts, lists, maps and regular expressions, under their Python and JavaScript names.

use super::Tracer;
use super::calls::Arguments;
use super::filters::replacement;
use super::pattern::{Pattern, Syntax};
use super::scripts;
use super::value::{self, Data, HOLE, Marks, Value};
use crate::parse::program::{CLASS, Operator};
use crate::paths::file_name;

impl Tracer<'_> {
    /// The result, and the object if the method changes it.
    pub(super) fn method(&mut self, object: &Value, name: &str, arguments: &Arguments) -> (Value, Option<Value>) {
        let marks = object.marks | arguments.marks();
        if let Data::Library(path) = &object.data {
            return (self.call_library(&format!("{path}.{name}"), arguments), None);
        }
        if let Some(changed) = changed_by(object, name, arguments) {
            return (Value::unknown().marked(marks), Some(changed.marked(object.marks.only(Marks::CALL))));
        }
        let result = match &object.data {
            _ if name == "then" => Some(self.call(&arguments.at(0), &Arguments::of([object.clone()]))),
            Data::Null => Some(Value::null()),
            Data::Map(_) => self.map_method(object, name, arguments),
            Data::List(items) => self
                .list_method(items, name, arguments)
                .map(|result| result.marked(object.marks.only(Marks::CALL | Marks::MATCH))),
            Data::Pattern(pattern) => self.pattern_method(pattern, object, name, arguments),
            Data::Text(_) | Data::Unknown => {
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
            "get" => Some(match key.known() {
                Some(key) => self.field(map, &key).unwrap_or_else(|| arguments.at(1)),
                None => Value::either([self.member(map, &key), arguments.at(1)]),
            }),
            "items" | "entries" => listed(|key, value| Value::list([Value::text(key), value.clone()])),
            "keys" => listed(|key, _| Value::text(key)),
            "values" => listed(|_, value| value.clone()),
            "copy" => Some(map.clone()),
            _ => None,
        }
    }

    fn list_method(&mut self, items: &[Value], name: &str, arguments: &Arguments) -> Option<Value> {
        let first = arguments.at(0);
        match name {
            "includes" | "has" => {
                return Some(
                    self.operate(Operator::In, &first, &Value::list(items.iter().cloned())).marked(first.marks),
                );
            }
            "join" => return Some(joined(items, &first.shown())),
            "slice" => return Some(Value::list(items[bounds(arguments, items.len())?].iter().cloned())),
            "concat" => return Some(self.operate(Operator::Add, &Value::list(items.iter().cloned()), &first)),
            // A match is the list of its groups.
            "group" => {
                return items.get(if first.data == Data::Null { 0 } else { first.as_number()? as usize }).cloned();
            }
            "groups" => return Some(Value::list(items.iter().skip(1).cloned())),
            "some" | "every" | "find" | "filter" | "map" | "flatMap" | "forEach" => {}
            _ => return None,
        }
        let call =
            |(index, item): (usize, &Value)| self.call(&first, &Arguments::of([item.clone(), Value::number(index)]));
        let results: Vec<_> = items.iter().enumerate().map(call).collect();
        let truths = results.iter().map(|result| result.truth(true));
        let result = match name {
            "some" => Some(value::any(truths).into()),
            "every" => Some(value::all(truths).into()),
            "find" => {
                let certain = truths.clone().position(|truth| truth == Some(true));
                let possible = items
                    .iter()
                    .zip(truths)
                    .take(certain.map_or(items.len(), |index| index + 1))
                    .filter(|(_, truth)| *truth != Some(false));
                Some(Value::either(possible.map(|(item, _)| item.clone()).chain(certain.is_none().then(Value::null))))
            }
            "filter" => truths.collect::<Option<Vec<_>>>().map(|kept| {
                Value::list(items.iter().zip(kept).filter(|(_, kept)| *kept).map(|(item, _)| item.clone()))
            }),
            "flatMap" => {
                results.iter().map(Value::items).collect::<Option<Vec<_>>>().map(|lists| Value::list(lists.concat()))
            }
            _ => Some(Value::list(results.clone())),
        };
        Some(result.unwrap_or_default().marked(Marks::of(&results)))
    }

    fn pattern_method(
        &mut self,
        pattern: &Pattern,
        object: &Value,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        let subject = arguments.at(0);
        Some(match name {
            "search" | "exec" if !pattern.flags.contains('g') => self.search(pattern, object.site, &subject),
            "test" => {
                let found = self.search(pattern, object.site, &subject);
                Value::from(found.truth(true)).marked(found.marks)
            }
            "match" => self.search(&pattern.wrapped(r"\A", ""), object.site, &subject),
            "fullmatch" => self.search(&pattern.wrapped(r"\A", r"\z"), object.site, &subject),
            "findall" | "finditer" => {
                let marks = self.search(pattern, object.site, &subject).marks;
                let as_text = |group: &Value| if group.data == Data::Null { Value::text("") } else { group.clone() };
                let shape = |groups: Vec<Value>| match groups.len() {
                    _ if name == "finditer" => Value::list(groups),
                    length @ (1 | 2) => as_text(&groups[length - 1]),
                    _ => Value::list(groups[1..].iter().map(as_text)),
                };
                self.find_all(pattern, &subject)
                    .map_or_else(Value::unknown, |all| Value::list(all.into_iter().map(shape)))
                    .marked(marks)
            }
            "sub" if arguments.listed.len() < 3 => {
                self.substitute(pattern, &arguments.at(1), &subject.edited(|text| replacement(text, false)), true)
            }
            "split" => {
                let (text, regex) = (subject.known()?, self.regex(pattern).filter(|regex| regex.captures_len() == 1)?);
                Value::list(
                    regex
                        .split(&text)
                        .map(|piece| Some(Value::text(piece.ok()?).marked(subject.marks)))
                        .collect::<Option<Vec<_>>>()?,
                )
            }
            _ => return None,
        })
    }

    /// The groups of each match.
    pub(super) fn find_all(&mut self, pattern: &Pattern, subject: &Value) -> Option<Vec<Vec<Value>>> {
        let text = subject.known()?;
        if self.scripts.regexes.rule_out(pattern, &text) {
            return Some(Vec::new());
        }
        let regex = self.regex(pattern)?;
        let group = |group: Option<fancy_regex::Match>| {
            group.map_or_else(Value::null, |group| Value::text(group.as_str())).marked(subject.marks)
        };
        regex.captures_iter(&*text).map(|groups| Some(groups.ok()?.iter().map(group).collect())).collect()
    }

    /// Whether a text holds a part, or one of a list of them, between two anchors.
    pub(super) fn holds_text(&mut self, text: &Value, part: &Value, before: &str, after: &str) -> Value {
        let parts = part.items().unwrap_or(std::slice::from_ref(part));
        let search = |part: &Value| {
            self.search(
                &Pattern::new(part.known().as_deref(), Syntax::Fixed, "").wrapped(before, after),
                part.site,
                text,
            )
        };
        let found: Vec<_> = parts.iter().map(search).collect();
        Value::from(value::any(found.iter().map(|found| found.truth(false)))).marked(Marks::of(&found))
    }

    fn text_method(&mut self, object: &Value, name: &str, arguments: &Arguments) -> Option<Value> {
        let (first, text) = (arguments.at(0), object.shown());
        let pattern = match &first.data {
            Data::Pattern(pattern) => (**pattern).clone(),
            _ => Pattern::new(first.known().as_deref(), if name == "match" { Syntax::Perl } else { Syntax::Fixed }, ""),
        };
        let trimmed = |letter: char| {
            if first.data == Data::Null { letter.is_whitespace() } else { first.shown().contains(letter) }
        };
        let pieces = |pieces: &mut dyn Iterator<Item = &str>| {
            Value::list(pieces.map(|piece| Value::text(piece).marked(object.marks)))
        };
        Some(match name {
            "toString" | "decode" | "encode" | "read" | "as_posix" | "expanduser" => object.clone(),
            "lower" | "casefold" | "toLowerCase" => object.edited(str::to_lowercase),
            "upper" | "toUpperCase" => object.edited(str::to_uppercase),
            "strip" | "trim" => object.edited(|text| text.trim_matches(trimmed).into()),
            "lstrip" | "trimStart" => object.edited(|text| text.trim_start_matches(trimmed).into()),
            "rstrip" | "trimEnd" => object.edited(|text| text.trim_end_matches(trimmed).into()),
            // A position, or a limit by name, is not followed.
            "includes" | "startswith" | "startsWith" | "endswith" | "endsWith" if arguments.listed.len() > 1 => {
                return None;
            }
            "split" | "rsplit" if arguments.named("maxsplit").is_some() => return None,
            "includes" => self.holds_text(object, &first, "", ""),
            "startswith" | "startsWith" => self.holds_text(object, &first, r"\A", ""),
            "endswith" | "endsWith" => self.holds_text(object, &first, "", r"\z"),
            "find" | "indexOf" if text.is_ascii() && arguments.listed.len() == 1 => {
                text.find(&*first.known()?).map_or(Value::number(-1), Value::number)
            }
            "rfind" | "lastIndexOf" if text.is_ascii() && arguments.listed.len() == 1 => {
                text.rfind(&*first.known()?).map_or(Value::number(-1), Value::number)
            }
            "match" if pattern.flags.contains('g') => {
                let found = self.search(&pattern, first.site, object);
                if found.items().is_none() {
                    found
                } else {
                    Value::list(self.find_all(&pattern, object)?.into_iter().map(|groups| groups[0].clone()))
                }
            }
            "match" => self.search(&pattern, first.site, object),
            "matchAll" if pattern.flags.contains('g') => {
                self.pattern_method(&pattern, &first, "finditer", &Arguments::of([object.clone()]))?
            }
            "replace" | "replaceAll" => {
                let all = !self.is_javascript() || name == "replaceAll" || pattern.flags.contains('g');
                let with = if self.is_javascript() {
                    arguments.at(1)
                } else {
                    arguments.at(1).edited(|text| text.replace('$', "$$"))
                };
                self.substitute(&pattern, object, &with, all)
            }
            "split" if arguments.listed.is_empty() => pieces(&mut object.known()?.split_whitespace()),
            "split" if arguments.listed.len() == 1 => {
                self.pattern_method(&pattern, &first, name, &Arguments::of([object.clone()]))?
            }
            // In JavaScript, the number is how many pieces are kept.
            "split" | "rsplit" if !self.is_javascript() => {
                let (text, separator) = (object.known()?, first.known().filter(|it| !it.is_empty())?);
                let most = arguments.listed.get(1).map_or(Some(-1), Value::as_number)?;
                let most = usize::try_from(most).map_or(usize::MAX, |splits| splits.saturating_add(1));
                match name {
                    "split" => pieces(&mut text.splitn(most, &*separator)),
                    _ => pieces(&mut Vec::from_iter(text.rsplitn(most, &*separator)).into_iter().rev()),
                }
            }
            "partition" => {
                let (text, separator) = (object.known()?, first.known()?);
                let parts =
                    text.split_once(&*separator).map_or([&*text, "", ""], |(left, right)| [left, &separator, right]);
                pieces(&mut parts.into_iter())
            }
            "removeprefix" => Value::text(object.known()?.strip_prefix(&*first.known()?).unwrap_or(&text)),
            "splitlines" => pieces(&mut object.known()?.lines()),
            "slice" | "substring" => {
                let letters: Vec<char> = object.known()?.chars().collect();
                Value::text(letters[bounds(arguments, letters.len())?].iter().collect::<String>())
            }
            "join" => joined(first.items()?, &text),
            "format" => Value::text(text.replace('{', HOLE)),
            "resolve" | "absolute" => object.edited(|path| self.absolute(path)),
            "joinpath" => join_paths(&[std::slice::from_ref(object), &arguments.listed].concat()),
            "exists" | "is_file" | "is_dir" => self.exists(object),
            "read_text" | "read_bytes" | "stat" => self.contents(object),
            "open" if !first.shown().contains(['w', 'a']) => self.contents(object),
            _ => return None,
        })
    }
}

/// A list or map after a method that changes it.
fn changed_by(object: &Value, name: &str, arguments: &Arguments) -> Option<Value> {
    let extended = |more: &[Value]| Some(Value::list(object.items()?.iter().chain(more).cloned()));
    let changed = match name {
        "append" | "push" | "add" => extended(&arguments.listed),
        "extend" => arguments.at(0).items().and_then(extended),
        "shift" | "unshift" | "pop" | "popleft" | "appendleft" | "extendleft" | "rotate" | "insert" | "remove"
        | "splice" | "clear" | "update" | "setdefault" | "set" => None,
        _ => return None,
    };
    let is_container = matches!(object.data, Data::List(_) | Data::Map(_))
        || (object.data == Data::Unknown && !object.marks.has(Marks::UNREAD));
    is_container.then(|| changed.unwrap_or_else(|| Value::unknown().marked(object.marks | arguments.marks())))
}

fn bounds(arguments: &Arguments, length: usize) -> Option<std::ops::Range<usize>> {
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
