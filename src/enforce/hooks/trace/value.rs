//! What is known of a value that a script would compute, and where it came from.

use std::sync::Arc;

pub use super::marks::Marks;
use super::matching::Match;
use super::pattern::Pattern;
use crate::claude::reply::DECISION_STEM;
use crate::limits;
use crate::parse::program::Function;

/// Stands in a text for a part that is not known. As a map's key, it stands for any further keys.
pub const HOLE: &str = "\u{E000}";
/// Opens the text that stands for a tuple as a map's key.
const TUPLE: &str = "\u{E001}";
const ALTERNATIVES: usize = 24;

/// An offset in one of a hook's scripts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Site {
    pub script: u32,
    pub at: u32,
}

#[derive(Debug, Clone, Default)]
pub struct Value {
    pub data: Data,
    pub marks: Marks,
    pub site: Option<Site>,
    pub form: Form,
    /// Grows with size and depth, so that a value which holds itself many times stays bounded.
    weight: u32,
}

/// Tells apart values that differ only when they are compared or tested.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Usual,
    /// A null that is not JavaScript's `undefined`.
    StrictNull,
    /// A list that is known to be one of Python's tuples.
    Tuple,
    /// The items that one of Python's iterators would give. It is true even if there are none.
    Iterator,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Data {
    #[default]
    Unknown,
    Null,
    Bool(bool),
    Number(i64),
    Text(Arc<str>),
    List(Arc<[Value]>),
    Map(Arc<[(Arc<str>, Value)]>),
    Pattern(Arc<Pattern>),
    Match(Arc<Match>),
    Function(Closure),
    /// Part of a language's own library, by its dotted name.
    Library(Arc<str>),
    Status(Status),
    /// One of these, according to something that is not known.
    Either(Arc<[Value]>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Code(i64),
    /// Success, or a failure other than 2.
    Ordinary,
    Any,
}

#[derive(Debug, Clone)]
pub struct Closure {
    pub function: Arc<Function>,
    pub scope: usize,
    pub script: u32,
}

impl PartialEq for Closure {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.function, &other.function)
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.data == other.data
            && self.form == other.form
            && (!matches!(self.data, Data::Status(_)) || self.site == other.site)
    }
}

impl From<Data> for Value {
    fn from(data: Data) -> Self {
        let sum = |values: &mut dyn Iterator<Item = &Value>| {
            values
                .fold((0, Marks::NONE), |(weight, marks), value| (weight + value.weight as usize, marks | value.marks))
        };
        let (weight, marks) = match &data {
            Data::Text(text) => (text.len() / 8, Marks::NONE),
            Data::List(items) | Data::Either(items) => sum(&mut items.iter()),
            Data::Match(found) => sum(&mut found.groups.iter()),
            Data::Map(entries) => sum(&mut entries.iter().map(|(_, value)| value)),
            _ => (0, Marks::NONE),
        };
        let weight = weight + weight / 8 + 1;
        match weight > limits::HOOK_VALUE_WEIGHT {
            true => Self { marks: marks | Marks::UNREAD, ..Self::default() },
            false => Self { data, marks, site: None, form: Form::Usual, weight: weight as u32 },
        }
    }
}

impl From<Option<bool>> for Value {
    fn from(truth: Option<bool>) -> Self {
        truth.map_or(Data::Unknown, Data::Bool).into()
    }
}

impl Value {
    pub fn unknown() -> Self {
        Self::default()
    }

    pub fn null() -> Self {
        Data::Null.into()
    }

    pub fn strict_null() -> Self {
        Self::null().formed(Form::StrictNull)
    }

    pub fn number(number: impl TryInto<i64>) -> Self {
        number.try_into().map_or(Data::Unknown, Data::Number).into()
    }

    pub fn text(text: impl AsRef<str>) -> Self {
        Data::Text(text.as_ref().into()).into()
    }

    pub fn library(name: &str) -> Self {
        Data::Library(name.into()).into()
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Data::List(items.into_iter().collect()).into()
    }

    pub fn formed(self, form: Form) -> Self {
        Self { form, ..self }
    }

    pub fn map(entries: impl IntoIterator<Item = (Arc<str>, Self)>) -> Self {
        Data::Map(entries.into_iter().collect()).into()
    }

    pub fn status(status: Status) -> Self {
        Data::Status(status).into()
    }

    pub fn code(code: i64) -> Self {
        Self::status(Status::Code(code))
    }

    /// The exit status of a test.
    pub fn success(truth: Option<bool>) -> Self {
        Self::status(truth.map_or(Status::Ordinary, |truth| Status::Code(i64::from(!truth))))
    }

    /// The steps that handling it counts for.
    pub fn cost(&self) -> usize {
        1 + self.weight as usize / 32
    }

    pub fn marked(mut self, marks: Marks) -> Self {
        if let Data::Either(all) = &self.data
            && all.iter().any(|one| one.marks | marks != one.marks)
        {
            self.data = Data::Either(all.iter().map(|one| one.clone().marked(marks)).collect());
        }
        self.marks |= marks;
        self
    }

