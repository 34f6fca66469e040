//! The commands that a program starts.

use super::field_of;
use super::runners::Runners;
use crate::catalog::lists;
use crate::classify::command::expand::is_known;
use crate::classify::command::scripts::{has_script_extension, is_interpreter};
use crate::classify::command::walker::{Machine, Provenance};
use crate::classify::command::{Stream, Walker, paths};
use crate::parse::code::{Argument, Call, OWN_FOLDER};

/// A command as code gives it.
#[derive(Clone)]
pub enum Command {
    Words(Vec<String>),
    Text(String),
}

impl Command {
    pub fn parts(&self) -> &[String] {
        match self {
            Self::Words(words) => words,
            Self::Text(text) => std::slice::from_ref(text),
        }
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.parts().iter().flat_map(|part| part.split(' '))
    }

    /// The program, its first argument, and the first that is neither an option nor its value: `git -C app push`.
    /// `docker compose` is one program.
    fn leading_words(&self) -> impl Iterator<Item = &str> {
        let mut pairs = self.words().zip(self.words().skip(1));
        let subcommand =
            pairs.find(|(before, word)| !before.starts_with('-') && !word.starts_with('-') && *word != "compose");
        self.words().take(2).chain(subcommand.map(|(_, word)| word))
    }

    /// Whether a parameter says what it does: as its program or verb, or at the end of `ssh host "${command}"`.
    pub fn is_told_by(&self, parameter: &str) -> bool {
        let runs_its_end = self.words().next().is_some_and(|program| lists::TEXT_RUNNERS.has(program));
        let end = self.words().last().unwrap_or_default().trim_end_matches(['"', '\'']);
        self.leading_words().any(|word| word.starts_with(parameter)) || (runs_its_end && end.ends_with(&parameter[1..]))
    }

    fn is_single(&self) -> bool {
        !matches!(self, Self::Text(text) if text.contains([';', '|', '&']))
    }

    /// The script of a command such as `node bump.js`.
    fn script(&self) -> Option<&str> {
        let mut words = self.words();
        let is_interpreted = self.is_single() && is_interpreter(words.next()?);
        words.next().filter(|script| is_interpreted && has_script_extension(script))
    }

    fn with_own_folder(mut self, folder: &str) -> Self {
        let parts = match &mut self {
            Self::Words(words) => &mut words[..],
            Self::Text(_) if folder.contains(|it: char| !it.is_alphanumeric() && !"/._-+:@".contains(it)) => &mut [],
            Self::Text(text) => std::slice::from_mut(text),
        };
        parts.iter_mut().for_each(|part| *part = part.replace(OWN_FOLDER, folder));
        self
    }

    /// Whether it is one command that only looks, or of a program that the catalog knows through and through.
    fn is_plain(&self) -> bool {
        let mut words = self.words();
        let (Some(program), true) = (words.next(), self.is_single()) else { return false };
        let mut subcommands = words.take(2).take_while(|word| is_known(word));
        match lists::PLAIN_PROGRAMS.has(program) {
            true => subcommands.next().is_some(),
            false => subcommands.any(|word| lists::LOOKING_SUBCOMMANDS.has(word)),
        }
    }
}

impl Walker<'_> {
    /// Follows the commands that a call starts, if any.
    pub fn start_processes(&mut self, call: &Call, runners: &Runners) {
        let mut commands = runners.commands(call);
        commands.extend(commands.is_empty().then(|| Some((command_of(call)?, None))).flatten());
        for (command, input) in commands {
            let input = match input.or_else(|| call.arguments.iter().find_map(|argument| field_of(argument, "input"))) {
                Some(text) if text.starts_with(['$', '{']) => Stream::Unknown,
                Some(text) => Stream::Text(text.into()),
                None => Stream::Empty,
            };
            // Within a runner, what matters is what it is called with.
            let is_handed_on = runners.hands_on(call, &command);
            self.start_process(call, command, &input, is_handed_on);
        }
    }

    fn start_process(&mut self, call: &Call, command: Command, input: &Stream, is_handed_on: bool) {
        let folder = call.arguments.iter().find_map(|argument| field_of(argument, "cwd"));
        let command = match &self.shell.script {
            Some(script) => command.with_own_folder(paths::parent(script)),
            None => command,
        };
        let doubts = self.doubts;
        let before = self.found.effects.len();
        // A folder that is named as the root may be another project's, so both are tried.
        if folder.is_some_and(names_the_root) {
            self.run_process(call, &command, input, Some(self.root.clone()));
        }
        let folder = folder.map(|folder| self.placed(folder));
        let is_seen = self.found.effects.len() > before || self.run_process(call, &command, input, folder);
        self.doubts = if is_handed_on { doubts } else { self.doubts + usize::from(!is_seen) };
    }

    /// Whether all that the command does was seen.
    fn run_process(&mut self, call: &Call, command: &Command, input: &Stream, folder: Option<String>) -> bool {
        self.in_subshell(|walker| {
            if matches!(&call.names[..], [_, .., name] if lists::REMOTE_CALLS.has(name)) {
                (walker.shell.machine, walker.shell.cwd) = (Machine::Remote, "${PWD}".into());
            }
            walker.shell.may_lose_options = true;
            folder.iter().for_each(|folder| walker.change_folder(folder));
            match command {
                Command::Words(words) => drop(walker.command(words, input)),
                Command::Text(text) => walker.run_loosely(text, Provenance::Argument, input),
            }
            // A script that was read has raised its own doubts.
            command.is_plain() || command.script().is_some_and(|script| walker.read(script).is_some())
        })
    }
}

