//! Programs that run, or read as code, what they are given.

use std::borrow::Cow;

use super::arguments::Arguments;
use super::dispatch::{listed, matters};
use super::expand::{UNKNOWN, is_known};
use super::scripts::{Language, has_script_extension, is_interpreter};
use super::walker::{Machine, Provenance, concatenate};
use super::words::{NAME_BYTES, names_live_system};
use super::{InvocationKind, Stream, Walker, paths};
use crate::catalog::{Args, Fit, Flag, Runs, Wrapper, lists};

/// How many lines of input to `xargs` are told apart.
const XARGS_ITEMS: usize = 32;
/// The options by which a wrapper chooses the settings that its command runs with.
const ENVIRONMENT_OPTIONS: &str = "-e --env --environment --env-file --config -f --file -p --project-name --context";

impl<'a> Fit<'a, Wrapper> {
    /// The index of the first word that belongs to what is run.
    pub fn start(&self) -> usize {
        let mut operands = self.args.operands.iter().copied().skip(self.taken + self.entry.skip);
        let first = operands.next().unwrap_or(self.args.words.len());
        // In `op run --unknown value -- command`, the dashes are surer than the count of operands.
        let after_option =
            first > 0 && self.args.words[first - 1].starts_with("--") && !self.args.words[first - 1].contains('=');
        match self.args.dashes {
            Some(dashes)
                if dashes == first + 1 && after_option && self.taken > 0 && self.entry.runs == Runs::Command =>
            {
                dashes + 1
            }
            _ => first,
        }
    }

    pub fn inner(&self) -> &'a [String] {
        &self.args.words[self.start()..]
    }

    /// The command of a container whose program is named by an option, and handed all that follows the image.
    fn with_entry_point(&self) -> Option<Vec<String>> {
        let image = *self.args.operands.get(self.taken).filter(|_| self.entry.container)?;
        let option = self.args.flags.iter().rfind(|flag| flag.index < image && flag.is("--entrypoint"))?;
        let program = shlex::split(option.value?)?;
        Some([&program, &self.args.words[image + 1..]].concat())
    }

    /// The values of the wrapper's own `options`, leaving out those of the command that it runs.
    pub fn own_values(&self, options: &str) -> Vec<&'a str> {
        let start = self.start();
        self.args
            .flags
            .iter()
            .filter(|flag| flag.index < start && flag.is(options))
            .filter_map(|flag| flag.value)
            .collect()
    }
}