    pub fn sited(mut self, site: Option<Site>) -> Self {
        self.site = site;
        self
    }

    pub fn alternatives(&self) -> &[Self] {
        if let Data::Either(all) = &self.data { all } else { std::slice::from_ref(self) }
    }

    pub fn either(values: impl IntoIterator<Item = Self>) -> Self {
        let mut all: Vec<Self> = Vec::new();
        for value in values {
            for one in value.alternatives() {
                // Past the limit, what may decide a call is kept and the rest becomes one unknown.
                let is_decision = matches!(&one.data, Data::Text(text) if text.contains(DECISION_STEM));
                let one = match one.data {
                    _ if all.len() < ALTERNATIVES || (is_decision && all.len() < 4 * ALTERNATIVES) => one.clone(),
                    Data::Status(_) => one.clone().sited(None),
                    Data::Function(_) => Self::unknown().marked(one.marks | Marks::UNREAD),
                    _ => Self::unknown().marked(one.marks),
                };
                match all.iter_mut().find(|known| **known == one) {
                    Some(known) => known.marks |= one.marks,
                    None => all.push(one),
                }
            }
        }
        if all.len() > 1 { Data::Either(all.into()).into() } else { all.pop().unwrap_or_default() }
    }

    pub fn each(&self, change: impl FnMut(&Self) -> Self) -> Self {
        Self::either(self.alternatives().iter().map(change))
    }

    /// `empty_is_true` is JavaScript's view of lists and maps.
    pub fn truth(&self, empty_is_true: bool) -> Option<bool> {
        match &self.data {
            Data::Unknown | Data::Library(_) | Data::Status(Status::Ordinary | Status::Any) => None,
            Data::Null => Some(false),
            Data::Bool(truth) => Some(*truth),
            Data::Number(number) => Some(*number != 0),
            Data::Text(text) if text.is_empty() => Some(false),
            Data::Text(text) => text.split(HOLE).any(|part| !part.is_empty()).then_some(true),
            Data::List(items) => Some(empty_is_true || !items.is_empty() || self.form == Form::Iterator),
            Data::Map(entries) => Some(empty_is_true || !entries.is_empty()),
            Data::Pattern(_) | Data::Match(_) | Data::Function(_) => Some(true),
            Data::Status(Status::Code(code)) => Some(*code == 0),
            Data::Either(all) => agreed(all.iter().map(|one| one.truth(empty_is_true))),
        }
    }

    /// What is left of it once a test has shown it true, or false.
    pub fn narrowed(&self, truth: bool, empty_is_true: bool) -> Self {
        let possible = self.alternatives().iter().filter(|one| one.truth(empty_is_true) != Some(!truth));
        Self::either(possible.map(|one| {
            match one.data {
                Data::Status(Status::Any) if !truth => one.clone(),
                Data::Status(Status::Ordinary | Status::Any) => Self::success(Some(truth)).marked(one.marks),
                Data::Unknown if !truth => Self::either([
                    Self::null(),
                    Self::strict_null(),
                    Some(false).into(),
                    Self::text(""),
                    Self::number(0),
                ])
                .marked(one.marks),
                _ => one.clone(),
            }
        }))
    }

    /// As text, with holes.
    pub fn shown(&self) -> Arc<str> {
        match &self.data {
            Data::Text(text) => text.clone(),
            Data::Number(number) | Data::Status(Status::Code(number)) => number.to_string().into(),
            _ => HOLE.into(),
        }
    }

    /// Its text, where all of it is known.
    pub fn known(&self) -> Option<Arc<str>> {
        Some(self.shown()).filter(|text| text.is_ascii() || !text.contains(HOLE))
    }

    pub fn as_number(&self) -> Option<i64> {
        if let Data::Bool(truth) = self.data { Some(truth.into()) } else { self.known()?.trim().parse().ok() }
    }

    /// The items of a list, or the groups of a match.
    pub fn items(&self) -> Option<&[Self]> {
        match &self.data {
            Data::List(items) => Some(items),
            Data::Match(found) => Some(&found.groups),
            _ => None,
        }
    }

    /// The text under which a map holds it, with holes.
    pub fn as_key(&self) -> Arc<str> {
        if let Data::List(_) = self.data { format!("{TUPLE}{}", self.to_json()).into() } else { self.shown() }
    }

    pub fn known_key(&self) -> Option<Arc<str>> {
        Some(self.as_key()).filter(|key| !key.contains(HOLE))
    }

    pub fn from_key(key: &str) -> Self {
        let tuple = key.strip_prefix(TUPLE).and_then(|tuple| Self::text(tuple).parsed_json());
        tuple.map_or_else(|| Self::text(key), |items| items.formed(Form::Tuple))
    }

    pub fn field(&self, key: &str) -> Option<&Self> {
        let Data::Map(entries) = &self.data else { return None };
        entries.iter().rfind(|(name, _)| &**name == key).map(|(_, value)| value)
    }

