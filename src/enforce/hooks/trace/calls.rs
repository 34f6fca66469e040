//! Calls of a script's own functions, methods and classes.

use super::Tracer;
use super::listeners::LISTENERS;
use super::value::{Closure, Data, Marks, Value};
use crate::parse::program::{CLASS, Kind, Leave, Node};

/// The one key of the map that stands for the promise of an `async` function.
const PROMISED: &str = "promised value";

#[derive(Debug, Default, Clone)]
pub struct Arguments {
    pub listed: Vec<Value>,
    pub named: Vec<(String, Value)>,
}

impl Arguments {
    pub fn of(listed: impl Into<Vec<Value>>) -> Self {
        Self { listed: listed.into(), named: Vec::new() }
    }

    pub fn at(&self, index: usize) -> Value {
        self.listed.get(index).cloned().unwrap_or_else(Value::null)
    }

    pub fn named(&self, name: &str) -> Option<&Value> {
        self.named.iter().find(|(known, _)| known == name).map(|(_, value)| value)
    }

    pub fn marks(&self) -> Marks {
        Marks::of(self.listed.iter().chain(self.named.iter().map(|(_, value)| value)))
    }
}

impl Tracer<'_> {
    pub(super) fn call_node(&mut self, callee: &Node, args: &[Node], named: &[(String, Node)]) -> Value {
        let (object_node, name) = match &callee.kind {
            Kind::Member(parts) if matches!(parts[1].kind, Kind::Text(_) | Kind::Attribute(_)) => {
                (&parts[0], Some(self.eval(&parts[1]).shown()))
            }
            _ => (callee, None),
        };
        let object = self.eval(object_node);
        let listed = self.spread(args).unwrap_or_else(|marks| vec![Value::unknown().marked(marks); 4]);
        let named = named.iter().map(|(name, value)| (name.clone(), self.eval(value))).collect();
        let arguments = Arguments { listed, named };
        self.at = callee.at;
        if name.is_some() {
            self.check_owner(object_node, &object);
        }
        self.for_each(&object, |this, object| {
            let function = match &name {
                Some(name) => object
                    .field(name)
                    .filter(|field| matches!(field.data, Data::Function(_) | Data::Map(_) | Data::Library(_))),
                None => Some(object),
            };
            match (function, &name) {
                (Some(Value { data: Data::Function(closure), .. }), _) => {
                    let (mut arguments, mut nodes) = (arguments.clone(), args.iter().collect::<Vec<_>>());
                    if closure.function.is_method && name.is_some() {
                        arguments.listed.insert(0, object.clone());
                        nodes.insert(0, object_node);
                    }
                    let (result, changed) = this.call_closure(closure, &arguments);
                    // Values are copied, so what a function did to a list or map is copied back.
                    for (node, value) in nodes.into_iter().zip(changed) {
                        value.into_iter().for_each(|value| this.write_back(node, value));
                    }
                    result
                }
                (Some(function), _) => this.call(function, &arguments),
                (None, name) => {
                    let (result, changed) = this.method(object, name.as_deref().unwrap_or_default(), &arguments);
                    if let Some(changed) = changed {
                        this.replace_everywhere(object, &changed);
                        this.write_back(object_node, changed);
                    }
                    result
                }
            }
        })
    }

    fn write_back(&mut self, node: &Node, value: Value) {
        if matches!(node.kind, Kind::Name(_) | Kind::Member(_) | Kind::Optional(_)) {
            self.assign(node, value, false);
        }
    }

    pub(super) fn call(&mut self, function: &Value, arguments: &Arguments) -> Value {
        match &function.data {
            _ if self.state.has_left => Value::unknown(),
            Data::Function(closure) => self.call_closure(closure, arguments).0,
            Data::Library(name) => self.call_library(name, arguments),
            Data::Map(members) if function.field(CLASS).is_some() => {
                let object = function.clone();
                if let Some(Value { data: Data::Function(closure), .. }) =
                    function.field("__init__").or(function.field("constructor"))
                {
                    let listed = [object.clone()].into_iter().chain(arguments.listed.iter().cloned()).collect();
                    let (_, changed) = self.call_closure(closure, &Arguments { listed, ..arguments.clone() });
                    return changed.into_iter().next().flatten().unwrap_or(object);
                }
                let fields =
                    members.iter().map(|(name, _)| &**name).filter(|name| *name != CLASS).zip(&arguments.listed);
                let named = arguments.named.iter().map(|(name, value)| (name.as_str(), value));
                fields.chain(named).fold(object, |object, (name, value)| object.with_field(name, value))
            }
            _ => self.doubt_here("calls code that could not be read"),
        }
    }

    fn bind(&mut self, parameters: &[Node], arguments: &Arguments) {
        let mut listed = arguments.listed.iter();
        for parameter in parameters {
            let placed = if matches!(parameter.kind, Kind::Spread(_)) { None } else { listed.next() };
            let given = parameter_name(parameter).and_then(|name| arguments.named(name)).or(placed);
            let (target, value) = match (&parameter.kind, given) {
                (Kind::Spread(inner), _) if matches!(inner.kind, Kind::Spread(_)) => {
                    let is_left = |name: &str| parameters.iter().all(|it| parameter_name(it) != Some(name));
                    let left = arguments.named.iter().filter(|(name, _)| is_left(name));
                    (parameter, Value::map(left.map(|(name, value)| (name.as_str().into(), value.clone()))))
                }
                (Kind::Spread(_), _) => (parameter, Value::list(listed.by_ref().cloned())),
                // Python takes no default for a `None` that is given.
                (Kind::Assign { sides, .. }, Some(given)) if !self.is_javascript() => (&sides[0], given.clone()),
                (Kind::Name(_), None) if !self.is_javascript() => {
                    self.may_raise("may raise an error first, for an argument that is missing");
                    (parameter, Value::unknown())
                }
                _ => (parameter, given.cloned().unwrap_or_else(Value::null)),
            };
            self.assign(target, value, true);
        }
    }

    /// The result, and each list or map argument that the function changed.
    fn call_closure(&mut self, closure: &Closure, arguments: &Arguments) -> (Value, Vec<Option<Value>>) {
        let (caller, at) = (self.frame, self.at);
        (self.frame.scope, self.frame.script) = (self.open_scope(Some(closure.scope)), closure.script);
        let (parameters, deferred_before) =
            (&closure.function.parameters, self.variable(LISTENERS).unwrap_or_default());
        self.bind(parameters, arguments);
        let result = self.catch(Leave::Return, |this| {
            this.eval(&closure.function.body);
            Value::null()
        });
        let changed = parameters.iter().zip(&arguments.listed).map(|(parameter, before)| {
            let is_shared = before.alternatives().iter().all(|one| matches!(one.data, Data::List(_) | Data::Map(_)));
            let name = parameter_name(parameter).filter(|name| is_shared && !rebinds(&closure.function.body, name))?;
            self.variable(name).filter(|after| after != before)
        });
        let changed = changed.collect();
        let is_needed_later = holds_function(&result)
            || self
                .variable(LISTENERS)
                .is_some_and(|callbacks| holds_function(&callbacks) && callbacks != deferred_before);
        if !is_needed_later {
            self.state.scopes.remove(&self.frame.scope);
        }
        (self.frame, self.at) = (caller, at);
        let promise = |result: &Value| Value::map([(PROMISED.into(), awaited(result))]);
        (if closure.function.is_async { promise(&result) } else { result }, changed)
    }
}

