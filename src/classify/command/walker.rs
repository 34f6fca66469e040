//! What is known while a call is followed, what has been found, and the limits on both.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::mem::replace;
use std::rc::Rc;
use std::sync::Arc;

use super::arguments::Arguments;
use super::functions::Functions;
use super::housekeeping::{Chores, Errand};
use super::ignored::Ignored;
use super::memo::Memo;
use super::parses::Parses;
use super::paths;
use super::variables::{Flags, Variable};
use super::{Analysis, Basis, Context, Dialect, Effect, Hop, Origin};
use crate::catalog::{Category, Operation, lists};
use crate::limits;
use crate::parse::shell::{self, Fault, Leave, Node, Parsed};
use crate::source::Span;

/// What one command or word costs of [`limits::COMMAND_WORK`], beside its bytes.
pub const STEP_COST: usize = 64;

/// What flows through a pipe.
#[derive(Debug, Clone, PartialEq)]
pub enum Stream {
    Empty,
    Text(Rc<str>),
    /// The content of a file, named as it was written.
    File(String),
    /// Text that was decoded on the way, and so may be anything.
    Decoded,
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Machine {
    Local,
    Container,
    /// A forge's machine, which is thrown away after one job.
    Runner,
    Remote,
}

/// The state that a subshell cannot change for its parent.
#[derive(Debug, Clone)]
pub struct Shell {
    pub cwd: Rc<str>,
    pub previous_cwd: Rc<str>,
    /// Where each `pushd` was run, the latest last.
    pub pushed: Rc<Vec<Rc<str>>>,
    pub machine: Machine,
    /// The remote machine, as the call names it.
    pub host: Option<Rc<str>>,
    /// `$0`, when it is known.
    pub script: Option<Rc<str>>,
    pub arguments: Arguments,
    /// In the arm of a loop that takes an option, the arguments that follow that option.
    pub option_values: Rc<[String]>,
    /// The command was put together by code that is read roughly, which may add options to it.
    pub may_lose_options: bool,
    /// Paths have backslashes, and `rm` is `Remove-Item`.
    pub windows: bool,
    /// The PowerShell functions in reach, in lower case. Each was judged by its body, where it is defined.
    pub declared: Rc<BTreeSet<String>>,
    /// The variables that the present function has made its own.
    pub locals: Rc<Vec<String>>,
    /// The variables that a task runner was given, which it hands to those that it starts.
    pub task_settings: Rc<BTreeSet<String>>,
    /// A variable that was set names a production system.
    pub live: bool,
    /// The option by which the present script was asked for a dry run.
    pub rehearsal: Option<Rc<str>>,
    pub errand: Errand,
}

/// Where the tree being walked was read from.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Provenance {
    /// The call's own text, so its spans are reported.
    Call,
    /// A heredoc in the call's text, after so many lines.
    Heredoc { lines_before: usize },
    /// The file at this index of the chain, after so many lines.
    File { hop: usize, lines_before: usize },
    /// An argument or the input of another command.
    Argument,
}

pub struct Walker<'a> {
    pub context: &'a Context<'a>,
    pub found: Analysis,
    pub root: String,
    pub shell: Shell,
    /// Innermost last.
    pub scopes: Vec<BTreeMap<String, Variable>>,
    pub functions: Functions,
    /// How many functions have been defined so far.
    pub definitions: usize,
    pub memo: Memo,
    pub chores: Chores,
    /// How often a program or script was reached whose doings are not known.
    pub doubts: usize,
    /// What the call has put in files so far, by absolute path.
    pub written: BTreeMap<String, Stream>,
    /// Commands that wait for the end of the present text, each with the span and the chain that set it.
    pub traps: Vec<(String, Span, Vec<Hop>)>,
    /// The text of each file that has been looked for on the disk, by its path.
    pub texts: BTreeMap<String, Option<Rc<str>>>,
    /// Shared with the project's other calls, in a scan.
    pub parses: Arc<Parses>,
    pub ignored: Ignored,
    pub chain: Vec<Hop>,
    /// The scripts, tasks and functions being followed, so that a cycle ends.
    pub active: Vec<String>,
    pub span: Span,
    pub provenance: Provenance,
    /// The present command may not run.
    pub uncertain: bool,
    /// It runs whenever the present function does.
    pub is_sure_in_function: bool,
    pub looping: bool,
    /// How many scopes there are in the body of the innermost loop.
    pub round_scopes: usize,
    /// The variables by whose value a branch has been ruled out.
    pub switches: BTreeSet<String>,
    /// Set when an expansion uses a value that the environment could override.
    pub guessed: bool,
    /// Whether the last command succeeded, when that is known.
    pub status: Option<bool>,
    /// Commands are skipped until the end of what is being left.
    pub leaving: Option<Leave>,
    /// The present function may have returned before its last command.
    pub may_have_returned: bool,
    /// The call's text.
    pub text: &'a str,
    /// How many of its lines stand before the heredoc that the present command is given.
    pub heredoc: Option<usize>,
    line_starts: OnceCell<Vec<usize>>,
    depth: usize,
    work_left: usize,
}

