//! The shell's words: variables, fields and patterns.

use std::sync::Arc;

use super::pattern::{self, Pattern, Syntax};
use super::shell::{ARGUMENTS, EXIT_ON_UNSET};
use super::value::{self, Data, HOLE, Marks, Value};
use super::{Note, Phantom, Tracer};
use crate::parse::program::{Expansion, Index, Kind, Node, Shell};

impl Tracer<'_> {
    pub(super) fn part(&mut self, part: &Node, quoted: bool) -> Value {
        let mut value = self.eval(part);
        if let Some(items) = value.items() {
            value = super::methods::joined(items, " ");
        }
        value = if matches!(part.kind, Kind::Text(_)) { value.sited(None) } else { value };
        if !quoted && value.marks.has(Marks::PROJECT_DIR) { value.marked(Marks::UNQUOTED_DIR) } else { value }
    }

    /// The fields that words expand to, and whether their number is not known.
    pub(super) fn fields(&mut self, words: &[Node]) -> (Vec<Value>, bool) {
        let (mut fields, mut is_open) = (Vec::new(), false);
        for word in words {
            let parts = parts_of(word)
                .iter()
                .filter(|(part, quoted)| *quoted || !matches!(&part.kind, Kind::Text(text) if text.is_empty()));
            match parts.collect::<Vec<_>>()[..] {
                [(part @ Node { kind: Kind::Shell(_), .. }, quoted)] => {
                    let mut value = self.eval(part);
                    value.marks = value.marks.without(Marks::UNSPLIT);
                    match (value.items(), value.known()) {
                        (Some(items), _) => fields.extend_from_slice(items),
                        (_, Some(text)) if !quoted => {
                            let unquoted =
                                if value.marks.has(Marks::PROJECT_DIR) { Marks::UNQUOTED_DIR } else { Marks::NONE };
                            let separators = self.field_separators();
                            let split = split_fields(&text, &separators);
                            fields.extend(split.map(|field| Value::text(field).marked(value.marks | unquoted)));
                        }
                        _ => {
                            let may_split = value.known().is_none() && (!quoted || names_all_items(part));
                            if may_split && value.marks.has(Marks::CALL) {
                                value.marks |= Marks::UNSPLIT;
                            }
                            is_open |= may_split;
                            fields.push(value);
                        }
                    }
                }
                ref parts => {
                    is_open |= parts.iter().any(|(part, quoted)| {
                        !quoted && !matches!(&part.kind, Kind::Text(text) if !text.contains(['*', '?', '{']))
                    });
                    let mut value = self.eval(word);
                    value.marks = value.marks.without(Marks::UNSPLIT);
                    fields.push(value);
                }
            }
        }
        (fields, is_open)
    }

    pub(super) fn field_separators(&self) -> Arc<str> {
        self.variable("IFS").and_then(|separators| separators.known()).unwrap_or(" \t\n".into())
    }

    fn lookup(&mut self, name: &str, has_default: bool) -> Option<Value> {
        let arguments = self.variable(ARGUMENTS).unwrap_or_else(|| Value::list([]));
        match name {
            "?" => Some(self.state.status.clone()),
            "1" if arguments.items().is_some_and(<[Value]>::is_empty)
                && !arguments.marks.has(Marks::CALL)
                && self.frame.scope == self.frame.globals =>
            {
                self.phantom(Phantom::Variable("1".into()))
            }
            "@" | "*" => Some(arguments),
            "#" => Some(self.member(&arguments, &Value::text("length"))),
            "BASH_SOURCE" => Some(Value::text(&self.scripts.get(self.frame.script).path)),
            "$" | "!" | "-" => Some(Value::unknown()),
            _ => match name.parse::<usize>() {
                Ok(position @ 1..) => Some(self.member(&arguments, &Value::number(position - 1))),
                _ => self.variable(name).or_else(|| self.environment(name, has_default)),
            },
        }
        .filter(|value| value.data != Data::Null)
    }

    pub(super) fn parameter(&mut self, name: &str, index: &Index, expansion: &Expansion) -> Value {
        let is_bash_expansion = matches!(
            expansion,
            Expansion::Lower | Expansion::Upper | Expansion::Replace { .. } | Expansion::Slice { .. }
        );
        if is_bash_expansion || name == "BASH_SOURCE" {
            self.needs_bash();
        }
        let (expansion, empty_is_set) = match expansion {
            Expansion::WithoutColon(inner) => (&**inner, self.variable(name).is_some_and(|it| it.data != Data::Null)),
            _ => (expansion, false),
        };
        let has_default = matches!(expansion, Expansion::Default(word) | Expansion::AssignedDefault(word) if parts_of(word).iter().any(|(part, _)| !matches!(&part.kind, Kind::Text(text) if text.is_empty())));
        let whole = self.lookup(name, has_default).unwrap_or_else(|| {
            let allows_unset = !matches!(index, Index::Item(_))
                || matches!(
                    expansion,
                    Expansion::Default(_)
                        | Expansion::AssignedDefault(_)
                        | Expansion::Alternative(_)
                        | Expansion::Other
                );
            if !allows_unset && self.has_option(EXIT_ON_UNSET) {
                self.note(Note::MayFail("reads a variable that may be unset, which ends a script under `set -u`"));
            }
            let is_folder = matches!(name, "CLAUDE_PLUGIN_ROOT" | "CLAUDE_SKILL_DIR");
            Value::text("").marked(if is_folder { Marks::EMPTY_DIR } else { Marks::NONE })
        });
        let value = match index {
            Index::Item(index) if !matches!(name, "@" | "*") => {
                let index = self.eval(index);
                whole.each(|one| match one.items() {
                    None if index.as_number() == Some(0) => one.clone(),
                    None => Value::unknown().marked(one.marks),
                    Some(_) => Some(self.member(one, &index))
                        .filter(|item| item.data != Data::Null)
                        .unwrap_or_else(|| Value::text("")),
                })
            }
            _ => whole,
        };
        let is_set = Value::from(value::agreed(value.alternatives().iter().map(|one| match one.data {
            Data::Number(_) | Data::Status(_) => Some(true),
            // A variable that is only declared, or set on only one way, is kept as empty too.
            _ => one.truth(false).filter(|is_full| *is_full || !empty_is_set),
        })))
        .marked(value.marks);
        let expanded = match expansion {
            Expansion::Plain => value,
            Expansion::Required => {
                if is_set.truth(false) != Some(true) {
                    self.note(Note::MayFail("requires a variable that may be unset"));
                }
                value
            }
            Expansion::Length => value.each(|one| self.member(one, &Value::text("length"))),
            Expansion::Indices if !matches!(index, Index::Item(_)) && !self.frame.is_posix_shell => value.each(|one| {
                let indices = one.items().map(|items| Value::list((0..items.len()).map(Value::number)));
                indices.unwrap_or_default().marked(one.marks)
            }),
            Expansion::Slice { offset, length } if !self.frame.is_posix_shell => {
                let offset = self.eval(offset);
                let length = length.as_ref().map_or(Value::number(u32::MAX), |length| self.eval(length));
                // The arguments are counted from 1.
                let is_arguments = matches!(name, "@" | "*");
                let offset = offset
                    .as_number()
                    .filter(|at| !is_arguments || *at != 0)
                    .map(|at| at - i64::from(is_arguments && at > 0));
                let is_list = is_arguments || !matches!(index, Index::Item(_));
                value.each(|one| slice(one, is_list, offset, &length).unwrap_or_default().marked(one.marks))
            }
            Expansion::Default(word) => {
                self.branch(&is_set, |this, is_set| if is_set { value.clone() } else { this.eval(word) })
            }
            Expansion::AssignedDefault(word) => {
                let value = self.branch(&is_set, |this, is_set| if is_set { value.clone() } else { this.eval(word) });
                self.set(name, value.clone(), false);
                value
            }
            Expansion::Alternative(word) => {
                self.branch(&is_set, |this, is_set| if is_set { this.eval(word) } else { Value::text("") })
            }
            Expansion::Lower => value.edited(str::to_lowercase),
            Expansion::Upper => value.edited(str::to_uppercase),
            Expansion::Trim { pattern, suffix, longest } => {
                let pattern = self.pattern(pattern, false, *longest || *suffix).0;
                let (pattern, kept) = match (suffix, longest) {
                    (false, _) => (pattern.wrapped("^", ""), ""),
                    (true, true) => (pattern.wrapped("", "$"), ""),
                    (true, false) => (pattern.wrapped("^(.*)", "$"), "${1}"),
                };
                self.substitute(&pattern, &value, &Value::text(kept), false)
            }
            Expansion::Replace { pattern, with, all } => {
                let (pattern, with) = (self.pattern(pattern, false, true).0, self.eval(with));
                self.substitute(&pattern, &value, &with.edited(|text| text.replace('$', "$$")), *all)
            }
            Expansion::Indices | Expansion::Slice { .. } | Expansion::WithoutColon(_) | Expansion::Other => {
                Value::unknown().marked(value.marks)
            }
        };
        if name != "*" && !matches!(index, Index::Joined) {
            return expanded;
        }
        let separator: String = self.field_separators().chars().take(1).collect();
        expanded.each(|one| {
            one.items().map_or(one.clone(), |items| super::methods::joined(items, &separator).marked(one.marks))
        })
    }

    /// A word as a pattern, in which quoted parts stand for themselves; and its value.
    fn pattern(&mut self, word: &Node, is_regex: bool, greedy: bool) -> (Pattern, Value) {
        let mut text = Value::text("");
        for (part, quoted) in parts_of(word) {
            let value = self.part(part, *quoted);
            text = text.followed_by(&if *quoted { value.edited(pattern::escape) } else { value });
        }
        let known = text.known().filter(|_| !parts_of(word).is_empty());
        let pattern = match is_regex {
            true => Pattern::new(known.as_deref(), Syntax::Extended, "s"),
            false => Pattern { source: known.map(|glob| pattern::glob(&glob, greedy)), flags: "s".into() },
        };
        (pattern, text)
    }

    pub(super) fn matches(&mut self, subject: &Node, patterns: &Node, is_regex: bool) -> Value {
        let Kind::List(patterns) = &patterns.kind else { return Value::success(None) };
        let subject = self.eval(subject);
        let ignores_case = self.has_option("option nocasematch");
        let (mut answers, mut marks) = (Vec::new(), subject.marks);
        for word in patterns {
            let (mut pattern, text) = self.pattern(word, is_regex, true);
            pattern.flags.extend(ignores_case.then_some('i'));
            self.at = word.at;
            let (shown, mut found) = (text.shown(), Vec::new());
            for one in subject.alternatives() {
                found.push(match &*shown {
                    "*" if !is_regex => Some(true).into(),
                    _ if is_regex => self.search(&pattern, text.site, one),
                    // Plain words need no regular expression, and comparing with them is no search of the call.
                    _ if !ignores_case && !shown.contains(['*', '?', '[', '\\']) && !shown.contains(HOLE) => {
                        Value::text(one.shown()).equals(&Value::text(&shown)).into()
                    }
                    _ => self.search(&pattern.wrapped("^", "$"), text.site, one),
                });
            }
            let found = Value::either(found);
            marks |= found.marks | text.marks;
            answers.push(found.truth(false));
            if is_regex {
                let groups = |one: &Value| {
                    one.items().map_or(one.clone(), |groups| Value::list(groups.to_vec()).marked(one.marks))
                };
                self.set("BASH_REMATCH", found.each(groups), false);
            }
        }
        Value::success(value::any(answers.into_iter())).marked(marks)
    }
}

