//! A skill that is named for a destructive action, and shows no step, is given a second look.
//!
//! Its name is one witness, so a call or a sentence that would not count alone is enough as the other.

use std::cell::OnceCell;

use super::actions::{Actions, action_of, effect_as_described, effect_in_words};
use super::checkpoints::Found;
use super::commands::{self, on_server};
use super::page::Page;
use super::stance::{self, Stance};
use super::{Form, Step, Steps, orders, tools};
use crate::classify::command::{Context, Dialect, Invocation, ToolCall, last_looking_option};
use crate::claude::layout::FileKind;
use crate::claude::project::AgentFile;
use crate::lexicon::{Action, Cue, Sentence};
use crate::parse::frontmatter::Frontmatter;
use crate::parse::markdown::Kind;
use crate::source::{Place, Span};

/// A call in which nothing destructive was seen.
pub struct QuietCall {
    pub block: usize,
    pub span: Span,
    pub invocation: Invocation,
    pub dialect: Dialect,
    pub command: String,
}

pub fn of(file: &AgentFile, context: &Context) -> Option<Action> {
    let name = match file.kind {
        FileKind::Skill => file.absolute.parent()?.file_name(),
        FileKind::Command => file.absolute.file_stem(),
        _ => None,
    };
    meant_by(name?.to_str()?, context)
}

/// Names are made of the same verbs as tools' names are.
fn meant_by(name: &str, context: &Context) -> Option<Action> {
    tools::effect_of_name(name, context).as_ref().map(action_of)
}

pub fn look_again(page: &Page, purpose: Action, context: &Context, steps: &mut Steps) {
    let look = Look { page, purpose, context, speaks_of_it: OnceCell::new() };
    steps.found.extend(steps.quiet_calls.take().into_iter().flatten().filter_map(|call| look.at_a_call(call)));
    if steps.found.is_empty() {
        // The first mention is mostly the skill's summary of itself.
        steps.found.extend(page.blocks().filter_map(|(block, _)| look.at_words(block)).last());
    }
    steps.found.retain(|&(block, _)| stance::of_block(page, block) == Stance::Open);
}

/// Where a skill's description or opening bears its name out, unless it says that the skill only rehearses or looks.
pub fn stated(page: &Page, frontmatter: &Frontmatter, purpose: Action) -> Option<Place> {
    const OPENING_BLOCKS: usize = 3;
    let description = frontmatter.written_keys().find(|key| key.name == "description");
    let description = description.and_then(|key| Sentence::split(&page.source.text, key.span, &[]).into_iter().next());
    let opening =
        || description.iter().chain(page.blocks().take(OPENING_BLOCKS).flat_map(|(it, _)| page.sentences(it)));
    // A word for production reads as a deploy, though the skill may change only the data there.
    let meant =
        [purpose].into_iter().chain((purpose == Action::Data).then_some(Action::Deploy)).map(Actions::one).collect();
    let first = opening().find(|it| Actions::spoken_of(it).overlaps(meant))?;
    // In "reset the data so that you can test again", the looking is somebody else's.
    let only_looks = first.all(Cue::Looking).any(|it| first.all(Cue::Topic).all(|topic| it.anchor <= topic.end + 1));
    let is_mild = [Cue::Harmless, Cue::Negation].into_iter().any(|cue| first.has(cue))
        || only_looks
        || opening().any(|it| it.has(Cue::ReadOnly));
    (!is_mild).then(|| page.source.place(first.span.clone()))
}

/// In a skill named `rollback`, "confirm before rolling back" is also about the git commands that do it.
pub fn widen_rules(purpose: Action, checkpoints: &mut [Found]) {
    let means = [Action::Push, Action::Discard, Action::Merge].into_iter().map(Actions::one).collect();
    let rules = checkpoints.iter_mut().map(|found| &mut found.checkpoint.about);
    rules.filter(|about| about.overlaps(Actions::one(purpose))).for_each(|about| *about |= means);
}

struct Look<'a> {
    page: &'a Page<'a>,
    purpose: Action,
    context: &'a Context<'a>,
    speaks_of_it: OnceCell<bool>,
}

impl Look<'_> {
    /// A script that is named for the purpose too, or a command that would serve it on a server.
    fn at_a_call(&self, QuietCall { block, span, invocation, dialect, command }: QuietCall) -> Option<(usize, Step)> {
        let (form, serves_it) = if commands::is_a_script(&invocation) {
            let paths = invocation.words.iter().take(2).filter(|word| !word.starts_with('<'));
            let mut names = paths.filter_map(|path| crate::paths::file_name(path).split('.').next());
            let only_looks = last_looking_option(&invocation.words).is_some();
            (Form::Script, !only_looks && names.any(|name| meant_by(name, self.context) == Some(self.purpose)))
        } else {
            let changes_a_service =
                || on_server::effects_there(&command, self.context).any(|it| action_of(&it) == self.purpose);
            (Form::Command, self.purpose == Action::Deploy && changes_a_service() && self.speaks_of_it())
        };
        let (effect, call) =
            (effect_as_described(self.purpose, invocation.words), ToolCall::Shell { dialect, command });
        serves_it.then(|| (block, Step::new(self.page.source.place(span), form, effect, Some(call))))
    }

    /// A name such as `stack-up` may mean the laptop, and the title or the first words on the subject would say so.
    fn speaks_of_it(&self) -> bool {
        *self.speaks_of_it.get_or_init(|| {
            let sentences = self.page.blocks().flat_map(|(block, _)| self.page.sentences(block));
            let about_it = |it: &&Sentence| Actions::spoken_of(it).overlaps(Actions::one(self.purpose));
            let first: Vec<_> = sentences.filter(about_it).take(2).collect();
            !first.is_empty() && !first.iter().any(|it| it.has(Cue::Harmless))
        })
    }

    fn at_words(&self, block: usize) -> Option<(usize, Step)> {
        let action_in = |sentence: &Sentence| match self.page.block(block).kind {
            Kind::Heading if self.page.block(block).section > 1 => orders::action_in_step_heading(sentence),
            Kind::Paragraph | Kind::Item { .. } => orders::action_in(sentence),
            _ => None,
        };
        let sentence = self.page.sentences(block).iter().find(|it| action_in(it) == Some(self.purpose))?;
        let place = self.page.source.place(sentence.span.clone());
        Some((block, Step::new(place, Form::Prose, effect_in_words(self.purpose, Vec::new()), None)))
    }
}
