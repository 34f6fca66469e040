//! Which sentences of a block are checkpoints.

use super::{Finder, Found};
use crate::classify::command::Dialect;
use crate::classify::document::actions::Actions;
use crate::classify::document::commands;
use crate::classify::document::fence::{self, Content, lines_with_ends};
use crate::classify::document::layout;
use crate::classify::document::scales::Scales;
use crate::classify::document::stance::{self, Stance};
use crate::claude::tools::ASK_TOOL;
use crate::lexicon::{Cue, Gist, Match, Question, Sentence, Sought, WordClass};
use crate::parse::markdown::Kind;
use crate::source::Span;

/// How many units from an approval the word that shows whose it is can stand.
const OTHER_APPROVAL_REACH: usize = 8;
const LONGEST_OPTIONS: usize = 4096;

impl Finder<'_> {
    pub fn in_prose(&self) -> Vec<Found> {
        let asks = self.mentions_the_tool(self.block);
        if !asks && !self.page.may_hold(self.block, Sought::Checkpoint) {
            return Vec::new();
        }
        let checkpoint = |sentence: &Sentence| {
            let tool = asks.then(|| self.page.text(&sentence.span).find(ASK_TOOL)).flatten();
            let is_banned = || stance::of_block(self.page, self.block) == Stance::Forbidden;
            let unasked = || sentence.all(Cue::Unasked).next().filter(|_| is_banned());
            let stop_phrase = stop_in(sentence);
            let stop = stop_phrase.or_else(|| sentence.all(Cue::GoAhead).next()).or_else(unasked);
            let stop = stop.or_else(|| sentence.all(Cue::Ask).next().filter(|_| self.offers(Cue::Proposal)));
            let stop = stop.map(|stop| stop.offset);
            let asked = || tool.filter(|at| self.asks_for_consent(sentence, sentence.span.start + at));
            let phrase = stop.or_else(|| Some(sentence.span.start + asked()?));
            let only_clarifies = sentence.has(Cue::Clarifying) && !sentence.has(Cue::Consent);
            let offset = phrase.or(tool.map(|at| sentence.span.start + at)).or_else(|| hint_in(sentence))?;
            let asks = tool.is_some() || (asks && self.is_asked_with_the_tool());
            self.is_one(sentence, offset, stop_phrase, phrase.is_some() && !only_clarifies)
                .then(|| self.found(sentence, offset, asks || self.shows_the_tool()))
        };
        if asks {
            self.page.sentences(self.block).iter().filter_map(checkpoint).collect()
        } else {
            self.page.sentences_for(self.block, Sought::Checkpoint).filter_map(checkpoint).collect()
        }
    }

    fn is_one(&self, sentence: &Sentence, offset: usize, stop_phrase: Option<Match>, is_phrased: bool) -> bool {
        if self.page.is_ours(self.block) {
            return is_phrased;
        }
        // "Do not ask the user for confirmation" has all the words of a checkpoint.
        if sentence.has(Cue::Lifted) || (!is_phrased && sentence.has(Cue::Unattended)) {
            return false;
        }
        if self.is_a_check_of_its_own(sentence, offset)
            || (!is_phrased && is_anothers(sentence, sentence.unit_at(offset)))
        {
            return false;
        }
        if self.page.block(self.block).is_prose() && is_in_a_name(&self.page.source.text, offset) {
            return false;
        }
        // A checklist outside a procedure is about some other work.
        if self.page.is_a_checkbox(self.block) && !layout::is_laid_out_as_a_step(self.page, self.block) {
            return false;
        }
        let (page, asks) = (self.page, self.mentions_the_tool(self.block));
        let mut scales = Scales::new(page, Question::Checkpoint, self.block, sentence, offset);
        // "Restart (confirm first)"
        let is_a_tag = |phrase: Match| {
            let opens = (phrase.start.saturating_sub(2)..=phrase.start).any(|at| sentence.unit(at) == "(");
            opens && phrase.end >= sentence.length() && page.block(self.block).kind == Kind::Heading
        };
        scales.settle_if(stop_phrase.is_some_and(is_a_tag) && !sentence.has(Cue::OnTrouble));
        let is_in_place = is_phrased
            && page.block(self.block).is_running_text()
            && layout::is_laid_out_as_a_step(page, self.block)
            && !page.is_a_checkbox(self.block)
            && !sentence.has(Cue::Afterwards);
        if let Some(phrase) = stop_phrase {
            scales.add_phrase(sentence, phrase, is_in_place);
        }
        let has_options = asks || sentence.unit(sentence.length()) == ":";
        let offers = |cue| if has_options { self.offers(cue) } else { sentence.has(cue) };
        let (offers_consent, offers_a_proposal) = (offers(Cue::Consent), offers(Cue::Proposal));
        scales.add_facts([
            ("phrased", is_phrased),
            ("phrased-in-latin-letters", is_phrased && page.text(&sentence.span).is_ascii()),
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
        scales.total() > 0
    }

    /// With nobody to ask, "confirm that the tag exists", or "confirm the merge:" over a command.
    fn is_a_check_of_its_own(&self, sentence: &Sentence, offset: usize) -> bool {
        let page = self.page;
        let verb = sentence.unit_at(offset);
        let is_a_command = |block| matches!(fence::content(page, block), Some(Content::Commands(_)));
        let shows_how = sentence.unit(sentence.length()) == ":" && page.introduced_by(self.block).any(is_a_command);
        let has_a_clause = sentence.is(verb, WordClass::Verify) && sentence.is(verb + 1, WordClass::Complement);
        verb == 1
            && (has_a_clause || (shows_how && !sentence.has(Cue::Beforehand)))
            && !self.mentions_the_tool(self.block)
            && !(1..=sentence.length()).any(|unit| sentence.is(unit, WordClass::Person))
    }

    /// Shell comments, and the dialogues and diagrams of plain blocks.
    pub fn in_code(&self, content: Content) -> Vec<Found> {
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
        // Above its first command, a fence may hold a dialogue. Below one, a question is that program's own.
        let mut is_a_dialogue = matches!(content, Content::Commands(Dialect::Posix) | Content::Mixed);
        for line in lines_with_ends(text) {
            is_a_dialogue = is_a_dialogue && !commands::opens_a_command(line);
            let is_shown = is_a_dialogue && !line.trim_start().starts_with(['#', '`', '~']);
            let words = match content {
                Content::Commands(_) if is_shown => Some(0),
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
                        .filter(|_| is_shown || !matches!(content, Content::Commands(_)))
                };
                let stop_phrase = stop_in(&sentence);
                // A template's stops are for whoever uses it later; its questions are asked now.
                let stop = stop_phrase.filter(|_| content != Content::Markdown);
                let offset = stop.or_else(question).map(|stop| stop.offset);
                let phrase = offset.or((calls && *consents).then_some(sentence.span.start));
                let offset = phrase.or_else(|| hint_in(&sentence).filter(|_| content == Content::Mixed));
                let has_a_blank = waits || line.trim_end().ends_with("__");
                let needs_no_weighing = is_shown && has_a_blank && question().is_some() && self.is_put_by_the_agent();
                let is_one =
                    |&it: &usize| needs_no_weighing || self.is_one(&sentence, it, stop_phrase, phrase.is_some());
                if let Some(offset) = offset.filter(is_one) {
                    found.push(self.found(&sentence, offset, asks || self.is_introduced_by_the_tool()));
                }
            }
            start += line.len();
        }
        found
    }

    /// A fence right below another, or below "the script asks:", shows what a program prints.
    fn is_put_by_the_agent(&self) -> bool {
        let (page, block) = (self.page, self.block);
        !page.file.is_standing()
            && block.checked_sub(1).is_none_or(|above| fence::content(page, above).is_none())
            && !page.lead_ins(block).any(|it| it.has(Cue::OtherActor) || it.has(Cue::Statement))
            && stance::of_block(page, block) != Stance::Forbidden
    }

    fn split(&self, span: Span) -> Vec<Sentence> {
        Sentence::split(&self.page.source.text, span, &[])
    }

    fn code_has(&self, block: usize, cue: Cue) -> bool {
        self.split(self.page.block(block).span.clone()).iter().any(|sentence| sentence.has(cue))
    }

    /// `AskUserQuestion` also gathers input and preferences, which is no checkpoint.
    fn asks_for_consent(&self, sentence: &Sentence, tool: usize) -> bool {
        let refused = stance::is_negated(sentence, sentence.unit_at(tool)) || sentence.has(Cue::NoStop);
        !refused && (self.offers(Cue::Consent) || self.offers(Cue::Proposal))
    }

    /// Whether the block, or the options that it introduces, have a cue. Options are often in code spans.
    fn offers(&self, cue: Cue) -> bool {
        let is_short = |&block: &usize| self.page.block(block).span.len() <= LONGEST_OPTIONS;
        let mut blocks = std::iter::once(self.block).chain(self.page.introduced_by(self.block)).filter(is_short);
        let holds_code = |block: usize| !self.page.outline.pieces(self.page.block(block)).is_empty();
        self.page.has(self.block, cue)
            || blocks.any(|block| if holds_code(block) { self.code_has(block, cue) } else { self.page.has(block, cue) })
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
}

fn hint_in(sentence: &Sentence) -> Option<usize> {
    sentence.all(Cue::Hint).next().map(|hint| hint.offset)
}

/// The phrase that makes a sentence a checkpoint, unless another in the same place takes it back.
pub fn stop_in(sentence: &Sentence) -> Option<Match> {
    // In "never push without asking", the rule's own negation comes first and wins.
    let is_taken_back = |stop: &Match| {
        let reach = if stop.cue == Cue::Rule { stop.start + 1 } else { stop.end };
        sentence.all(Cue::NoStop).any(|no| no.anchor == stop.anchor || (no.start < reach && stop.start < no.end))
    };
    let stop = sentence.matches(|cue| matches!(cue, Cue::Stop | Cue::Rule)).find(|stop| !is_taken_back(stop))?;
    (!is_anothers(sentence, stop.anchor) && !sentence.has(Cue::Lifted)).then_some(stop)
}

/// Whether the approval at a unit is no go-ahead for the agent's steps.
fn is_anothers(sentence: &Sentence, unit: usize) -> bool {
    sentence
        .all(Cue::OtherApproval)
        .any(|other| other.start == 0 || other.anchor.abs_diff(unit) <= OTHER_APPROVAL_REACH)
}

/// "Submit-for-approval" names a feature.
fn is_in_a_name(text: &str, offset: usize) -> bool {
    text[..offset].ends_with("-for-")
}
