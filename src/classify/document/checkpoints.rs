//! The places where a document tells the agent to get a person's go-ahead.

use super::actions::{Actions, action_of};
use super::fence::{self, Content, lines_with_ends};
use super::page::Page;
use super::scales::Scales;
use super::{Checkpoint, CheckpointKind, commands, layout};
use crate::classify::command::Context;
use crate::claude::tools::ASK_TOOL;
use crate::lexicon::{Cue, Gist, Match, Question, Sentence, Sought};
use crate::parse::markdown::{Block, Kind};
use crate::source::Span;

/// How many blocks back an "on approval" can point.
const RECALLED_WITHIN: usize = 8;
/// How many units from an approval the word that shows whose it is can stand.
const OTHER_APPROVAL_REACH: usize = 8;
const LONGEST_OPTIONS: usize = 4096;

/// A checkpoint, with what is needed to tell which steps it covers.
pub struct Found {
    pub checkpoint: Checkpoint,
    pub block: usize,
    /// It holds back whatever comes next in its workflow.
    pub halts: bool,
    recalls: bool,
    /// The actions, among the commands shown just above it, that it is about.
    pub looks_back: Actions,
}

pub fn find(page: &Page, context: &Context) -> Vec<Found> {
    let tool_mentions: Vec<_> = memchr::memmem::find_iter(page.source.text.as_bytes(), ASK_TOOL).collect();
    let finder = |block| Finder { page, context, block, tool_mentions: &tool_mentions };
    let in_block = |(index, block): (usize, &Block)| match fence::content(page, index) {
        None if block.is_prose() => finder(index).in_prose(),
        None => Vec::new(),
        Some(content) => finder(index).in_code(content),
    };
    let mut found: Vec<Found> = page.blocks().flat_map(in_block).collect();

    // "Stop at every gate and use AskUserQuestion" says what each place marked as a gate is, and how it is asked.
    let gate_rules = found.iter().filter(|it| page.has(it.block, Cue::EveryGate));
    if let Some(kind) = gate_rules.map(|rule| rule.checkpoint.kind).max() {
        for (block, _) in page.blocks() {
            let label = page
                .sentences_for(block, Sought::GateLabel)
                .next()
                .and_then(|_| page.sentences(block).first())
                .filter(|first| first.has(Cue::GateLabel));
            found.extend(label.map(|label| finder(block).found(label, label.span.start, false)));
        }
        found.sort_by_key(|it| it.checkpoint.place.span.start);
        let gates = found.iter_mut().map(|it| &mut it.checkpoint).filter(|it| it.phase_gate);
        gates.for_each(|gate| gate.kind = gate.kind.max(kind));
    }
    // What stands under a gate's heading spells that one gate out.
    let mut gate = None;
    for it in &mut found {
        let block = page.block(it.block);
        if block.kind == Kind::Heading && it.checkpoint.phase_gate {
            gate = Some((block.section, it.checkpoint.kind));
        } else if let Some((_, kind)) = gate.filter(|&(section, _)| section == block.section) {
            (it.checkpoint.kind, it.checkpoint.phase_gate) = (it.checkpoint.kind.max(kind), false);
        }
    }
    found.dedup_by(|next, last| {
        // A heading only announces the checkpoint below it, and "on approval" only recalls the one above it.
        let is_announced = page.block(last.block).kind == Kind::Heading && !last.checkpoint.phase_gate;
        if is_announced && page.block(last.block).section == page.block(next.block).section && next.halts {
            std::mem::swap(next, last);
            return true;
        }
        if next.block <= last.block + RECALLED_WITHIN && last.halts && next.recalls {
            return true;
        }
        let shares_a_line = last.checkpoint.place.line() == next.checkpoint.place.line();
        if shares_a_line {
            last.absorb(next);
        }
        shares_a_line
    });
    found
}