/// Spaces among the separators run together, and each other one ends a field, though that be empty.
fn split_fields<'a>(text: &'a str, separators: &'a str) -> impl Iterator<Item = &'a str> {
    let is_space = |letter: char| letter.is_whitespace() && separators.contains(letter);
    let is_other = move |letter: char| separators.contains(letter) && !is_space(letter);
    text.trim_matches(is_space).split_terminator(is_other).flat_map(move |piece| {
        let piece = piece.trim_matches(is_space);
        piece.split(is_space).filter(move |field| !field.is_empty() || piece.is_empty())
    })
}

/// None where the length counts from the end, or the letters depend on the locale.
fn slice(whole: &Value, is_list: bool, offset: Option<i64>, length: &Value) -> Option<Value> {
    let (offset, length) = (offset?, usize::try_from(length.as_number()?).ok()?);
    let start = |size| value::index_among(offset, size).unwrap_or(size);
    if is_list {
        let items = whole.items()?;
        return Some(Value::list(items[start(items.len())..].iter().take(length).cloned()));
    }
    let text = whole.known().filter(|text| text.is_ascii())?;
    Some(Value::text(text[start(text.len())..].chars().take(length).collect::<String>()))
}

/// The fields as `$@`.
pub fn positional(fields: &[Value]) -> Value {
    let marks = Marks::of(fields);
    if marks.has(Marks::UNSPLIT) {
        Value::unknown().marked(marks.without(Marks::UNSPLIT))
    } else {
        Value::list(fields.to_vec())
    }
}

pub fn parts_of(word: &Node) -> &[(Node, bool)] {
    match &word.kind {
        Kind::Shell(shell) if let Shell::Word(parts) = &**shell => parts,
        _ => &[],
    }
}

fn names_all_items(part: &Node) -> bool {
    matches!(&part.kind, Kind::Shell(shell) if matches!(&**shell, Shell::Parameter { name, index, .. } if name == "@" || matches!(index, Index::All)))
}
