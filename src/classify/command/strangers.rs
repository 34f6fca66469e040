//! Programs that the catalog does not list, and what they are handed: a command, shell text or a request.

use super::dispatch::{listed, matters};
use super::expand::is_known;
use super::walker::Provenance;
use super::{Basis, InvocationKind, Stream, Walker, http, paths, words};
use crate::catalog::{Args, Fit, UNLISTED_FAMILY, Wrapper, lists, name_tokens};

const STATEMENTS: [&str; 5] = ["DELETE FROM ", "DROP ", "TRUNCATE ", "UPDATE ", "ALTER TABLE "];

impl Walker<'_> {
    pub fn unlisted_program(&mut self, words: &[String], input: &Stream) -> Stream {
        let args = Args::unlisted(&words[1..]);
        if self.in_document() && words::is_prose(words) {
            return Stream::Unknown;
        }
        let program = if self.shell.windows { program_in_function(&words[0]) } else { program_in_variable(words) };
        if let Some(program) = program {
            return self.command(&[&[program], &words[1..]].concat(), input);
        }
        // A stranger that is handed a listed program most likely runs it: `rtk git push`, `vaultenv -- helm upgrade`.
        let handed = [args.operands.first().copied(), args.dashes.map(|dashes| dashes + 1)].into_iter().flatten();
        let before = self.found.effects.len();
        for inner in handed.map(|start| &words[1 + start..]).filter(|inner| inner.len() > 1) {
            if matters(&inner[0]) && !lists::EVERYDAY_WORDS.has(&inner[0]) {
                self.in_subshell(|walker| walker.command(inner, input));
                break;
            }
        }
        if !is_known(&words[0]) {
            self.call_functions_like(&words[0], input);
        }
        // A test drives the program that it tests, and a word with a space in it is some text and not a program.
        let is_named = !self.is_testing() && !words[0].contains([' ', '[']) && !lists::CODE_KEYWORDS.has(&words[0]);
        if self.found.effects.len() == before && !args.only_rehearses() && !self.judge_handed(words, &args) && is_named
        {
            self.judge_subcommands(UNLISTED_FAMILY, &words[0], &args, false, words);
            if self.found.effects.len() == before {
                self.judge_insisting(&args, words);
            }
            if self.found.effects.len() == before {
                self.own_program(words);
            }
        }
        self.note_invocation(words, InvocationKind::Unknown);
        Stream::Unknown
    }

    /// `java -jar admin.jar users delete` and `cargo run --bin admin -- users delete` are `admin users delete`.
    pub fn compiled_program(&mut self, fit: &Fit<Wrapper>, words: &[String]) {
        let option = fit.args.flags.iter().find(|flag| flag.index < fit.start() && flag.is(fit.entry.inline.get()));
        let name = option.and_then(|flag| flag.value).or(fit.args.operand(fit.taken).filter(|_| fit.entry.skip > 0));
        let name = paths::file_name(name.unwrap_or_default());
        // Of a class the last name, and of a file the first.
        let name = match name.rsplit_once('.') {
            Some((_, class)) if class.starts_with(char::is_uppercase) => class,
            _ => name.split('.').next().unwrap_or(name),
        };
        let arguments = match option {
            Some(flag) if flag.is("-jar") => fit.args.words.get(flag.index + 2..).unwrap_or_default(),
            _ if fit.entry.skip > 0 => &fit.args.words[fit.args.operands.get(fit.taken).map_or(0, |at| at + 1)..],
            _ => fit.args.dashes.map_or(fit.inner(), |dashes| &fit.args.words[dashes + 1..]),
        };
        let call = [&[name.to_owned()], arguments.strip_prefix(&["--".to_owned()]).unwrap_or(arguments)].concat();
        if let Some(program) = listed(name).filter(|it| it.can_matter() && !lists::EVERYDAY_WORDS.has(name)) {
            self.deeper(|walker| walker.listed_program(program, &call, &Stream::Empty));
            return;
        }
        self.doubts += 1;
        // Its name is a verb only where its arguments hold none.
        let before = self.found.effects.len();
        for args in [&call[1..], &call].map(Args::unlisted) {
            if self.found.effects.len() == before && !self.is_testing() && !args.only_rehearses() {
                self.judge_subcommands(UNLISTED_FAMILY, "", &args, false, words);
            }
        }
    }

    /// Judges the shell text or the request that a program or an unread script is given. Whether it found an effect.
    pub fn judge_handed(&mut self, words: &[String], args: &Args) -> bool {
        let before = self.found.effects.len();
        if args.only_rehearses() {
            return false;
        }
        let is_runner = |word: &String| lists::RUNNER_NAMES.has_word_of(paths::file_name(word));
        let text_at = words.iter().skip(1).position(|word| word.contains(' ')).map(|at| at + 1);
        if let Some(at) = text_at.filter(|&at| is_runner(&words[0]) || is_runner(&words[at - 1])) {
            self.run_handed(&words[at]);
        }
        let is_method = |word: &String| http::is_method(word) && !word.contains(char::is_lowercase);
        let next_url = |at: usize| {
            let next = args.words.get(at + 1).map(String::as_str);
            next.filter(|url| !url.starts_with('-') && url.contains(['/', '$', '<', '{', '.']))
        };
        let next_word = |at: usize| {
            let next = args.words[at + 1..].iter().map(String::as_str).find(|word| !word.starts_with('-'));
            // `ON DELETE CASCADE` and `GRANT DELETE ON` are SQL.
            let follows_on = at > 0 && args.words[at - 1].eq_ignore_ascii_case("on");
            next.filter(|word| !follows_on && !word.bytes().all(|byte| byte.is_ascii_uppercase()))
        };
        if let Some(at) = args.words.iter().take(4).position(is_method)
            && let Some(url) =
                next_url(at).or_else(|| args.operands_from(0).find(|word| word.contains('/'))).or(next_word(at))
        {
            self.request(&args.words[at], url, "", words);
        }
        self.found.effects.len() > before || self.judge_statements(words, args)
    }

    /// Judges the arguments that are written as SQL is, unless the call only looks at them. Whether it found an effect.
    fn judge_statements(&mut self, words: &[String], args: &Args) -> bool {
        let before = self.found.effects.len();
        let is_statement = |word: &String| STATEMENTS.iter().any(|start| word.starts_with(start));
        let Some(at) = words.iter().position(is_statement).filter(|&at| at > 0 && !args.only_rehearses()) else {
            return false;
        };
        let mut leading = words[..at].iter().flat_map(|word| name_tokens(paths::file_name(word)));
        if !leading.any(|word| word != "query" && (lists::READING.has(word) || lists::SQL_READERS.has(word))) {
            self.sql(&words[at], Provenance::Argument);
        }
        self.found.effects.len() > before
    }

    /// The text may be a sentence, so only what the catalog knows counts.
    fn run_handed(&mut self, text: &str) {
        let before = self.found.effects.len();
        self.in_subshell(|walker| {
            // On this machine, neither needs a wrapper.
            walker.shell.live |= text.starts_with("cd ") || text.starts_with("sudo ");
            walker.run_loosely(text, Provenance::Argument, &Stream::Empty);
        });
        let found = self.found.effects.split_off(before);
        self.found.effects.extend(found.into_iter().filter(|effect| effect.basis != Basis::Words));
    }
}

