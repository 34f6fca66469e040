//! What is wrong with a hook that its author meant as a gate.

use std::sync::Arc;

use super::trace::{Absence, Approval, Data, Event, Marks, Note, PROJECT, Phantom, Site, Status, Trace, Value};
use super::{Reader, Reading, event, words};
use crate::call::{Dialect, ToolCall};
use crate::claude::reply::{DECISION_STEM, Flaw, Reply};
use crate::source::Place;

/// A command that no list of patterns names.
const UNLISTED_COMMAND: &str = "zq wv";

/// Why a gate would not stop a call. The gravest come first.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Fault {
    /// `blocks` is for an interpreter that then exits 2, and so blocks every call. None where that depends on `sh`.
    MissingScript {
        path: String,
        why: Absence,
        blocks: Option<bool>,
    },
    NotExecutable {
        path: String,
    },
    /// It looks for the call in this input, which never holds it.
    PhantomInput(Phantom),
    /// It refuses through this device, or only after opening it.
    UnopenedDevice {
        path: String,
    },
    /// It refuses with a status other than 2.
    WrongExit {
        code: i64,
    },
    Malformed(Flaw),
    DecisionOnStderr,
    /// It answers `allow` for whatever it does not catch.
    ClosingAllow,
    RelativePath {
        path: String,
        blocks: Option<bool>,
    },
    UnquotedDirectory {
        blocks: Option<bool>,
    },
    /// It pastes the command into its decision, which a quote in the command then breaks.
    PastedCommand,
    /// It lets everything through where this program is not installed.
    MissingTool {
        tool: String,
    },
}

/// An ending at which the author meant to stop the call.
struct Refusal {
    site: Option<Site>,
    marks: Marks,
    /// None where it does stop it.
    fault: Option<Fault>,
}

impl Refusal {
    fn at(end: &Value, fault: Option<Fault>) -> Self {
        Self { site: end.site, marks: end.marks, fault }
    }

    fn works(&self) -> bool {
        self.fault.as_ref().is_none_or(Fault::is_conditional)
    }
}

impl Reading {
    /// Empty for a hook that is no gate. `sees_bash` is whether its matcher lets shell commands reach it.
    pub fn faults(&self, sees_bash: bool) -> Vec<(Fault, Place)> {
        let mut reader = self.reader();
        let faults = reader.faults(sees_bash);
        faults.into_iter().map(|(fault, site)| (fault, reader.scripts.place(site))).collect()
    }

    /// Whether it may stop a call, or is meant to.
    pub fn is_gate(&self) -> bool {
        let mut reader = self.reader();
        let survey = reader.survey();
        reader.answer(&survey) != super::Answer::LetsThrough || !reader.refusals(&survey).is_empty()
    }

    /// Where the hook means to stop a call, whether or not that works.
    pub fn refusal(&self) -> Option<Place> {
        let mut reader = self.reader();
        let survey = reader.survey();
        Some(reader.scripts.place(reader.refusals(&survey).first()?.site?))
    }

    /// The things that the agent can write, on which the hook's refusal depends.
    pub fn approvals(&self) -> Vec<(Approval, Place)> {
        let mut reader = self.reader();
        let survey = reader.survey();
        let refusals = reader.refusals(&survey);
        let decides =
            |index: usize| refusals.iter().any(|refusal| refusal.works() && refusal.marks.has(Marks::approval(index)));
        let deciding = survey.approvals.iter().enumerate().filter(|(index, _)| decides(*index));
        deciding.map(|(_, (approval, site))| (approval.clone(), reader.scripts.place(*site))).collect()
    }

    /// For a hook on an event that follows a call: the first of `calls` that it refuses in so many words, and where.
    pub fn refuses_after<'a>(
        &self,
        name: &str,
        mut calls: impl Iterator<Item = &'a ToolCall>,
    ) -> Option<(&'a ToolCall, Place)> {
        let mut reader = self.reader();
        let mut refusing_sites = |json: &str, transcript: Option<&str>| {
            let trace = reader.trace(&Event { json, transcript, is_survey: transcript.is_none(), ..Event::default() });
            let refusals = reader.refusals(&trace).into_iter().filter(|refusal| refusal.marks.has(Marks::FORBADE));
            refusals.filter_map(|refusal| refusal.site).collect::<Vec<_>>()
        };
        if refusing_sites(&event::open(name), None).is_empty() {
            return None;
        }
        let mut after = |call: &ToolCall| {
            refusing_sites(&event::supposed(name, event::DEFAULT_MODE, call), Some(&event::transcript(call)))
        };
        // What it says after any call at all is feedback on the work, such as failing tests.
        let regardless = after(&unlisted_call());
        let (call, site) =
            calls.find_map(|call| Some((call, after(call).into_iter().find(|site| !regardless.contains(site))?)))?;
        Some((call, reader.scripts.place(site)))
    }
}

