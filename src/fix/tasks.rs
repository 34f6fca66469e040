//! The project's own tasks that the guard will stop, so that no prompt comes as a surprise.

use super::subject::Subject;
use crate::call::{Dialect, ToolCall};
use crate::catalog::{Program, Setting};
use crate::classify::command;
use crate::parse::tasks::{self, Tasks};
use crate::source::Source;
use crate::text::is_plain;

/// How many tasks of one file are tried.
const MOST_TRIED: usize = 200;

type Reader = fn(&str) -> Option<Tasks>;

/// The calls that run a project's tasks, each with the reader of its file.
const RUNNERS: [(&str, Reader); 4] = [
    ("npm run", tasks::json),
    ("make", |text| Some(tasks::make(text))),
    ("just", |text| Some(tasks::just(text))),
    ("task", tasks::taskfile),
];

/// Their calls, such as `make deploy`.
pub fn gated(subject: &Subject) -> Vec<String> {
    let context = subject.session_context();
    let is_gated = |command: &String| {
        let found = command::analyze(&ToolCall::Shell { dialect: Dialect::Posix, command: command.clone() }, &context);
        found.unreadable.is_some() || found.effects.iter().any(|effect| !subject.passes(effect))
    };
    let calls = RUNNERS.into_iter().flat_map(|(runner, read)| {
        let mut files = manifests(runner).split(' ').map(|name| subject.project.absolute_root.join(name));
        let tasks = files.find_map(|path| Source::read(&path).ok()).and_then(|it| read(&it.text));
        let names =
            tasks.unwrap_or_default().by_name.into_keys().filter(|it| is_plain(it) && !it.starts_with(['.', '-']));
        names.take(MOST_TRIED).map(move |task| format!("{runner} {task}"))
    });
    calls.filter(is_gated).collect()
}

/// The names that a runner's file may have.
fn manifests(runner: &str) -> &'static str {
    let words: Vec<_> = runner.split(' ').chain(["task"]).map(String::from).collect();
    let fit = Program::named(&words[0]).and_then(|it| it.wrapper(&words[1..], &Setting::LOCAL));
    fit.map_or("", |fit| fit.entry.manifests.get())
}
