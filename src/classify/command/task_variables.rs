//! The variables of a task file, and a task's parameters.

use super::expand::{CHOICES, UNKNOWN, distinct, is_known};
use super::variables::with_name_for_unknown;
use super::walker::STEP_COST;
use super::{Stream, Walker};
use crate::parse::shell::Part;
use crate::parse::tasks::{Condition, Definition, FOLDER, Holds, Parameter};

/// How far variables that name others are followed.
pub const LAZY_DEPTH: usize = 8;

impl Walker<'_> {
    /// With `yields`, what the call sets wins over them.
    pub fn define_variables(&mut self, definitions: &[Definition], yields: bool) {
        for Definition { name, value, holds, conditions, is_lazy } in definitions {
            let outcomes: Vec<_> = conditions.iter().map(|it| self.outcome_of(it)).collect();
            let is_default = *holds == Holds::AsDefault;
            // A script's variable reaches the runner only if it is exported, which is not followed.
            let is_given = is_default && yields && self.chain.is_empty() && self.sure_values(name).is_some();
            if is_given || (yields && self.shell.task_settings.contains(name)) || outcomes.contains(&Some(false)) {
                continue;
            }
            let is_optional =
                *holds == Holds::Maybe || outcomes.contains(&None) || (is_default && self.variable(name).is_some());
            let assign = |walker: &mut Self| {
                walker.guessed = false;
                let values = match *is_lazy && value.contains("${") && !value.contains("$(") {
                    true => walker.expand_joined(&template(value, Some(name))),
                    false => with_name_for_unknown(name, walker.values_of(value)),
                };
                walker.set(name, values);
                Stream::Empty
            };
            _ = if is_optional { self.perhaps(assign) } else { assign(self) };
        }
    }

    fn outcome_of(&mut self, condition: &Condition) -> Option<bool> {
        let mut named = condition.sides.iter().flatten().flat_map(|side| side.split("${").skip(1));
        let is_given =
            |piece: &str| piece.split_once('}').is_some_and(|(name, _)| self.shell.task_settings.contains(name));
        if condition.is_late && !named.all(is_given) {
            return None;
        }
        self.guessed = false;
        let sides = condition.sides.as_ref()?.each_ref().map(|side| self.values_of(side));
        let [[left], [right]] = sides.each_ref().map(Vec::as_slice) else { return None };
        (is_known(left) && is_known(right) && !self.guessed)
            .then(|| (left.trim() == right.trim()) == condition.are_equal)
    }

    pub fn bind_parameters(&mut self, parameters: &[Parameter], arguments: &[String]) {
        if !self.spend(STEP_COST * parameters.len()) {
            return;
        }
        for (at, Parameter { name, default, takes_rest }) in parameters.iter().enumerate() {
            self.guessed = false;
            let values = match (arguments.get(at), default) {
                (Some(_), _) if *takes_rest => vec![arguments[at..].join(" ")],
                (Some(argument), _) => vec![argument.clone()],
                (None, Some(default)) => self.values_of(default),
                (None, None) => Vec::from_iter((*takes_rest && !self.in_document()).then(String::new)),
            };
            self.set(name, values);
        }
    }

    /// What is handed to the shell is expanded first.
    pub fn export(&mut self, names: &[String]) {
        for name in names {
            self.guessed = false;
            let values = self.values_of(&format!("${{{name}}}"));
            self.set(name, values);
        }
    }

    /// Those of a task file's text. There is at least one.
    pub fn values_of(&mut self, text: &str) -> Vec<String> {
        let mut values = vec![text.to_owned()];
        for _ in 0..LAZY_DEPTH {
            if !self.spend(values.iter().map(|value| 4 * STEP_COST * value.matches("${").count()).sum()) {
                break;
            }
            let filled = values.iter().flat_map(|value| self.expand_joined(&template(value, None)));
            let filled = distinct(filled.take(CHOICES + 1));
            if std::mem::replace(&mut values, filled) == values || !values.iter().any(|it| it.contains("${")) {
                break;
            }
        }
        values
    }
}

/// A task file's value as a word: its `${NAME}` references are expanded, or `only` those to one variable, and nothing in it is run.
pub fn template(value: &str, only: Option<&str>) -> Vec<Part> {
    let text = |text: &str| Part::Text { text: text.to_owned(), quoted: true };
    let value = match value.find("$(").zip(value.rfind(')')).filter(|(start, end)| start < end) {
        Some((start, end)) => &[&value[..start], UNKNOWN, &value[end + 1..]].concat(),
        None => value,
    };
    let mut pieces = value.split("${");
    let mut word = vec![text(pieces.next().unwrap_or_default())];
    for (piece, rest) in pieces.map(|piece| piece.split_once('}').unwrap_or((piece, ""))) {
        let (name, default) = piece.split_once(":-").map_or((piece, None), |(name, it)| (name, Some(vec![text(it)])));
        let variable = match only.is_some_and(|it| it != name && name != FOLDER) {
            true => text(&format!("${{{piece}}}")),
            false => Part::Variable { name: name.to_owned(), default, quoted: true },
        };
        word.extend([variable, text(rest)]);
    }
    word
}
