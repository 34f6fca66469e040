//! The lines of a web server's request handlers, and those that register them.

use std::collections::BTreeSet;

const SERVERS: [&str; 4] = ["app", "router", "server", "fastify"];
const METHODS: [&str; 7] = ["get", "post", "put", "patch", "delete", "all", "route"];

/// Counted from 1.
pub fn handler_lines(text: &str) -> BTreeSet<usize> {
    let mut lines = BTreeSet::new();
    let (mut opened_at, mut previous) = (None, "");
    let mut written = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()).peekable();
    while let Some((number, line)) = written.next() {
        let code = line.trim_start();
        let indent = line.len() - code.len();
        // Python's decorators, and the end of a long signature, stand level with the definition.
        let is_in_its_head = previous.starts_with('@') || (code.starts_with(')') && code.ends_with(':'));
        if opened_at.is_none_or(|opened_at| indent <= opened_at && !is_in_its_head) {
            opened_at = registers(code, written.peek().map_or("", |(_, next)| next.trim_start())).then_some(indent);
        }
        lines.extend(opened_at.map(|_| number));
        previous = code;
    }
    lines
}

/// `app.delete('/carts/:id', (request, response) => {`, or `@shop.delete("/carts/{id}")`.
fn registers(code: &str, next_line: &str) -> bool {
    let Some((callee, arguments)) = code.split_once('(') else { return false };
    let Some((owner, method)) = callee.split_once('.') else { return false };
    let is_a_server = SERVERS.contains(&owner) || arguments.contains("req, res");
    let has_function = arguments.contains("=>") || arguments.contains("function") || !arguments.contains(['(', '{']);
    let start = if arguments.is_empty() { next_line } else { arguments };
    let has_path = start.strip_prefix(['\'', '"', '`']).is_some_and(|path| path.starts_with('/'));
    METHODS.contains(&method) && has_path && (owner.starts_with('@') || (is_a_server && has_function))
}

#[test]
fn a_handler_ends_with_its_indentation() {
    let script = "a()\napp.post('/x', () => {\n  b()\n\n  c()\n})\nd()\napi.post('/x').then(() => {\n  e()\n})\n";
    assert_eq!(Vec::from_iter(handler_lines(script)), [2, 3, 5]);
    let python = "@app.route('/x')\n@login\ndef x(\n    a,\n):\n    b()\ndef y():\n    c()\n";
    assert_eq!(Vec::from_iter(handler_lines(python)), [1, 2, 3, 4, 5, 6]);
}
