//! What a project's scripts do, worked out once for all the files of a scan that name them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::parses::Parses;
use super::{Analysis, Context, Effect, Stream, Walker, paths};

/// Good for one project and one policy, while no script changes.
#[derive(Debug, Default)]
pub struct Summaries {
    by_setting: Mutex<BTreeMap<String, Arc<OnceLock<Summary>>>>,
    pub(super) parses: Arc<Parses>,
}

#[derive(Debug)]
struct Summary {
    found: Analysis,
    /// What it prints, if that is known.
    output: Option<String>,
    doubts: usize,
    work: usize,
}

impl Summaries {
    /// They are large, and of little use once the project's files have been read.
    pub fn drop_parses(&mut self) {
        self.parses = Arc::default();
    }
}

impl Walker<'_> {
    /// Runs the script at `path`. Unless the call has prepared something for it, that is done apart and only once.
    pub fn summarised(&mut self, path: &str, input: &Stream, run: impl FnOnce(&mut Walker) -> Stream) -> Stream {
        let is_plain =
            self.chain.is_empty() && self.written.is_empty() && self.definitions == 0 && *input == Stream::Empty;
        let Some(summaries) = self.context.summaries.filter(|_| is_plain) else { return run(self) };
        // A script of the project does the same whichever skill names it.
        let skill_dir = self.context.skill_dir.filter(|folder| paths::within(path, &paths::text_of(folder)).is_some());
        let context = Context { skill_dir, summaries: None, ..*self.context };
        let variables: BTreeMap<_, _> = self.scopes.iter().flatten().collect();
        let key = format!("{:?}", (context.origin, skill_dir, context.plugin_root, &self.shell, variables));
        let cell =
            summaries.by_setting.lock().unwrap_or_else(PoisonError::into_inner).entry(key.clone()).or_default().clone();
        let summary = cell.get_or_init(|| {
            let mut apart = Walker::new(&context);
            (apart.shell, apart.scopes, apart.parses) = (self.shell.clone(), self.scopes.clone(), self.parses.clone());
            let output = if let Stream::Text(text) = run(&mut apart) { Some(text.to_string()) } else { None };
            Summary { output, doubts: apart.doubts, work: apart.work_done(), found: apart.finish() }
        });
        self.spend(key.len() + summary.work);
        self.take_in(summary)
    }

    fn take_in(&mut self, summary: &Summary) -> Stream {
        let (found, span) = (&mut self.found, &self.span);
        found
            .effects
            .extend(summary.found.effects.iter().map(|effect| Effect { span: span.clone(), ..effect.clone() }));
        found.writes.extend_from_slice(&summary.found.writes);
        found.unseen_writes |= summary.found.unseen_writes;
        found.unreadable = found.unreadable.take().or_else(|| summary.found.unreadable.clone());
        self.doubts += summary.doubts;
        summary.output.as_deref().map_or(Stream::Unknown, |text| Stream::Text(text.into()))
    }
}
