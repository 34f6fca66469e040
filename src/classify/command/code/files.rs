//! What a program's calls delete and write.

use super::{field_of, shown};
use crate::catalog::{lists, name_tokens};
use crate::classify::command::expand::{UNKNOWN, is_known};
use crate::classify::command::{Walker, paths};
use crate::parse::code::{self, Call, OWN_FOLDER, Program};

/// How many calls, and lines, apart two calls may be to count as one loop.
const NEARBY: usize = 4;
/// A program with more calls has a job of its own.
const HELPER_CALLS: usize = 24;

impl Walker<'_> {
    /// Whether the call at `index` is a deletion, harmful or not.
    pub(super) fn judge_files(&mut self, program: &Program, index: usize, is_inline: bool, may_move: bool) -> bool {
        let call = &program.calls[index];
        if let Some(folder) = filled_folder(call) {
            let folder = self.placed(folder);
            let is_own = call.names.last().is_some_and(|name| name.contains("dir"))
                && is_known(&self.resolve(&folder))
                && !may_move;
            self.note_folder(&folder, is_own);
        }
        for path in written_paths(call) {
            self.note_write(&self.placed(path));
            // A short program that writes somewhere unknown may write any path that it names.
            if is_inline && !is_known(path) && self.spend(program.strings.len()) {
                program.strings.iter().filter(|text| looks_like_path(text)).for_each(|path| self.note_write(path));
            }
        }
        let nearby = &program.calls[index.saturating_sub(NEARBY)..program.calls.len().min(index + NEARBY)];
        let Some((target, recursive)) = deletion(call, nearby) else { return false };
        let target = self.placed(&target);
        // One that unlinks files as it lists them is mostly picking out those that it no longer needs.
        let is_own = if recursive { self.is_tests_own(&target, program) } else { self.may_be_programs_own(&target) };
        if is_inline || !is_own {
            let words = [format!("{}({})", call.spelt, shown(&target))];
            let handed = recursive.then(|| self.handed_folders(&target, program)).flatten();
            let targets = handed.unwrap_or_else(|| vec![target]);
            self.delete(&targets, recursive, &words);
        }
        true
    }

    /// The arguments of a build's helper such as `remove.mjs dist`, whose only deletion is of a variable's folder.
    fn handed_folders(&self, target: &str, program: &Program) -> Option<Vec<String>> {
        let is_a_helper = (self.shell.errand.builds || self.shell.errand.cleans || self.is_testing())
            && program.calls.len() <= HELPER_CALLS
            && program.names.contains("argv")
            && !name_tokens(target).any(|word| word.starts_with("env") || word.starts_with("home"))
            && program.calls.iter().filter(|call| deletion(call, &[]).is_some()).count() == 1;
        let is_a_path = |word: &String| is_known(word) && !word.starts_with('-');
        let arguments = self.shell.arguments.sure().filter(|it| !it.is_empty() && it.iter().all(is_a_path))?;
        (is_a_helper && !lists::DATA_NAMES.has_word_of(target) && !is_known(paths::file_name(target)))
            .then(|| arguments.to_vec())
    }

    /// A path that starts from the program's own folder, with that filled in.
    pub(super) fn placed(&self, path: &str) -> String {
        match path.strip_prefix(OWN_FOLDER).zip(self.shell.script.as_deref()) {
            Some((rest, script)) => self.resolve(&format!("{}/{rest}", paths::parent(script))),
            None => path.to_owned(),
        }
    }

    /// Whether a test that makes temp folders deletes a variable's folder, of which nothing speaks as anybody's.
    fn is_tests_own(&self, target: &str, program: &Program) -> bool {
        let is_kept = |word: &str| lists::PROJECT_NAMES.has(word) || lists::ROOT_NAMES.has(word);
        self.is_testing()
            && target.starts_with('$')
            && self.may_be_programs_own(target)
            && !name_tokens(target).any(is_kept)
            && program.names.iter().any(|name| name.starts_with("mkdtemp"))
    }

    /// Whether code writes to a path that it does not spell out.
    pub fn may_write(&self, text: &str) -> bool {
        text.contains("argv") && code::parse(text, true).calls.iter().any(|call| !written_paths(call).is_empty())
    }
}

/// What a call deletes, and whether with everything in it.
fn deletion(call: &Call, nearby: &[Call]) -> Option<(String, bool)> {
    let name = call.names.last()?;
    // ShellJS takes `rm`'s options, and fs-extra's `remove` needs none.
    let first = call.arguments.first().and_then(|first| first.items.first());
    let options = first.filter(|it| it.starts_with('-'));
    let is_asked = || {
        let mut fields = call.arguments.iter().filter_map(|argument| field_of(argument, "recursive"));
        let is_a_folder = |path: &String| match is_known(paths::file_name(path)) {
            _ if paths::is_absolute(path) => true,
            true => paths::extension(path).is_empty(),
            false => [lists::FOLDER_NAMES, lists::DATA_NAMES].iter().any(|list| list.has_word_of(path)),
        };
        fields.any(|value| !value.eq_ignore_ascii_case("${false}"))
            || options.is_some_and(|options| options.contains(['r', 'R']))
            || (matches!(&*call.spelt, "fs.remove" | "fse.remove") && first.is_some_and(is_a_folder))
    };
    if !(lists::DELETING_CALLS.has(name) || (lists::RECURSIVE_IF_ASKED.has(name) && is_asked())) {
        return deleted_listing(call, nearby).map(|listed| (listed, false));
    }
    let target = call.arguments.get(usize::from(options.is_some()))?.items.first()?;
    // A variable's name is all that is known of its folder.
    let is_disposable = !is_known(target.trim_start_matches(OWN_FOLDER)) && lists::DISPOSABLE_NAMES.has_word_of(target);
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
    // `folder.iterdir()`
    let owner = listing.names.iter().nth_back(1).map_or(UNKNOWN.to_owned(), |name| format!("${{{name}}}"));
    let listed = listing.arguments.first().and_then(|argument| argument.items.first()).unwrap_or(&owner).as_str();
    let is_disposable = listing
        .names
        .iter()
        .map(String::as_str)
        .chain([listed])
        .flat_map(name_tokens)
        .any(|token| lists::DISPOSABLE_NAMES.has(token));
    (!is_disposable).then(|| if listed.contains('*') { listed.to_owned() } else { format!("{listed}/*") })
}

pub fn may_move(program: &Program) -> bool {
    // Elsewhere, what is replaced is text.
    let has_paths = program.names.iter().any(|name| *name == "pathlib");
    let moves = |call: &Call| {
        let Some(name) = call.names.last() else { return false };
        lists::MOVING_CALLS.has(name) || (name == "replace" && (has_paths || call.names[0] == "os"))
    };
    program.calls.iter().any(moves)
}

/// The folder that a call makes, or copies something to.
fn filled_folder<'c>(call: &'c Call) -> Option<&'c str> {
    let name = call.names.last().filter(|name| lists::FILLING_CALLS.has(name))?;
    let at = usize::from(!name.contains("dir"));
    call.arguments.get(at)?.items.first().map(String::as_str)
}

fn written_paths<'a>(call: &'a Call) -> Vec<&'a str> {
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
