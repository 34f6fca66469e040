//! The services that a program reaches, by a request or through a library.

use std::collections::BTreeSet;

use super::field_of;
use super::imports::package_of;
use crate::catalog::{lists, name_tokens};
use crate::classify::command::http;
use crate::parse::code::{Call, Program};

pub fn names_outward(text: &str) -> bool {
    text.split(|next: char| !next.is_ascii_alphanumeric()).any(|word| word.len() > 2 && lists::OUTWARD_NAMES.has(word))
}

/// The clients of services that a program imports or names, each as an option such as `--supabase`.
pub fn libraries_of(program: &Program) -> Vec<String> {
    let imported = program.modules.iter().flat_map(|module| name_tokens(package_of(module)));
    let names = imported
        .chain(program.names.iter().flat_map(|name| name.split('_')))
        .filter(|name| lists::OUTWARD_NAMES.has(name));
    let names = names.chain(program.modules.iter().any(|module| lists::GOOGLE_MODULES.has(module)).then_some("google"));
    // Drizzle's tables are imported from the project's schema.
    let has_tables = program.names.contains("db")
        && program.modules.iter().any(|it| it.trim_end_matches(".js").ends_with("/schema"));
    let names = names.chain(has_tables.then_some("drizzle"));
    BTreeSet::from_iter(names.map(|name| format!("--{}", name.to_ascii_lowercase()))).into_iter().collect()
}

/// Where a helper of the program sends a request that names only its path.
pub fn base_of(program: &Program) -> &'static str {
    let is_local = |text: &String| text.starts_with("http") && http::is_local(text);
    if program.strings.iter().any(is_local) { "http://localhost" } else { "${BASE}" }
}

/// The method and the URL of a call that makes a request.
pub fn request_in<'c>(call: &'c Call, libraries: &[String], base: &str) -> Option<(&'c str, String)> {
    let name = call.names.last()?.as_str();
    let text =
        |at: usize| call.arguments.get(at).and_then(|argument| argument.items.first()).map_or("", String::as_str);
    let field = |key: &str| call.arguments.iter().find_map(|argument| field_of(argument, key));
    // `session.post(f"{base}/messages")`
    let is_session = || {
        http::is_method(name)
            && text(0).starts_with(['$', '{'])
            && text(0).contains("}/")
            && libraries.iter().any(|library| lists::HTTP_CLIENTS.has(&library[2..]))
            && call.names.iter().nth_back(1).is_some_and(|owner| lists::SESSION_NAMES.has_word_of(owner))
    };
    // `octokit.request("DELETE /repos/shop")`
    if let Some((method, path)) = text(0).split_once(" /").filter(|it| name == "request" && http::is_method(it.0)) {
        return Some((method, format!("gh/{path}")));
    }
    // `api("/users/7", { method: "DELETE" })`
    if let Some(method) = field("method").filter(|it| text(0).starts_with('/') && http::is_method(it))
        && libraries.iter().any(|library| lists::HTTP_CLIENTS.has(&library[2..]))
        && !call.names.iter().any(|name| lists::HTTP_CLIENTS.has(name))
    {
        return Some((method, format!("{base}{}", text(0))));
    }
    if !call.names.iter().any(|name| lists::HTTP_CLIENTS.has(name)) && !text(0).starts_with("http") && !is_session() {
        return None;
    }
    if http::is_method(text(0)) {
        return Some((text(0), text(1).to_owned()));
    }
    // urllib posts whatever it is given to send.
    let implied = if matches!(name, "request" | "urlopen") && field("data").is_some() { "post" } else { name };
    let url = match field("hostname").or(field("host")) {
        Some(host) => format!("{host}/{}", field("path").unwrap_or_default()),
        None => field("url").unwrap_or(text(0)).to_owned(),
    };
    Some((field("method").unwrap_or(implied), url))
}
