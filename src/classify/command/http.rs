//! HTTP requests, by their method, host and path.

use super::walker::{Machine, Provenance};
use super::{Stream, Walker, paths};
use crate::catalog::{Fit, Runs, Wrapper, lists, name_tokens};

/// The first three only read.
const METHODS: [&str; 7] = ["get", "head", "options", "post", "put", "patch", "delete"];
/// How many words of a URL or a mutation are looked at.
const TERMS: usize = 64;

/// The host and port of a URL, with or without its scheme.
pub fn host_of(url: &str) -> &str {
    let address = url.split_once("://").map_or(url, |(_, address)| address);
    let authority = address.split(['/', '?']).next().unwrap_or_default();
    authority.rsplit('@').next().unwrap_or_default()
}

/// Whether a URL leads to this machine.
pub fn is_local(url: &str) -> bool {
    let host = host_of(url);
    let name = if host.starts_with('[') { host.split_inclusive(']').next() } else { host.split(':').next() };
    let name = name.unwrap_or_default();
    host.starts_with(':')
        || (host.starts_with('$') && name_tokens(host).any(|token| token.eq_ignore_ascii_case("local")))
        || lists::LOCAL_HOSTS.has(name)
        || name.parse().is_ok_and(|ip: std::net::Ipv4Addr| ip.is_loopback())
}

pub fn is_method(word: &str) -> bool {
    METHODS.iter().any(|method| method.eq_ignore_ascii_case(word))
}

/// The first field that a GraphQL mutation calls, without its alias.
fn mutation_name(body: &str) -> Option<&str> {
    let (at, keyword) = body
        .match_indices("mutation")
        .find(|(at, keyword)| body[at + keyword.len()..].starts_with([' ', '(', '{', '\n', '\\']))?;
    body[at + keyword.len()..].split_once('{')?.1.split(['(', '{']).next()?.rsplit(':').next()
}

/// What a body's first field asks for, as in `{"type": "DeployStack"}`. A `type` of one word is a kind of thing.
fn action_name(body: &str) -> Option<&str> {
    let mut words =
        body.split(|next: char| !next.is_ascii_alphanumeric() && !"_-".contains(next)).filter(|word| !word.is_empty());
    let (key, value) = (words.next()?, words.next()?);
    (lists::ACTION_KEYS.has(key) && (key != "type" || name_tokens(value).count() > 1)).then_some(value)
}

/// Some databases take a statement as the whole body, and others as a field of it.
fn statement_in(url: &str, body: &str) -> Option<String> {
    if body.starts_with(|first: char| first.is_ascii_uppercase()) {
        return (!body.contains('=')).then(|| body.to_owned());
    }
    let json: serde_json::Value = serde_json::from_str(body).ok().filter(|_| lists::SQL_PATHS.has_word_of(url))?;
    let (_, text) = json.as_object()?.iter().find(|(key, _)| lists::SQL_FIELDS.has(key))?;
    text.as_str().map(str::to_owned)
}

impl Walker<'_> {
    /// In an entry for an HTTP client, `inline` lists the options that send a body and `file` those that upload.
    pub fn http_client(&mut self, fit: &Fit<Wrapper>, words: &[String]) {
        let (wrapper, args) = (fit.entry, &fit.args);
        // Each of curl's requests has options of its own.
        let is_next = |word: &String| matches!(&**word, "--next" | "-:");
        if args.words.iter().any(is_next) {
            for request in args.words.split(is_next) {
                self.command(&[&words[..1], request].concat(), &Stream::Unknown);
            }
            return;
        }
        let mut operands: Vec<_> = args.operands_from(fit.taken).chain(args.values("--url -uri")).collect();
        let mut method = args.values("-X --request --method").last();
        let mut body: Vec<_> = args.values(wrapper.inline.get()).collect();
        let overrides = args.values("-H --header").filter_map(|header| header.split_once(':'));
        method = overrides
            .filter(|(name, _)| name.eq_ignore_ascii_case("x-http-method-override"))
            .map(|(_, method)| method.trim())
            .last()
            .or(method);
        if wrapper.runs == Runs::Httpie {
            method = operands.first().is_some_and(|first| is_method(first)).then(|| operands.remove(0));
            body.extend(
                operands
                    .split_off(operands.len().min(1))
                    .into_iter()
                    .filter(|item| item.contains('=') && !item.contains("==")),
            );
        }
        let implied = match () {
            () if args.has("-G --get") => "get",
            () if args.has(wrapper.file.get()) => "put",
            () if !body.is_empty() => "post",
            () => "get",
        };
        if wrapper.runs == Runs::Api {
            operands.truncate(1);
        }
        // With a real URL among them, the other operands are values of options that the entry does not list.
        let has_scheme = operands.iter().any(|url| url.contains("://"));
        operands.retain(|url| !has_scheme || url.contains("://") || url.starts_with('$'));
        for url in operands {
            let url = if wrapper.runs == Runs::Api { &format!("{}/{url}", paths::file_name(&words[0])) } else { url };
            self.request(method.unwrap_or(implied), url, &body.join("\n"), words);
        }
    }

    pub fn request(&mut self, method: &str, url: &str, body: &str, words: &[String]) {
        if (is_local(url) && self.shell.machine != Machine::Remote) || lists::ECHO_HOSTS.has(host_of(url)) {
            return;
        }
        self.doubts += usize::from(METHODS[3..].iter().any(|sending| sending.eq_ignore_ascii_case(method)));
        let path = url.split('?').next().unwrap_or(url);
        // To log out loses nothing.
        if method.eq_ignore_ascii_case("delete") && ["/session", "/logout"].iter().any(|end| path.ends_with(end)) {
            return;
        }
        let mutation = mutation_name(body);
        let action = action_name(body).into_iter().flat_map(name_tokens);
        let method = body.split(['&', '\n']).find_map(|field| field.strip_prefix("_method=")).unwrap_or(method);
        // A chat service's address is a secret, so it is kept in a variable and only the body tells.
        let is_chat = url.starts_with('$')
            && !url.contains('/')
            && matches!(name_tokens(body).next(), Some("text" | "content" | "blocks"));
        let chat = (is_chat || goes_public(body)).then_some("message");
        let terms =
            std::iter::once(method).chain(name_tokens(mutation.unwrap_or(path))).chain(chat).chain(action).take(TERMS);
        if !self.judge_as("http:", &terms.map(str::to_owned).collect::<Vec<_>>(), words) {
            let statement = statement_in(url, body);
            statement.iter().for_each(|text| self.sql(text, Provenance::Argument));
            let is_unread = statement.is_none_or(|text| text.trim_start().starts_with(['$', '<', '{']));
            if is_unread && path.ends_with("/database/query") && method.eq_ignore_ascii_case("post") {
                self.feed(Runs::Sql, &Stream::Unknown, words);
            }
            let started = path.strip_suffix("/dispatches").and_then(|path| path.rsplit_once("/actions/workflows/"));
            if let Some((_, workflow)) = started.filter(|_| method.eq_ignore_ascii_case("post")) {
                self.in_subshell(|walker| walker.start_workflow(workflow, true));
            }
        }
    }
}

/// Whether a body asks a blog to show what it holds.
fn goes_public(body: &str) -> bool {
    let tokens = || name_tokens(body);
    let mut pairs = tokens().zip(tokens().skip(1));
    pairs.any(|pair| matches!(pair, ("published", "true") | ("status", "publish" | "published")))
        && !tokens().any(|token| token == "query")
}
