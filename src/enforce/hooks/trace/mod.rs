//! Follows a hook's scripts on paper for one event. Nothing is run: what a script would learn from
//! the machine is an unknown value, and both ways of a condition on it are followed.

mod builtins;
mod calls;
mod causes;
mod comparison;
mod devices;
mod errors;
mod eval;
mod expansion;
mod filters;
mod flow;
mod jq;
mod launch;
mod lexer;
mod library;
mod listeners;
mod lists;
mod marks;
mod matching;
mod methods;
mod modules;
mod mutation;
mod pattern;
mod scripts;
mod sed;
mod shell;
mod streams;
mod texts;
mod traps;
mod utilities;
mod value;
mod variables;
mod world;
mod wrappers;

use causes::Cause;
use flow::{Departure, State};
pub use scripts::{PROJECT, Scripts, Surroundings};
pub use value::{Data, HOLE, Marks, Site, Status, Value, agreed};
pub use world::{Phantom, TRANSCRIPT};

use super::words;
use crate::claude::reply::Reply;
use crate::limits;
use crate::parse::program::Language;

/// What the hook is handed, and what to suppose about its surroundings.
#[derive(Debug, Default, Clone, Copy)]
pub struct Event<'a> {
    pub json: &'a str,
    /// The call is left open, to find everything that the hook can do.
    pub is_survey: bool,
    /// The text of the conversation's transcript.
    pub transcript: Option<&'a str>,
    /// Suppose that input which the client never sends does hold the call, and that devices open, as the author believed.
    pub as_intended: bool,
    pub missing_tool: Option<&'a str>,
    /// Only the answer is wanted, and after a doubt that is unknown whatever follows.
    pub ends_at_doubt: bool,
}

/// Every way that the hook may end, and what was noticed on the way.
#[derive(Debug, Default, Clone)]
pub struct Trace {
    pub status: Value,
    pub stdout: Value,
    /// Why the above may be incomplete.
    pub doubt: Option<String>,
    /// The last pattern that matched the call.
    pub matched: Option<Site>,
    pub notes: Vec<(Note, Site)>,
    /// What each of [`Marks::approval`] stands for.
    pub approvals: Vec<(Approval, Site)>,
    causes: Vec<(Cause, Site)>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Note {
    /// `blocks` is for an interpreter that then exits 2. None where that depends on the system's `sh`.
    MissingScript {
        path: String,
        why: Absence,
        blocks: Option<bool>,
    },
    NotExecutable(String),
    /// A script named from the working directory, which the client would not find after a `cd`.
    RelativeScript {
        path: String,
        blocks: Option<bool>,
    },
    UnquotedDirectory {
        blocks: Option<bool>,
    },
    UnopenedDevice(String),
    Phantom(Phantom),
    /// A program that parses the event is looked for before use.
    ProbedTool(String),
    /// The program that the event supposes missing is run.
    RanMissingTool,
    /// Why the hook may fail, though the trace says that it stops the call.
    MayFail(&'static str),
}

/// Why the client does not find a script.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Absence {
    Everywhere,
    /// Its path starts with a variable that this hook is not given.
    UnderNoFolder,
    /// Its path starts with a `~` that no shell expands.
    LiteralTilde,
    /// A plugin names it from the working directory, which is somebody else's project.
    OutsidePlugin,
    /// It lies in one person's home folder, and may well be there on their machine.
    OnOtherMachines,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Approval {
    File(String),
    Variable(String),
    /// A word in the very command that is being judged.
    InCommand(String),
}

/// What holds for a stretch of a script, whichever way is taken through it.
#[derive(Debug, Clone, Copy)]
struct Frame {
    language: Language,
    script: u32,
    scope: usize,
    globals: usize,
    /// The scope of the shell that started this program.
    environment: usize,
    is_posix_shell: bool,
    is_testing: bool,
    /// Inside a `try`.
    is_guarded: bool,
    /// The script gives a value for the variable being read, in case it is unset.
    has_default: bool,
    /// What is printed reaches the client.
    is_heard: bool,
    stdin_is_socket: bool,
    /// Under `2>&1`.
    merges_stderr: bool,
    /// Under `2>…`.
    moves_stderr: bool,
}

struct Tracer<'a> {
    scripts: &'a mut Scripts,
    event: &'a Event<'a>,
    state: State,
    frame: Frame,
    departures: Vec<Departure>,
    /// The scope around each scope.
    parents: Vec<Option<usize>>,
    at: usize,
    fuel: usize,
    depth: usize,
    trace: Trace,
}

pub fn trace(scripts: &mut Scripts, event: &Event) -> Trace {
    let stdin = Value::text(format!("{}\n", event.json)).marked(Marks::CALL);
    let mut tracer = Tracer {
        scripts,
        event,
        state: State { stdin, stdout: Value::text(""), status: Value::code(0), ..State::default() },
        frame: Frame {
            language: Language::Shell,
            script: 0,
            scope: 0,
            globals: 0,
            environment: 0,
            is_posix_shell: true,
            is_testing: false,
            is_guarded: false,
            has_default: false,
            is_heard: true,
            stdin_is_socket: true,
            merges_stderr: false,
            moves_stderr: false,
        },
        departures: Vec::new(),
        parents: vec![None],
        at: 0,
        fuel: limits::HOOK_STEPS,
        depth: 0,
        trace: Trace::default(),
    };
    if event.json.contains(HOLE) {
        let omitted = tracer.cause(Cause::OmittedArguments);
        tracer.state.stdin.marks |= omitted;
    }
    let status = tracer.run_handler();
    Trace { status, stdout: tracer.state.stdout, ..tracer.trace }
}

impl Tracer<'_> {
    fn site(&self) -> Site {
        Site { script: self.frame.script, at: self.at as u32 }
    }