impl Found {
    fn absorb(&mut self, other: &Self) {
        let (mine, theirs) = (&mut self.checkpoint, &other.checkpoint);
        mine.kind = mine.kind.max(theirs.kind);
        mine.about |= theirs.about;
        mine.standing |= theirs.standing;
        mine.phase_gate = (mine.phase_gate || theirs.phase_gate) && !mine.standing;
        self.halts |= other.halts;
        self.looks_back |= other.looks_back;
    }
}

struct Finder<'a> {
    page: &'a Page<'a>,
    context: &'a Context<'a>,
    block: usize,
    /// Every offset of the ask tool's name in the file.
    tool_mentions: &'a [usize],
}

impl Finder<'_> {
    fn in_prose(&self) -> Vec<Found> {
        let asks = self.mentions_the_tool(self.block);
        if !asks && !self.page.may_hold(self.block, Sought::Checkpoint) {
            return Vec::new();
        }
        let checkpoint = |sentence: &Sentence| {
            let tool = asks.then(|| self.page.text(&sentence.span).find(ASK_TOOL)).flatten();
            let is_banned = || super::stance::of_block(self.page, self.block) == super::stance::Stance::Forbidden;
            let unasked = || sentence.all(Cue::Unasked).next().filter(|_| is_banned());
            let stop = stop_in(sentence).or_else(|| sentence.all(Cue::GoAhead).next()).or_else(unasked);
            let stop = stop.or_else(|| sentence.all(Cue::Ask).next().filter(|_| self.offers(Cue::Proposal)));
            let stop = stop.map(|stop| stop.offset);
            let asked = || tool.filter(|at| self.asks_for_consent(sentence, sentence.span.start + at));
            let phrase = stop.or_else(|| Some(sentence.span.start + asked()?));
            let only_clarifies = sentence.has(Cue::Clarifying) && !sentence.has(Cue::Consent);
            let offset = phrase.or(tool.map(|at| sentence.span.start + at)).or_else(|| hint_in(sentence))?;
            let asks = tool.is_some() || (asks && self.is_asked_with_the_tool());
            (self.weigh(sentence, offset, phrase.is_some() && !only_clarifies) > 0)
                .then(|| self.found(sentence, offset, asks || self.shows_the_tool()))
        };
        if asks {
            self.page.sentences(self.block).iter().filter_map(checkpoint).collect()
        } else {
            self.page.sentences_for(self.block, Sought::Checkpoint).filter_map(checkpoint).collect()
        }
    }

    fn weigh(&self, sentence: &Sentence, offset: usize, is_phrased: bool) -> i32 {
        let (page, asks) = (self.page, self.mentions_the_tool(self.block));
        let mut scales = Scales::new(page, Question::Checkpoint, self.block, sentence, offset);
        let (offers_consent, offers_a_proposal) = (self.offers(Cue::Consent), self.offers(Cue::Proposal));
        scales.add_facts([
            ("phrased", is_phrased),
            ("phrased-in-ascii", is_phrased && page.text(&sentence.span).is_ascii()),
            ("a-stop", stop_in(sentence).is_some()),
            ("a-rule", sentence.has(Cue::Rule)),
            ("no-stop", sentence.has(Cue::NoStop)),
            ("on-trouble", sentence.has(Cue::OnTrouble)),
            ("clarifying", sentence.has(Cue::Clarifying)),
            ("afterwards", sentence.has(Cue::Afterwards)),
            ("beforehand", sentence.has(Cue::Beforehand)),
            ("about-an-action", !Actions::spoken_of(sentence).is_empty()),
            ("among-rules", page.is_among_rules(self.block)),
            ("with-the-tool", asks),
            ("with-consent", offers_consent),
            ("with-a-proposal", offers_a_proposal),
            ("with-the-tool-and-either", asks && (offers_consent || offers_a_proposal)),
        ]);
        scales.total()
    }

    /// Shell comments, and the dialogues and diagrams of plain blocks.
    fn in_code(&self, content: Content) -> Vec<Found> {
        let span = &self.page.block(self.block).span;
        let text = self.page.text(span);
        let asks = self.mentions_the_tool(self.block);
        let may_hold_one = match content {
            // Only their comments are read, which is quicker than a look at the whole.
            Content::Commands(_) => true,
            Content::Mixed | Content::Markdown => self.page.may_hold(self.block, Sought::Checkpoint),
            Content::Other => false,
        };
        if !(asks || may_hold_one) {
            return Vec::new();
        }
        let mut found = Vec::new();
        let mut start = span.start;
        let consents = std::cell::LazyCell::new(|| self.code_has(self.block, Cue::Consent));
        for line in lines_with_ends(text) {
            let words = match content {
                Content::Commands(_) => {
                    memchr::memchr_iter(b'#', line.as_bytes()).map(|at| at + 1).find(|&at| line[at..].starts_with(' '))
                }
                Content::Mixed | Content::Markdown => Some(0),
                Content::Other => None,
            };
            let calls = asks && line.trim_start().starts_with(ASK_TOOL);
            let words = words.filter(|&at| Gist::of(&line[at..]).may_hold(Sought::Checkpoint)).or(calls.then_some(0));
            let sentences = words.map(|at| self.split(start + at..start + line.len())).unwrap_or_default();
            let waits = sentences.iter().any(|it| it.has(Cue::YesOrNo));
            for sentence in sentences {
                let proposal =
                    || sentence.all(Cue::Proposal).next().filter(|_| waits && sentence.unit(sentence.length()) == "?");
                let question = || {
                    sentence
                        .all(Cue::GoAhead)
                        .next()
                        .or_else(proposal)
                        .filter(|_| !matches!(content, Content::Commands(_)))
                };
                // A template's stops are for whoever uses it later; its questions are asked now.
                let stop = stop_in(&sentence).filter(|_| content != Content::Markdown);
                let offset = stop.or_else(question).map(|stop| stop.offset);
                let phrase = offset.or((calls && *consents).then_some(sentence.span.start));
                let offset = phrase.or_else(|| hint_in(&sentence).filter(|_| content == Content::Mixed));
                if let Some(offset) = offset.filter(|&it| self.weigh(&sentence, it, phrase.is_some()) > 0) {
                    found.push(self.found(&sentence, offset, asks || self.is_introduced_by_the_tool()));
                }
            }
            start += line.len();
        }
        found
    }

    fn split(&self, span: Span) -> Vec<Sentence> {
        Sentence::split(&self.page.source.text, span, &[])
    }

    fn code_has(&self, block: usize, cue: Cue) -> bool {
        self.split(self.page.block(block).span.clone()).iter().any(|sentence| sentence.has(cue))
    }

    /// `AskUserQuestion` also gathers input and preferences, which is no checkpoint.
    fn asks_for_consent(&self, sentence: &Sentence, tool: usize) -> bool {
        let refused = super::stance::is_negated(sentence, sentence.unit_at(tool)) || sentence.has(Cue::NoStop);
        !refused && (self.offers(Cue::Consent) || self.offers(Cue::Proposal))
    }

    /// Whether the block, or the options that it introduces, have a cue. Options are often in code spans.
    fn offers(&self, cue: Cue) -> bool {
        let is_short = |&block: &usize| self.page.block(block).span.len() <= LONGEST_OPTIONS;
        let mut blocks = std::iter::once(self.block).chain(self.page.introduced_by(self.block)).filter(is_short);
        self.page.has(self.block, cue) || blocks.any(|block| self.code_has(block, cue))
    }

    /// The block names the tool as the way to ask, not to say what to do without it.
    fn is_asked_with_the_tool(&self) -> bool {
        let names_it = |it: &&Sentence| self.page.text(&it.span).contains(ASK_TOOL);
        self.page.sentences(self.block).iter().filter(names_it).any(|it| !it.has(Cue::OnTrouble))
    }

    fn mentions_the_tool(&self, block: usize) -> bool {
        let span = &self.page.block(block).span;
        self.tool_mentions
            .get(self.tool_mentions.partition_point(|&at| at < span.start))
            .is_some_and(|at| span.contains(at))
    }

    fn is_introduced_by_the_tool(&self) -> bool {
        let above = self.page.text_above(self.block).filter(|_| !self.page.block(self.block).is_prose());
        above.into_iter().chain(self.page.block(self.block).parent).any(|block| self.mentions_the_tool(block))
    }

    /// The tool is named in the text that leads into this block, or that it leads into.
    fn shows_the_tool(&self) -> bool {
        let is_heading = self.page.block(self.block).kind == Kind::Heading;
        let section = self.page.block(self.block).section;
        let body = (self.block + 1..self.page.outline.blocks.len()).take(if is_heading { 8 } else { 0 });
        let body = body.take_while(|&block| self.page.block(block).section == section);
        self.is_introduced_by_the_tool()
            || self.page.introduced_by(self.block).chain(body).any(|block| self.mentions_the_tool(block))
    }

    fn found(&self, sentence: &Sentence, offset: usize, asks: bool) -> Found {
        let page = self.page;
        let named = self.subject(sentence);
        let among_rules = page.is_among_rules(self.block);
        let standing = page.block(self.block).is_prose() && (among_rules || self.is_a_rule_about(named, sentence));
        let line = page.source.line_span(page.source.line_of(offset));
        let indent = page.text(&line).len() - page.text(&line).trim_start().len();
        let place = page.source.place(sentence.span.start.max(line.start + indent)..sentence.span.end.min(line.end));
        let kind = if asks { CheckpointKind::AskTool } else { CheckpointKind::Prose };
        let mut found = Found {
            checkpoint: Checkpoint { place, kind, standing, phase_gate: false, about: Actions::default() },
            block: self.block,
            halts: false,
            looks_back: Actions::default(),
            recalls: sentence.has(Cue::Afterwards),
        };
        // A stop for trouble holds nothing back while all goes well.
        if sentence.has(Cue::OnTrouble) || page.lead_ins(self.block).any(|it| it.has(Cue::OnTrouble)) {
            return found;
        }
        let before_running = sentence.has(Cue::BeforeRunning);
        if standing {
            found.checkpoint.about = if named.is_empty() && before_running { Actions::ALL } else { named };
        }
        if before_running || sentence.has(Cue::Beforehand) {
            found.looks_back = if before_running { Actions::ALL } else { named };
        }
        // "Don't use `--no-verify` unless asked" is about that, and nothing that is destructive.
        if named.is_empty() && !before_running && bans_what_it_quotes(sentence) {
            return found;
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
        let opens_a_list = sentence.unit(sentence.length()) == ":" || page.block(self.block).kind == Kind::Heading;
        let listed = page.introduced_by(self.block).filter(|_| opens_a_list);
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

fn hint_in(sentence: &Sentence) -> Option<usize> {
    sentence.all(Cue::Hint).next().map(|hint| hint.offset)
}

fn bans_what_it_quotes(sentence: &Sentence) -> bool {
    const OBJECT_WITHIN: usize = 4;
    let quotes_after = |ban: Match| (ban.anchor..=ban.anchor + OBJECT_WITHIN).any(|unit| sentence.unit(unit) == "`");
    sentence.has(Cue::Rule) && sentence.all(Cue::Ban).any(quotes_after)
}

/// The phrase that makes a sentence a checkpoint, unless another in the same place takes it back.
pub fn stop_in(sentence: &Sentence) -> Option<Match> {
    // In "never push without asking", the rule's own negation comes first and wins.
    let is_taken_back = |stop: &Match| {
        let reach = if stop.cue == Cue::Rule { stop.start + 1 } else { stop.end };
        sentence.all(Cue::NoStop).any(|no| no.start < reach && stop.start < no.end)
    };
    let stop = sentence.matches(|cue| matches!(cue, Cue::Stop | Cue::Rule)).find(|stop| !is_taken_back(stop))?;
    let is_about_it = |other: Match| other.start == 0 || other.anchor.abs_diff(stop.anchor) <= OTHER_APPROVAL_REACH;
    (!sentence.all(Cue::OtherApproval).any(is_about_it)).then_some(stop)
}