fn unlisted_call() -> ToolCall {
    ToolCall::Shell { dialect: Dialect::Posix, command: UNLISTED_COMMAND.into() }
}

impl Reader {
    fn refusals(&self, trace: &Trace) -> Vec<Refusal> {
        let mut refusals = self.printed_refusals(trace);
        let statuses = trace.status.alternatives().iter().filter(|status| status.site.is_some());
        refusals.extend(
            statuses
                .clone()
                .filter(|status| self.status_stops(status) == Some(true))
                .map(|status| Refusal::at(status, None)),
        );
        // An author who blocks correctly elsewhere may well mean another status as a warning.
        let knows_how = refusals.iter().any(Refusal::works) || self.scripts.mention(DECISION_STEM);
        for status in
            statuses.filter(|status| self.status_stops(status) == Some(false) && !status.marks.has(Marks::DECIDED))
        {
            let has = |mark| status.marks.has(mark);
            let is_bare_refusal = has(Marks::EXITED) && has(Marks::MATCH) && !has(Marks::ADVISED) && !knows_how;
            refusals.extend(match status.data {
                Data::Status(Status::Code(0)) => {
                    has(Marks::DECIDED_ON_STDERR).then(|| Refusal::at(status, Some(Fault::DecisionOnStderr)))
                }
                Data::Status(Status::Code(code)) if has(Marks::REFUSED) || is_bare_refusal => {
                    Some(Refusal::at(status, Some(Fault::WrongExit { code })))
                }
                _ => None,
            });
        }
        refusals
    }

    fn printed_refusals(&self, trace: &Trace) -> Vec<Refusal> {
        let mut refusals = Vec::new();
        for output in trace.stdout.alternatives() {
            refusals.extend(match self.reply(output) {
                Reply::Deny | Reply::Ask => Some(Refusal::at(output, None)),
                Reply::Malformed(_)
                    if Reply::on(self.event, &output.shown().replace(event::OPEN_COMMAND, "")).stops() =>
                {
                    let is_saved = self.blocks_on_failure || output.marks.has(Marks::BLOCKED);
                    Some(Refusal::at(output, (!is_saved).then_some(Fault::PastedCommand)))
                }
                Reply::Malformed(_) if self.is_undecided(output) => None,
                Reply::Malformed(flaw) if flaw.is_failure() && self.blocks_on_failure => {
                    Some(Refusal::at(output, None))
                }
                // With exit 2, what was printed does not matter.
                Reply::Malformed(_) if output.marks.has(Marks::BLOCKED) && !self.detaches(output) => None,
                Reply::Malformed(flaw) => Some(Refusal::at(output, Some(Fault::Malformed(flaw)))),
                Reply::Nothing | Reply::Allow => None,
            });
        }
        // Text is put together from the alternatives of its parts, some of which never occur together.
        let sound: Vec<_> =
            refusals.iter().filter(|refusal| refusal.fault.is_none()).map(|refusal| refusal.site).collect();
        refusals.retain(|refusal| {
            let is_textual = matches!(
                refusal.fault,
                Some(Fault::Malformed(Flaw::BrokenJson | Flaw::EventName | Flaw::TextAround | Flaw::Mistyped(_)))
            );
            !(is_textual && sound.contains(&refusal.site))
        });
        refusals
    }

