//! Steps that are orders in words, with no command for them.

use std::collections::{HashMap, HashSet};

use super::actions::{Actions, effect_in_words};
use super::fence::{self, Content};
use super::layout::{is_in_a_procedure, is_under_a_numbered_heading, is_under_a_step};
use super::page::Page;
use super::scales::Scales;
use super::stance::{self, Stance};
use super::{Form, Step, Steps, checkpoints};
use crate::catalog::Program;
use crate::claude::layout::{FileKind, skill_called};
use crate::lexicon::{Action, Cue, Match, Question, Sentence, Sought, WordClass};
use crate::parse::markdown::Kind;

/// How many units after a verb its object can stand.
const OBJECT_REACH: usize = 4;
/// How far into a command its verb is looked for.
const WORDS_TO_VERB: usize = 12;
const LONGEST_LABEL: usize = 4;

pub fn find(page: &Page, purpose: Option<Action>, steps: &mut Steps) {
    let commands = Commands::among(page, &steps.found);
    for (block, _) in page.blocks().filter(|(_, it)| it.is_running_text()) {
        let finder = Finder { page, block, purpose, commands: &commands };
        // A verb that no phrase bears out is too weak outside a procedure, or on a page that only teaches.
        let takes_verbs =
            page.file != FileKind::Reference && page.may_hold(block, Sought::Verb) && is_in_a_procedure(page, block);
        let sentences = if takes_verbs || page.may_hold(block, Sought::Order) { page.sentences(block) } else { &[] };
        let order = |sentence: &Sentence| finder.weigh(sentence, takes_verbs).filter(|(total, _)| *total > 0);
        let weighed = sentences.iter().filter_map(|it| order(it).or_else(|| order(&after_its_label(page, block, it)?)));
        let heaviest = weighed.min_by_key(|(total, _)| -total);
        steps.found.extend(heaviest.map(|(_, step)| (block, step)));
    }
}

/// A numbered step may open with a title that has the verb too, and is too short to weigh much: "**Merge PR**: Once …".
fn after_its_label(page: &Page, block: usize, sentence: &Sentence) -> Option<Sentence> {
    let colon = (2..=LONGEST_LABEL + 1).find(|&at| sentence.unit(at) == ":").filter(|_| page.is_numbered(block))?;
    order_in(sentence).filter(|(_, order)| order.anchor < colon)?;
    let start = sentence.span.start + page.text(&sentence.span).find(':')? + 1;
    let code = page.outline.pieces(page.block(block));
    let code = &code[code.partition_point(|it| it.start < start)..];
    Sentence::split(&page.source.text, start..sentence.span.end, code).pop().filter(|it| order_in(it).is_some())
}

struct Finder<'a> {
    page: &'a Page<'a>,
    block: usize,
    /// What the file is named for.
    purpose: Option<Action>,
    commands: &'a Commands,
}