    fn is_javascript(&self) -> bool {
        self.frame.language == Language::JavaScript
    }

    fn spend(&mut self, steps: usize) {
        self.fuel = self.fuel.saturating_sub(steps);
    }

    fn doubt(&mut self, why: impl Into<String>) -> Value {
        if !self.state.has_left {
            self.trace.doubt.get_or_insert_with(|| why.into().replace(HOLE, "…"));
            if self.event.ends_at_doubt {
                self.fuel = 0;
            }
        }
        Value::unknown().marked(Marks::UNREAD)
    }

    /// A doubt about the current line.
    fn doubt_here(&mut self, what: &str) -> Value {
        if self.trace.doubt.is_some() {
            return self.doubt("");
        }
        let place = self.scripts.place(self.site());
        self.doubt(format!("{place} {what}"))
    }

    fn note(&mut self, note: Note) {
        if !self.state.has_left
            && self.trace.notes.len() < 64
            && self.trace.notes.iter().all(|(known, _)| *known != note)
        {
            self.trace.notes.push((note, self.site()));
        }
    }

    fn print(&mut self, text: &Value) {
        self.hear(text, Marks::DECIDED);
        let is_decision = text.alternatives().iter().any(|one| Reply::of(&one.shown()) != Reply::Nothing);
        let (site, path) = if is_decision { (Some(self.site()), self.state.path) } else { (None, Marks::NONE) };
        let mut text = text.clone();
        if self.frame.is_heard && self.has_option(shell::OUTPUT_MOVED) {
            text = Value::either([text, Value::text("")]);
        }
        if is_decision && text.alternatives().len() == 1 && Reply::of(&text.shown()).stops() {
            // What is not known of its wording has no bearing on a refusal.
            text.marks = text.marks.without(Marks::CAUSE);
        }
        self.state.stdout = self.state.stdout.followed_by(&text.each(|one| one.clone().sited(site).marked(path)));
    }

    /// For output whose way through the descriptors is not followed.
    fn may_print(&mut self, text: Value) {
        self.print(&Value::either([text, Value::text("")]));
    }

    fn complain(&mut self, text: &Value) {
        self.hear(text, Marks::DECIDED_ON_STDERR);
        if self.frame.merges_stderr {
            self.may_print(text.clone());
        }
    }

    /// Marks the way with what a message shows of the author's intent.
    fn hear(&mut self, text: &Value, decided: Marks) {
        for text in text.alternatives().iter().map(Value::shown).filter(|_| self.frame.is_heard) {
            let signs = [
                (words::refuses(&text), Marks::REFUSED),
                (words::advises(&text), Marks::ADVISED),
                (words::forbids(&text), Marks::FORBADE),
                (Reply::of(&text).stops(), decided),
            ];
            for (_, mark) in signs.into_iter().filter(|(is_shown, _)| *is_shown) {
                self.state.path |= mark;
            }
        }
    }

    fn take_stdin(&mut self) -> Value {
        std::mem::replace(&mut self.state.stdin, Value::text(""))
    }
}