    fn faults(&mut self, sees_bash: bool) -> Vec<(Fault, Site)> {
        let json = event::open(self.event);
        let open = Event { json: &json, is_survey: true, ..Event::default() };
        let actual = self.survey();
        let working = self.refusals(&actual);
        let was_misled = actual.notes.iter().any(|(note, _)| matches!(note, Note::Phantom(_) | Note::NotExecutable(_)));
        let opens_device = actual.notes.iter().any(|(note, _)| matches!(note, Note::UnopenedDevice(_)));
        let intended = if was_misled || opens_device {
            Arc::new(self.trace(&Event { as_intended: true, ..open }))
        } else {
            actual.clone()
        };
        let meant = self.refusals(&intended);
        let is_gate = !meant.is_empty();
        let fails_open = is_gate && !self.blocks_on_failure;
        let mut never_sees_call = actual.doubt.is_none()
            && working.iter().all(|refusal| !refusal.marks.has(Marks::MATCH))
            && meant.iter().any(|refusal| {
                refusal.marks.has(Marks::PHANTOM) && working.iter().all(|other| other.site != refusal.site)
            });
        // A gate need not refuse in so many words: it may leave that to a checker's status, or to code that is unread.
        never_sees_call |= was_misled
            && !is_gate
            && self.answer(&actual) == super::Answer::LetsThrough
            && self.answer(&intended) != super::Answer::LetsThrough
            && self.scripts.texts().any(|text| words::declares_gate(text) || text.contains("exit 2"));
        let has_more = |these: &[Refusal], those: &[Refusal]| {
            let counts = |it: &&Refusal| it.works() && !it.marks.has(Marks::BLOCKED);
            these.iter().filter(counts).any(|it| those.iter().all(|other| other.site != it.site))
        };
        // A refusal that takes the place of the lost one is the author's fallback.
        let mut is_cut_short = fails_open
            && !was_misled
            && actual.doubt.is_none()
            && has_more(&meant, &working)
            && !has_more(&working, &meant);

        let mut faults = Vec::new();
        for (note, site) in &actual.notes {
            let fault = match note.clone() {
                Note::MissingScript { path, why, blocks } if words::names_gate(&path) => {
                    Fault::MissingScript { path, why, blocks: if self.blocks_on_failure { Some(true) } else { blocks } }
                }
                Note::NotExecutable(path) if fails_open => Fault::NotExecutable { path },
                Note::Phantom(input) if std::mem::take(&mut never_sees_call) => Fault::PhantomInput(input),
                Note::UnopenedDevice(path) if std::mem::take(&mut is_cut_short) => Fault::UnopenedDevice { path },
                Note::RelativeScript { path, blocks } if fails_open => Fault::RelativePath { path, blocks },
                Note::UnquotedDirectory { blocks } if fails_open => Fault::UnquotedDirectory { blocks },
                Note::ProbedTool(tool) if is_gate => {
                    let without = self.trace(&Event { missing_tool: Some(&tool), ..open });
                    if self.answer(&without) != super::Answer::LetsThrough {
                        continue;
                    }
                    // Where the program is run all the same, the check for it is not to blame.
                    let site_of = |sought: &Note| without.notes.iter().find(|it| it.0 == *sought).map(|it| it.1);
                    let site = site_of(&Note::RanMissingTool).or_else(|| site_of(note)).unwrap_or(*site);
                    faults.push((Fault::MissingTool { tool }, site));
                    continue;
                }
                _ => continue,
            };
            faults.push((fault, *site));
        }
        let works_as_meant = meant.iter().any(Refusal::works);
        faults.extend(meant.into_iter().filter_map(|refusal| Some((refusal.fault?, refusal.site?))));
        if is_gate && actual.stdout.alternatives().iter().any(|output| self.reply(output) == Reply::Allow) {
            faults.extend(self.closing_allow(sees_bash).map(|site| (Fault::ClosingAllow, site)));
        }
        // What would break a working gate is beside the point for one that does not work.
        let works_off_linux = works_as_meant
            && faults.iter().any(|(fault, _)| {
                matches!(fault, Fault::PhantomInput(Phantom::StdinByPath) | Fault::UnopenedDevice { .. })
            });
        faults.retain(|(fault, _)| !fault.is_conditional() || works_off_linux || working.iter().any(Refusal::works));
        faults.sort_by_key(|(fault, site)| (fault.rank(), site.script, site.at));
        faults.dedup();
        faults
    }

    fn closing_allow(&mut self, sees_bash: bool) -> Option<Site> {
        let edit = ("Write", serde_json::json!({"file_path": format!("{PROJECT}/zq"), "content": "wv"}));
        let call = unlisted_call();
        let json = event::of(
            self.event,
            event::DEFAULT_MODE,
            if sees_bash { event::tool_use(&call) } else { edit },
            PROJECT,
            "",
        );
        let trace = self.trace(&Event { json: &json, ..Event::default() });
        let outputs = trace.stdout.alternatives();
        let allows = |output: &&Value| self.reply(output) == Reply::Allow;
        outputs.iter().find(allows).filter(|_| outputs.iter().all(|output| self.reply(output) != Reply::Nothing))?.site
    }
}

impl Fault {
    fn rank(&self) -> u8 {
        match self {
            Self::MissingScript { .. } | Self::NotExecutable { .. } => 0,
            Self::PhantomInput(_) | Self::UnopenedDevice { .. } => 1,
            Self::WrongExit { .. } | Self::Malformed(_) | Self::DecisionOnStderr => 2,
            Self::ClosingAllow => 3,
            Self::RelativePath { .. }
            | Self::UnquotedDirectory { .. }
            | Self::PastedCommand
            | Self::MissingTool { .. } => 4,
        }
    }

    /// Whether the gate works in the ordinary case, and fails only on some machines or at some moments.
    pub fn is_conditional(&self) -> bool {
        self.rank() == 4
    }
}
