//! Methods that change a list or map in place. Values are copied, so each change is made wherever the old one is held.

use std::sync::Arc;

use super::Tracer;
use super::calls::Arguments;
use super::lists::{distinct, position};
use super::value::{Data, Marks, Value, index_among};

const CHANGING: &str = "add append appendleft clear delete difference_update discard extend extendleft fill insert \
    intersection_update pop popitem popleft push remove reverse rotate set setdefault shift sort splice unshift update";

/// For a method that changes its object: its result, and the object afterwards.
pub fn changed_by(object: &Value, name: &str, arguments: &Arguments, is_javascript: bool) -> Option<(Value, Value)> {
    let is_container = matches!(object.data, Data::List(_) | Data::Map(_))
        || (object.data == Data::Unknown && !object.marks.has(Marks::UNREAD));
    (is_container && CHANGING.split(' ').any(|known| known == name)).then_some(())?;
    let unknown = Value::unknown().marked(object.marks | arguments.marks());
    let followed = object.items().and_then(|items| changed_list(items.to_vec(), name, arguments, is_javascript));
    let (result, changed) = followed.map_or((None, unknown.clone()), |(result, items)| (result, Value::list(items)));
    let kept = object.marks.only(Marks::CALL);
    Some((result.unwrap_or(unknown).marked(kept), changed.marked(kept)))
}

/// The result, where it is followed, and the items afterwards.
fn changed_list(
    mut items: Vec<Value>,
    name: &str,
    arguments: &Arguments,
    is_javascript: bool,
) -> Option<(Option<Value>, Vec<Value>)> {
    let (listed, mut result) = (&arguments.listed[..], None);
    let mut take = |items: &mut Vec<Value>, index: i64| {
        result = Some(items.remove(index_among(index, items.len())?));
        Some(())
    };
    match (name, listed) {
        ("append" | "push", _) => items.extend_from_slice(listed),
        ("add", [item]) => items = distinct(items.into_iter().chain([item.clone()])),
        ("extend", [more]) => items.extend_from_slice(more.items()?),
        ("unshift", _) => drop(items.splice(..0, listed.iter().cloned())),
        ("splice", [start, count, added @ ..]) => {
            let start = index_among(start.as_number()?, items.len())?;
            let end = items.len().min(start + usize::try_from(count.as_number()?).ok()?);
            result = Some(Value::list(items.splice(start..end, added.iter().cloned())));
        }
        ("shift" | "pop", _) if is_javascript && items.is_empty() => return Some((Some(Value::null()), items)),
        ("shift" | "popleft", _) => take(&mut items, 0)?,
        ("pop", [index]) if !is_javascript => take(&mut items, index.as_number()?)?,
        ("pop", _) => take(&mut items, -1)?,
        ("remove" | "discard" | "delete", [item]) => match position(items.iter().map(|known| known.equals(item)))? {
            -1 if name == "remove" => return None,
            -1 => {}
            index => drop(items.remove(index as usize)),
        },
        ("reverse", []) => {
            items.reverse();
            result = is_javascript.then(|| Value::list(items.clone()));
        }
        ("clear", []) => items.clear(),
        _ => return None,
    }
    Some((result, items))
}

impl Tracer<'_> {
    /// Puts `new` in every variable and container that holds the very object `old`.
    pub(super) fn replace_everywhere(&mut self, old: &Value, new: &Value) {
        if !matches!(old.data, Data::List(_) | Data::Map(_)) {
            return;
        }
        let mut visited = 0;
        for variables in self.state.scopes.values_mut() {
            let changed = variables
                .iter()
                .filter_map(|(name, value)| Some((name.clone(), replaced(value, old, new, &mut visited)?)));
            for (name, value) in changed.collect::<Vec<_>>() {
                variables.set(&name, value);
            }
        }
        self.spend(visited / 64);
    }
}

/// None where `value` does not hold `old`.
fn replaced(value: &Value, old: &Value, new: &Value, visited: &mut usize) -> Option<Value> {
    *visited += 1;
    let mut among = |values: &mut dyn Iterator<Item = &Value>| -> Vec<(usize, Value)> {
        values.enumerate().filter_map(|(index, one)| Some((index, replaced(one, old, new, visited)?))).collect()
    };
    let rebuilt = match (&value.data, &old.data) {
        (Data::List(left), Data::List(right)) if Arc::ptr_eq(left, right) => new.clone(),
        (Data::Map(left), Data::Map(right)) if Arc::ptr_eq(left, right) => new.clone(),
        (Data::List(items) | Data::Either(items), _) => {
            let changes = Some(among(&mut items.iter())).filter(|changes| !changes.is_empty())?;
            let mut items = items.to_vec();
            changes.into_iter().for_each(|(index, item)| items[index] = item);
            if value.items().is_some() { Value::list(items) } else { Value::either(items) }
        }
        (Data::Map(entries), _) => {
            let changes =
                Some(among(&mut entries.iter().map(|(_, field)| field))).filter(|changes| !changes.is_empty())?;
            let mut entries = entries.to_vec();
            changes.into_iter().for_each(|(index, field)| entries[index].1 = field);
            Value::map(entries)
        }
        _ => return None,
    };
    Some(rebuilt.marked(value.marks.only(Marks::CALL)))
}
