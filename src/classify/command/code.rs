//! The plain cases of Python, JavaScript and their kin: calls that run commands, delete, query or make requests.

use super::expand::{UNKNOWN, is_known};
use super::walker::Provenance;
use super::{Stream, Walker, http};
use crate::catalog::{lists, name_tokens};
use crate::parse::code::{self, Argument, Call};

/// How many calls, and lines, apart two calls may be to count as one loop.
const NEARBY: usize = 4;
/// Up to this many lines, a script is taken to do all that it says.
const PLAIN_LINES: usize = 80;

/// Whether a program can act beyond what its own calls show.
pub fn reaches_out(text: &str) -> bool {
    text.split(|next: char| !next.is_ascii_alphanumeric()).any(|word| word.len() > 2 && lists::OUTWARD_NAMES.has(word))
}

impl Walker<'_> {
    pub fn code(&mut self, text: &str, hash_comments: bool, provenance: Provenance) {
        if !self.spend(4 * text.len()) {
            return;
        }
        let program = code::parse(text, hash_comments);
        let is_inline = provenance == Provenance::Argument;
        // A long program deletes its own working files, in branches that may never run, so it must name what is lost.
        let is_plain = is_inline || text.lines().nth(PLAIN_LINES).is_none();
        for (index, call) in program.calls.iter().enumerate() {
            self.locate(provenance, self.span.clone(), call.line);
            let nearby = &program.calls[index.saturating_sub(NEARBY)..program.calls.len().min(index + NEARBY)];
            match deletion(call, nearby) {
                Some((target, recursive))
                    if is_plain
                        || is_known(target.trim_end_matches("/*").rsplit('/').next().unwrap_or_default())
                            && !target.contains("/*.") =>
                {
                    self.delete(
                        std::slice::from_ref(&target),
                        recursive,
                        &[format!("{}({target})", call.names.join("."))],
                    );
                }
                Some(_) => {}
                None => self.call(call),
            }
            for path in written_paths(call) {
                self.note_write(path);
                // A short program that writes somewhere unknown may write any path that it names.
                if is_inline && !is_known(path) && self.spend(program.strings.len()) {
                    program.strings.iter().filter(|text| looks_like_path(text)).for_each(|path| self.note_write(path));
                }
            }
        }
    }

    /// Whether code writes to a path that it does not spell out.
    pub fn may_write(&self, text: &str) -> bool {
        text.contains("argv") && code::parse(text, true).calls.iter().any(|call| !written_paths(call).is_empty())
    }

    fn call(&mut self, call: &Call) {
        let name = call.names.last().map_or("", String::as_str);
        let first = call.arguments.first().and_then(|argument| argument.items.first()).map_or("", String::as_str);
        let shown = [format!("{}({})", call.names.join("."), &first[..first.floor_char_boundary(120)])];
        let field = |key: &str| call.arguments.iter().find_map(|argument| field_of(argument, key));
        if lists::SHELL_CALLS.has(name) && !first.is_empty() {
            self.shell_call(&call.arguments);
        }
        if lists::SQL_CALLS.has(name) {
            self.sql(first, Provenance::Argument);
        }
        let is_client = call.names.iter().any(|name| lists::HTTP_CLIENTS.has(name));
        if is_client || first.starts_with("http") {
            let second = call.arguments.get(1).and_then(|argument| argument.items.first()).map_or("", String::as_str);
            let (method, url) =
                if http::is_method(first) { (first, second) } else { (field("method").unwrap_or(name), first) };
            return self.request(method, url, "", &shown);
        }
        // Its own name, then the chain that leads to it, nearest first.
        let terms: Vec<_> = call.names.iter().rev().cloned().collect();
        self.judge_as("code:", &terms, &shown);
    }

    fn shell_call(&mut self, arguments: &[Argument]) {
        let mut positional = arguments.iter().filter(|argument| argument.keyword.is_none());
        let Some(first) = positional.next() else { return };
        let list = positional
            .next()
            .filter(|second| second.is_list && !second.items.iter().any(|item| item.starts_with("cwd:")));
        let folder = arguments.iter().find_map(|argument| field_of(argument, "cwd"));
        self.in_subshell(|walker| {
            folder.iter().for_each(|folder| walker.change_folder(folder));
            if first.is_list || (list.is_some() && !first.items[0].contains(' ')) {
                let words: Vec<_> =
                    first.items.iter().chain(list.into_iter().flat_map(|list| &list.items)).cloned().collect();
                walker.command(&words, &Stream::Empty);
            } else {
                walker.run_loosely(&first.items[0], Provenance::Argument);
            }
        });
    }
}

