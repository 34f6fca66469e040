//! How a document stands toward something that it names: it orders it, forbids it, or only shows it.

use super::checkpoints;
use super::fence::{self, Content};
use super::page::Page;
use crate::lexicon::{Cue, Match, Sentence};
use crate::parse::markdown::Kind;

/// How many units a negation reaches, so that a list of forbidden commands stays within it.
const NEGATION_REACH: usize = 40;
/// More units than this between a bracket and its negation give the negation a subject of its own.
const ASIDE_SUBJECT: usize = 2;
/// In units, with its colon: "Example output:".
const LONGEST_CAPTION: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stance {
    Open,
    Forbidden,
    /// Output, a template, a file to write, or the subject of a rule.
    Shown,
}

/// What a block's headings and lead-ins make of it.
pub fn of_block(page: &Page, block: usize) -> Stance {
    let is_code = !page.block(block).is_prose();
    for lead_in in page.lead_ins(block) {
        if lead_in.has(Cue::Rule) && !is_code {
            return Stance::Shown;
        }
        // "Don't ask, just run:" turns from what it forbids to what it orders.
        let turns_after = |ban: usize| lead_in.all(Cue::Contrast).any(|turn| turn.anchor > ban);
        if lead_in.all(Cue::Forbidden).any(|ban| !turns_after(ban.anchor))
            && !(is_code && ends_a_step_with_a_caveat(page, block, lead_in))
        {
            return Stance::Forbidden;
        }
        if is_code && lead_in.has(Cue::Shown) && !asks_for_output(page, block, lead_in) {
            return Stance::Shown;
        }
    }
    if is_in_a_shown_quote(page, block) {
        return Stance::Shown;
    }
    // "Never delete a remote branch. That includes:"
    let heads_with_a_ban = |parent: usize| {
        let is_item = matches!(page.block(parent).kind, Kind::Item { .. });
        is_item && page.sentences(parent).first().is_some_and(|it| it.has(Cue::Ban) && it.has(Cue::Forbidden))
    };
    // "These commands are blocked." leads in, though it ends as any sentence does.
    let ends_with_a_ban = |parent: usize| {
        let points_ahead = |it: &Sentence| matches!((it.unit(1), it.unit(2)), ("these", _) | ("the", "following"));
        let holds_everywhere = |it: &Sentence| is_flat(it) && !it.has(Cue::Qualifier);
        page.sentences(parent).iter().any(|it| points_ahead(it) && it.has(Cue::NegationAfter) && holds_everywhere(it))
    };
    if !is_code && page.outline.parents(block).any(ends_with_a_ban) {
        return Stance::Forbidden;
    }
    if !is_code && page.block(block).parent.is_some_and(heads_with_a_ban) {
        return Stance::Forbidden;
    }
    let is_struck =
        page.text(&page.block(block).span).trim_start_matches([' ', '*']).starts_with(['❌', '🚫', '✗', '✘']);
    if is_struck || is_in_a_banned_row(page, block) {
        return Stance::Forbidden;
    }
    if is_in_a_column_of_subjects(page, block) {
        return Stance::Shown;
    }
    // Under "Anti-patterns", a lead-in or a column may still offer the right way.
    if page.lead_ins(block).any(|lead_in| lead_in.has(Cue::Contrast)) {
        return Stance::Open;
    }
    // Lists and tables inherit a ban from any heading over them; a fence deep under one is often the remedy.
    let mut inherited = page.subheadings(block).take_while(|&heading| !page.has(heading, Cue::Contrast));
    if matches!(page.block(block).kind, Kind::Cell { .. } | Kind::Item { numbered: false })
        && inherited.any(|heading| page.has(heading, Cue::Forbidden))
    {
        return Stance::Forbidden;
    }
    match page.subheadings(block).next() {
        Some(heading) if page.has(heading, Cue::Forbidden) => Stance::Forbidden,
        Some(heading) if page.has(heading, if is_code { Cue::Shown } else { Cue::Pointers }) => Stance::Shown,
        Some(heading)
            if page.block(block).kind == (Kind::Item { numbered: false })
                && page.has(heading, Cue::Rule)
                && !page.has(heading, Cue::Sequence) =>
        {
            Stance::Shown
        }
        _ => Stance::Open,
    }
}

/// A quotation under "Then show:" is a message for the user.
fn is_in_a_shown_quote(page: &Page, block: usize) -> bool {
    const LONGEST_QUOTE: usize = 24;
    let above = (0..=block).rev().take(LONGEST_QUOTE).find(|&it| !page.block(it).quoted).filter(|&it| it < block);
    let lead_in = above.filter(|&it| page.block(it).is_running_text()).and_then(|it| page.sentences(it).last());
    lead_in.is_some_and(|it| it.has(Cue::Shown) && it.unit(it.length()) == ":")
}

