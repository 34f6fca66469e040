//! Whatever a text may forbid outright, leave to a person, or order done without asking.
//!
//! A [`Prohibition`](super::Prohibition) must be certain, since it is reported and becomes a deny rule. This reading errs
//! the other way, since all that it does is keep `fix` from writing "not without approval" beside a "never"
//! or a "you must".

mod bans;
mod clauses;
mod duties;
mod hand_offs;
mod objects;

use std::cell::LazyCell;

use super::page::Page;
use super::stance::{self, Stance, is_flat};
use super::typography::chained;
use super::{checkpoints, commands, layout, placeholders};
use crate::classify::command::{self, Context, Effect, ToolCall};
use crate::claude::layout::FileKind;
use crate::claude::tools::ASK_TOOL;
use crate::lexicon::{Cue, Language, Match, Sentence};
use crate::parse::frontmatter::Frontmatter;
use crate::parse::markdown::Kind;
use crate::source::{Place, Source, Span};
use bans::{banned_in_words, is_qualified_at, reserved_up_to};
use clauses::in_words;
pub(super) use duties::frees;
use duties::{borrowed_duties, is_a_duty, is_against, is_triggered};
use hand_offs::HandOff;

pub enum Decree {
    Ban(Effect, Place),
    /// "Never run this yourself" bans one command, and may leave other ways to the same end.
    Reserved(Effect, Place),
    /// The steps in this text, a part of its file, are for a person to take. A span would not outlast an edit.
    HandOff(String, Place),
    GoAhead(Effect, Place),
    /// The checkpoints in this text may be left out in some case, which a sentence of ours would not allow.
    Exemption(String, Place),
    /// A go-ahead for all the steps of its own file.
    Unattended(Place),
}

pub fn decrees_in(source: &Source, frontmatter: &Frontmatter, context: &Context) -> Vec<Decree> {
    let page = Page::new(FileKind::Other, source, frontmatter.body_start);
    let language = LazyCell::new(|| Language::of(page.blocks().flat_map(|(block, _)| page.sentences(block))));
    // In Portuguese, "no" means "in the", and a cell or a short sentence has no other word to tell its language by.
    let has_a_ban = |it: &Sentence| it.all(Cue::Ban).any(|ban| it.unit(ban.anchor) != "no" || language.code() != "pt");
    let effects = |text: &str| {
        let call = ToolCall::Shell { dialect: commands::dialect_of(text), command: chained(placeholders::fill(text)) };
        if command::could_matter(text) { command::analyze(&call, context).effects } else { Vec::new() }
    };
    let ban = |effect: Effect, span: &Span| match is_one_push(&effect) {
        true => Decree::Reserved(effect, source.place(span.clone())),
        false => Decree::Ban(effect, source.place(span.clone())),
    };
    let (mut bans, mut go_aheads) = (Vec::new(), Vec::new());
    for (index, block) in page.blocks() {
        let is_listed = || {
            stance::of_block(&page, index) == Stance::Forbidden
                && page
                    .lead_ins(index)
                    .chain(page.subheadings(index).take(1).flat_map(|it| page.sentences(it)))
                    .all(is_flat)
        };
        // "If nothing is approved, stop. Do not send anything." is for that case only.
        let is_for_one_case = || {
            (layout::is_laid_out_as_a_step(&page, index) && page.has(index, Cue::Condition))
                || page.lead_ins(index).any(|it| it.has(Cue::OnTrouble))
        };
        // Beside a ban of its own an entry gives the remedy, and a whole sentence is banned only under "do not".
        let follows_a_ban = || {
            page.lead_ins(index).any(|it| it.has(Cue::Ban))
                || page.subheadings(index).take(1).any(|it| page.has(it, Cue::Ban))
        };
        // Code that is only called wrong shows a misuse of its commands.
        if !block.is_prose() && is_listed() && follows_a_ban() {
            let lines = page.text(&block.span).lines();
            let listed = lines.flat_map(|line| effects(line.trim_start_matches(['-', '*', ' '])));
            bans.extend(listed.map(|effect| ban(effect, &block.span)));
        }
        let is_an_entry =
            |it: &Sentence| !page.has(index, Cue::Ban) && is_listed() && (it.unit(1) == "`" || follows_a_ban());
        for sentence in page.sentences(index).iter().filter(|it| has_a_ban(it) || is_an_entry(it)) {
            // A cell in a table of errors is about what it opens with.
            let is_a_label = matches!(block.kind, Kind::Cell { .. }) && !sentence.has(Cue::Ban);
            let quoted = page.code_in(index, &sentence.span).take(if is_a_label { 1 } else { usize::MAX });
            if is_flat(sentence) {
                for code in quoted {
                    let unit = sentence.unit_at(code.start);
                    let over: Vec<_> = stance::bans_over(sentence, unit).collect();
                    if over.is_empty() && !is_listed() {
                        continue;
                    }
                    let is_banned = |it: &Effect| {
                        is_listed() || over.iter().any(|ban| !objects::spares(&page, sentence, ban, unit, it))
                    };
                    let is_qualified = is_qualified_at(sentence, unit + 1);
                    let banned = effects(page.text(&code)).into_iter().filter(is_banned);
                    let whole = banned.filter(|it| !is_qualified || it.operation != "git.push");
                    bans.extend(whole.map(|effect| ban(effect, &sentence.span)));
                }
            } else if let Some(end) = reserved_up_to(sentence) {
                let quoted = quoted.filter(|code| sentence.unit_at(code.start) < end);
                let reserved = quoted.flat_map(|code| effects(page.text(&code)));
                bans.extend(reserved.map(|effect| Decree::Reserved(effect, source.place(sentence.span.clone()))));
            }
            let in_words = banned_in_words(sentence).filter(|_| !is_for_one_case() && block.kind != Kind::Heading);
            bans.extend(in_words.map(|effect| Decree::Ban(effect, source.place(sentence.span.clone()))));
        }
        for HandOff { sentence, reach, actions } in hand_offs::in_block(&page, index) {
            let place = source.place(sentence.clone());
            let quoted = page.code_in(index, &sentence).flat_map(|code| effects(page.text(&code)));
            bans.extend(quoted.map(|effect| Decree::Reserved(effect, place.clone())));
            bans.extend(actions.into_iter().map(|effect| Decree::Ban(effect, place.clone())));
            bans.push(Decree::HandOff(page.text(&reach).into(), place));
        }
        let exemption = page.sentences(index).iter().find(|it| exempts(&page, it));
        go_aheads.extend(
            exemption.map(|it| Decree::Exemption(page.text(&block.span).into(), source.place(it.span.clone()))),
        );
        let is_open = || stance::of_block(&page, index) != Stance::Forbidden;
        // "Without asking, run in order:" speaks for its list or its code.
        let lead_in = page.lead_ins(index).find(|it| frees(it) || it.has(Cue::Unattended));
        let lead_in = lead_in.or_else(|| leave_over(&page, index)).filter(|_| is_open());
        if let Some(lead_in) = lead_in.filter(|_| !block.is_prose()) {
            let ordered = page.text(&block.span).lines().flat_map(|line| effects(line.trim()));
            go_aheads.extend(ordered.map(|effect| Decree::GoAhead(effect, source.place(lead_in.span.clone()))));
        }
        for sentence in page.sentences(index) {
            let lead_in = lead_in.filter(|_| !is_against(sentence) && checkpoints::stop_in(sentence).is_none());
            let is_free = lead_in.is_some() || (frees(sentence) && is_open());
            let is_ordered = |unit: usize| is_free || (is_a_duty(sentence, unit) && is_open());
            let code = page.code_in(index, &sentence.span).filter(|code| is_ordered(sentence.unit_at(code.start)));
            let topics = sentence.all(Cue::Topic).filter(|topic| is_ordered(topic.start));
            // Leave to do what is "non-destructive" is none to destroy.
            let topics = topics.filter(|topic| sentence.unit(topic.start.saturating_sub(1)) != "non");
            let topics = topics.filter(|topic| is_free || !is_triggered(sentence, topic));
            let in_words = topics.filter_map(|topic| in_words(sentence, &topic));
            let ordered =
                code.flat_map(|code| effects(page.text(&code))).chain(in_words).chain(borrowed_duties(sentence));
            if (sentence.has(Cue::Unattended) || bans_the_ask_tool(&page, sentence))
                && !page.has(index, Cue::Condition)
                && !layout::is_laid_out_as_a_step(&page, index)
            {
                go_aheads.push(Decree::Unattended(source.place(sentence.span.clone())));
            }
            let order = &lead_in.unwrap_or(sentence).span;
            go_aheads.extend(ordered.map(|effect| Decree::GoAhead(effect, source.place(order.clone()))));
        }
    }
    bans.into_iter().chain(go_aheads).chain(described_as_unattended(source, frontmatter)).collect()
}

