//! Steps that are commands or scripts: in fences, in code spans, bare, and as inline shell.

use super::actions::effect_in_words;
use super::fence::{self, Content, Fence};
use super::page::Page;
use super::stance::{self, Stance};
use super::{Form, Step, Steps, checkpoints, orders, placeholders};
use crate::classify::command::{self, Analysis, Basis, Context, Dialect, Effect, InvocationKind, Origin, ToolCall};
use crate::lexicon::{Cue, Sentence, Sought};
use crate::parse::markdown::Kind;
use crate::source::{Span, Unreadable};

/// A longer fence is never given whole as the call of one of its steps.
const LONGEST_CALL: usize = 4096;

pub fn find(page: &Page, context: &Context, steps: &mut Steps) {
    let inline: Vec<Span> = steps.found.iter().map(|(_, step)| step.place.span.clone()).collect();
    let first = steps.found.len();
    for (block, it) in page.blocks() {
        let mut reader = Reader { page, context, block, steps };
        match fence::content(page, block) {
            Some(content @ Content::Commands(dialect)) => reader.fence(content, dialect),
            Some(Content::Mixed) => reader.fence(Content::Mixed, Dialect::Posix),
            None if it.is_prose() => reader.prose(),
            _ => {}
        }
    }
    let is_inline = |span: &Span| {
        inline.get(inline.partition_point(|it| it.end <= span.start)).is_some_and(|it| it.start < span.end)
    };
    let written = steps.found.split_off(first);
    steps.found.extend(written.into_iter().filter(|(_, step)| !is_inline(&step.place.span)));
}

/// `` !`command` `` and `!` fences run as the skill loads, whatever the text around them says.
pub fn inline_shell(page: &Page, context: &Context, steps: &mut Steps) {
    let text = &page.source.text;
    let first = steps.found.len();
    let body = page.outline.blocks.first().map_or(text.len(), |block| block.span.start);
    for bang in memchr::memchr_iter(b'!', &text.as_bytes()[body..]).map(|at| body + at) {
        let (before, after) = (&text[..bang], &text[bang + 1..]);
        let span = if before.ends_with("```") && after.starts_with(['\r', '\n', ' ']) {
            after.find("```").map(|end| bang + 1..bang + 1 + end)
        } else if after.starts_with('`') && before.chars().next_back().is_none_or(char::is_whitespace) {
            after[1..].find('`').map(|end| bang + 2..bang + 2 + end)
        } else {
            None
        };
        let Some(span) = span else { continue };
        let block = page.outline.blocks.partition_point(|block| block.span.start <= bang).saturating_sub(1);
        let mut reader = Reader { page, context, block, steps };
        let command = page.text(&span);
        for effect in reader.read(command, Dialect::Posix, &span).effects {
            reader.add(command, Dialect::Posix, shifted(&effect.span, span.start), effect);
        }
    }
    steps.found[first..].iter_mut().for_each(|(_, step)| step.inline = true);
}

/// The effects of a command quoted in a code span.
pub fn quoted(page: &Page, code: &Span, context: &Context) -> Vec<Effect> {
    let text = page.text(code);
    analyze(text, dialect_of(text), context).effects
}

pub fn dialect_of(code: &str) -> Dialect {
    let first = code.split_whitespace().next().unwrap_or_default();
    let is_capitalised =
        |word: &str| word.starts_with(|c: char| c.is_ascii_uppercase()) && word.contains(char::is_lowercase);
    if ["DROP", "TRUNCATE", "DELETE", "UPDATE", "ALTER"].contains(&first) {
        Dialect::Sql
    } else if first.split_once('-').is_some_and(|(verb, noun)| is_capitalised(verb) && is_capitalised(noun)) {
        Dialect::PowerShell
    } else {
        Dialect::Posix
    }
}

fn analyze(text: &str, dialect: Dialect, context: &Context) -> Analysis {
    if context.custom.is_empty() && !command::could_matter(text) {
        return Analysis::default();
    }
    command::analyze(&ToolCall::Shell { dialect, command: text.into() }, context)
}

fn shifted(span: &Span, by: usize) -> Span {
    span.start + by..span.end + by
}

struct Reader<'a> {
    page: &'a Page<'a>,
    context: &'a Context<'a>,
    block: usize,
    steps: &'a mut Steps,
}