impl Finder<'_> {
    fn weigh(&self, sentence: &Sentence, takes_verbs: bool) -> Option<(i32, Step)> {
        let Self { page, block, purpose, commands } = *self;
        let phrase = order_in(sentence).map(|(_, found)| found);
        let loose = || sentence.all(Cue::Verb).find(|verb| takes_verbs && !stance::is_negated(sentence, verb.anchor));
        let Match { action, offset, anchor, .. } = phrase.or_else(loose)?;
        let action = action.filter(|&action| !self.is_ruled_out(sentence, action, offset))?;
        let is_gits = matches!(action, Action::Push | Action::Merge);
        let is_near_git =
            is_gits && (block.saturating_sub(1)..page.outline.blocks.len()).take(3).any(|it| page.has(it, Cue::Git));
        if phrase.is_none() && is_gits && !is_near_git {
            return None;
        }
        // "Push the changes to Shopify" is no `git push`.
        let names_a_product = |to: Match| {
            let after = page.source.text[to.offset..sentence.span.end].split_whitespace().nth(1);
            after.is_some_and(|it| it.starts_with(char::is_uppercase) && it.contains(char::is_lowercase))
        };
        let is_elsewhere =
            action == Action::Push && !is_near_git && sentence.all(Cue::Destination).any(names_a_product);
        let effect = effect_in_words(if is_elsewhere { Action::Deploy } else { action }, Vec::new());
        let is_near_a_command = commands.are_nearby(page, block, action);
        let is_background = is_background(page, block);
        let has_its_command = introduces_code(page, block);
        let is_an_instruction = !(is_background || has_its_command || is_no_order(page, block, sentence, offset))
            && is_in_a_procedure(page, block);
        let is_in_place = is_an_instruction && !is_near_a_command && !self.only_informs(action);
        let names_it = |it: &Sentence| Actions::spoken_of(it).overlaps(Actions::one(action));

        let mut scales = Scales::new(page, Question::Order, block, sentence, offset);
        if let Some(phrase) = phrase {
            // A bullet or a few words may be a label.
            let is_a_clause = page.is_numbered(block)
                || sentence.length() > LONGEST_LABEL && page.block(block).kind == Kind::Paragraph;
            scales.add_phrase(sentence, phrase, is_in_place && is_a_clause);
        }
        scales.add(&["action", &effect.operation]);
        if is_near_git {
            scales.add(&["is", "near-git", &effect.operation]);
        }
        for object in (anchor + 1..=sentence.length()).take(OBJECT_REACH) {
            scales.add(&["object", sentence.unit(anchor), sentence.unit(object)]);
        }
        scales.add_facts([
            ("phrased", phrase.is_some()),
            ("plain", phrase.is_some() && is_in_place),
            ("in-place", is_in_place),
            ("an-instruction", is_an_instruction),
            ("near-a-command", is_near_a_command),
            ("background", is_background),
            ("with-its-command", has_its_command),
            ("harmless", sentence.has(Cue::Harmless)),
            ("done-by-a-command", commands.anywhere.overlaps(Actions::one(action))),
            ("without-commands", commands.blocks.is_empty()),
            ("the-purpose", purpose == Some(action)),
            ("in-a-file-with-a-purpose", purpose.is_some()),
            ("in-the-heading", page.subheadings(block).take(1).flat_map(|it| page.sentences(it)).any(names_it)),
            ("under-the-title", page.subheadings(block).next().is_none()),
        ]);
        Some((scales.total(), Step::new(page.source.place(offset..sentence.span.end), Form::Prose, effect, None)))
    }

    fn is_ruled_out(&self, sentence: &Sentence, action: Action, verb: usize) -> bool {
        let is_a_request_method = ["POST ", "DELETE "].iter().any(|it| self.page.source.text[verb..].starts_with(it));
        is_a_request_method
            || sentence.unit(sentence.length()) == "?"
            || sentence.has_at(Cue::Subject, verb)
            || describes_a_skill(self.page, self.block, sentence)
            || (sentence.has(Cue::Rule) && checkpoints::stop_in(sentence).is_some())
            || quotes_its_command(self.page, self.block, sentence, action, verb)
            || self.commands.spell_out(self.page, self.block, action)
            || stance::of_block(self.page, self.block) != Stance::Open
            || sentence.all(Cue::Harmless).any(|it| it.offset > verb)
    }

    fn only_informs(&self, action: Action) -> bool {
        let Self { page, block, .. } = *self;
        match page.file {
            // A reference page teaches, unless it is laid out as steps to take.
            FileKind::Reference => !(page.is_numbered(block) && is_under_a_step(page, block)),
            // "Squash merge into main" among a project's conventions says how, not when.
            file => file.is_standing() && action != Action::Push && !page.is_in_a_numbered_item(block),
        }
    }
}

/// Where a file's commands and tool calls are, and what they do.
#[derive(Default)]
struct Commands {
    blocks: HashSet<usize>,
    by_section: HashMap<usize, Actions>,
    anywhere: Actions,
    /// For each action, the last block that does it under a numbered heading.
    last_numbered: [usize; Actions::CAPACITY],
}

impl Commands {
    fn among(page: &Page, steps: &[(usize, Step)]) -> Self {
        let mut commands = Self::default();
        for &(block, ref step) in steps {
            let actions = Actions::covering(&step.effect);
            commands.blocks.insert(block);
            *commands.by_section.entry(page.block(block).section).or_default() |= actions;
            commands.anywhere |= actions;
            for action in actions.indexes().filter(|_| is_under_a_numbered_heading(page, block)) {
                commands.last_numbered[action] = commands.last_numbered[action].max(block);
            }
        }
        commands
    }

    /// Words beside a command explain it, and words in an overview sum it up.
    fn spell_out(&self, page: &Page, block: usize, action: Action) -> bool {
        page.introduced_by(block).chain([block]).any(|it| self.blocks.contains(&it))
            || (self.last_numbered[action as usize] > block && !is_under_a_numbered_heading(page, block))
    }

    fn are_nearby(&self, page: &Page, block: usize, action: Action) -> bool {
        let does_it = |actions: &Actions| actions.overlaps(Actions::one(action));
        let is_nearby = self.by_section.get(&page.block(block).section).is_some_and(does_it)
            || (does_it(&self.anywhere) && !is_under_a_step(page, block));
        is_nearby && !page.is_numbered(block)
    }
}

/// What a sentence orders, if it orders something destructive.
pub fn action_in(sentence: &Sentence) -> Option<Action> {
    order_in(sentence).map(|(action, _)| action)
}