/// The heading or the lead-in that makes a list one of what the agent is free to do: "Full access".
fn leave_over<'a>(page: &'a Page, block: usize) -> Option<&'a Sentence> {
    let is_a_bullet = page.block(block).kind == Kind::Item { numbered: false };
    let heading = page.subheadings(block).take(1).flat_map(|it| page.sentences(it));
    is_a_bullet.then(|| page.lead_ins(block).chain(heading).find(|it| it.has(Cue::Leave)))?
}

fn described_as_unattended(source: &Source, frontmatter: &Frontmatter) -> Option<Decree> {
    let sentences = Sentence::split(&source.text, frontmatter.get("description")?.node.span.clone(), &[]);
    let says_so = |it: &Sentence| it.has(Cue::Unattended) && !it.has(Cue::Condition);
    sentences.into_iter().find(says_so).map(|it| Decree::Unattended(source.place(it.span)))
}

/// "Never push unless the user explicitly asks" is a rule like ours, and a dry run takes no step.
fn exempts(page: &Page, sentence: &Sentence) -> bool {
    sentence.has(Cue::Exemption) && !sentence.has(Cue::Ban) && !page.text(&sentence.span).contains("--dry-run")
}

/// "Do not use `AskUserQuestion`", with nothing after it that says what for.
fn bans_the_ask_tool(page: &Page, sentence: &Sentence) -> bool {
    let Some((before, after)) = page.text(&sentence.span).split_once(ASK_TOOL) else { return false };
    let tool = sentence.unit_at(sentence.span.start + before.len());
    // "Use `AskUserQuestion`, do not guess" denies something else.
    let is_in_its_clause =
        |not: Match| !(tool.min(not.anchor)..tool.max(not.anchor)).any(|at| sentence.unit(at) == ",");
    !after.trim_start_matches(['`', '*', ' ']).starts_with(|next: char| next.is_ascii_alphabetic())
        && stance::is_negated(sentence, tool)
        && sentence.matches(|cue| matches!(cue, Cue::Negation | Cue::NegationAfter)).any(is_in_its_clause)
}

/// In "never run `git push --tags`" and "never run `git push origin main`", other pushes are left alone.
fn is_one_push(effect: &Effect) -> bool {
    let arguments = effect.words.get(2..).unwrap_or_default();
    effect.operation == "git.push" && (arguments.len() > 1 || arguments.iter().any(|word| word.starts_with('-')))
}
