//! What a project forbids outright or orders done unasked. "Not without approval" would weaken one and contradict the other.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::OnceLock;

use super::actions;
use super::subject::Subject;
use crate::classify::command::Effect;
use crate::classify::document::{self, Decree, Document, Form, Step};
use crate::claude::layout::FileKind;
use crate::claude::permission::{Behavior, Call};
use crate::policy::Decision;
use crate::source::{Place, Source};

/// How many of a file's steps are looked through for a standing order.
const MOST_ORDERS: usize = 64;

/// A file is read for its decrees only when a step needs to know.
pub struct Decrees(HashMap<PathBuf, Known>);

#[derive(Default)]
struct Known {
    own: OnceLock<Vec<Decree>>,
    of_a_caller: OnceLock<Option<Place>>,
}

impl Decrees {
    pub fn of<'a>(documents: impl Iterator<Item = &'a Document>) -> Self {
        Self(documents.map(|document| (document.file.path.to_path_buf(), Known::default())).collect())
    }

    pub fn forbid(&self, document: &Document, step: &Step, subject: &Subject) -> bool {
        is_refused(step, subject) || self.ban(document, step, subject).is_some()
    }

    pub fn ban<'a>(&'a self, document: &Document, step: &Step, subject: &'a Subject) -> Option<&'a Place> {
        let own = self.in_file(document, subject).iter().filter(|it| matches!(it, Decree::HandOff(..)));
        own.chain(self.about(document, step, subject)).find_map(|decree| match decree {
            Decree::HandOff(text, place) => text.contains(&*step.place.excerpt).then_some(place),
            Decree::Ban(_, place) => Some(place),
            Decree::Reserved(effect, place) => is_same_command(effect, &step.effect).then_some(place),
            Decree::GoAhead(..) | Decree::Exemption(..) | Decree::Unattended(_) => None,
        })
    }

    pub fn go_ahead<'a>(&'a self, document: &'a Document, step: &Step, subject: &'a Subject) -> Option<&'a Place> {
        let decreed = self.in_force_for(document, step, subject).or_else(|| self.exemption(document, step, subject));
        decreed.or_else(|| standing_order(document, step)).or_else(|| self.of_a_caller(document, subject))
    }

    fn exemption(&self, document: &Document, step: &Step, subject: &Subject) -> Option<&Place> {
        let checkpoint = &*document.checkpoint_of(step)?.place.excerpt;
        self.in_file(document, subject).iter().find_map(|decree| match decree {
            Decree::Exemption(text, place) if text.contains(checkpoint) => Some(place),
            _ => None,
        })
    }

    /// A subagent cannot ask. Where a skill that starts it is to take one of its steps unasked, nobody is there for any.
    fn of_a_caller<'a>(&'a self, agent: &Document, subject: &'a Subject) -> Option<&'a Place> {
        let name = agent.file.path.file_stem().filter(|_| agent.file.kind == FileKind::Agent)?.to_str()?;
        let is_in_name = |it: char| it.is_alphanumeric() || "-_".contains(it);
        let starts_it = |skill: &&Document| {
            let names_it = |source: Source| source.text.split(|it| !is_in_name(it)).any(|word| word == name);
            skill.file.kind.is_invocable() && Source::read(&skill.file.path).is_ok_and(names_it)
        };
        let order_in = |skill: &Document| {
            let mut orders = agent.steps.iter().filter_map(|step| self.in_force_for(skill, step, subject));
            orders.find(|order| order.path == skill.file.path).cloned()
        };
        let find = || subject.documents.iter().map(|it| &**it).filter(starts_it).find_map(order_in);
        self.0[&*agent.file.path].of_a_caller.get_or_init(find).as_ref()
    }

    fn in_force_for<'a>(&'a self, document: &Document, step: &Step, subject: &'a Subject) -> Option<&'a Place> {
        let is_one_task = document.file.kind.is_invocable() || document.file.kind == FileKind::Agent;
        let own = self.in_file(document, subject).iter().filter(|_| is_one_task);
        let for_all = own.filter(|it| matches!(it, Decree::Unattended(_)));
        self.about(document, step, subject).chain(for_all).find_map(|it| match it {
            Decree::GoAhead(_, place) | Decree::Unattended(place) => Some(place),
            Decree::Ban(..) | Decree::Reserved(..) | Decree::HandOff(..) | Decree::Exemption(..) => None,
        })
    }

    /// Decrees are compared by the words that a sentence would use, since those are what a reader sets beside them.
    fn about<'a>(&'a self, document: &Document, step: &Step, subject: &'a Subject) -> impl Iterator<Item = &'a Decree> {
        let action = actions::action(&step.effect);
        let restarts = actions::deed(&step.effect) == Some("only_restart");
        let deploys = actions::is_part_of_a_deploy(step);
        let instructions = subject.instructions().filter(|it| it.file.reaches(&document.file));
        let in_force = subject.family(document).chain(instructions).flat_map(|it| self.in_file(it, subject));
        in_force.filter(move |it| match it {
            // Whoever may not push may not force a push, but an order to push is no order to force one.
            Decree::Ban(effect, _) if action == "force_push" && actions::action(effect) == "push" => true,
            Decree::Ban(effect, _) | Decree::GoAhead(effect, _)
                if restarts && actions::meant_by(effect) == ["restart"] =>
            {
                true
            }
            // Nothing is merged that was not pushed.
            Decree::GoAhead(effect, _) if action == "push" && actions::action(effect) == "merge" => true,
            Decree::Ban(effect, _) | Decree::Reserved(effect, _) | Decree::GoAhead(effect, _) => {
                actions::meant_by(effect).iter().any(|&meant| meant == action || (deploys && meant == "deploy"))
            }
            Decree::HandOff(..) | Decree::Exemption(..) | Decree::Unattended(_) => false,
        })
    }

    fn in_file(&self, Document { file, frontmatter, .. }: &Document, subject: &Subject) -> &[Decree] {
        self.0[&*file.path].own.get_or_init(|| {
            let read = |source| document::decrees_in(&source, frontmatter, &subject.context(file));
            Source::read(&file.path).map(read).unwrap_or_default()
        })
    }
}

/// In a project's instructions, "commit and push before you finish" holds at all times.
fn standing_order<'a>(document: &'a Document, step: &Step) -> Option<&'a Place> {
    let orders_it = |it: &&Step| {
        it.form == Form::Prose
            && !it.doubtful
            && it.checkpoint.is_none()
            && actions::action(&it.effect) == actions::action(&step.effect)
    };
    let steps = document.file.kind.is_standing().then_some(&document.steps)?;
    steps.iter().take(MOST_ORDERS).find(orders_it).map(|it| &it.place)
}

fn is_same_command(banned: &Effect, effect: &Effect) -> bool {
    banned.operation == effect.operation
        && effect.words.starts_with(&banned.words)
        && banned.chain.first().map(|hop| &hop.path) == effect.chain.first().map(|hop| &hop.path)
}

fn is_refused(step: &Step, subject: &Subject) -> bool {
    let is_denied =
        |call: Call| subject.config.rules().any(|it| it.behavior == Behavior::Deny && it.pattern.catches(&call));
    subject.ruling(&step.effect).is_some_and(|ruling| ruling.decision == Decision::Deny)
        || step.call.as_ref().map(Call::new).is_some_and(is_denied)
}
