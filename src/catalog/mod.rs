//! The operations and wrappers of `rules/`, compiled into static tables.

mod args;
mod kinds;
mod pattern;
mod prefilter;
mod tokens;
mod verbs;

pub use args::{Args, Flag, means_it};
pub use kinds::{Category, Judged, Runs, Writes};
pub use pattern::Setting;
pub use prefilter::could_matter;
pub use verbs::{Phrase, Verb, name_tokens};

use crate::wildcard::fits_any_case;

include!(concat!(env!("OUT_DIR"), "/catalog.rs"));

/// The id of an effect that only a policy names.
pub const POLICY_OPERATION: &str = "policy";
pub const POLICY_WHY: &str = "The policy names this call.";
/// What the ids of effects found by words begin with: for an unlisted program, a script's name and an MCP tool.
pub const UNLISTED_FAMILY: &str = "cli";
pub const SCRIPT_FAMILY: &str = "script";
pub const MCP_FAMILY: &str = "mcp";

/// A part of the one string that holds all the catalog's text.
#[derive(Debug, Clone, Copy)]
pub struct Text(u32, u32);

impl Text {
    pub fn get(self) -> &'static str {
        &TEXT[self.0 as usize..self.1 as usize]
    }
}

/// A set of lower-case words and `*` patterns.
#[derive(Debug, Clone, Copy)]
pub struct List {
    by_hash: (u32, u32),
    globs: Text,
    /// How its words and patterns can begin.
    openings: u128,
}

impl List {
    /// Blind to letter case.
    pub fn has(self, word: &str) -> bool {
        if self.openings & tokens::opening(word) == 0 {
            return false;
        }
        let hash = tokens::hash(word);
        let words = &WORDS[self.by_hash.0 as usize..self.by_hash.1 as usize];
        let mut alike =
            words[words.partition_point(|entry| entry.0 < hash)..].iter().take_while(|entry| entry.0 == hash);
        alike.any(|entry| entry.1.get().eq_ignore_ascii_case(word))
            || self.globs.get().split_ascii_whitespace().any(|pattern| fits_any_case(pattern, word))
    }

    /// Whether one of the words in a name such as `buildDir` is listed.
    pub fn has_word_of(self, name: &str) -> bool {
        name_tokens(name).any(|token| self.has(token))
    }
}

#[derive(Debug)]
pub struct Operation {
    pub id: Text,
    pub category: Category,
    pub why: Text,
}

/// A program that runs, or reads as code, what it is given. Option lists are separated by spaces.
#[derive(Debug)]
pub struct Wrapper {
    pub runs: Runs,
    valued: Text,
    /// Options whose value is code.
    pub inline: Text,
    /// Options whose value is a file of code.
    pub file: Text,
    pub chdir: Text,
    /// The files that may define its tasks.
    pub manifests: Text,
    /// How many operands, such as a host, stand before what it runs.
    pub skip: usize,
    pub remote: bool,
    pub container: bool,
}

impl Runs {
    /// Whether it runs one script of a package, and hands that script the other arguments.
    pub fn is_script(self) -> bool {
        matches!(self, Self::Script | Self::ScriptOrCommand | Self::Lifecycle)
    }

    pub fn is_task_runner(self) -> bool {
        self.is_script() || matches!(self, Self::Make | Self::Just | Self::Tasks | Self::Workspace | Self::Nx)
    }
}

/// A program that changes files.
#[derive(Debug)]
pub struct Writer {
    pub writes: Writes,
    valued: Text,
    /// Options whose value is written.
    pub options: Text,
    pub chdir: Text,
    pub skip: usize,
}

#[derive(Debug)]
enum Entry {
    Operation(u16),
    Wrapper(u16),
    Writer(u16),
}

#[derive(Debug)]
struct Rule {
    pattern: Text,
    /// How the first operand of the pattern can begin. Empty if it has none.
    openings: u128,
    /// Any operands may stand before that one.
    skips: bool,
    entry: Entry,
}