impl<'a> Walker<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        let cwd: Rc<str> = paths::text_of(context.cwd).into();
        let previous_cwd = "$OLDPWD".into();
        Self {
            context,
            found: Analysis::default(),
            root: paths::text_of(context.root),
            shell: Shell {
                cwd,
                previous_cwd,
                pushed: Rc::default(),
                machine: Machine::Local,
                host: None,
                script: None,
                arguments: Arguments::default(),
                option_values: Rc::default(),
                may_lose_options: false,
                windows: false,
                declared: Rc::default(),
                locals: Rc::default(),
                task_settings: Rc::default(),
                live: false,
                rehearsal: None,
                errand: Errand::default(),
            },
            scopes: vec![BTreeMap::new()],
            functions: Functions::default(),
            definitions: 0,
            memo: Memo::default(),
            chores: Chores::default(),
            doubts: 0,
            written: BTreeMap::new(),
            traps: Vec::new(),
            texts: BTreeMap::new(),
            parses: context.summaries.map(|shared| shared.parses.clone()).unwrap_or_default(),
            ignored: Ignored::default(),
            text: "",
            line_starts: OnceCell::new(),
            heredoc: None,
            status: None,
            leaving: None,
            may_have_returned: false,
            chain: Vec::new(),
            active: Vec::new(),
            span: 0..0,
            provenance: Provenance::Argument,
            uncertain: false,
            is_sure_in_function: false,
            looping: false,
            round_scopes: 0,
            switches: BTreeSet::new(),
            guessed: false,
            depth: 0,
            work_left: limits::COMMAND_WORK,
        }
    }

    pub fn finish(mut self) -> Analysis {
        self.found.effects.retain(|effect| !effect.custom.is_empty() || !self.chores.is_replacement(&effect.words));
        self.found.effects.sort_by_key(|effect| effect.span.start);
        let mut seen = BTreeSet::new();
        self.found.effects.retain(|effect| {
            // Of what one call's scripts do, a policy sees the operation and the entries that name it.
            let words = effect.chain.is_empty().then(|| effect.words.clone());
            seen.insert((effect.span.start, effect.operation.clone(), words, effect.custom.clone()))
        });
        self.quote_scripts();
        self.found.writes.sort();
        self.found.writes.dedup();
        self.found
    }

    pub fn in_document(&self) -> bool {
        self.context.origin != Origin::Event
    }

    pub fn run_call(&mut self, dialect: Dialect, text: &'a str) {
        (self.text, self.span) = (text, 0..text.len());
        self.shell.windows = dialect == Dialect::PowerShell;
        if !self.spend(text.len()) {
            return;
        }
        let parsed = match dialect {
            Dialect::Posix => shell::parse(text, self.in_document()),
            Dialect::PowerShell => shell::parse_powershell(text, BTreeSet::new()),
            Dialect::Sql => return self.sql(text, Provenance::Call),
        };
        self.run_parsed(&parsed, Provenance::Call, &Stream::Empty);
    }

    /// Runs POSIX shell text in the present shell.
    pub fn run_text(&mut self, text: &str, provenance: Provenance, input: &Stream) -> Stream {
        let (parses, placeholders) = (self.parses.clone(), self.in_document());
        let parse = || self.spend(text.len() + STEP_COST).then(|| shell::parse(text, placeholders));
        let Some(parsed) = parses.trees.get(placeholders, text, parse) else { return Stream::Unknown };
        self.run_parsed(&parsed, provenance, input)
    }

    /// Runs text that need not be valid shell, such as a recipe's template: what does not parse is read loosely.
    pub fn run_loosely(&mut self, text: &str, provenance: Provenance, input: &Stream) {
        if self.spend(text.len() + STEP_COST) {
            let mut parsed = shell::parse(text, self.in_document());
            parsed.fault.take_if(|fault| matches!(fault, Fault::Syntax(_)));
            self.run_parsed(&parsed, provenance, input);
        }
    }

    pub fn run_parsed(&mut self, parsed: &Parsed, provenance: Provenance, input: &Stream) -> Stream {
        match &parsed.fault {
            // Documents are full of fragments, and each line of those has been read loosely.
            Some(Fault::Syntax(_)) if self.in_document() => {}
            // So is text that a script puts together, of which we may have only some of the pieces.
            Some(Fault::Syntax(_)) if provenance == Provenance::Argument && !self.chain.is_empty() => {}
            Some(fault) => self.give_up(fault),
            None => {}
        }
        let earlier_traps = self.traps.len();
        let output = self.run_from(&parsed.tree, provenance, input);
        for (text, span, chain) in self.traps.split_off(earlier_traps) {
            let outer = (replace(&mut self.span, span), replace(&mut self.chain, chain), self.leaving.take());
            // A failure may set it off before the flags have their last values.
            self.doubt_flags(Flags::All);
            self.deeper(|walker| walker.run_text(&text, Provenance::Argument, &Stream::Empty));
            (self.span, self.chain, self.leaving) = outer;
        }
        output
    }

    pub fn run_from(&mut self, tree: &Node, provenance: Provenance, input: &Stream) -> Stream {
        let outer = (replace(&mut self.provenance, provenance), self.span.clone());
        let output = self.run(tree, input);
        (self.provenance, self.span) = outer;
        output
    }

    /// Records that part of the call could not be read.
    pub fn give_up(&mut self, reason: impl ToString) {
        let file = self.chain.last().and_then(|hop| hop.path.file_name());
        let place = file.map(|name| format!(", in {}", name.to_string_lossy())).unwrap_or_default();
        self.found.unreadable.get_or_insert_with(|| reason.to_string() + &place);
        self.found.unseen_writes = true;
    }

    /// Whether the work could be afforded.
    pub fn spend(&mut self, work: usize) -> bool {
        self.work_left = self.work_left.saturating_sub(work);
        if self.work_left == 0 {
            self.give_up("it is too long to follow");
        }
        self.work_left > 0
    }

    /// Whether so much has been spent that values which are hardly known are no longer worth telling apart.
    pub fn is_weary(&self) -> bool {
        self.work_done() > limits::COMMAND_WORK / 4
    }

    pub fn work_done(&self) -> usize {
        limits::COMMAND_WORK - self.work_left
    }

    /// One step of recursion, within the limits.
    pub fn deeper(&mut self, step: impl FnOnce(&mut Self) -> Stream) -> Stream {
        if self.depth == limits::COMMAND_DEPTH {
            self.give_up("its commands nest too deeply to follow");
        } else if self.spend(STEP_COST) {
            self.depth += 1;
            let output = step(self);
            self.depth -= 1;
            return output;
        }
        Stream::Unknown
    }

    pub fn in_subshell<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.shell.clone(), std::mem::take(&mut self.uncertain));
        self.scopes.push(BTreeMap::new());
        let result = body(self);
        self.scopes.pop();
        (self.shell, self.uncertain) = outer;
        (self.status, self.leaving) = (None, None);
        result
    }

    pub fn report(&mut self, operation: &'static Operation, basis: Basis, words: &[String]) {
        self.add_effect(operation.id.get().into(), operation.category, operation.why.get().into(), basis, words);
    }

    pub fn add_effect(
        &mut self,
        operation: Cow<'static, str>,
        category: Category,
        why: Cow<'static, str>,
        basis: Basis,
        words: &[String],
    ) {
        let is_thrown_away = self.shell.machine == Machine::Runner && lists::OWN_MACHINE_OPERATIONS.has(&operation);
        if !is_thrown_away && self.spend(words.iter().map(|word| word.len() + 24).sum()) {
            let why = self.shell.host.as_ref().map_or(why.clone(), |host| format!("{why} It runs on {host}.").into());
            let (span, words, chain) = (self.span.clone(), words.to_vec(), self.chain.clone());
            self.found.effects.push(Effect { operation, category, why, basis, span, words, chain, custom: Vec::new() });
        }
    }

    pub fn line_starts(&self) -> &[usize] {
        let after_breaks = self.text.match_indices('\n').map(|(at, _)| at + 1);
        self.line_starts.get_or_init(|| std::iter::once(0).chain(after_breaks).collect())
    }

    /// Notes where the present command stands, in the call or in a file.
    pub fn locate(&mut self, provenance: Provenance, span: Span, line: usize) {
        match provenance {
            Provenance::Call if self.chain.is_empty() => self.span = span,
            Provenance::Heredoc { lines_before } if self.chain.is_empty() => {
                if let Some(&start) = self.line_starts().get(lines_before + line - 1) {
                    let line = self.text[start..].lines().next().unwrap_or_default().trim_end();
                    self.span = start + line.len() - line.trim_start().len()..start + line.len();
                }
            }
            Provenance::File { hop, lines_before } if hop < self.chain.len() => {
                self.chain[hop].line = lines_before + line
            }
            _ => {}
        }
    }
}

/// Output in a row. Known text is kept when it is mixed with unknown, since a client would still run it.
pub fn concatenate(mut streams: Vec<Stream>) -> Stream {
    streams.retain(|stream| *stream != Stream::Empty);
    if streams.len() <= 1 {
        return streams.pop().unwrap_or(Stream::Empty);
    }
    if !streams.iter().any(|stream| matches!(stream, Stream::Text(_))) {
        return Stream::Unknown;
    }
    let lines = streams.iter().map(|stream| {
        if let Stream::Text(text) = stream { text.trim_end_matches('\n') } else { super::expand::UNKNOWN }
    });
    Stream::Text(lines.collect::<Vec<_>>().join("\n").into())
}
