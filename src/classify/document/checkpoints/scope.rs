//! What a checkpoint is about, and whether it is a stop at one point or a rule for the whole file.

use super::{Finder, Found, stop_in};
use crate::classify::document::actions::{Actions, action_of};
use crate::classify::document::{Checkpoint, CheckpointKind, commands, layout};
use crate::lexicon::{Action, Cue, Match, Sentence, WordClass};
use crate::parse::markdown::Kind;

/// In units. A longer rule about all that is risky has room for words that narrow it.
const LONGEST_BLANKET_RULE: usize = 14;
/// How many bullets below a heading are what it is about.
const MOST_BULLETS: usize = 24;

impl Finder<'_> {
    pub fn found(&self, sentence: &Sentence, offset: usize, asks: bool) -> Found {
        let page = self.page;
        let named = self.subject(sentence);
        let among_rules = page.is_among_rules(self.block);
        let standing = page.block(self.block).is_prose() && (among_rules || self.is_a_rule_about(named, sentence));
        let line = page.source.line_span(page.source.line_of(offset));
        let indent = page.text(&line).len() - page.text(&line).trim_start().len();
        let place = page.source.place(sentence.span.start.max(line.start + indent)..sentence.span.end.min(line.end));
        let kind = if asks { CheckpointKind::AskTool } else { CheckpointKind::Prose };
        let mut found = Found {
            checkpoint: Checkpoint {
                place,
                kind,
                standing,
                phase_gate: false,
                about: Actions::default(),
                reaches_other_files: false,
                names_only_a_place: names_only_a_place(sentence),
            },
            block: self.block,
            sentence: sentence.clone(),
            offset,
            named,
            halts: false,
            recalled_in: None,
            is_about_something_harmless: false,
            looks_back: Actions::default(),
        };
        // A stop for trouble holds nothing back while all goes well.
        if sentence.has(Cue::OnTrouble) || page.lead_ins(self.block).any(|it| it.has(Cue::OnTrouble)) {
            return found;
        }
        let before_running = sentence.has(Cue::BeforeRunning);
        if standing {
            // A project's instructions are about all its work, of which "before running" names no part.
            let is_for_all = named.is_empty() && before_running && !page.file.is_standing();
            found.checkpoint.about = if is_for_all { Actions::ALL } else { named };
            // "Ask before you push to main, but branches need no approval" holds only in part.
            let has_no_exemption = |stop: Match| !sentence.all(Cue::NoStop).any(|it| it.start > stop.end);
            let is_phrased = stop_in(sentence).map_or(sentence.has(Cue::Unasked), has_no_exemption);
            let is_vague = found.checkpoint.about == Actions::ALL
                && !(sentence.has(Cue::AnyAction) && sentence.length() <= LONGEST_BLANKET_RULE);
            found.checkpoint.reaches_other_files =
                page.is_ours(self.block) || (is_phrased && !is_vague && !page.is_in_quotes(self.block, offset));
        }
        if before_running || sentence.has(Cue::Beforehand) {
            found.looks_back = if before_running { Actions::ALL } else { named };
        }
        // "Don't use `--no-verify` unless asked" is about that, and nothing that is destructive.
        if named.is_empty() && !before_running && bans_what_it_quotes(sentence) {
            return Found { is_about_something_harmless: true, ..found };
        }
        found.checkpoint.phase_gate = !standing && self.closes_a_phase(sentence, offset);
        found.halts = !standing || (!among_rules && (!sentence.has(Cue::Rule) || page.is_numbered(self.block)));
        found
    }

    fn is_a_rule_about(&self, named: Actions, sentence: &Sentence) -> bool {
        let is_a_rule = [Cue::Rule, Cue::Unasked, Cue::ForAll].into_iter().any(|cue| sentence.has(cue));
        if !named.is_empty() {
            return is_a_rule || self.page.file.is_standing();
        }
        // Outside a skill's steps, a rule about running with no other subject is about all that the skill runs.
        (is_a_rule || self.opens_the_file())
            && sentence.has(Cue::BeforeRunning)
            && !self.page.file.is_standing()
            && !layout::is_laid_out_as_a_step(self.page, self.block)
    }

    /// In the title's section or the first one after it.
    fn opens_the_file(&self) -> bool {
        self.page.block(self.block).section <= 2
    }

    fn closes_a_phase(&self, sentence: &Sentence, offset: usize) -> bool {
        let is_a_tip =
            self.page.block(self.block).kind == Kind::Item { numbered: false } && !sentence.has(Cue::GateLabel);
        let is_only_spoken_of = || sentence.has(Cue::EveryGate) || self.page.is_in_quotes(self.block, offset);
        self.page.file.is_invocable() && sentence.has(Cue::PhaseGate) && !is_a_tip && !is_only_spoken_of()
    }

    /// The actions that a sentence names, in words or by quoting commands, with those in the list that it opens.
    fn subject(&self, sentence: &Sentence) -> Actions {
        let page = self.page;
        if !page.block(self.block).is_prose() {
            return Actions::spoken_of(sentence);
        }
        let is_heading = page.block(self.block).kind == Kind::Heading;
        let listed = page.introduced_by(self.block).filter(|_| is_heading || sentence.unit(sentence.length()) == ":");
        let bullets = (self.block + 1..page.outline.blocks.len()).take(if is_heading { MOST_BULLETS } else { 0 });
        let listed = listed.chain(bullets.take_while(|&it| page.block(it).kind == Kind::Item { numbered: false }));
        let listed = listed.flat_map(|block| page.sentences(block).iter().map(move |sentence| (block, sentence)));
        let named = |(block, sentence): (usize, &Sentence)| {
            let quoted =
                page.code_in(block, &sentence.span).flat_map(|code| commands::quoted(page, &code, self.context));
            quoted
                .map(|effect| Actions::one(action_of(&effect)))
                .chain([Actions::spoken_of(sentence)])
                .collect::<Actions>()
        };
        listed.chain([(self.block, sentence)]).map(named).collect()
    }
}

fn names_only_a_place(sentence: &Sentence) -> bool {
    let mut topics = sentence.all(Cue::Topic).filter(|it| it.action == Some(Action::Deploy)).peekable();
    topics.peek().is_some() && topics.all(|it| sentence.is(it.anchor, WordClass::Environment))
}

fn bans_what_it_quotes(sentence: &Sentence) -> bool {
    const OBJECT_WITHIN: usize = 4;
    let quotes_after = |ban: Match| (ban.anchor..=ban.anchor + OBJECT_WITHIN).any(|unit| sentence.unit(unit) == "`");
    sentence.has(Cue::Rule) && sentence.all(Cue::Ban).any(quotes_after)
}
