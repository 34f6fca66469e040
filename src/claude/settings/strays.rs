//! Gating hooks that stand where the client does not load them. It takes each for a gate that it has failed to load.

use super::{Cost, Reader};
use crate::claude::hook::GATING_EVENTS;
use crate::parse::tree::{Entry, Node, Value};
use crate::source::Span;

/// How many levels below the top of a file the client looks.
const DEPTH: usize = 4;
/// What these hold is named by the user.
const FREE_KEYS: [&str; 5] = ["hooks", "env", "mcpServers", "pluginConfigs", "extraKnownMarketplaces"];
const OTHER_EVENTS: &str = "ConfigChange CwdChanged Elicitation ElicitationResult FileChanged InstructionsLoaded \
    Notification PermissionDenied PostCompact PostToolBatch PostToolUse PostToolUseFailure PreCompact SessionEnd \
    SessionStart Setup Stop StopFailure SubagentStart SubagentStop TaskCompleted TaskCreated TeammateIdle \
    UserPromptExpansion UserPromptSubmit WorktreeCreate WorktreeRemove";

const ADVICE: &str =
    "Move it to `\"hooks\": {\"PreToolUse\": […]}`, or out of the file: another key does not switch it off.";

impl Reader<'_> {
    pub(super) fn strays_beside_hooks(&mut self, root: &Node, cost: Cost) {
        let mut entries = root.entries().iter().filter(|entry| !FREE_KEYS.contains(&&*entry.key));
        self.report_stray(entries.find_map(|entry| in_entry(entry, DEPTH, true)), cost);
    }

    /// A list is taken for its key's groups, whatever the key.
    pub(super) fn strays_among_events(&mut self, events: &Node, cost: Cost) {
        let in_event =
            |event: &Entry| in_value(&event.node, usize::MAX, !event.node.is_list() && !is_an_event(&event.key));
        self.report_stray(events.entries().iter().find_map(in_event), cost);
    }

    fn report_stray(&mut self, span: Option<Span>, cost: Cost) {
        if let Some(span) = span {
            self.fault(span, cost, "a hook that may be a gate stands outside its place", ADVICE);
        }
    }
}

/// With `takes_groups`, a group of handlers counts too, since nothing says which event it is for.
fn in_entry(entry: &Entry, depth: usize, takes_groups: bool) -> Option<Span> {
    let is_empty = entry.node.value == Value::Null || (entry.node.is_list() && entry.node.items().is_empty());
    if GATING_EVENTS.contains(&&*entry.key) && !is_empty {
        return Some(entry.key_span.clone());
    }
    in_value(&entry.node, depth.checked_sub(1)?, takes_groups && !is_an_event(&entry.key))
}

fn in_value(node: &Node, depth: usize, takes_groups: bool) -> Option<Span> {
    let group = node.entry("hooks").filter(|it| takes_groups && !it.node.items().is_empty());
    let in_entries = || node.entries().iter().find_map(|entry| in_entry(entry, depth, takes_groups));
    let in_items = || node.items().iter().find_map(|item| in_value(item, depth.checked_sub(1)?, takes_groups));
    group.map(|it| it.key_span.clone()).or_else(in_entries).or_else(in_items)
}

fn is_an_event(key: &str) -> bool {
    GATING_EVENTS.contains(&key) || OTHER_EVENTS.split(' ').any(|event| event == key)
}
