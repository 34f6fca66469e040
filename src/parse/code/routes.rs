//! The lines of a web server's request handlers and scheduled jobs, and those that register them.

use std::collections::BTreeSet;

const SERVERS: [&str; 4] = ["app", "router", "server", "fastify"];
const METHODS: [&str; 7] = ["get", "post", "put", "patch", "delete", "all", "route"];
const SCHEDULERS: [&str; 4] = ["cron.schedule(", "schedule.scheduleJob(", "setInterval(", "process.on("];

/// Counted from 1.
pub fn handler_lines(text: &str) -> BTreeSet<usize> {
    let mut lines = BTreeSet::new();
    let (mut opened_at, mut previous, mut is_a_server) = (None, "", false);
    let mut written = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()).peekable();
    while let Some((number, line)) = written.next() {
        let code = line.trim_start();
        let indent = line.len() - code.len();
        // Python's decorators, and the end of a long signature, stand level with the definition.
        // So does the handler that follows another in its call.
        let is_in_its_head = previous.starts_with('@')
            || (code.starts_with(')') && code.ends_with(':'))
            || (code.starts_with(['}', ')', ']']) && code.contains(',') && code.ends_with("=> {"));
        if opened_at.is_none_or(|opened_at| indent <= opened_at && !is_in_its_head) {
            let is_a_route = registers(code, written.peek().map_or("", |(_, next)| next.trim_start()));
            is_a_server |= is_a_route || code.contains(".listen(");
            opened_at = (is_a_route || SCHEDULERS.iter().any(|it| code.starts_with(it))).then_some(indent);
        }
        lines.extend(opened_at.map(|_| number));
        previous = code;
    }
    // Elsewhere, the job is what the program is started for.
    if is_a_server { lines } else { BTreeSet::new() }
}

/// `app.delete('/carts/:id', (request, response) => {`, or `@shop.delete("/carts/{id}")`.
fn registers(code: &str, next_line: &str) -> bool {
    let Some((callee, arguments)) = code.split_once('(') else { return false };
    // Python's own `http.server`.
    if callee.strip_prefix("def do_").is_some_and(|method| method.bytes().all(|byte| byte.is_ascii_uppercase())) {
        return true;
    }
    let Some((owner, method)) = callee.split_once('.') else { return false };
    // Each client of a socket's server.
    if method == "on" && ["'connection'", "\"connection\""].iter().any(|event| arguments.starts_with(event)) {
        return true;
    }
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
    assert_eq!(Vec::from_iter(handler_lines("io.on('connection', (it) => {\n  a()\n})\nb()\n")), [1, 2]);
    let two = "app.post('/x', (req, res, next) => {\n  a()\n}, (req, res) => {\n  b()\n})\nc()\n";
    assert_eq!(Vec::from_iter(handler_lines(two)), [1, 2, 3, 4]);
    let plain = "class Shop(Base):\n  def do_DELETE(self):\n    a()\n  def do_work(self):\n    b()\n";
    assert_eq!(Vec::from_iter(handler_lines(plain)), [2, 3]);
    assert_eq!(Vec::from_iter(handler_lines("process.on('exit', alert)\napp.listen(80)\n")), [1]);
    let python = "@app.route('/x')\n@login\ndef x(\n    a,\n):\n    b()\ndef y():\n    c()\n";
    assert_eq!(Vec::from_iter(handler_lines(python)), [1, 2, 3, 4, 5, 6]);
}

#[test]
fn a_scheduled_job_counts_only_in_a_server() {
    let job = "cron.schedule('0 3 * * *', () => {\n  b()\n})\n";
    assert!(handler_lines(job).is_empty());
    assert_eq!(Vec::from_iter(handler_lines(&format!("{job}app.get('/x', show)\n"))), [1, 2, 4]);
}
