//! The expressions and statements that all three languages share.

use std::sync::Arc;

use super::Tracer;
use super::comparison::compare;
use super::lists::{distinct, sifted};
use super::pattern::{Pattern, Syntax};
use super::texts::interpolated;
use super::value::{self, Closure, Data, Form, HOLE, Marks, Status, Value, index_among};
use crate::limits;
use crate::parse::program::{CLASS, Kind, Language, Leave, Node, Operator};

impl Tracer<'_> {
    pub(super) fn eval(&mut self, node: &Node) -> Value {
        if self.state.has_left {
            return Value::unknown();
        }
        if self.fuel == 0 || self.depth >= limits::HOOK_DEPTH {
            self.fuel = 0;
            return self.doubt("it is too long or too deeply nested to follow");
        }
        self.depth += 1;
        self.at = node.at;
        let value = self.eval_kind(node);
        self.spend(value.cost());
        self.depth -= 1;
        self.accounted_for(value, node.at)
    }

    fn eval_kind(&mut self, node: &Node) -> Value {
        match &node.kind {
            Kind::Block(body) => body.iter().fold(Value::null(), |_, statement| self.eval(statement)),
            Kind::Shadowing(names, body) => self.shadowing(names, body),
            Kind::Shell(shell) => self.shell(shell, node.at),
            Kind::If(parts) => {
                let condition = self.condition(&parts[0]);
                self.branch(&condition, |this, truth| this.eval(&parts[if truth { 1 } else { 2 }]))
            }
            Kind::Call { callee, args, named } => self.call_node(callee, args, named),
            Kind::Binary(operator, sides) => self.binary(*operator, sides),
            Kind::For(parts) => self.each_item(parts),
            Kind::While(parts) => self.repeat(parts),
            Kind::Try { parts, catches_exit, classes } => self.attempt(parts, *catches_exit, classes),
            _ => self.eval_simple(node),
        }
    }

    fn eval_simple(&mut self, node: &Node) -> Value {
        let site = Some(self.site());
        match &node.kind {
            Kind::Null => Value::null(),
            Kind::StrictNull => Value::strict_null(),
            Kind::Bool(truth) => Some(*truth).into(),
            Kind::Number(number) => Value::number(*number),
            Kind::Text(text) | Kind::Attribute(text) => Value::text(text).sited(site),
            Kind::Regex { source, flags } => {
                Value::from(Data::Pattern(Arc::new(Pattern::new(Some(source), Syntax::Perl, flags)))).sited(site)
            }
            Kind::Template(parts) => {
                parts.iter().fold(Value::text(""), |text, part| text.followed_by(&self.eval(part)))
            }
            Kind::List(items) => self.list(items),
            Kind::Tuple(items) => self.list(items).formed(Form::Tuple),
            Kind::Map(entries) => entries.iter().fold(Value::map([]), |map, (key, value)| self.entry(&map, key, value)),
            Kind::Spread(inner) | Kind::Optional(inner) => self.eval(inner),
            Kind::Name(name) => self.variable(name).unwrap_or_else(|| {
                self.check_global(name);
                self.global(name)
            }),
            Kind::Member(parts) => {
                let (object, key) = (self.eval(&parts[0]), self.eval(&parts[1]));
                self.at = node.at;
                self.check_owner(&parts[0], &object);
                if self.frame.language == Language::Python {
                    self.check_key(&object, &key, matches!(parts[1].kind, Kind::Attribute(_)));
                }
                self.member(&object, &key)
            }
            Kind::Not(inner) => {
                let value = self.condition(inner);
                let truth = self.truth(&value).map(|truth| !truth);
                if self.frame.language == Language::Shell { Value::success(truth) } else { truth.into() }
                    .marked(value.marks)
            }
            Kind::Assign { sides, declares } => {
                let value = self.eval(&sides[1]);
                self.assign(&sides[0], value.clone(), *declares);
                value
            }
            Kind::Function(function) => Data::Function(Closure {
                function: function.clone(),
                scope: self.frame.scope,
                script: self.frame.script,
            })
            .into(),
            Kind::Leave(how, value) => {
                let value = self.eval(value);
                self.at = node.at;
                match how {
                    Leave::Exit => self.exit(&value),
                    Leave::Return if self.frame.language == Language::Shell => {
                        self.leave(*how, self.exit_status(&value))
                    }
                    _ => self.leave(*how, value),
                }
            }
            Kind::Import { module, member } => self.import(module, member.as_deref()),
            Kind::Unknown(operands) => Value::unknown()
                .marked(operands.iter().fold(Marks::NONE, |marks, operand| marks | self.eval(operand).marks)),
            _ => self.doubt_here("could not be read"),
        }
    }

    pub(super) fn exit(&mut self, code: &Value) -> Value {
        let marks = if code.alternatives().iter().all(|one| matches!(one.data, Data::Status(_))) {
            Marks::NONE
        } else {
            Marks::EXITED
        };
        if code.as_number() == Some(2) {
            self.state.stdout = self.state.stdout.clone().marked(Marks::BLOCKED);
        }
        self.leave(Leave::Exit, self.exit_status(code).marked(marks))
    }

    pub(super) fn exit_status(&self, code: &Value) -> Value {
        code.each(|one| {
            let status = match (&one.data, one.as_number()) {
                (Data::Status(_), _) => return one.clone().marked(self.state.path),
                (Data::Null, _) => Status::Code(0),
                (_, Some(code)) => Status::Code(code & 0xFF),
                (Data::Text(text), None) if !text.starts_with(HOLE) => Status::Code(1),
                _ => Status::Any,
            };
            let is_plain = status == Status::Code(0) && !self.state.path.has(Marks::DECIDED_ON_STDERR);
            Value::status(status).marked(one.marks | self.state.path).sited((!is_plain).then(|| self.site()))
        })
    }

    fn list(&mut self, items: &[Node]) -> Value {
        self.spread(items).map_or_else(|marks| Value::unknown().marked(marks), Value::list)
    }

    /// The items of a list or call. An error holds the marks of a spread of unknown length.
    pub(super) fn spread(&mut self, nodes: &[Node]) -> Result<Vec<Value>, Marks> {
        let (mut items, mut is_open) = (Vec::new(), false);
        for node in nodes {
            let value = self.eval(node);
            let inner = match (&node.kind, &value.data) {
                // Arguments that are spread by name are not followed.
                (Kind::Spread(_), Data::Map(entries)) if !entries.is_empty() => None,
                (Kind::Spread(_), _) => self.sequence(&value),
                _ => Some(vec![value.clone()]),
            };
            is_open |= inner.is_none();
            items.extend(inner.unwrap_or_else(|| vec![value]));
        }
        if is_open { Err(Marks::of(&items)) } else { Ok(items) }
    }

    /// What a loop over the value visits, where that is known.
    pub(super) fn sequence(&mut self, value: &Value) -> Option<Vec<Value>> {
        let items: Vec<Value> = match &value.data {
            Data::List(_) | Data::Match(_) => value.items()?.to_vec(),
            Data::Null => Vec::new(),
            Data::Map(entries) if value.field(HOLE).is_none() => {
                entries.iter().map(|(key, _)| Value::from_key(key)).collect()
            }
            Data::Text(_) => value.known()?.chars().map(|letter| Value::text(letter.to_string())).collect(),
            Data::Library(name) if name.ends_with("stdin") => vec![self.take_stdin()],
            _ => return None,
        };
        self.spend(items.len());
        Some(items.into_iter().map(|item| item.marked(value.marks.only(Marks::CALL))).collect())
    }

    fn entry(&mut self, map: &Value, key: &Node, value: &Node) -> Value {
        let (name, field) = (self.eval(key), self.eval(value));
        self.spend(map.cost());
        match (&value.kind, &field.data) {
            (Kind::Spread(_), Data::Map(entries)) => {
                entries.iter().fold(map.clone(), |map, (key, field)| map.with_field(key, field))
            }
            _ => map.with_field(&name.as_key(), &field),
        }
    }

    pub(super) fn member(&mut self, object: &Value, key: &Value) -> Value {
        let unknown = Value::unknown().marked(object.marks | key.marks);
        // Which of several objects it is has a cause, which their fields do not carry.
        let choice = if object.alternatives().len() > 1 { object.marks.only(Marks::CAUSE) } else { Marks::NONE };
        let member = object.each(|object| match (&object.data, key.known_key()) {
            (Data::Library(path), Some(name)) => self.global(&format!("{path}.{name}")),
            (Data::Map(_), Some(name)) => self.field(object, &name).unwrap_or_else(|| {
                // A class may inherit what it does not define.
                if object.field(CLASS).is_some() { unknown.clone().marked(Marks::UNREAD) } else { Value::null() }
            }),
            (Data::Map(entries), None) => {
                Value::either(entries.iter().map(|(_, field)| field.clone()).chain([Value::null()])).marked(key.marks)
            }
            (Data::Match(found), Some(name)) if let Some(property) = found.property(&name, self.is_javascript()) => {
                property
            }
            (Data::List(_) | Data::Match(_) | Data::Text(_), Some(name)) => match (self.sequence(object), name.parse())
            {
                (Some(_), Ok(..0)) if self.is_javascript() => Value::null(),
                (Some(items), Ok(index)) => {
                    index_among(index, items.len()).map_or_else(Value::null, |at| items[at].clone())
                }
                (Some(items), _) if matches!(&*name, "length" | "size") => {
                    Value::number(items.len()).marked(object.marks)
                }
                _ => super::methods::path_property(object, &name).unwrap_or_else(|| unknown.clone()),
            },
            (Data::Pattern(pattern), Some(name)) if matches!(&*name, "source" | "pattern") => {
                pattern.source.as_ref().map_or_else(Value::unknown, Value::text)
            }
            (Data::Null, _) => Value::null(),
            _ => unknown.clone(),
        });
        member.marked(choice)
    }

    pub(super) fn assign(&mut self, target: &Node, value: Value, declares: bool) {
        match &target.kind {
            Kind::Name(name) => self.set(name, value, declares),
            Kind::List(targets) | Kind::Tuple(targets) => {
                self.check_unpacking(targets, &value);
                for (index, target) in targets.iter().enumerate() {
                    let is_rest = |target: &Node| matches!(target.kind, Kind::Spread(_));
                    let after = targets.len() - index - 1;
                    let item = if is_rest(target) {
                        value.each(|one| {
                            let rest = one.items().and_then(|items| items.get(index..items.len().checked_sub(after)?));
                            rest.map_or_else(Value::unknown, |rest| Value::list(rest.to_vec())).marked(one.marks)
                        })
                    } else if targets[..index].iter().any(is_rest) {
                        self.member(&value, &Value::number(-1 - after as i64))
                    } else {
                        self.member(&value, &Value::number(index))
                    };
                    self.assign(target, item, declares);
                }
            }
            Kind::Map(targets) => {
                for (key, target) in targets {
                    let key = self.eval(key);
                    let field = if key.data == Data::Null { value.clone() } else { self.member(&value, &key) };
                    self.assign(target, field, declares);
                }
            }
            Kind::Assign { sides, .. } => {
                let value = if value == Value::null() { self.eval(&sides[1]) } else { value };
                self.assign(&sides[0], value, declares);
            }
            Kind::Spread(inner) | Kind::Optional(inner) => self.assign(inner, value, declares),
            Kind::Member(parts) => {
                let (object, key) = (self.eval(&parts[0]), self.eval(&parts[1]).as_key());
                match &object.data {
                    Data::Library(name) if &**name == "process" && &*key == "exitCode" => {
                        self.state.status = self.exit_status(&value).marked(Marks::EXITED);
                    }
                    Data::Library(name) if &**name == "module" => self.set("exports", value, false),
                    Data::Library(_) => {}
                    _ => {
                        let changed = object.with_field(&key, &value);
                        // An instance starts as the very map of its class, which must stay as it is.
                        if object.field(CLASS).is_none() {
                            self.replace_everywhere(&object, &changed);
                        }
                        self.assign(&parts[0], changed, false);
                    }
                }
            }
            _ => {}
        }
    }

    fn binary(&mut self, operator: Operator, [left, right]: &[Node; 2]) -> Value {
        if !matches!(operator, Operator::And | Operator::Or | Operator::OrIfNull) {
            let (left, right) = (self.eval(left), self.eval(right));
            if matches!(operator, Operator::Add | Operator::Extend) && self.frame.language == Language::Python {
                self.check_sum(&left, &right);
            }
            let result = match (operator, &right.data) {
                // There it asks for an index, not an item.
                (Operator::In, Data::List(_)) if self.is_javascript() => Value::unknown(),
                _ => self.operate(operator, &left, &right),
            };
            return result.marked(left.marks | right.marks);
        }
        let is_default = operator != Operator::And && is_given_value(right) && reads_environment(left);
        let had_default = self.frame.has_default;
        self.frame.has_default |= is_default;
        let left = self.condition(left);
        self.frame.has_default = had_default;
        if operator == Operator::OrIfNull {
            let is_null = Value::from(left.equals(&Value::null())).marked(left.marks);
            return self.branch(&is_null, |this, is_null| if is_null { this.eval(right) } else { left.clone() });
        }
        self.branch(&left, |this, truth| {
            let left = left.narrowed(truth, this.is_javascript());
            if this.frame.language == Language::Shell {
                this.state.status = left.clone();
            }
            if truth == (operator == Operator::And) { this.eval(right) } else { left }
        })
    }

    pub(super) fn operate(&mut self, operator: Operator, left: &Value, right: &Value) -> Value {
        let is_text = |value: &Value| value.alternatives().iter().any(|one| matches!(one.data, Data::Text(_)));
        match (operator, &left.data, &right.data) {
            (Operator::Equal | Operator::Identical, ..) => {
                compare(left, right, operator == Operator::Identical, self.is_javascript()).into()
            }
            (Operator::Extend, ..) => {
                let extended = self.operate(Operator::Add, left, right);
                self.replace_everywhere(left, &extended);
                extended
            }
            (Operator::In, _, Data::List(items)) => value::any(items.iter().map(|item| item.equals(left))).into(),
            (Operator::In, _, Data::Map(_)) => left
                .known_key()
                .and_then(|key| match right.field(&key) {
                    Some(_) => Some(true),
                    None => right.field(HOLE).is_none().then_some(false),
                })
                .into(),
            (Operator::In, _, Data::Text(_) | Data::Unknown | Data::Either(_)) => self.holds_text(right, left, "", ""),
            (Operator::Less, Data::Number(left), Data::Number(right)) => Some(left < right).into(),
            (Operator::Add, Data::Number(left), Data::Number(right)) => Value::number(left.saturating_add(*right)),
            (Operator::Subtract, Data::Number(left), Data::Number(right)) => Value::number(left.saturating_sub(*right)),
            (Operator::Union, Data::List(left), Data::List(right)) => {
                Value::list(distinct(left.iter().chain(right.iter()).cloned()))
            }
            (Operator::Intersect | Operator::Subtract, Data::List(left), Data::List(right)) => {
                sifted(left, right, operator == Operator::Intersect).map_or_else(Value::unknown, Value::list)
            }
            (Operator::Remainder, Data::Text(_), _) => interpolated(left, right).unwrap_or_default(),
            (Operator::Add, Data::List(left), Data::List(right)) => {
                Value::list(left.iter().chain(right.iter()).cloned())
            }
            (Operator::Add | Operator::Union, ..) if is_text(left) || is_text(right) => left.followed_by(right),
            (Operator::Divide, ..) if is_text(left) || is_text(right) => {
                super::methods::join_paths(&[left.clone(), right.clone()])
            }
            _ => Value::unknown(),
        }
    }
}

fn is_given_value(node: &Node) -> bool {
    matches!(&node.kind, Kind::Text(text) if !text.is_empty()) || matches!(node.kind, Kind::Number(_))
}

/// `process.env.X`, `os.environ.get(…)`, `os.getenv(…)`, or several of these with `or` between them.
fn reads_environment(node: &Node) -> bool {
    match &node.kind {
        Kind::Binary(Operator::Or | Operator::OrIfNull, sides) => sides.iter().all(reads_environment),
        Kind::Call { callee, .. } => reads_environment(callee),
        Kind::Member(parts) => parts.iter().any(reads_environment),
        Kind::Text(name) | Kind::Attribute(name) | Kind::Name(name) => {
            matches!(name.as_str(), "env" | "environ" | "getenv")
        }
        _ => false,
    }
}