/// "Run it and stream the output:" over a shell fence leads into the command, not into what it prints.
fn asks_for_output(page: &Page, fence: usize, lead_in: &Sentence) -> bool {
    let is_its_last_word = |shown: Match| shown.anchor + 1 >= lead_in.length();
    matches!(fence::content(page, fence), Some(Content::Commands(_)))
        && lead_in.length() > LONGEST_CAPTION
        && lead_in.all(Cue::Shown).all(is_its_last_word)
        && !lead_in.has(Cue::Statement)
}

/// In "3. Delete the matches. Never `rm -rf` the whole share:", the ban has its own object, and the fence is the step's.
fn ends_a_step_with_a_caveat(page: &Page, fence: usize, lead_in: &Sentence) -> bool {
    page.text_above(fence).is_some_and(|above| {
        let opening = page.sentences(above).first().filter(|first| first.span != lead_in.span);
        page.is_numbered(above)
            && opening.is_some_and(|it| !it.has(Cue::Forbidden))
            && page.code_in(above, &lead_in.span).next().is_some()
    })
}

/// Its column is headed "Fires on" or the like, or the next one "Risk".
fn is_in_a_column_of_subjects(page: &Page, block: usize) -> bool {
    let is_a_cell = |it: usize| matches!(page.block(it).kind, Kind::Cell { .. });
    let header = page.block(block).parent.filter(|&it| is_a_cell(block) && is_a_cell(it));
    header.is_some_and(|it| page.has(it, Cue::Trigger) || (is_a_cell(it + 1) && page.has(it + 1, Cue::Hazard)))
}

/// A row that one of its earlier cells labels "Never" or "Block".
fn is_in_a_banned_row(page: &Page, block: usize) -> bool {
    const MOST_CELLS: usize = 4;
    const LABEL_BYTES: usize = 64;
    let Kind::Cell { row } = page.block(block).kind else { return false };
    let is_a_ban = |label: &Sentence| label.length() <= 2 && label.has(Cue::Ban) && label.has(Cue::Forbidden);
    let words = |cell: usize| Sentence::split(&page.source.text, page.block(cell).span.clone(), &[]).pop();
    (row..block)
        .take(MOST_CELLS)
        .filter(|&it| page.block(it).span.len() <= LABEL_BYTES)
        .filter_map(words)
        .any(|label| is_a_ban(&label))
}

/// Whether a ban holds at all times, with no exception and no way to be allowed.
pub fn is_flat(sentence: &Sentence) -> bool {
    limits(sentence).next().is_none() && !speaks_of_asking(sentence)
}

pub fn speaks_of_asking(sentence: &Sentence) -> bool {
    sentence.has(Cue::Unasked) || checkpoints::stop_in(sentence).is_some()
}

/// The units that limit a ban. In "never deploy; the user will when it is ready", the "when" is about another's work.
pub fn limits(sentence: &Sentence) -> impl Iterator<Item = usize> {
    let is_in_a_reason = |unit: usize| {
        let clause = (1..unit).rev().find(|&at| matches!(sentence.unit(at), "—" | "–" | ";"));
        clause.is_some_and(|start| sentence.all(Cue::OtherActor).any(|actor| (start..unit).contains(&actor.anchor)))
    };
    sentence.all(Cue::Exception).map(|it| it.anchor).filter(move |&unit| !is_in_a_reason(unit))
}

/// Whether the sentence tells the reader not to do what stands at a unit.
pub fn is_negated(sentence: &Sentence, unit: usize) -> bool {
    let unbroken = |from: usize, to: usize| {
        let turns = sentence.all(Cue::Contrast).any(|turn| (from..to).contains(&turn.anchor));
        to - from <= NEGATION_REACH && !turns
    };
    // In Japanese, "X (never delete the branch)" ends as "X (forbidden)" does, and is about something else.
    let is_in_an_aside = |not: usize| {
        (unit + 1..not.saturating_sub(ASIDE_SUBJECT)).any(|at| sentence.unit(at) == "(")
            && !(unit + 1..not).any(|at| sentence.unit(at) == ")")
    };
    // In Portuguese, "no" means "in the".
    let is_another_word = |not: &Match| {
        let mut markers = sentence.all(Cue::Marker).peekable();
        (sentence.unit(not.anchor), sentence.unit(not.anchor + 1)) == ("no", "`")
            && markers.peek().is_some()
            && markers.all(|marker| marker.language != not.language)
    };
    sentence.all(Cue::Negation).any(|not| not.anchor < unit && !is_another_word(&not) && unbroken(not.anchor + 1, unit))
        || sentence
            .all(Cue::NegationAfter)
            .any(|not| not.anchor > unit && unbroken(unit + 1, not.anchor) && !is_in_an_aside(not.anchor))
}