pub fn awaited(value: &Value) -> Value {
    value.each(|one| one.field(PROMISED).unwrap_or(one).clone())
}

fn parameter_name(parameter: &Node) -> Option<&str> {
    match &parameter.kind {
        Kind::Name(name) => Some(name),
        Kind::Assign { sides, .. } => parameter_name(&sides[0]),
        _ => None,
    }
}

/// Whether a function points the name at something else, as opposed to changing what it names.
fn rebinds(body: &Node, name: &str) -> bool {
    match &body.kind {
        Kind::Assign { sides, .. } => parameter_name(&sides[0]) == Some(name),
        Kind::Shadowing(_, body) => rebinds(body, name),
        Kind::Block(parts) => parts.iter().any(|part| rebinds(part, name)),
        Kind::If(parts) | Kind::For(parts) | Kind::While(parts) | Kind::Try { parts, .. } => {
            parts.iter().any(|part| rebinds(part, name))
        }
        _ => false,
    }
}

/// Such a result may still need the variables of the call that made it.
fn holds_function(value: &Value) -> bool {
    match &value.data {
        Data::Function(_) => true,
        Data::List(items) | Data::Either(items) => items.iter().any(holds_function),
        Data::Map(entries) => entries.iter().any(|(_, field)| holds_function(field)),
        _ => false,
    }
}