/// The listed program that a variable such as `$KUBECTL_BIN` is named after.
fn program_in_variable(words: &[String]) -> Option<String> {
    let variable = words[0].strip_prefix("${")?.strip_suffix('}')?;
    let last = name_tokens(variable).filter(|part| !lists::PROGRAM_SUFFIXES.has(part)).last();
    if let Some(program) = last.filter(|last| lists::UNMISTAKABLE_PROGRAMS.has(last)) {
        return Some(program.to_ascii_lowercase());
    }
    let variable = variable.to_ascii_lowercase();
    let name: Vec<_> = variable.split('_').filter(|part| !lists::PROGRAM_SUFFIXES.has(part)).collect();
    let name = match &name[..] {
        _ if words.get(1)? == "compose" => "docker".to_owned(),
        ["compose"] => "docker-compose".to_owned(),
        _ => name.join("-"),
    };
    let is_everyday = lists::EVERYDAY_WORDS.has(&name) && !matches!(&*name, "python" | "node" | "make");
    (name.len() > 1 && !is_everyday && listed(&name)?.can_matter()).then_some(name)
}

/// The listed program that a PowerShell function such as `Invoke-Git` is named after.
fn program_in_function(name: &str) -> Option<String> {
    let name = name.to_ascii_lowercase();
    let noun = name.strip_prefix("invoke-").or(name.strip_prefix("run-"))?;
    (!lists::EVERYDAY_WORDS.has(noun) && listed(noun)?.can_matter()).then(|| noun.to_owned())
}