/// A variable such as `projectRoot`, whose value is not known.
fn names_the_root(folder: &str) -> bool {
    let name = folder.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')).unwrap_or_default();
    matches!(&*name.replace('_', "").to_ascii_lowercase(), "projectroot" | "reporoot" | "projectdir" | "rootdir")
}

pub fn command_of(call: &Call) -> Option<Command> {
    let framework = match &*call.spelt {
        "call_command" | "management.call_command" => Some("django-admin"),
        "Artisan.call" => Some("artisan"),
        "fork" | "child_process.fork" | "cp.fork" => Some("node"),
        // A helper from another file is mostly named for its program.
        name => Some(name).filter(|it| lists::HELPER_PROGRAMS.has(it)),
    };
    if let Some(framework) = framework {
        return Some(Command::Text(format!(
            "{framework} {}",
            command_in(&call.names, &call.arguments)?.parts().join(" ")
        )));
    }
    // `db.prepare(…).run(…)` runs a statement, and `asyncio.run(…)` a function.
    let starts_one = lists::SHELL_CALLS.has(call.names.last()?)
        && !call.names.iter().any(|name| name == "prepare")
        && call.spelt != "asyncio.run";
    let command = starts_one.then(|| command_in(&call.names, &call.arguments))??;
    // So does `db.exec("CREATE TABLE …")`.
    let mut words = command.parts().first()?.split_whitespace();
    let is_a_keyword = |word: &str| word.bytes().all(|byte| byte.is_ascii_uppercase()) && lists::SQL_OPENINGS.has(word);
    let is_sql = words.next().is_some_and(|first| first == "--" || is_a_keyword(first.trim_end_matches(';')));
    (!is_sql && !declares_a_subcommand(call)).then_some(command)
}

/// `program.command("remove <id>")`
fn declares_a_subcommand(call: &Call) -> bool {
    let usage = call.arguments.first().and_then(|first| first.items.first()).map_or("", String::as_str);
    let mut words = usage.split_whitespace();
    call.spelt.ends_with(".command")
        && call.names.iter().any(|name| lists::COMMAND_LINES.has_word_of(name))
        && words.next().is_some_and(|name| is_known(name) && !name.contains(['/', '.']))
        && words.all(|word| word.starts_with(['<', '[']))
}

pub fn command_in(names: &[String], arguments: &[Argument]) -> Option<Command> {
    let is_command =
        |argument: &&Argument| matches!(argument.keyword.as_deref(), None | Some("args" | "cmd" | "command"));
    let name = names.last()?;
    // Go's context comes first, and so does the path of a program whose name `os.execv` is given again.
    let leading = usize::from(name == "commandcontext" || (name.starts_with("exec") && names[0] == "os"));
    let mut positional =
        arguments.iter().filter(|argument| is_command(argument) && !is_options(argument)).skip(leading);
    let first = positional.next()?;
    // `new Deno.Command("git", { args: ["push"] })`. The elements of an inner list stand joined.
    if let Some(arguments) = arguments.get(1).filter(|it| it.is_list).and_then(|it| field_of(it, "args")) {
        return Some(Command::Words(
            first.items.iter().cloned().chain(arguments.split('/').map(str::to_owned)).collect(),
        ));
    }
    let rest: Vec<_> = positional.collect();
    let takes_a_list = name.starts_with("execfile") || name.starts_with("spawn");
    let list =
        rest.first().filter(|it| it.is_list || is_known(&it.items[0]) || (takes_a_list && is_known(&first.items[0])));
    if !first.is_list && (list.is_none() || first.items[0].contains(' ')) {
        return Some(Command::Text(first.items[0].clone()));
    }
    // Ruby and Perl take the words one by one.
    let count = list.map_or(0, |list| if list.is_list { 1 } else { rest.len() });
    let others = rest[..count].iter().flat_map(|argument| &argument.items);
    Some(Command::Words(first.items.iter().chain(others).map(|word| word.trim_end().to_owned()).collect()))
}

/// Whether an argument is an object such as `{ stdio: "inherit" }`.
pub fn is_options(argument: &Argument) -> bool {
    ["cwd", "env", "stdio", "shell", "encoding", "input"].into_iter().any(|key| field_of(argument, key).is_some())
}