    pub fn with_field(&self, key: &str, value: &Self) -> Self {
        self.each(|one| match &one.data {
            Data::Map(entries) => {
                let key = if key.contains(HOLE) { HOLE } else { key };
                let others = entries.iter().filter(|(name, _)| &**name != key).cloned();
                Self::map(others.chain([(key.into(), value.clone())])).marked(one.marks)
            }
            // An option of an object that is kept as the list of its items.
            Data::List(_) if key.starts_with(char::is_alphabetic) && key != "length" => one.clone(),
            Data::List(items)
                if let Some(index) = key.parse().ok().and_then(|index| index_among(index, items.len())) =>
            {
                let mut items = items.to_vec();
                items[index] = value.clone();
                Self::list(items).marked(one.marks)
            }
            _ => Self::unknown().marked(one.marks | value.marks),
        })
    }

    pub fn followed_by(&self, other: &Self) -> Self {
        let flattened = [Self::unknown().marked(other.marks)];
        let is_small = self.alternatives().len() * other.alternatives().len() <= 4 * ALTERNATIVES;
        let endings = if is_small { other.alternatives() } else { &flattened };
        Self::either(self.alternatives().iter().flat_map(|start| {
            endings.iter().map(|end| {
                let text = Self::text([start.shown(), end.shown()].concat());
                text.marked(start.marks | end.marks).sited(end.site.or(start.site))
            })
        }))
    }

    /// Changes its text, holes and all.
    pub fn edited(&self, edit: impl Fn(&str) -> String) -> Self {
        self.each(|one| Self::text(edit(&one.shown())).marked(one.marks).sited(one.site))
    }

    pub fn equals(&self, other: &Self) -> Option<bool> {
        let is_open = |value: &Self| matches!(value.data, Data::Unknown | Data::Library(_) | Data::Status(_));
        let is_hole = |value: &Self| matches!(&value.data, Data::Text(text) if text.contains(HOLE));
        match (&self.data, &other.data) {
            (Data::Either(all), _) => agreed(all.iter().map(|one| one.equals(other))),
            (_, Data::Either(_)) => other.equals(self),
            (Data::Library(left), Data::Library(right)) if [left, right].iter().any(|name| &***name == "module") => {
                Some(left == right)
            }
            _ if [self, other].into_iter().any(|side| is_open(side) || is_hole(side)) => None,
            (Data::List(left), Data::List(right)) if left.len() == right.len() => {
                // No list equals a tuple, but what is made from a tuple is kept as a list.
                let items = left.iter().zip(right.iter()).map(|(left, right)| left.equals(right));
                all(items.chain([(self.form == other.form).then_some(true)]))
            }
            (Data::Map(_), Data::Map(_)) => None,
            (left, right) => Some(left == right),
        }
    }

    fn from_json(json: &serde_json::Value) -> Self {
        match json {
            serde_json::Value::Null => Self::strict_null(),
            serde_json::Value::Bool(truth) => Data::Bool(*truth).into(),
            serde_json::Value::Number(number) => number.as_i64().map_or_else(Self::unknown, Self::number),
            serde_json::Value::String(text) => Self::text(text),
            serde_json::Value::Array(items) => Self::list(items.iter().map(Self::from_json)),
            serde_json::Value::Object(map) => {
                Self::map(map.iter().map(|(key, value)| (key.as_str().into(), Self::from_json(value))))
            }
        }
    }

    fn to_json(&self) -> serde_json::Value {
        match &self.data {
            Data::Null => serde_json::Value::Null,
            Data::Bool(truth) => (*truth).into(),
            Data::Number(number) => (*number).into(),
            Data::List(items) => items.iter().map(Self::to_json).collect(),
            Data::Map(entries) => entries.iter().map(|(key, value)| (&**key, value.to_json())).collect(),
            _ => (*self.shown()).into(),
        }
    }

    pub fn json_text(&self) -> Self {
        self.each(|one| match one.data {
            Data::Unknown => one.clone(),
            _ => Self::text(one.to_json().to_string()).marked(one.marks),
        })
    }

    /// None where it is certainly no JSON.
    pub fn parsed_json(&self) -> Option<Self> {
        match serde_json::from_str(&self.shown()) {
            Ok(json) => Some(Self::from_json(&json).marked(self.marks)),
            Err(_) => self.known().is_none().then(|| Self::unknown().marked(self.marks)),
        }
    }
}

/// The answer that all give.
pub fn agreed(mut answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let first = answers.next()??;
    answers.all(|answer| answer == Some(first)).then_some(first)
}

pub fn any(answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut so_far = Some(false);
    for answer in answers {
        match answer {
            Some(true) => return answer,
            Some(false) => {}
            None => so_far = None,
        }
    }
    so_far
}

pub fn all(answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    any(answers.map(|answer| answer.map(|truth| !truth))).map(|truth| !truth)
}

/// The position that an index names, which may count from the end. None where it is out of range.
pub fn index_among(index: i64, length: usize) -> Option<usize> {
    usize::try_from(if index < 0 { index.saturating_add(length as i64) } else { index })
        .ok()
        .filter(|index| *index < length)
}