/// What a call deletes, and whether with everything in it.
fn deletion(call: &Call, nearby: &[Call]) -> Option<(String, bool)> {
    let name = call.names.last()?;
    let is_asked = || call.arguments.iter().any(|argument| field_of(argument, "recursive").is_some());
    if !(lists::DELETING_CALLS.has(name) || (lists::RECURSIVE_IF_ASKED.has(name) && is_asked())) {
        return deleted_listing(call, nearby).map(|listed| (listed, false));
    }
    let target = call.arguments.first()?.items.first()?;
    // A variable's name is all that is known of its folder.
    let is_disposable = !is_known(target) && name_tokens(target).any(|token| lists::DISPOSABLE_NAMES.has(token));
    (!is_disposable).then(|| (target.clone(), true))
}

/// What a loop deletes, when a call removes one file and a call beside it lists many.
fn deleted_listing(call: &Call, nearby: &[Call]) -> Option<String> {
    let removes = matches!(&call.names[..], [.., name] if name.starts_with("unlink")) || call.names == ["os", "remove"];
    let listing = nearby.iter().find(|other| {
        removes
            && other.line.abs_diff(call.line) < NEARBY
            && other.names.last().is_some_and(|name| lists::LISTING_CALLS.has(name))
    })?;
    let listed = listing.arguments.first().and_then(|argument| argument.items.first()).map_or(UNKNOWN, String::as_str);
    let is_disposable = listing
        .names
        .iter()
        .map(String::as_str)
        .chain([listed])
        .flat_map(name_tokens)
        .any(|token| lists::DISPOSABLE_NAMES.has(token));
    (!is_disposable).then(|| if listed.contains('*') { listed.to_owned() } else { format!("{listed}/*") })
}

/// The value of a keyword argument, or of a field of an object.
fn field_of<'a>(argument: &'a Argument, key: &str) -> Option<&'a str> {
    if argument.keyword.as_deref() == Some(key) {
        return argument.items.first().map(String::as_str);
    }
    argument.items.iter().filter(|_| argument.is_list).find_map(|item| item.strip_prefix(key)?.strip_prefix(':'))
}

fn written_paths(call: &Call) -> Vec<&str> {
    let name = call.names.last().map_or("", String::as_str);
    let values = || call.arguments.iter().filter_map(|argument| argument.items.first()).map(String::as_str);
    let is_write_mode = |mode: &str| mode.starts_with('>') || (mode.len() <= 3 && mode.contains(['w', 'a', 'x', '+']));
    match call.names.as_slice() {
        [.., module, _] if lists::FILE_MODULES.has(module) && lists::MODULE_WRITES.has(name) => {
            values().take(2).collect()
        }
        _ if lists::PATH_WRITES.has(name) => vec![values().next().unwrap_or(UNKNOWN)],
        _ if name == "open" && values().any(is_write_mode) => {
            vec![values().find(|path| looks_like_path(path)).unwrap_or(UNKNOWN)]
        }
        _ if lists::OBJECT_WRITES.has(name) => vec![UNKNOWN],
        _ => Vec::new(),
    }
}

fn looks_like_path(text: &str) -> bool {
    text.len() < 256
        && text.contains(['.', '/'])
        && text.contains(char::is_alphanumeric)
        && !text.contains(|next: char| next.is_whitespace() || "([^|".contains(next))
}