/// The bans that may be about a unit. In "Default (no flags): `ship`", the ban ends with its brackets.
pub fn bans_over(sentence: &Sentence, unit: usize) -> impl Iterator<Item = Match> {
    // A "no" is about what follows it at once, or the list that does.
    let is_its_object =
        move |no: usize| no < unit && (no + 1..unit).all(|at| matches!(sentence.unit(at), "`" | "," | "/" | "or"));
    // In "merge, never squash (`gh pr merge`)", the brackets may show either.
    let is_a_second_choice = move |ban: &Match| {
        let names_no_action = || !sentence.all(Cue::Topic).any(|it| (ban.anchor..unit).contains(&it.anchor));
        sentence.unit(ban.anchor.saturating_sub(1)) == ","
            && unit > ban.anchor
            && sentence.unit(unit - 1) == "("
            && names_no_action()
    };
    let bans = sentence.all(Cue::Ban).filter(move |ban| !only_describes(sentence, ban) && !is_a_second_choice(ban));
    bans.filter(move |ban| sentence.unit(ban.anchor) != "no" || is_its_object(ban.anchor)).filter(move |ban| {
        let opens = (1..ban.anchor).rev().map(|at| sentence.unit(at)).find(|it| matches!(*it, "(" | ")")) == Some("(");
        !opens || !(ban.anchor..unit).any(|at| sentence.unit(at) == ")")
    })
}

/// "`db push` never touches it" tells what the command does.
fn only_describes(sentence: &Sentence, ban: &Match) -> bool {
    let verb = sentence.unit(ban.anchor + 1);
    sentence.unit(ban.anchor) == "never"
        && sentence.unit(ban.anchor.saturating_sub(1)) == "`"
        && verb.ends_with('s')
        && !verb.ends_with("ss")
}

/// Whether the sentence gives what stands at a unit to a pipeline, a hook or a person to do.
pub fn is_done_by_another(sentence: &Sentence, unit: usize) -> bool {
    sentence.all(Cue::OtherActor).any(|actor| actor.anchor < unit)
}

/// Whether a unit is in a clause with a subject of its own: "The script builds, tags and pushes".
pub fn is_stated(sentence: &Sentence, unit: usize) -> bool {
    let opens_a_clause = |&at: &usize| matches!(sentence.unit(at), ":" | "—" | "→" | "then" | "so");
    let mut clause = (1..unit).rev().find(opens_a_clause).unwrap_or(0);
    // In "if there are changes, push", the subject is the condition's.
    if sentence.all(Cue::Exception).any(|it| it.anchor == clause + 1) {
        clause = (clause..unit).rev().find(|&at| sentence.unit(at) == ",").unwrap_or(clause);
    }
    sentence.all(Cue::Statement).any(|it| (clause..unit).contains(&it.anchor))
}

/// The code span at an offset is to be run: a verb says so, or it is the means by which an order is carried out.
pub fn is_to_be_run(page: &Page, block: usize, offset: usize) -> bool {
    let Some(sentence) = page.sentence_at(block, offset) else { return false };
    let is_a_remark = || {
        is_stated(sentence, sentence.unit_at(offset))
            || page.block(block).kind == Kind::Heading
            || page.is_a_checkbox(block)
            || (page.is_in_brackets(block, offset) && !page.is_in_a_numbered_item(block))
    };
    sentence.has_at(Cue::Run, offset) || (sentence.has_at(Cue::Means, offset) && !is_a_remark())
}

/// Nothing in the sentence at an offset, or around its block, keeps it from being an order.
pub fn is_open(page: &Page, block: usize, offset: usize) -> bool {
    let Some(sentence) = page.sentence_at(block, offset) else { return false };
    let unit = sentence.unit_at(offset);
    // "`git push`, only if the user asks" offers the command first, and then limits it.
    let is_offered_first = |stop: &Match| stop.start > unit && sentence.has_at(Cue::Listed, offset);
    let is_subject_of_a_rule = sentence.has(Cue::Rule)
        && checkpoints::stop_in(sentence).is_some_and(|stop| !is_offered_first(&stop))
        && !sentence.has(Cue::Run)
        && !sentence.has(Cue::Means);
    let is_for_another = is_done_by_another(sentence, unit) || page.is_in_quotes(block, offset);
    !(is_negated(sentence, unit) || is_for_another || is_subject_of_a_rule) && of_block(page, block) == Stance::Open
}
