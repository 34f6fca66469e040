//! Other people's hooks, read without running them.
//!
//! A hook is traced once with the call left open, which shows whether it is a gate and what is wrong
//! with it. A gate is then traced again for each call that is asked about.

pub mod event;
mod faults;
mod trace;
mod words;

#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use faults::Fault;
pub use trace::{Absence, Approval, Phantom};

use self::trace::{Data, Event, HOLE, Marks, Note, Scripts, Status, Surroundings, Trace, Value, agreed};
use crate::call::ToolCall;
use crate::claude::hook::{PRE_SKILL_SHELL, PRE_TOOL_USE};
use crate::claude::reply::{self, DECISION_STEM, Flaw, Reply};
use crate::source::Place;

/// A command handler, and the folders that its variables name.
#[derive(Debug, Clone)]
pub struct HookCommand<'a> {
    pub command: &'a str,
    pub args: Option<&'a [String]>,
    pub place: &'a Place,
    /// Whether its event is the one before a skill's inline shell. Any other hook is traced as one before a tool call.
    pub is_for_inline_shell: bool,
    /// As reached from the arguments.
    pub project_root: &'a Path,
    pub plugin_root: Option<&'a Path>,
    /// A skill of the project has a `plugin_root` too.
    pub in_plugin: bool,
    pub home: Option<&'a Path>,
    /// The `env` of the settings.
    pub variables: Arc<[(String, String)]>,
    /// `"onFailure": "block"`, under which any failing exit status stops the call.
    pub blocks_on_failure: bool,
}

/// What reading a hook's command and scripts shows.
#[derive(Debug)]
pub struct Reading {
    /// Scripts are read, and patterns compiled, as a question first needs them.
    reader: Mutex<Reader>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Answer {
    /// It blocks or asks. `by` is the pattern responsible; None if it stops every call that reaches it.
    Stops {
        by: Option<Place>,
        /// With permissions bypassed, it may do no more than ask.
        asks: bool,
    },
    LetsThrough,
    Unknown {
        why: String,
    },
}

#[derive(Debug)]
struct Reader {
    scripts: Scripts,
    blocks_on_failure: bool,
    event: &'static str,
    /// The trace with the call left open.
    survey: Option<Arc<Trace>>,
    answers: HashMap<ToolCall, Answer>,
}

pub fn read(hook: &HookCommand) -> Reading {
    let surroundings = Surroundings {
        project: hook.project_root.into(),
        plugin: hook.plugin_root.map(Into::into),
        in_plugin: hook.in_plugin,
        home: hook.home.map(Into::into),
        variables: hook.variables.clone(),
    };
    let scripts = Scripts::new(hook.command, hook.args, hook.place, surroundings);
    let reader = Reader {
        scripts,
        blocks_on_failure: hook.blocks_on_failure,
        event: if hook.is_for_inline_shell { PRE_SKILL_SHELL } else { PRE_TOOL_USE },
        survey: None,
        answers: HashMap::new(),
    };
    Reading { reader: Mutex::new(reader) }
}

impl Reading {
    fn reader(&self) -> MutexGuard<'_, Reader> {
        self.reader.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The hook's answer to a call that its matcher and filter let reach it.
    pub fn answer(&self, call: &ToolCall) -> Answer {
        let mut reader = self.reader();
        if let Some(known) = reader.answers.get(call) {
            return known.clone();
        }
        let general = reader.general_answer();
        if general == Answer::LetsThrough {
            return general;
        }
        let answer = match (reader.answer_in_every_mode(call), general) {
            (Answer::Stops { asks, .. }, Answer::Stops { .. }) => Answer::Stops { by: None, asks },
            (answer, _) => answer,
        };
        reader.answers.insert(call.clone(), answer.clone());
        answer
    }
}

impl Reader {
    fn trace(&mut self, event: &Event) -> Trace {
        trace::trace(&mut self.scripts, event)
    }

    fn survey(&mut self) -> Arc<Trace> {
        if let Some(known) = &self.survey {
            return known.clone();
        }
        let json = &event::open(self.event);
        let trace = self.trace(&Event { json, is_survey: true, ..Event::default() });
        self.survey.insert(Arc::new(trace)).clone()
    }

    /// The answer that it would give to any call.
    fn general_answer(&mut self) -> Answer {
        let survey = self.survey();
        self.answer(&survey)
    }

    fn answer_in(&mut self, mode: &str, call: &ToolCall) -> Answer {
        let json = &event::supposed(self.event, mode, call);
        let trace = self.trace(&Event { json, ends_at_doubt: true, ..Event::default() });
        self.answer(&trace)
    }