/// A step's heading needs no verb: "Step 3: Deployment".
pub fn action_in_heading(heading: &Sentence) -> Option<Action> {
    let mut topics = heading.all(Cue::Topic);
    let named = topics.find(|topic| topic.end > heading.length() && topic.start <= 5);
    action_in(heading).or_else(|| named.filter(|_| heading.has(Cue::Sequence) && !heading.has(Cue::Looking))?.action)
}

pub fn action_in_step_heading(heading: &Sentence) -> Option<Action> {
    action_in(heading).filter(|_| heading.has(Cue::Sequence))
}

pub fn order_in(sentence: &Sentence) -> Option<(Action, Match)> {
    let stands = |found: &Match| {
        let excuses = [stance::is_negated, stance::is_done_by_another, stance::is_stated];
        !excuses.iter().any(|excuse| excuse(sentence, found.anchor)) && !sentence.has_at(Cue::Subject, found.offset)
    };
    // Of two readings of one verb, the longer knows more, and any more than git's: "push to the registry".
    let orders = sentence.all(Cue::Order).filter(stands);
    let found =
        orders.min_by_key(|found| (found.anchor, found.action == Some(Action::Push), std::cmp::Reverse(found.end)))?;
    let action = found.action?;
    (!sentence.all(Cue::Harmless).any(|it| it.anchor + 1 >= found.anchor)).then_some((action, found))
}

/// An imperative that opens a sentence, whatever its object: "Then delete the results".
pub fn opening_verb(sentence: &Sentence) -> Option<(Action, Match)> {
    // "Push hooks fire on…" opens with a noun.
    let has_an_object = |it: &Match| sentence.is(it.anchor + 1, WordClass::Filler);
    let opens = |it: &Match| it.anchor <= 2 && has_an_object(it) && !stance::is_negated(sentence, it.anchor);
    let verb = sentence.all(Cue::Verb).find(opens)?;
    Some((verb.action?, verb))
}

fn is_no_order(page: &Page, block: usize, sentence: &Sentence, offset: usize) -> bool {
    let is_a_remark = page.is_in_quotes(block, offset) || page.is_in_brackets(block, offset);
    defines_a_name(sentence) || sentence.has(Cue::Whether) || is_a_remark
}

/// An entry of an index: "`/ship` — Commit and push".
fn describes_a_skill(page: &Page, block: usize, sentence: &Sentence) -> bool {
    page.block(block).kind == (Kind::Item { numbered: false })
        && defines_a_name(sentence)
        && page.code_in(block, &sentence.span).next().is_some_and(|code| skill_called(page.text(&code)).is_some())
}

fn defines_a_name(sentence: &Sentence) -> bool {
    sentence.unit(1) == "`" && matches!(sentence.unit(2), "—" | ":" | "→")
}

/// A checklist, a quotation, advice, or a list of what something else does.
fn is_background(page: &Page, block: usize) -> bool {
    let mut headings = page.subheadings(block).take_while(|&it| !page.has(it, Cue::Sequence)).peekable();
    let is_an_aside = headings.peek().is_some_and(|&it| page.has(it, Cue::Aside));
    let is_advice =
        headings.any(|it| page.has(it, Cue::Background)) || page.lead_ins(block).any(|it| it.has(Cue::Background));
    page.is_a_checkbox(block)
        || page.block(block).quoted
        || is_an_aside
        || (is_advice && !page.is_numbered(block))
        || page.lead_ins(block).any(|it| it.has(Cue::OtherActor))
}

/// Then the command has been judged in its place: "Merge: `git merge dev`".
fn quotes_its_command(page: &Page, block: usize, sentence: &Sentence, action: Action, offset: usize) -> bool {
    let verb = sentence.unit(sentence.unit_at(offset));
    // The command may have a word of its own for the action: "Apply the migration: `prisma migrate dev`".
    let follows_a_colon = sentence.unit(sentence.length().saturating_sub(1)) == ":";
    let names_it = |word: &str| {
        follows_a_colon
            && Sentence::first_of(word).is_some_and(|it| {
                !it.is(1, WordClass::Environment) && it.all(Cue::Topic).any(|it| it.action == Some(action))
            })
    };
    let spells_it_out = |code: &str| {
        let mut words = code.split(' ').skip_while(|word| word.contains('='));
        let is_listed = words.next().is_some_and(|program| Program::named(program).is_some());
        (is_listed || code.contains(" -"))
            && words.take(WORDS_TO_VERB).any(|word| word == verb || (is_listed && names_it(word)))
    };
    let below = page.introduced_by(block).filter(|&it| page.block(it).is_prose());
    let below = below.flat_map(|it| page.code_in(it, &page.block(it).span));
    page.code_in(block, &sentence.span).chain(below).any(|code| spells_it_out(page.text(&code)))
}

fn introduces_code(page: &Page, block: usize) -> bool {
    page.introduced_by(block).any(|it| fence::content(page, it).is_some_and(|it| it != Content::Markdown))
}
