//! What leaves a list as it is: its methods, and the built-in functions over sequences. Tuples and sets are lists too.

use std::collections::HashSet;

use super::Tracer;
use super::calls::Arguments;
use super::methods::{bounds, joined};

use super::value::{self, Data, Form, Marks, Value, index_among};
use crate::limits;
use crate::parse::program::Operator;

impl Tracer<'_> {
    pub(super) fn list_method(&mut self, items: &[Value], name: &str, arguments: &Arguments) -> Option<Value> {
        let first = arguments.at(0);
        match name {
            "includes" | "has" if arguments.listed.len() == 1 => {
                return Some(
                    self.operate(Operator::In, &first, &Value::list(items.iter().cloned())).marked(first.marks),
                );
            }
            "join" => return Some(joined(items, &if first.data == Data::Null { ",".into() } else { first.shown() })),
            "slice" => return Some(Value::list(items[bounds(arguments, items.len())?].iter().cloned())),
            "concat" if arguments.listed.len() == 1 && first.items().is_some() => {
                return Some(self.operate(Operator::Add, &Value::list(items.iter().cloned()), &first));
            }
            "copy" | "values" => return Some(Value::list(items.iter().cloned())),
            "entries" => return Some(numbered(items, 0)),
            "at" => {
                return Some(
                    index_among(first.as_number()?, items.len()).map_or_else(Value::null, |at| items[at].clone()),
                );
            }
            "index" | "indexOf" if arguments.listed.len() == 1 => {
                // Python raises where JavaScript gives -1.
                let index =
                    position(items.iter().map(|item| item.equals(&first))).filter(|at| *at >= 0 || name != "index");
                return Some(Value::number(index?).marked(Marks::of(items) | first.marks));
            }
            "count" => return Some(Value::number(sifted(items, &[first], true)?.len()).marked(Marks::of(items))),
            "intersection" | "difference" | "isdisjoint" | "issubset" | "issuperset" if arguments.listed.len() == 1 => {
                let others = self.sequence(&first)?;
                let result = match name {
                    "isdisjoint" => Some(sifted(items, &others, true)?.is_empty()).into(),
                    "issubset" => Some(sifted(items, &others, false)?.is_empty()).into(),
                    "issuperset" => Some(sifted(&others, items, false)?.is_empty()).into(),
                    _ => Value::list(sifted(items, &others, name == "intersection")?),
                };
                return Some(result.marked(first.marks));
            }
            "reduce" if arguments.listed.len() == 2 => {
                let step = |so_far, (index, item): (usize, &Value)| {
                    self.call(&first, &Arguments::of([so_far, item.clone(), Value::number(index)]))
                };
                return Some(items.iter().enumerate().fold(arguments.at(1), step));
            }
            "some" | "every" | "find" | "findIndex" | "filter" | "map" | "flatMap" | "forEach" => {}
            _ => return None,
        }
        let (is_javascript, whole) = (self.is_javascript(), Value::list(items.iter().cloned()));
        let last_answer = matches!(name, "some" | "every" | "find" | "findIndex").then_some(name != "every");
        let mut results = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let listed = [item.clone(), Value::number(index), whole.clone()];
            results.push(self.call(&first, &Arguments::of(&listed[..if is_javascript { 3 } else { 1 }])));
            if last_answer.is_some() && results[index].truth(is_javascript) == last_answer {
                break;
            }
        }
        let truths = results.iter().map(|result| result.truth(is_javascript));
        let result = match name {
            "some" => Some(value::any(truths).into()),
            "every" => Some(value::all(truths).into()),
            "findIndex" => position(truths).map(Value::number),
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

    pub(super) fn sequence_function(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        let first = arguments.at(0);
        let numbers = |values: &[Value]| values.iter().map(Value::as_number).collect::<Option<Vec<_>>>();
        // An option such as `key` changes the result.
        arguments.named.iter().all(|(option, _)| option == "start").then_some(())?;
        Some(match name {
            "any" => value::any(self.sequence(&first)?.iter().map(|item| item.truth(false))).into(),
            "all" => value::all(self.sequence(&first)?.iter().map(|item| item.truth(false))).into(),
            "Array.from" if arguments.listed.len() == 2 => {
                let items = self.sequence(&first)?;
                self.list_method(&items, "map", &Arguments::of([arguments.at(1)]))?
            }
            "tuple" => Value::list(self.sequence(&first)?).formed(Form::Tuple),
            "list" | "Array.from" | "collections.deque" if arguments.listed.len() < 2 => {
                Value::list(self.sequence(&first)?)
            }
            "set" | "frozenset" | "Set" => Value::list(distinct(self.sequence(&first)?)),
            "iter" if arguments.listed.len() == 1 => Value::list(self.sequence(&first)?).formed(Form::Iterator),
            "reversed" => Value::list(self.sequence(&first)?.into_iter().rev()),
            "sorted" => {
                let mut items = self.sequence(&first)?;
                items.iter().all(|item| matches!(item.data, Data::Text(_)) && item.known().is_some()).then_some(())?;
                items.sort_by_key(Value::shown);
                Value::list(items)
            }
            "map" | "filter" if arguments.listed.len() == 2 => {
                let items = self.sequence(&arguments.at(1))?;
                let function = if first.data == Data::Null { Value::library("bool") } else { first };
                self.list_method(&items, name, &Arguments::of([function]))?.formed(Form::Iterator)
            }
            "enumerate" => {
                let start = arguments.named("start").or(arguments.listed.get(1)).map_or(Some(0), Value::as_number)?;
                numbered(&self.sequence(&first)?, start)
            }
            "range" => {
                let range = match numbers(&arguments.listed)?[..] {
                    [end] => 0..end,
                    [start, end] => start..end,
                    _ => return None,
                };
                (range.end.saturating_sub(range.start) <= limits::HOOK_ROUNDS as i64).then_some(())?;
                Value::list(range.map(Value::number))
            }
            "zip" if arguments.listed.len() == 2 => {
                let pairs = self.sequence(&first)?.into_iter().zip(self.sequence(&arguments.at(1))?);
                Value::list(pairs.map(|(left, right)| Value::list([left, right])))
            }
            "next" => self.sequence(&first)?.first().cloned().unwrap_or_else(|| arguments.at(1)),
            "sum" if arguments.listed.len() == 1 && arguments.named.is_empty() => {
                Value::number(numbers(first.items()?)?.into_iter().try_fold(0, i64::checked_add)?)
            }
            "min" | "max" | "Math.min" | "Math.max" => {
                let values = if arguments.listed.len() == 1 { first.items()? } else { &arguments.listed };
                values.iter().all(|value| matches!(value.data, Data::Number(_))).then_some(())?;
                let numbers = numbers(values)?.into_iter();
                Value::number(if name.ends_with("min") { numbers.min() } else { numbers.max() }?)
            }
            _ => return None,
        })
    }
}