    /// A stop counts only if it holds in each permission mode.
    fn answer_in_every_mode(&mut self, call: &ToolCall) -> Answer {
        let mut answer = self.answer_in(event::DEFAULT_MODE, call);
        let Answer::Stops { asks, .. } = &mut answer else { return answer };
        for mode in event::OTHER_MODES {
            // A pattern over the raw event can tell the mode without naming the field.
            if mode != event::BYPASS_MODE && !self.scripts.mention("permission_mode") && !self.scripts.mention(mode) {
                continue;
            }
            match self.answer_in(mode, call) {
                Answer::Stops { asks: asks_there, .. } if mode == event::BYPASS_MODE => *asks = asks_there,
                Answer::Stops { .. } => {}
                Answer::LetsThrough => {
                    return Answer::Unknown { why: format!("it lets the call through in `{mode}` mode") };
                }
                unknown => return unknown,
            }
        }
        answer
    }

    fn reply(&self, output: &Value) -> Reply {
        Reply::on(self.event, &output.shown())
    }

    fn detaches(&self, output: &Value) -> bool {
        !self.blocks_on_failure && reply::detaches(&output.shown())
    }

    fn answer(&self, trace: &Trace) -> Answer {
        let unknown = |why: &str| Answer::Unknown { why: why.into() };
        if let Some(why) = &trace.doubt {
            return unknown(why);
        }
        let by_status = agreed(trace.status.alternatives().iter().map(|status| self.status_stops(status)));
        let by_output = agreed(trace.stdout.alternatives().iter().map(|output| self.output_stops(output)));
        let ends = || trace.status.alternatives().iter().chain(trace.stdout.alternatives());
        match (by_status, by_output) {
            (Some(false), Some(false)) => Answer::LetsThrough,
            _ if trace.stdout.alternatives().iter().any(|output| self.detaches(output)) => {
                unknown("it prints `\"async\": true`, after which the client need not wait for it")
            }
            (Some(true), _) | (_, Some(true)) => {
                match trace
                    .notes
                    .iter()
                    .find_map(|(note, site)| if let Note::MayFail(why) = note { Some((why, site)) } else { None })
                {
                    Some((why, site)) => unknown(&format!("{} {why}", self.scripts.place(*site))),
                    None => Answer::Stops {
                        by: trace.matched.or(ends().find_map(|end| end.site)).map(|site| self.scripts.place(site)),
                        asks: by_status != Some(true)
                            && trace.stdout.alternatives().iter().any(|output| self.reply(output) == Reply::Ask),
                    },
                }
            }
            _ => unknown(&self.why_unsettled(trace)),
        }
    }

    /// What led to the endings that may stop the call, or failing that to any.
    fn why_unsettled(&self, trace: &Trace) -> String {
        let (statuses, outputs) = (trace.status.alternatives(), trace.stdout.alternatives());
        let stopping = statuses.iter().filter(|status| self.status_stops(status) != Some(false));
        let stopping = stopping.chain(outputs.iter().filter(|output| self.output_stops(output) != Some(false)));
        match [Marks::of(stopping), Marks::of(statuses.iter().chain(outputs))]
            .into_iter()
            .find_map(|marks| trace.cause_of(marks))
        {
            Some((cause, site)) => cause.describe(&self.scripts.place(*site)),
            None => "its answer could not be worked out by reading".into(),
        }
    }

    fn status_stops(&self, status: &Value) -> Option<bool> {
        match status.data {
            Data::Status(Status::Code(code)) => Some(code == 2 || (code != 0 && self.blocks_on_failure)),
            Data::Status(Status::Ordinary) if !self.blocks_on_failure => Some(false),
            _ => None,
        }
    }

    fn output_stops(&self, output: &Value) -> Option<bool> {
        match self.reply(output) {
            reply if reply.stops() => Some(true),
            _ if self.is_undecided(output) => None,
            Reply::Malformed(flaw) => Some(flaw.is_failure() && self.blocks_on_failure),
            _ => Some(false),
        }
    }

    /// Whether the unknown parts of an output could make it a decision.
    fn is_undecided(&self, output: &Value) -> bool {
        let text = output.shown();
        let text = text.trim_start();
        let may_decide = output.marks.has(Marks::UNREAD) || self.scripts.mention(DECISION_STEM);
        let is_plain_object = || {
            let is_open = |field: &serde_json::Value| field.as_str().is_some_and(|text| text.contains(HOLE));
            serde_json::from_str::<serde_json::Value>(text).is_ok_and(|object| {
                let specific = &object["hookSpecificOutput"];
                let fields =
                    [specific, &specific["permissionDecision"], &specific["hookEventName"], &object["decision"]];
                // A value that is not known is shown as a text, whatever its type.
                let mistyped = match self.reply(output) {
                    Reply::Malformed(Flaw::Mistyped(pointer)) => object.pointer(pointer),
                    _ => None,
                };
                !fields.into_iter().chain(mistyped).any(is_open)
                    && object.get(HOLE).is_none()
                    && specific.get(HOLE).is_none()
            })
        };
        may_decide && text.contains(HOLE) && (text.starts_with(HOLE) || (text.starts_with('{') && !is_plain_object()))
    }
}
