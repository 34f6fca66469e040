//! A server's request handlers, which do not run when it is started.

use super::subcommands::{Line, defined};

/// What programs call the object that holds their routes.
const ROUTERS: [&str; 8] = ["app", "router", "server", "fastify", "bp", "blueprint", "routes", "mcp"];
const ROUTES: [&str; 10] = ["route", "api_route", "get", "post", "put", "patch", "delete", "all", "websocket", "tool"];
const DECORATOR_LINES: usize = 32;

/// A quick test, so that other programs need no outline.
pub fn may_serve(text: &str) -> bool {
    let has = |sign: &str| memchr::memmem::find(text.as_bytes(), sign.as_bytes()).is_some();
    [".listen(", "serve_forever", "Flask(", "FastAPI(", "FastMCP("].into_iter().any(has)
        && !["test_client", "TestClient", "supertest"].into_iter().any(has)
}

/// Whether the line opens a handler, or names one for a route.
pub fn is_handler(lines: &[Line], at: usize) -> bool {
    let code = lines[at].code;
    let is_beside = |line: &&Line| line.parent == lines[at].parent && !line.code.starts_with(')');
    let before = lines[..at].iter().rev().take(DECORATOR_LINES).filter(is_beside);
    let mut decorators = before.map_while(|line| line.code.strip_prefix('@'));
    match defined(code) {
        Some(name) => {
            matches!(name, "do_GET" | "do_POST" | "do_PUT" | "do_PATCH" | "do_DELETE")
                || decorators.any(|decorator| route_arguments(decorator).is_some())
        }
        None if code.contains("); ") => false,
        None => {
            route_arguments(code).is_some_and(|rest| rest.trim_start_matches(['"', '\'', '`']).starts_with('/'))
                || (code.contains("createServer(") && (code.ends_with('{') || code.ends_with(");")))
        }
    }
}

/// What follows the bracket in `app.delete(`.
fn route_arguments(code: &str) -> Option<&str> {
    let (callee, rest) = code.split_once('(')?;
    let (owner, method) = callee.split_once('.')?;
    (ROUTERS.contains(&owner) && ROUTES.contains(&method)).then_some(rest)
}