fn numbered(items: &[Value], start: i64) -> Value {
    let pair = |(index, item): (usize, &Value)| {
        Value::list([Value::number(start.saturating_add(index as i64)), item.clone()]).formed(Form::Tuple)
    };
    Value::list(items.iter().enumerate().map(pair))
}

/// Without the items that certainly repeat an earlier one.
pub fn distinct(items: impl IntoIterator<Item = Value>) -> Vec<Value> {
    let mut seen = HashSet::new();
    items.into_iter().filter(|item| item.known_key().is_none_or(|key| seen.insert(key))).collect()
}

/// The items that are among `others`, or those that are not. None where that is not known of one.
pub fn sifted(items: &[Value], others: &[Value], among: bool) -> Option<Vec<Value>> {
    let others: HashSet<_> = others.iter().map(Value::known_key).collect::<Option<_>>()?;
    let keys: Vec<_> = items.iter().map(Value::known_key).collect::<Option<_>>()?;
    Some(
        items.iter().zip(keys).filter(|(_, key)| others.contains(key) == among).map(|(item, _)| item.clone()).collect(),
    )
}

/// Where the first certain answer is true: None if an uncertain one comes before it, and -1 if there is none.
pub fn position(answers: impl Iterator<Item = Option<bool>>) -> Option<i64> {
    match answers.enumerate().find(|(_, answer)| *answer != Some(false)) {
        Some((index, answer)) => answer.map(|_| index as i64),
        None => Some(-1),
    }
}