impl Walker<'_> {
    pub fn wrapped(&mut self, fit: &Fit<Wrapper>, words: &[String], input: &Stream) -> Stream {
        self.in_new_process(|walker| {
            let wrapper = fit.entry;
            if wrapper.remote || (wrapper.container && walker.shell.machine == Machine::Local) {
                walker.shell.machine = if wrapper.remote { Machine::Remote } else { Machine::Container };
                let host = fit.args.operand(fit.taken).filter(|host| {
                    wrapper.skip > 0
                        && is_known(host)
                        && !host.contains('\n')
                        && !host.ends_with('@')
                        && host.parse::<u32>().is_err()
                        && (1..NAME_BYTES).contains(&host.len())
                });
                walker.shell.host = host.filter(|_| wrapper.remote).map(Into::into);
                (walker.shell.cwd, walker.shell.windows) = ("${PWD}".into(), false);
            }
            let is_runner = wrapper.runs.is_task_runner();
            let folders = if is_runner {
                fit.args.values(wrapper.chdir.get()).collect()
            } else {
                fit.own_values(wrapper.chdir.get())
            };
            folders.into_iter().for_each(|folder| walker.change_folder(folder));
            let packages = match &*words[0] {
                "pnpm" if !is_runner => fit.own_values("--filter -F"),
                "npm" | "npx" if !is_runner => fit.own_values("-w --workspace"),
                _ => Vec::new(),
            };
            if !packages.is_empty() {
                walker.enter_package(&packages);
            }
            if is_runner { walker.tasks(fit, words, input) } else { walker.unwrap(fit, words, input) }
        })
    }

    fn unwrap(&mut self, fit: &Fit<Wrapper>, words: &[String], input: &Stream) -> Stream {
        let args = &fit.args;
        match fit.entry.runs {
            Runs::Command | Runs::Text | Runs::Texts => {
                let before = self.found.effects.len();
                let output = self.run_inner(fit, words, input);
                // Most entry points end by running what they are handed, so that has been judged first.
                if let Some(command) = fit.with_entry_point().filter(|_| self.found.effects.len() == before) {
                    self.command(&command, input);
                }
                return output;
            }
            Runs::Xargs => return self.xargs(fit, input),
            Runs::Shell => return self.interpreter(Language::Shell, fit, words, input),
            Runs::Powershell => return self.interpreter(Language::PowerShell, fit, words, input),
            Runs::Cmd => return self.interpreter(Language::Cmd, fit, words, input),
            Runs::Expect => return self.interpreter(Language::Expect, fit, words, input),
            Runs::Python => return self.interpreter(Language::Python, fit, words, input),
            Runs::Javascript => return self.interpreter(Language::JavaScript, fit, words, input),
            _ => self.note_invocation(words, InvocationKind::Known),
        }
        match fit.entry.runs {
            Runs::Delete if is_taken_as_file(args, words) => self.delete_command(args, words, input),
            _ if args.only_rehearses() => {}
            Runs::Find => return self.find(words),
            Runs::Workflow => {
                args.operands_from(fit.taken).take(1).for_each(|name| self.start_workflow(name, args.has("-r --ref")))
            }
            Runs::Goals => fit.args.operands_from(fit.taken).for_each(|goal| self.judge_goal(goal, args, words)),
            Runs::Seed => self.seed(fit.entry.manifests.get()),
            Runs::Export => self.export_archive(fit, words),
            Runs::Awk => return self.awk(fit, input),
            Runs::Compiled => self.compiled_program(fit, words),
            Runs::Transfer => self.transfer(fit, words, input),
            Runs::Fd => return self.fd(args),
            Runs::Delete => self.delete_command(args, words, input),
            Runs::Sql | Runs::Mongo | Runs::Redis => self.database_client(fit, words, input),
            _ => self.http_client(fit, words),
        }
        Stream::Unknown
    }

    /// Any destination but `export`, the default, may be App Store Connect.
    fn export_archive(&mut self, fit: &Fit<Wrapper>, words: &[String]) {
        let Some((_, options)) = fit.args.values(fit.entry.file.get()).last().and_then(|path| self.read(path)) else {
            self.doubts += 1;
            return;
        };
        let mut destinations = options.split("<key>destination</key>").skip(1);
        if destinations.any(|value| !value.trim_start().starts_with("<string>export<")) {
            self.judge_word("export:", "upload", words);
        }
    }

    fn run_inner(&mut self, fit: &Fit<Wrapper>, words: &[String], input: &Stream) -> Stream {
        let texts = match fit.entry.runs {
            Runs::Command => fit.own_values(fit.entry.inline.get()),
            _ => fit.args.values(fit.entry.inline.get()).collect(),
        };
        let mut inner = Cow::Borrowed(fit.inner());
        if lists::DASHED_WRAPPERS.has(&words[0]) && inner.get(1).is_some_and(|word| word == "--") {
            inner.to_mut().remove(1);
        }
        let mut inner = &inner[..];
        // `doppler run --config prd` hands its command the settings of production.
        self.shell.live |= fit.own_values(ENVIRONMENT_OPTIONS).into_iter().any(names_live_system)
            || lists::LIVE_WRAPPERS.has(&words[0])
            || (fit.entry.container && fit.args.operand(fit.taken).is_some_and(names_live_system));
        while let Some((name, value)) =
            inner.first().and_then(|word| word.split_once('=')).filter(|_| fit.entry.runs == Runs::Command)
        {
            self.set(name, vec![value.to_owned()]);
            inner = &inner[1..];
        }
        let inner = inner.strip_prefix(&["--".to_owned()]).unwrap_or(inner);
        let texts = match fit.entry.runs {
            _ if !texts.is_empty() => texts,
            Runs::Texts => fit.args.operands_from(fit.taken).collect(),
            _ if inner.is_empty() => {
                self.note_invocation(words, InvocationKind::Known);
                // With no command, `ssh host` and `sudo -s` read one from their input.
                let reads_input = fit.entry.runs == Runs::Text || fit.args.has("-s -i");
                return if reads_input { self.run_stream(Language::Shell, input, words) } else { Stream::Unknown };
            }
            Runs::Text => {
                let language = if self.shell.windows { Language::PowerShell } else { Language::Shell };
                return self.run_code(language, &inner.join(" "), Provenance::Argument, input);
            }
            _ if inner[0].contains(' ') && lists::SHELL_WRAPPERS.has(&words[0]) => vec![&*inner[0]],
            _ => return self.command(&self.completed(fit, inner), input),
        };
        let outputs = texts.into_iter().map(|text| match text.split_once(':') {
            // As `concurrently` shortens them.
            Some((runner @ ("npm" | "pnpm" | "yarn" | "bun"), script)) => {
                self.run_text(&format!("{runner} run {script}"), Provenance::Argument, input)
            }
            _ => self.run_text(text, Provenance::Argument, input),
        });
        concatenate(outputs.collect())
    }

    /// The command as its program sees it.
    fn completed<'w>(&self, fit: &Fit<Wrapper>, inner: &'w [String]) -> Cow<'w, [String]> {
        if self.shell.windows {
            let words = inner.iter().filter(|word| !word.eq_ignore_ascii_case("-argumentlist"));
            return words.flat_map(|word| word.split([',', ' '])).map(str::to_owned).collect();
        }
        // An image named after a program runs that program: `docker run hashicorp/terraform:1.9 apply`.
        let image = fit.args.operand(fit.taken).filter(|_| fit.entry.container && fit.entry.skip > 0);
        let program = image.and_then(|image| paths::file_name(image).split(':').next());
        match program.filter(|name| listed(name).is_some() && !is_interpreter(name)) {
            Some(name) if listed(&inner[0]).is_none() && !inner[0].contains('/') => {
                [&[name.to_owned()], inner].concat().into()
            }
            _ => inner.into(),
        }
    }

    /// `xargs` and `parallel`.
    fn xargs(&mut self, fit: &Fit<Wrapper>, input: &Stream) -> Stream {
        let mut lists = fit.inner().splitn(2, |word| word == ":::");
        let command = lists.next().unwrap_or_default();
        let items = match (lists.next(), input) {
            (Some(listed), _) => items_of(listed.iter().map(String::as_str)),
            (None, Stream::Text(text)) => items_of(text.split_whitespace()),
            _ => items_of(std::iter::empty()),
        };
        let is_slot = |flag: &&Flag| flag.index < fit.start() && flag.is("-I -J --replace");
        let slot = fit.args.flags.iter().find(is_slot).and_then(|flag| flag.value).unwrap_or("{}");
        self.run_on_each(command, slot, &items)
    }

    /// Runs a command on each item, in place of `slot` or else as its last argument.
    pub fn run_on_each(&mut self, command: &[String], slot: &str, items: &[String]) -> Stream {
        let has_slot = !slot.is_empty() && command.iter().any(|word| word.contains(slot));
        let outputs = items.iter().filter(|_| !command.is_empty()).map(|item| {
            if !self.spend(command.iter().map(|word| word.len() + word.matches(slot).count() * item.len()).sum()) {
                return Stream::Unknown;
            }
            let mut words: Vec<_> =
                command.iter().map(|word| if has_slot { filled(word, slot, item) } else { word.clone() }).collect();
            words.extend((!has_slot).then(|| item.clone()));
            // `parallel` also takes its command as one string.
            if words[0].contains(' ') {
                self.run_text(&words.join(" "), Provenance::Argument, &Stream::Empty)
            } else {
                self.command(&words, &Stream::Empty)
            }
        });
        concatenate(outputs.collect())
    }

    fn interpreter(&mut self, language: Language, fit: &Fit<Wrapper>, words: &[String], input: &Stream) -> Stream {
        let (wrapper, inner) = (fit.entry, fit.inner());
        let has_own = |options| fit.args.flags.iter().any(|flag| flag.index < fit.start() && flag.is(options));
        let from = |options| {
            let flag = fit.args.flags.iter().find(|flag| flag.index < fit.start() && flag.is(options))?;
            Some(
                std::iter::once(flag.value?.to_owned())
                    .chain(fit.args.words.iter().skip(flag.index + 2).cloned())
                    .collect::<Vec<_>>(),
            )
        };
        let inline = match language {
            Language::Shell if has_own("-c") => inner.first().cloned(),
            Language::PowerShell => from(wrapper.inline.get()).map(|words| words.join(" ")),
            Language::Cmd => Some(
                fit.args.words.iter().skip_while(|word| word.starts_with('/')).cloned().collect::<Vec<_>>().join(" "),
            ),
            _ => Some(fit.own_values(wrapper.inline.get())).filter(|all| !all.is_empty()).map(|all| all.join("\n")),
        };
        // `rails runner CODE` and `deno eval CODE` take code where a file could stand.
        let is_code = |operand: &&String| {
            language != Language::Shell && operand.contains(['(', ' ', ';'])
                || fit.taken > 0 && operand.starts_with(char::is_uppercase)
        };
        let inline = inline.or_else(|| {
            inner
                .first()
                .filter(is_code)
                .filter(|operand| !has_script_extension(operand) && !operand.starts_with('$'))
                .cloned()
        });
        if language == Language::PowerShell && has_own("-e -ec -enc -encodedcommand") {
            self.give_up("it runs an encoded command");
        } else if let Some(module) = from("-m").filter(|_| language == Language::Python && inline.is_none()) {
            let path = module[0].replace('.', "/");
            let endings = |folder| [".py", "/__main__.py"].map(|ending| format!("{folder}{path}{ending}"));
            let mut files = ["", "src/"].into_iter().flat_map(endings);
            let is_own = listed(&module[0]).is_none();
            return match files.find(|file| is_own && self.read(file).is_some()) {
                Some(file) => self.with_custom(&module, |walker| {
                    walker.named_script(&[&[file], &module[1..]].concat(), language, input)
                }),
                None => self.command(&module, input),
            };
        } else if let Some(text) = inline {
            let are_known = !language.is_program() || words.last() == Some(&text);
            self.shell.arguments =
                if are_known { inner.get(2..).unwrap_or_default().into() } else { Arguments::default() };
            if language != Language::Shell {
                self.note_invocation(words, InvocationKind::Known);
                // Code may write the files that it is handed, as `perl -i` does.
                if has_own("-i") || self.may_write(&text) {
                    inner.iter().for_each(|path| self.note_write(path));
                }
            }
            return self.run_code(language, &text, Provenance::Argument, input);
        } else if let Some(script) = from(wrapper.file.get()) {
            return self.named_script(&script, language, input);
        } else if inner.first().is_some_and(|script| !matches!(&**script, "-" | "/dev/stdin"))
            && !(language == Language::Shell && has_own("-s"))
        {
            return self.named_script(inner, language, input);
        }
        self.note_invocation(words, InvocationKind::Known);
        self.shell.arguments = inner.iter().filter(|word| *word != "-").cloned().collect::<Vec<_>>()[..].into();
        if matches!((language, input), (Language::Python | Language::JavaScript, Stream::Text(text)) if self.may_write(text))
        {
            inner.iter().skip(1).for_each(|path| self.note_write(path));
        }
        self.run_stream(language, input, words)
    }

    /// `python manage.py` is a listed program; most scripts are not.
    fn named_script(&mut self, words: &[String], language: Language, input: &Stream) -> Stream {
        let name = paths::file_name(&words[0]);
        if lists::LAUNCHERS.has(name) || words[0].contains("/.bin/") || words[0].contains("vendor/bin/") {
            return self.command(words, input);
        }
        // `node node_modules/wrangler/bin/wrangler.js`
        let package = words[0].rsplit_once("node_modules/").and_then(|(_, path)| path.split('/').next());
        if let Some(package) = package.filter(|it| matters(it)) {
            return self.command(&[&[package.to_owned()], &words[1..]].concat(), input);
        }
        self.with_custom(words, |walker| walker.script(words, Some(language), input))
    }

    /// `fd PATTERN FOLDER -x command`.
    fn fd(&mut self, args: &Args) -> Stream {
        let run_at = args
            .flags
            .iter()
            .find(|flag| flag.is("-x -X --exec --exec-batch"))
            .map_or(args.words.len(), |flag| flag.index);
        let mut operands =
            args.operands.iter().filter(|&&index| index < run_at).map(|&index| args.words[index].as_str());
        let name = operands.next().unwrap_or_default().trim_matches(['^', '$', '.', '*']).replace('\\', "");
        let name =
            args.values("-e --extension").next().map_or(format!("{name}*"), |extension| format!("*.{extension}"));
        let found = [format!("{}/**/{name}", operands.next().unwrap_or("."))];
        self.run_on_each(args.words.get(run_at + 1..).unwrap_or_default(), "{}", &found);
        Stream::Text(found[0].as_str().into())
    }
}

/// What a command is run on, one at a time. A wildcard stands for those that are not known, or too many.
pub fn items_of<'t>(known: impl Iterator<Item = &'t str>) -> Vec<String> {
    let mut items: Vec<_> = known.take(XARGS_ITEMS + 1).map(str::to_owned).collect();
    if items.is_empty() || items.len() > XARGS_ITEMS {
        items.push(format!("{UNKNOWN}*"));
    }
    items
}

/// What `ls logs` prints is kept as `logs/*`, so `logs/{}` must not name the folder twice.
fn filled(word: &str, slot: &str, item: &str) -> String {
    let folder = word.strip_suffix(slot).filter(|folder| folder.ends_with('/'));
    word.replace(slot, folder.and_then(|folder| item.strip_prefix(folder)).unwrap_or(item))
}

/// Whether `rm` would take what asks for help or a dry run as one more file, as it does on macOS after the first.
fn is_taken_as_file(args: &Args, words: &[String]) -> bool {
    let leading = &args.words[..args.operands.first().copied().unwrap_or(args.words.len())];
    paths::file_name(&words[0]) == "rm" && !Args::unlisted(leading).only_rehearses() && !args.has("-whatif")
}
