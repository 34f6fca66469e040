//! A skill that is named for a destructive action, and shows no step, is given a second look.
//!
//! Its name is one witness, so a script or a sentence that would not count alone is enough as the other.

use super::actions::{action_of, effect_in_words};
use super::page::Page;
use super::stance::{self, Stance};
use super::{Form, Step, Steps, orders, tools};
use crate::classify::command::{Context, ToolCall};
use crate::claude::layout::FileKind;
use crate::claude::project::AgentFile;
use crate::lexicon::{Action, Sentence};
use crate::parse::markdown::Kind;
use crate::source::Span;

/// A call of a script in which nothing destructive was seen.
pub struct QuietScript {
    pub block: usize,
    pub span: Span,
    pub words: Vec<String>,
    pub call: ToolCall,
}

pub fn find(page: &Page, file: &AgentFile, context: &Context, steps: &mut Steps) {
    let Some(purpose) = name_of(file).filter(|_| steps.found.is_empty()).and_then(|name| meant_by(name, context))
    else {
        return;
    };
    let serves_it = |action: &Action| *action == purpose;
    for QuietScript { block, span, words, call } in std::mem::take(&mut steps.quiet_scripts) {
        let mut paths = words.iter().take(2).filter_map(|word| word.rsplit(['/', '\\']).next()?.split('.').next());
        if paths.any(|name| meant_by(name, context).as_ref().is_some_and(serves_it))
            && stance::of_block(page, block) == Stance::Open
        {
            let step = Step::new(page.source.place(span), Form::Script, effect_in_words(purpose, words), Some(call));
            steps.found.push((block, step));
        }
    }
    let orders_it = |block: usize, sentence: &Sentence| match page.block(block).kind {
        Kind::Heading if page.block(block).section > 1 => orders::action_in_step_heading(sentence),
        Kind::Paragraph | Kind::Item { .. } => orders::action_in(sentence),
        _ => None,
    };
    let in_words = |(block, _)| {
        let sentence = page.sentences(block).iter().find(|it| orders_it(block, it).as_ref().is_some_and(serves_it))?;
        let place = page.place_in_its_line(sentence.span.clone());
        (stance::of_block(page, block) == Stance::Open)
            .then(|| (block, Step::new(place, Form::Prose, effect_in_words(purpose, Vec::new()), None)))
    };
    if steps.found.is_empty() {
        // The first mention is mostly the skill's summary of itself.
        steps.found.extend(page.blocks().filter_map(in_words).last());
    }
}

fn name_of(file: &AgentFile) -> Option<&str> {
    match file.kind {
        FileKind::Skill => file.absolute.parent()?.file_name()?.to_str(),
        FileKind::Command => file.absolute.file_stem()?.to_str(),
        _ => None,
    }
}

/// Names are made of the same verbs as tools' names are.
fn meant_by(name: &str, context: &Context) -> Option<Action> {
    tools::effect_of_name(name, context).as_ref().map(action_of)
}
