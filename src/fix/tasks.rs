//! The project's own tasks before which the guard will ask, so that no prompt comes as a surprise.

use super::subject::Subject;
use crate::call::{Dialect, ToolCall};
use crate::classify::command;
use crate::parse::tasks::{self, Tasks};
use crate::source::Source;
use crate::text::is_plain;

/// How many tasks of one file are tried.
const MOST_TRIED: usize = 200;

type Reader = fn(&str) -> Option<Tasks>;

/// Each file at a project's root, how it is read, and what runs its tasks.
const FILES: [(&str, Reader, &str); 4] = [
    ("package.json", tasks::json, "npm run"),
    ("Makefile", |text| Some(tasks::make(text)), "make"),
    ("justfile", |text| Some(tasks::just(text)), "just"),
    ("Taskfile.yml", tasks::taskfile, "task"),
];

/// Their calls, such as `make deploy`.
pub fn gated(subject: &Subject) -> Vec<String> {
    let context = subject.session_context();
    let is_gated = |command: &String| {
        let found = command::analyze(&ToolCall::Shell { dialect: Dialect::Posix, command: command.clone() }, &context);
        found.unreadable.is_some() || found.effects.iter().any(|effect| !subject.passes(effect))
    };
    let calls = FILES.into_iter().flat_map(|(name, read, runner)| {
        let tasks = Source::read(&subject.project.absolute_root.join(name)).ok().and_then(|it| read(&it.text));
        let names =
            tasks.unwrap_or_default().by_name.into_keys().filter(|it| is_plain(it) && !it.starts_with(['.', '-']));
        names.take(MOST_TRIED).map(move |task| format!("{runner} {task}"))
    });
    calls.filter(is_gated).collect()
}