#[derive(Debug)]
pub struct Program {
    pub name: Text,
    /// What the ids of its effects begin with when they are found by words.
    pub family: Text,
    valued: Text,
    harmless: Text,
    local: Text,
    pub judged: Judged,
    single_dash: bool,
    rules: (u32, u32),
}

/// An entry that fits a call: the call as the entry reads it, and how many operands its pattern took.
pub struct Fit<'a, T: 'static> {
    pub entry: &'static T,
    pub args: Args<'a>,
    pub taken: usize,
}

impl Program {
    /// `name` is in lower case.
    pub fn named(name: &str) -> Option<&'static Self> {
        PROGRAMS
            .binary_search_by(|program| program.name.get().bytes().cmp(name.bytes()))
            .ok()
            .map(|index| &PROGRAMS[index])
    }

    fn rules(&self) -> &'static [Rule] {
        &RULES[self.rules.0 as usize..self.rules.1 as usize]
    }

    /// Without the many whose first operand is not among the words.
    fn rules_for(&self, words: &[String]) -> impl Iterator<Item = &'static Rule> {
        let openings = openings_of(words);
        self.rules().iter().filter(move |rule| rule.openings == 0 || rule.openings & openings != 0)
    }

    /// Whether what its words show has ids of its own.
    fn has_family(&self) -> bool {
        matches!(self.judged, Judged::Words | Judged::Live)
    }

    /// The family under which a call that fits no entry is judged by its words, if it is.
    pub fn family_for(&self, args: &Args) -> Option<&'static str> {
        let patterns = || {
            let rules = self.rules().iter().filter(|rule| !matches!(rule.entry, Entry::Writer(_)));
            rules.map(|rule| rule.pattern.get()).filter(|it| pattern::has_subcommand(it))
        };
        match self.judged {
            Judged::Patterns => None,
            _ if self.is_local_subcommand(args) => None,
            Judged::Words | Judged::Live => Some(self.family.get()),
            // A pattern that names the subcommand has already weighed its options, as in `deploy !--no-execute`.
            Judged::Unlisted => (!args.operands.is_empty()
                && patterns().next().is_some()
                && !patterns().any(|it| pattern::fits_operands(it, args)))
            .then_some(UNLISTED_FAMILY),
        }
    }

    /// Whether any call of it can be destructive or run something else.
    pub fn can_matter(&self) -> bool {
        self.has_family() || self.rules().iter().any(|rule| !matches!(rule.entry, Entry::Writer(_)))
    }

    pub fn args<'a>(&self, words: &'a [String]) -> Args<'a> {
        Args::parse(words, [self.valued.get(), ""], self.single_dash)
    }

    /// Whether the call asks for help or a dry run, in a common way or in this program's own.
    pub fn only_rehearses(&self, args: &Args) -> bool {
        // In `//localhost:1@example.com`, `localhost` is the name of a user.
        let names_user = |word: &String| {
            word.split_once("//localhost:")
                .or(word.split_once("//127.0.0.1:"))
                .is_some_and(|(_, rest)| rest.contains('@'))
        };
        args.only_rehearses() || (args.is_excused_by(self.harmless.get()) && !args.words.iter().any(names_user))
    }

    /// Whether the call begins with a subcommand that is not to be judged by its words.
    fn is_local_subcommand(&self, args: &Args) -> bool {
        let begins_at = |start: usize| {
            let is_at =
                |(position, word)| args.operand(start + position).is_some_and(|operand| fits_any_case(word, operand));
            self.local.get().split_ascii_whitespace().any(|path| path.split('/').enumerate().all(is_at))
        };
        // Where every call counts, a guess that an option has a value must not hide a subcommand.
        begins_at(0) || (self.judged == Judged::Unlisted && args.after_values().is_some_and(begins_at))
    }

    /// The first operation that fits, in the order of the rules.
    pub fn operation(&self, args: &Args, setting: &Setting) -> Option<&'static Operation> {
        // Most patterns begin at the first operand that is no option's value, or before it.
        let first = (0..args.operands.len()).find(|&position| !args.may_precede_subcommand(position));
        let leading = openings_of(first.map_or(args.words, |position| &args.words[..=args.operands[position]]));
        let may_begin = |rule: &&Rule| rule.skips || rule.openings == 0 || rule.openings & leading != 0;
        self.rules_for(args.words).filter(may_begin).find_map(|rule| match rule.entry {
            Entry::Operation(index) => {
                pattern::fit(rule.pattern.get(), args, setting).map(|_| &OPERATIONS[usize::from(index)])
            }
            _ => None,
        })
    }

    pub fn wrapper<'a>(&self, words: &'a [String], setting: &Setting) -> Option<Fit<'a, Wrapper>> {
        self.rules_for(words).find_map(|rule| {
            let Entry::Wrapper(index) = rule.entry else { return None };
            let wrapper = &WRAPPERS[usize::from(index)];
            self.fit(rule, wrapper, wrapper.valued, words, setting)
        })
    }

    pub fn writer<'a>(&self, words: &'a [String], setting: &Setting) -> Option<Fit<'a, Writer>> {
        self.rules_for(words).find_map(|rule| {
            let Entry::Writer(index) = rule.entry else { return None };
            let writer = &WRITERS[usize::from(index)];
            self.fit(rule, writer, writer.valued, words, setting)
        })
    }

    fn fit<'a, T>(
        &self,
        rule: &Rule,
        entry: &'static T,
        valued: Text,
        words: &'a [String],
        setting: &Setting,
    ) -> Option<Fit<'a, T>> {
        let args = Args::parse(words, [self.valued.get(), valued.get()], self.single_dash);
        pattern::fit(rule.pattern.get(), &args, setting).map(|taken| Fit { entry, args, taken })
    }
}