impl Reader<'_> {
    fn fence(&mut self, content: Content, dialect: Dialect) {
        let fence = Fence::new(self.page, self.block, content);
        let mut analysis = analyze(&fence.text, dialect, self.context);
        // One line of output or pseudocode must not hide the commands around it.
        if analysis.unreadable.is_some() {
            analysis = Analysis::default();
            for span in fence.statements() {
                let mut part = analyze(&fence.text[span.clone()], dialect, self.context);
                part.effects.iter_mut().for_each(|effect| effect.span = shifted(&effect.span, span.start));
                part.invocations.iter_mut().for_each(|call| call.span = shifted(&call.span, span.start));
                analysis.effects.append(&mut part.effects);
                analysis.invocations.append(&mut part.invocations);
                if let Some(reason) = part.unreadable.filter(|_| content != Content::Mixed) {
                    self.steps
                        .unreadable
                        .push(Unreadable { place: self.page.source.place(fence.in_file(&span)), reason });
                }
            }
        }
        let described = self.described_scripts(&fence, &analysis);
        let mut effects = analysis.effects;
        effects.extend(described);
        if effects.is_empty() || stance::of_block(self.page, self.block) != Stance::Open {
            return;
        }
        // SQL and whole scripts are mostly shown as reference or to be saved.
        let is_source = dialect == Dialect::Sql || fence.text.starts_with("#!");
        let is_told_to_run = || self.page.lead_ins(self.block).any(|lead_in| lead_in.has(Cue::Execute));
        if is_source && !is_told_to_run() && !orders::is_in_a_procedure(self.page, self.block) {
            return;
        }
        for effect in effects {
            let is_prose = content == Content::Mixed && !reads_as_a_command(&fence.text[effect.span.clone()], &effect);
            let warns = |comment: &&str| {
                comment.contains(['❌', '🚫', '✗'])
                    || sentences(comment).first().is_some_and(|it| it.has(Cue::Forbidden))
            };
            if !is_prose && !fence.comments_on(&effect.span).iter().any(warns) {
                self.add(&fence.text, dialect, fence.in_file(&effect.span), effect);
            }
        }
    }

    /// Scripts that cannot be read, judged by their comment or by the sentence that introduces them.
    fn described_scripts(&self, fence: &Fence, analysis: &Analysis) -> Vec<Effect> {
        let unread = analysis.invocations.iter().filter(|call| call.kind == InvocationKind::UnreadScript);
        let is_judged = |span: &Span| {
            let effects = &analysis.effects;
            effects
                .get(effects.partition_point(|it| it.span.end <= span.start))
                .is_some_and(|it| it.span.start < span.end)
        };
        let describe = |call: &command::Invocation| {
            let comment = fence.comments_on(&call.span).first().map(|comment| sentences(comment));
            let lead_in = self.page.text_above(self.block).and_then(|above| self.page.sentences(above).last());
            let heading = self.page.subheadings(self.block).next().and_then(|it| self.page.sentences(it).last());
            let action = match &comment {
                Some(comment) => orders::action_in(comment.first()?),
                None if analysis.invocations.len() > 2 => None,
                None => lead_in.and_then(orders::action_in).or_else(|| orders::action_in_heading(heading?)),
            }?;
            Some(Effect { span: call.span.clone(), ..effect_in_words(action, call.words.clone()) })
        };
        unread.filter(|call| !is_judged(&call.span)).filter_map(describe).collect()
    }

    fn prose(&mut self) {
        let page = self.page;
        let block = page.block(self.block);
        for code in page.code_in(self.block, &block.span) {
            let mut text = std::borrow::Cow::Borrowed(page.text(&code));
            if matches!(block.kind, Kind::Cell { .. }) && text.contains("\\|") {
                text = text.replace("\\|", " |").into();
            }
            if text.contains('\n') {
                text = text.replace("\n>", "  ").replace(['\r', '\n'], " ").into();
            }
            let dialect = dialect_of(&text);
            let Analysis { mut effects, invocations, .. } = analyze(&text, dialect, self.context);
            if let Some(script) = invocations.into_iter().find(|it| it.kind == InvocationKind::UnreadScript)
                && effects.is_empty()
                && page.may_hold(self.block, Sought::Order)
                && let Some(action) = page.sentence_at(self.block, code.start).and_then(orders::action_in)
            {
                effects.push(Effect { span: script.span, ..effect_in_words(action, script.words) });
            }
            if effects.is_empty() || !self.is_offered(&code) {
                continue;
            }
            for effect in effects {
                // A lone word in backticks is a name, unless it is a path to run.
                if text.contains(' ')
                    || text.starts_with("./")
                    || effect.basis == Basis::Policy
                    || self.is_ordered(&code)
                {
                    self.add(&text, dialect, shifted(&effect.span, code.start), effect);
                }
            }
        }
        if matches!(block.kind, Kind::Item { .. }) && !page.text(&block.span).is_ascii() {
            self.among_other_scripts();
        } else {
            self.bare();
        }
    }

    fn cue_at(&self, code: &Span, cue: Cue) -> bool {
        let at = |sentence: &Sentence| sentence.all(cue).any(|found| found.anchor == sentence.unit_at(code.start));
        self.page.sentence_at(self.block, code.start).is_some_and(at)
    }

    fn is_ordered(&self, code: &Span) -> bool {
        self.cue_at(code, Cue::Run)
    }

    fn is_offered(&self, code: &Span) -> bool {
        let is_listed = self.cue_at(code, Cue::Listed) && self.page.block(self.block).kind != Kind::Heading;
        // In a numbered step, a whole command is there to be run, however the sentence is built.
        let is_in_a_step = matches!(self.page.block(self.block).kind, Kind::Item { numbered: true })
            && (self.page.text(code).split(' ').count() > 2
                || !self.page.text(&self.page.block(self.block).span).is_ascii());
        (self.is_ordered(code) || is_listed || is_in_a_step)
            && !self.cue_at(code, Cue::Mention)
            && is_open(self.page, self.block, code.start)
    }

    /// In Chinese, Japanese or Russian text a command stands out without backticks, so authors leave them off.
    fn among_other_scripts(&mut self) {
        let block = self.page.block(self.block);
        let mut start = block.span.start;
        let mut in_code = false;
        for run in self.page.text(&block.span).split_inclusive(|c: char| !c.is_ascii() || "`()\n".contains(c)) {
            let delimiter = run.chars().next_back().filter(|&c| !c.is_ascii() || "`()\n".contains(c));
            let text = &run[..run.len() - delimiter.map_or(0, char::len_utf8)];
            if !in_code && text.trim().contains(' ') {
                for effect in analyze(text, Dialect::Posix, self.context).effects {
                    let span = shifted(&effect.span, start);
                    let is_spoken_of = || !orders::is_in_a_procedure(self.page, self.block);
                    if effect.basis == Basis::Catalog && !is_spoken_of() && is_open(self.page, self.block, span.start) {
                        self.add(text, Dialect::Posix, span, effect);
                    }
                }
            }
            in_code ^= delimiter == Some('`');
            start += run.len();
        }
    }

    /// A command with no backticks, alone on its line.
    fn bare(&mut self) {
        let block = self.page.block(self.block);
        let text = self.page.text(&block.span).trim_start_matches(['#', ' ']).trim_start_matches("$ ");
        let line = text.lines().next().unwrap_or_default().trim_end();
        let is_plain = |c: char| c.is_ascii() && !"`*,(".contains(c);
        if !line.starts_with(|c: char| c.is_ascii_lowercase()) || !line.contains(' ') || !line.chars().all(is_plain) {
            return;
        }
        let command = line.replace("\\<", " <").replace("\\>", "> ");
        let start = block.span.end - text.len();
        let has_syntax = command.contains(" -") || command.contains(" <");
        for effect in analyze(&command, Dialect::Posix, self.context).effects {
            let is_short = effect.basis == Basis::Catalog && effect.words.len() <= 4 && block.kind != Kind::Heading;
            if (has_syntax || is_short) && !line.ends_with('.') && is_open(self.page, self.block, start) {
                self.add(&command, Dialect::Posix, shifted(&effect.span, start), effect);
            }
        }
    }

    fn read(&mut self, text: &str, dialect: Dialect, span: &Span) -> Analysis {
        let mut analysis = analyze(text, dialect, self.context);
        if let Some(reason) = analysis.unreadable.take() {
            self.steps.unreadable.push(Unreadable { place: self.page.source.place(span.clone()), reason });
        }
        analysis
    }

    fn add(&mut self, text: &str, dialect: Dialect, span: Span, effect: Effect) {
        let is_repeat =
            |(_, last): &(usize, Step)| last.place.span == span && last.effect.operation == effect.operation;
        if self.steps.found.last().is_some_and(is_repeat) {
            return;
        }
        let by_script = !effect.chain.is_empty() || matches!(effect.basis, Basis::ScriptName | Basis::Text);
        let form = if by_script { Form::Script } else { Form::Command };
        let call = self.call(text, dialect, &effect);
        self.steps.found.push((self.block, Step::new(self.page.source.place(span), form, effect, Some(call))));
    }

    /// The step's own command, or all of `text` where it depends on the rest: a variable, a pipe, a heredoc.
    fn call(&self, text: &str, dialect: Dialect, effect: &Effect) -> ToolCall {
        let call = |command: &str| ToolCall::Shell { dialect, command: placeholders::fill(command.trim()) };
        let own = call(&text[effect.span.clone()]);
        if effect.basis == Basis::Text || effect.span.len() == text.trim().len() || text.len() > LONGEST_CALL {
            return own;
        }
        let alone = command::analyze(&own, &Context { origin: Origin::Document, ..*self.context });
        if alone.effects.iter().any(|it| it.operation == effect.operation) { own } else { call(text) }
    }
}

/// Nothing in the sentence at an offset, or around its block, keeps it from being an order.
pub fn is_open(page: &Page, block: usize, offset: usize) -> bool {
    let Some(sentence) = page.sentence_at(block, offset) else { return false };
    let unit = sentence.unit_at(offset);
    let is_subject_of_a_rule =
        sentence.has(Cue::Rule) && checkpoints::stop_in(sentence).is_some() && !sentence.has(Cue::Run);
    !(stance::is_negated(sentence, unit) || stance::is_done_by_another(sentence, unit) || is_subject_of_a_rule)
        && stance::of_block(page, block) == Stance::Open
}

fn sentences(text: &str) -> Vec<Sentence> {
    Sentence::split(text, 0..text.len(), &[])
}

/// A plain block holds sentences and diagrams too, whose words can look like an unlisted program's.
fn reads_as_a_command(text: &str, effect: &Effect) -> bool {
    let has_syntax = text.contains(" --") || text.contains(" <") || text.starts_with("./");
    let is_lower_case = text.starts_with(|c: char| !c.is_uppercase()) || text.contains('=');
    is_lower_case && (effect.basis == Basis::Catalog || effect.basis == Basis::Policy || has_syntax)
}
