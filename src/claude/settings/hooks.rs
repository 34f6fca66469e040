//! Reads a `hooks` object: events, their groups and their handlers.

use std::sync::Arc;

use serde_json::json;

use super::schema;
use super::{Cost, FaultKind, Reader};
use crate::claude::hook::{Action, GATING_EVENTS, Handler, Status};
use crate::claude::layout::Scope;
use crate::claude::matcher::Matcher;
use crate::claude::permission::Filter;
use crate::parse::tree::{Entry, Node, Value};

const GROUP: &str = r#"{"matcher": "Bash", "hooks": [{"type": "command", "command": "…"}]}"#;

impl Reader<'_> {
    pub(super) fn hooks(&mut self, hooks: &Entry) {
        if !hooks.node.is_map() && hooks.node.value != Value::Null {
            let advice = format!("Write `\"hooks\": {{\"PreToolUse\": [{GROUP}]}}`.");
            let may_hold_a_gate = self.settings.scope == Scope::Plugin || hooks.node.items().iter().any(Node::is_map);
            let cost = if may_hold_a_gate { self.hooks_cost() } else { Cost::Hooks };
            self.fault(hooks.key_span.clone(), cost, "`hooks` must be an object of events", advice);
        }
        self.events(&hooks.node);
    }

    pub(super) fn events(&mut self, events: &Node) {
        for event in events.entries().iter().filter(|event| event.node.value != Value::Null) {
            if !(event.node.is_list() && event.node.items().is_empty()) {
                self.settings.events.push((event.key.clone(), self.source.place(event.key_span.clone())));
            }
            // Under `hooks`, a list shows that a group stands in the place of the events.
            let strict = GATING_EVENTS.contains(&event.key.as_str()) || (event.key == "hooks" && event.node.is_list());
            let cost = if strict { self.hooks_cost() } else { Cost::Entry };
            if !event.node.is_list() {
                let cause = format!("`{}` must be a list of groups", event.key);
                self.fault(event.key_span.clone(), cost, cause, format!("Write `[{GROUP}]`."));
            }
            for group in event.node.items() {
                self.group(event, group, cost);
            }
        }
        self.strays_among_events(events, self.hooks_cost());
    }

    fn hooks_cost(&self) -> Cost {
        match self.settings.scope {
            Scope::Managed | Scope::Skill => Cost::Hooks,
            _ => self.file_cost(),
        }
    }

    fn group(&mut self, event: &Entry, group: &Node, cost: Cost) {
        let Some(handlers) = group.get("hooks") else {
            let cause = "a handler must stand in a group's `hooks` list";
            self.fault(opening(group), cost, cause, format!("Write `{GROUP}`."));
            return self.mend_bare(group, |handler| format!("{{\"hooks\": [{handler}]}}"));
        };
        if !self.check_types(group, schema::group, cost) {
            return;
        }
        let written = group.get("matcher");
        let matcher = Arc::new(Matcher::new(written.and_then(Node::as_str).unwrap_or_default()));
        for node in handlers.items() {
            let Some((action, main)) = self.action(node, cost) else { continue };
            let flag = |key| self.flag(node, key);
            let handler = Handler {
                event: event.key.clone(),
                event_place: self.source.place(event.key_span.clone()),
                matcher: matcher.clone(),
                matcher_place: written.map(|written| self.source.place(written.span.clone())),
                filter: node.get("if").and_then(Node::as_str).filter(|text| !text.is_empty()).map(Filter::parse),
                action,
                background: flag("async").or_else(|| flag("asyncRewake")),
                once: flag("once").filter(|_| self.settings.scope == Scope::Skill),
                timeout: node.get("timeout").and_then(Node::as_number),
                blocks_on_failure: node.get("onFailure").and_then(Node::as_str) == Some("block"),
                place: self.source.place(main.span.clone()),
                scope: self.settings.scope,
                status: Status::Live,
            };
            self.settings.handlers.push(handler);
        }
    }

    /// What a well-formed handler does, and the value that says so.
    fn action<'n>(&mut self, handler: &'n Node, cost: Cost) -> Option<(Action, &'n Node)> {
        if !handler.is_map() {
            let advice = r#"Write `{"type": "command", "command": "…"}`."#;
            self.fault(handler.span.clone(), cost, "a handler must be an object", advice);
            self.mend_bare(handler, |handler| handler);
            return None;
        }
        let kind = handler.get("type").and_then(Node::as_str);
        if !self.check_types(handler, schema::handler, cost) || !self.check_types(handler, schema::own_keys(kind), cost)
        {
            return None;
        }
        let needed = schema::needed_keys(kind);
        if let Some(key) = needed.iter().find(|key| handler.get(key).is_none()) {
            let advice =
                if kind.is_some() { format!("Add its `{key}`.") } else { r#"Add `"type": "command"`."#.into() };
            self.fault(opening(handler), cost, format!("this handler has no `{key}`"), advice);
            return None;
        }
        let main = handler.get(needed[0])?;
        let action = match kind? {
            "command" => command_action(handler, main.as_str()?),
            kind => Action::Remote { kind: kind.into(), text: main.as_str().unwrap_or_default().into() },
        };
        Some((action, main))
    }

    /// Marks the latest fault as mendable, if its value is a bare command.
    fn mend_bare(&mut self, node: &Node, wrap: fn(String) -> String) {
        if let Some((command, fault)) = node.as_str().zip(self.settings.faults.last_mut()) {
            let mended = wrap(format!(r#"{{"type": "command", "command": {}}}"#, json!(command)));
            fault.kind = FaultKind::BareHandler { mended };
        }
    }
}

fn command_action(handler: &Node, command: &str) -> Action {
    let (command, args): (_, Option<Vec<_>>) = match (handler.get("args"), handler.get("shell").and_then(Node::as_str))
    {
        (Some(args), _) => (command, Some(args.items().iter().filter_map(Node::as_str).collect())),
        (None, Some("powershell")) => ("pwsh", Some(vec!["-NoProfile", "-NonInteractive", "-Command", command])),
        (None, _) => (command, None),
    };
    Action::Command { command: command.into(), args: args.map(|args| args.into_iter().map(String::from).collect()) }
}

/// An object's first entry, which points at it better than its brace does.
fn opening(node: &Node) -> crate::source::Span {
    node.entries().first().map_or(node.span.clone(), Entry::span)
}
