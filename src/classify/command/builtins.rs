//! The commands that change the shell's state, or whose output can be worked out.

use std::rc::Rc;

use super::arguments::Arguments;
use super::expand::{ELEMENT_BREAK, UNKNOWN, is_known};
use super::housekeeping::MADE_TEMP;
use super::variables::Flags;
use super::walker::{Provenance, concatenate};
use super::{Stream, Walker, paths};
use crate::catalog::{Args, lists};

/// How many lines of input to `read` are looked at.
const READ_LINES: usize = 64;

impl Walker<'_> {
    /// The output, if `name` is a builtin that takes the whole call.
    pub fn builtin(&mut self, name: &str, arguments: &[String], input: &Stream) -> Option<Stream> {
        let mut operands = arguments.iter().filter(|word| word.len() == 1 || !word.starts_with('-'));
        let are_arguments_sure = !self.uncertain || self.is_sure_in_function;
        match name {
            "cd" | "pushd" | "chdir" | "set-location" | "push-location" => {
                if name.starts_with("push") && self.spend(8 * self.shell.pushed.len()) {
                    Rc::make_mut(&mut self.shell.pushed).push(self.shell.cwd.clone());
                }
                self.change_folder(operands.find(|word| *word != "/d").map_or("~", String::as_str));
            }
            "popd" | "pop-location" => {
                self.spend(8 * self.shell.pushed.len());
                let folder = Rc::make_mut(&mut self.shell.pushed).pop().unwrap_or_else(|| self.shell.cwd.clone());
                self.shell.previous_cwd = std::mem::replace(&mut self.shell.cwd, folder);
            }
            "eval" => {
                let output = self.run_text(&arguments.join(" "), Provenance::Argument, input);
                if arguments.iter().any(|word| word.starts_with('$') || word.contains("$(")) {
                    self.note_unread_settings();
                }
                return Some(output);
            }
            "trap" => {
                let text = operands.next()?;
                self.traps.push((text.clone(), self.span.clone(), self.chain.clone()));
                // The script goes on after this one, with what it has set.
                if text.contains('=') && operands.any(|signal| signal == "ERR") {
                    self.doubt_flags(Flags::All);
                }
            }
            "printf" if arguments.first().is_some_and(|first| first == "-v") => {
                let [_, name, format, values @ ..] = arguments else { return None };
                self.forget(name);
                // Its formats are read roughly, so the text may only add to what is found.
                self.guessed = true;
                self.set(name, vec![printf(format, values.iter().map(String::as_str)), format!("${{{name}}}")]);
            }
            "alias" => {
                for (name, text) in arguments.iter().filter_map(|word| word.split_once('=')) {
                    let body = crate::parse::shell::parse(&format!("{text} \"$@\""), false).tree;
                    self.define(name, body.into(), Provenance::Argument);
                }
            }
            "shift" => {
                let count = operands.next().map_or(Some(1), |count| count.parse().ok());
                self.shell.arguments = match count.filter(|_| are_arguments_sure && !self.looping) {
                    Some(count) => self.shell.arguments.shifted(count),
                    None => self.shell.arguments.tails(),
                };
                self.spend(
                    self.shell.arguments.lists().iter().flatten().flat_map(|it| &**it).map(|it| it.len() + 24).sum(),
                );
            }
            // Sums are not worked out, so whatever one may change is no longer known.
            "let" => {
                let changes = |sum: &&String| {
                    sum.contains("++") || sum.contains("--") || sum.split("==").any(|part| part.contains('='))
                };
                let names = arguments
                    .iter()
                    .filter(changes)
                    .flat_map(|sum| sum.split(|next: char| !next.is_ascii_alphanumeric() && next != '_'));
                names
                    .filter(|name| name.starts_with(|first: char| !first.is_ascii_digit()))
                    .for_each(|name| self.set(name, Vec::new()));
            }
            "set" if arguments.first().is_some_and(|first| first == "--") => {
                let new = Arguments::from(&arguments[1..]);
                self.shell.arguments = if are_arguments_sure { new } else { new.or(&self.shell.arguments) };
            }
            "getopts" if self.shell.arguments.sure() == Some(&["-h".to_owned()]) => {
                self.set(operands.nth(1)?, vec!["h".to_owned()]);
            }
            "unset" if arguments.first().is_some_and(|first| first == "-f") => {
                self.doubt_functions(|name| arguments.iter().any(|it| it == name));
            }
            "read" => self.read_line(&operands.collect::<Vec<_>>(), arguments, input),
            "mapfile" | "readarray" | "getopts" | "unset" => operands.for_each(|variable| self.forget(variable)),
            _ => return None,
        }
        Some(Stream::Empty)
    }

    /// Each line may be the one that is read. Its last variable takes what the others leave.
    fn read_line(&mut self, variables: &[&String], arguments: &[String], input: &Stream) {
        let text = if let Stream::Text(text) = input { &**text } else { "" };
        let separators = self.sure_values("IFS").map_or(" \t".to_owned(), |values| values[0].chars().take(8).collect());
        // Other options take values, which stand among the variables.
        let is_plain = arguments.iter().all(|word| !word.starts_with('-') || word == "-r");
        let count = if is_plain { variables.len() } else { 1 };
        let field = |line: &str, at: usize| {
            let line = if separators.contains(' ') {
                line.split_whitespace().collect::<Vec<_>>().join(" ")
            } else {
                line.into()
            };
            line.splitn(count, |next| separators.contains(next)).nth(at.min(count - 1)).map(str::to_owned)
        };
        let is_an_array = arguments.iter().any(|word| matches!(&**word, "-a" | "-ra"));
        let as_value = |text: String| {
            if is_an_array { text.replace(|it| separators.contains(it), &ELEMENT_BREAK.to_string()) } else { text }
        };
        // No branch is ruled out by what is read.
        self.guessed = true;
        for (at, variable) in variables.iter().enumerate() {
            if !self.spend(text.len()) {
                return;
            }
            let lines = text.lines().take(READ_LINES);
            let values =
                lines.map(|line| field(line, at).map_or_else(|| format!("${{{variable}}}"), as_value)).collect();
            self.set(variable, values);
        }
    }

    /// The variable's value is no longer known. Its name may not be either.
    fn forget(&mut self, name: &str) {
        if is_known(name) { self.set(name, Vec::new()) } else { self.note_unread_settings() }
    }

    pub fn change_folder(&mut self, folder: &str) {
        let folder = if folder == "-" { self.shell.previous_cwd.clone() } else { self.resolve(folder).into() };
        self.spend(folder.len());
        self.shell.previous_cwd = std::mem::replace(&mut self.shell.cwd, folder);
    }

    /// What a listed program prints.
    pub fn output_of(&mut self, name: &str, args: &Args, input: &Stream) -> Stream {
        let text = |text: &str| Stream::Text(text.into());
        let first = args.operand(0).unwrap_or_default();
        match name {
            "echo" | "write-output" => {
                let words: Vec<_> = args
                    .words
                    .iter()
                    .map(String::as_str)
                    .skip_while(|word| matches!(*word, "-e" | "-n" | "-ne"))
                    .collect();
                text(&words.join(" ").replace("\\n", "\n"))
            }
            "printf" => text(&printf(first, args.operands_from(1))),
            "pwd" | "get-location" => text(&self.shell.cwd),
            "dirname" | "split-path" => text(paths::parent(first)),
            "basename" if is_known(first) => text(paths::file_name(first)),
            "realpath" | "readlink" | "resolve-path" => text(&self.resolve(first)),
            "join-path" => text(&args.operands_from(0).collect::<Vec<_>>().join("/")),
            "which" | "command" => text(first),
            "mktemp" | "new-temporaryfile" => {
                text(&format!("{MADE_TEMP}{}{}", self.span.start, self.chain.last().map_or(0, |hop| hop.line)))
            }
            "git" if args.has("--show-toplevel") => text(&self.root),
            "git" if first == "remote" => {
                self.note_remote(args);
                Stream::Unknown
            }
            "git" if first == "clone" => {
                self.note_remote(args);
                args.operands_from(2).last().inspect(|folder| self.note_folder(folder, true));
                Stream::Unknown
            }
            "git" if first == "ls-files" => Stream::Text(listing(args.operands_from(1), "").into()),
            "ls" if args.has("-d") => Stream::Text(listing(args.operands_from(0), "").into()),
            "ls" => Stream::Text(listing(args.operands_from(0), "/*").into()),
            "get-childitem" | "gci" | "dir" => {
                let names = args.values("-filter -include").flat_map(|names| names.split(','));
                let mut folders: Vec<_> = args.operands_from(0).chain(args.values("-path -literalpath")).collect();
                folders.extend(folders.is_empty().then_some("."));
                let found: Vec<_> = names.map(|name| format!("{}/**/{name}", folders[0])).collect();
                text(&if found.is_empty() { listing(folders.into_iter(), "/*") } else { found.join("\n") })
            }
            "base64" | "xxd" | "openssl" if args.has("-d -D --decode -r") => Stream::Decoded,
            "tee" => {
                args.operands_from(0).for_each(|path| self.store(path, input.clone(), args.has("-a")));
                input.clone()
            }
            _ if lists::FILE_PRINTERS.has(name) && !args.operands.is_empty() => {
                let files = args
                    .operands_from(0)
                    .map(|path| if path == "-" { input.clone() } else { Stream::File(path.to_owned()) });
                concatenate(files.collect())
            }
            _ if (lists::FILE_PRINTERS.has(name) || lists::FILTERS.has(name)) && *input != Stream::Empty => {
                input.clone()
            }
            // A query's template is filled in on its way to a client.
            "sed" if args.words.last().is_some_and(|last| paths::extension(last) == "sql") => {
                let files = args.operands_from(0).filter(|word| paths::extension(word) == "sql");
                concatenate(files.map(|path| Stream::File(path.to_owned())).collect())
            }
            "mkdir" => {
                // With `-p` the folder may be there already, and only the disk can tell.
                for folder in args.operands_from(0) {
                    self.note_folder(folder, !args.has("-p --parents") || is_known(&self.resolve(folder)));
                }
                Stream::Empty
            }
            "true" | ":" | "test" | "[" | "set" | "sleep" => Stream::Empty,
            _ => Stream::Unknown,
        }
    }
}

/// A wildcard for what a listing of `paths` would name.
fn listing<'a>(paths: impl Iterator<Item = &'a str>, within: &str) -> String {
    let lines: Vec<_> =
        paths.map(|path| if path.contains('*') { path.to_owned() } else { [path, within].concat() }).collect();
    if lines.is_empty() { "*".to_owned() } else { lines.join("\n") }
}

fn printf<'a>(format: &str, mut values: impl Iterator<Item = &'a str>) -> String {
    let format = format.replace("\\n", "\n");
    let mut pieces = format.split('%');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        text.extend([values.next().unwrap_or(UNKNOWN), piece.get(1..).unwrap_or_default()]);
    }
    values.fold(text, |text, value| text + value + "\n")
}
