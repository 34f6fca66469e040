//! A program's own functions that hand a parameter to a command, such as `git(*args)` or `remote(text)`.

use std::collections::BTreeMap;

use super::field_of;
use super::processes::{Command, command_in, command_of, is_options};
use crate::parse::code::{Argument, Call, Program};

const PROCESS_MODULES: [&str; 4] = ["subprocess", "os", "child_process", "cp"];
/// How many commands of one function are followed.
const COMMANDS: usize = 4;

struct Runner {
    /// Each as it stands in the command.
    parameters: Vec<String>,
    command: Command,
    /// The position of the one that is the command's input.
    input: Option<usize>,
}

/// By name.
pub struct Runners(BTreeMap<String, Vec<Runner>>);

impl Runners {
    pub fn of(program: &Program) -> Self {
        let mut runners: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for call in &program.calls {
            let Some((definition, command)) = call.after.as_ref().and_then(|it| Some((it, command_of(call)?))) else {
                continue;
            };
            let parameters: Vec<_> = definition.parameters.iter().map(|name| format!("${{{name}}}")).collect();
            if parameters.iter().any(|it| command.is_told_by(it)) {
                let own = runners.entry(definition.name.to_ascii_lowercase()).or_default();
                let piped = call.arguments.iter().find_map(|argument| field_of(argument, "input"));
                let input = parameters.iter().position(|it| Some(it.as_str()) == piped);
                own.extend((own.len() < COMMANDS).then_some(Runner { parameters, command, input }));
            }
        }
        Self(runners)
    }

    /// Those that a call to one of them starts, each with the argument that it is given as its input.
    pub fn commands<'c>(&self, call: &'c Call) -> Vec<(Command, Option<&'c str>)> {
        // A function of its own that is named `run` does not take the place of the library's.
        let is_the_librarys = matches!(&call.names[..], [module, _] if PROCESS_MODULES.contains(&&**module));
        let runners = call.names.last().and_then(|name| self.0.get(name)).filter(|_| !is_the_librarys);
        let input = |runner: &Runner| Some(call.arguments.get(runner.input?)?.items.first()?.as_str());
        runners.into_iter().flatten().filter_map(|runner| Some((runner.filled(call)?, input(runner)))).collect()
    }

    /// Whether a call is that by which its function hands a parameter on.
    pub fn hands_on(&self, call: &Call, command: &Command) -> bool {
        let own = call.after.as_ref().and_then(|definition| self.0.get(&definition.name.to_ascii_lowercase()));
        own.into_iter().flatten().any(|runner| runner.command.parts() == command.parts())
    }
}

impl Runner {
    fn filled(&self, call: &Call) -> Option<Command> {
        let given = |position: usize| {
            let rest = call.arguments.get(position..).unwrap_or_default().iter();
            rest.take_while(|argument| argument.keyword.is_none() && !is_options(argument))
        };
        let first = self.parameters.iter().position(|it| self.command.is_told_by(it))?;
        given(first).next()?;
        if matches!(&self.command, Command::Text(text) if *text == self.parameters[first]) {
            return command_in(&call.names, &call.arguments[first..]);
        }
        let is_used = |parameter: &String| self.command.parts().iter().any(|part| part.contains(&parameter[1..]));
        let last = self.parameters.iter().rposition(is_used)?;
        // The last may take all that are left, as `*args` does.
        let words = |position: usize| -> Vec<String> {
            let takes_rest = position == last && given(position).next().is_some_and(|it| !it.is_list);
            let arguments = given(position).take(if takes_rest { usize::MAX } else { 1 });
            arguments.flat_map(|Argument { items, .. }| items.clone()).collect()
        };
        let values: Vec<_> =
            self.parameters.iter().zip((0..).map(words)).filter(|(_, words)| !words.is_empty()).collect();
        // Python's slots have no dollar.
        let fill_text = |text: &String| {
            values.iter().fold(text.clone(), |text, (slot, words)| {
                text.replacen(*slot, &slot[1..], 1).replacen(&slot[1..], &words[0], 1)
            })
        };
        let fill = |word: &String| match values.iter().find(|(slot, _)| word.starts_with(*slot)) {
            Some((_, words)) => words.clone(),
            None => vec![fill_text(word)],
        };
        Some(match &self.command {
            Command::Text(text) => Command::Text(fill_text(text)),
            Command::Words(words) => Command::Words(words.iter().flat_map(fill).collect()),
        })
    }
}