fn openings_of(words: &[String]) -> u128 {
    words.iter().fold(0, |all, word| all | tokens::opening(word))
}

/// Every id that an effect can have, sorted, with what it means.
pub fn meanings() -> Vec<(String, String)> {
    let judged = PROGRAMS.iter().filter(|program| program.has_family()).map(|program| program.family.get());
    let families = [UNLISTED_FAMILY, SCRIPT_FAMILY, MCP_FAMILY].into_iter().chain(judged);
    let by_words = families.flat_map(|family| VERBS.iter().map(move |verb| (verb.id_in(family), verb.why())));
    let listed = OPERATIONS.iter().map(|operation| (operation.id.get(), operation.why.get()));
    let listed = listed.chain([(POLICY_OPERATION, POLICY_WHY)]).map(|(id, why)| (id.to_owned(), why.to_owned()));
    let mut meanings: Vec<_> = listed.chain(by_words).collect();
    meanings.sort_by(|a, b| a.0.cmp(&b.0));
    meanings.dedup_by(|a, b| a.0 == b.0);
    meanings
}

pub fn operation_ids() -> Vec<String> {
    meanings().into_iter().map(|(id, _)| id).collect()
}

/// Whether `id` is an operation or a family of them, such as `git` or `git.push`. It allocates nothing.
pub fn is_operation(id: &str) -> bool {
    let is_family = |name: &str| {
        [UNLISTED_FAMILY, SCRIPT_FAMILY, MCP_FAMILY].contains(&name)
            || PROGRAMS.iter().any(|program| program.has_family() && program.family.get() == name)
    };
    let covers = |full: &str| full.strip_prefix(id).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    id == POLICY_OPERATION
        || OPERATIONS.iter().any(|operation| covers(operation.id.get()))
        || is_family(id)
        || id
            .split_once('.')
            .is_some_and(|(family, verb)| VERBS.iter().any(|known| known.id.get() == verb) && is_family(family))
}

/// `netlify-cli` holds `netlify`, and `firebase-tools` holds `firebase`.
pub fn program_of_package(name: &str) -> Option<&str> {
    name.strip_suffix("-cli").or(name.strip_suffix("-tools"))
}
