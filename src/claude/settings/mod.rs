//! One settings file, validated as the client validates it.

mod fault;
mod hooks;
mod manifest;
mod schema;
mod strays;
mod switches;

use std::path::Path;
use std::sync::Arc;

use encoding_rs::UTF_16BE;
pub use fault::{Cost, Fault, FaultKind};
pub use switches::{Switch, Switches};

use super::hook::{Handler, Owner, Status};
use super::layout::Scope;
use super::permission::{Behavior, Pattern, Rule};
use crate::parse::json;
use crate::parse::tree::{Entry, Node};
use crate::source::{Place, Source, Span};

/// What a file says. Where [`Settings::is_dropped`], the client heeds none of it.
#[derive(Debug, Clone)]
pub struct Settings {
    pub path: Arc<Path>,
    pub scope: Scope,
    pub faults: Vec<Fault>,
    pub rules: Vec<Rule>,
    /// The well-formed ones. Those that a fault takes down are [`Status::Dropped`].
    pub handlers: Vec<Handler>,
    /// The keys under `hooks` that hold something, as written, whatever its shape.
    pub events: Vec<(String, Place)>,
    pub switches: Switches,
    /// `"defaultMode": "bypassPermissions"`, in a scope where the client heeds it.
    pub bypass_by_default: Option<Place>,
    /// `env`, which reaches hooks too.
    pub env: Vec<(String, String)>,
}

impl Settings {
    /// With [`Scope::Plugin`], the text is a plugin's hooks file. Compiles no regex and opens no file.
    pub fn parse(source: &Source, scope: Scope) -> Self {
        let mut reader = Reader::new(source, scope);
        let is_misread = |bom| bom == UTF_16BE || scope == Scope::Plugin;
        if source.bom.is_some_and(is_misread) {
            reader.fault(0..1, Cost::File, "it starts with a byte-order mark", "Save it as UTF-8 without that mark.");
        }
        if let Some(root) = reader.parse(Cost::File) {
            reader.root(&root);
        }
        reader.finish()
    }

    /// The `hooks` key of a skill's or an agent's header.
    pub fn of_hooks(source: &Source, hooks: &Entry, scope: Scope) -> Self {
        let mut reader = Reader::new(source, scope);
        reader.hooks(hooks);
        reader.finish()
    }

    /// Whether the client discards the whole file.
    pub fn is_dropped(&self) -> bool {
        self.faults.iter().any(|fault| matches!(fault.cost, Cost::File | Cost::Plugin))
    }

    /// The faults that take more than their own entry with them.
    pub fn fatal_faults(&self) -> impl Iterator<Item = &Fault> {
        self.faults.iter().filter(|fault| fault.cost != Cost::Entry)
    }

    pub(super) fn drop_handlers(&mut self) {
        for handler in &mut self.handlers {
            handler.status = Status::Dropped;
        }
    }
}

struct Reader<'a> {
    source: &'a Source,
    settings: Settings,
}

impl<'a> Reader<'a> {
    fn new(source: &'a Source, scope: Scope) -> Self {
        let settings = Settings {
            path: source.path.clone(),
            scope,
            faults: Vec::new(),
            rules: Vec::new(),
            handlers: Vec::new(),
            events: Vec::new(),
            switches: Switches::default(),
            bypass_by_default: None,
            env: Vec::new(),
        };
        Self { source, settings }
    }

    fn finish(mut self) -> Settings {
        if self.settings.fatal_faults().next().is_some() {
            self.settings.drop_handlers();
        }
        // What a header's hooks are given depends on its file.
        let owner = match self.settings.scope {
            Scope::Skill => None,
            Scope::Plugin => Some(Owner::Plugin),
            _ => Some(Owner::Nobody),
        };
        owner.iter().for_each(|&owner| self.settings.handlers.iter_mut().for_each(|it| it.check_variables(owner)));
        self.settings
    }

    fn parse(&mut self, cost: Cost) -> Option<Node> {
        json::parse(&self.source.text).unwrap_or_else(|error| {
            let look_alike = self.source.look_alike_near(error.span.start);
            self.settings.faults.push(Fault {
                place: self.source.place(error.span),
                kind: FaultKind::Syntax,
                cost,
                cause: format!("not valid JSON ({})", error.message.to_lowercase()),
                advice: look_alike
                    .unwrap_or("Mend the JSON here; the client allows no comments or trailing commas.")
                    .into(),
            });
            None
        })
    }

    fn root(&mut self, root: &Node) {
        if !root.is_map() {
            let start = root.span.start;
            return self.fault(
                start..start + 1,
                self.file_cost(),
                "the file must hold an object",
                "Start it with `{`.",
            );
        }
        // Managed settings lose only the field.
        let cost = if self.settings.scope == Scope::Managed { Cost::Entry } else { self.file_cost() };
        self.strays_beside_hooks(root, cost);
        if let Some(hooks) = root.entry("hooks") {
            self.hooks(hooks);
        }
        if self.settings.scope == Scope::Plugin {
            self.check_types(root, schema::plugin_hooks, Cost::File);
        } else {
            self.check_types(root, schema::settings, cost);
            self.settings.switches = self.switches(root);
            let variables = root.get("env").map_or(&[][..], Node::entries).iter();
            self.settings.env = variables.map(|pair| (pair.key.clone(), switches::text_of(&pair.node))).collect();
            if let Some(permissions) = root.get("permissions") {
                self.permissions(permissions);
            }
        }
    }

    fn permissions(&mut self, permissions: &Node) {
        let bypass = permissions.entry("defaultMode").filter(|mode| mode.node.as_str() == Some("bypassPermissions"));
        let heeded = matches!(self.settings.scope, Scope::Managed | Scope::User);
        self.settings.bypass_by_default = bypass.filter(|_| heeded).map(|mode| self.source.place(mode.span()));
        for (key, behavior) in [("deny", Behavior::Deny), ("ask", Behavior::Ask), ("allow", Behavior::Allow)] {
            for node in permissions.get(key).map_or(&[][..], Node::items) {
                let Some(text) = node.as_str() else { continue };
                let place = self.source.place(node.span.clone());
                self.settings.rules.push(Rule {
                    behavior,
                    pattern: Pattern::parse(text),
                    place,
                    scope: self.settings.scope,
                });
            }
        }
    }

    fn file_cost(&self) -> Cost {
        if self.settings.scope == Scope::Plugin { Cost::Plugin } else { Cost::File }
    }

    fn flag(&self, map: &Node, key: &str) -> Option<Place> {
        map.entry(key).filter(|entry| entry.node.as_bool() == Some(true)).map(|entry| self.source.place(entry.span()))
    }

    /// Whether every known key has its type.
    fn check_types(&mut self, map: &Node, schema: schema::Schema, cost: Cost) -> bool {
        let before = self.settings.faults.len();
        for (entry, kind) in schema::mistyped(map, schema) {
            let cause = format!("`{}` must be {}", entry.key, kind.describe());
            self.fault(entry.span(), cost, cause, format!("Correct the value of `{}`.", entry.key));
        }
        self.settings.faults.len() == before
    }

    fn fault(&mut self, span: Span, cost: Cost, cause: impl Into<String>, advice: impl Into<String>) {
        let place = self.source.place(span);
        self.settings.faults.push(Fault {
            place,
            kind: FaultKind::Shape,
            cost,
            cause: cause.into(),
            advice: advice.into(),
        });
    }
}

#[cfg(test)]
mod tests;
