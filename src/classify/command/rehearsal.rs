//! Whether a script heeds an argument that asks it to change nothing. A mention in a comment or a message is not enough.

use super::variables::Flags;
use super::words::only_reads;
use super::{Stream, Walker};
use crate::catalog::{Args, lists, name_tokens};
use crate::parse::code;

/// How many of a call's variables are looked at.
const CALL_VARIABLES: usize = 64;
/// How a program sets its option parser to work, and how it turns that parser's `--help` off.
const PARSING_SIGNS: [&str; 12] = [
    ".parse_args(",
    ".parse_known_args(",
    ".parse!",
    ".parse()",
    ".parse(process.argv",
    ".parseAsync(",
    ".parseSync(",
    "yargs(",
    ".command(",
    "@click.group",
    "typer.run(",
    "docopt(",
];
const HELPLESS_SIGNS: [&str; 4] = ["add_help=False", "add_help_option=False", ".help(false", ".helpOption(false"];
/// How a script hands all of its arguments on.
const HANDING_SIGNS: [&str; 5] = ["$@", "${@", "$*", "argv[1:]", "argv.slice(2)"];

/// Stands for the option that a script needs not be given, since a dry run is its default.
const BY_DEFAULT: &str = "(by default)";

impl Walker<'_> {
    /// Follows a script as a dry run, and tells whether it was one: its `switch` stayed so and chose a branch, and
    /// nothing led out of sight.
    pub fn rehearses_by_default(&mut self, switch: &str, run: impl FnOnce(&mut Self) -> Stream) -> bool {
        self.in_subshell(|walker| {
            walker.shell.rehearsal = Some(BY_DEFAULT.into());
            walker.switches.remove(switch);
            let doubts = walker.doubts;
            run(walker);
            walker.guessed = false;
            let values = walker.lookup(switch).filter(|_| !walker.guessed && walker.switches.contains(switch));
            walker.doubts == doubts
                && values.is_some_and(|values| values.iter().all(|value| means_dry_run(switch, value)))
        })
    }

    pub fn is_in_default_rehearsal(&self) -> bool {
        self.shell.rehearsal.as_deref() == Some(BY_DEFAULT)
    }

    /// Settings that are not read may turn a default dry run off.
    pub fn note_unread_settings(&mut self) {
        self.doubt_flags(Flags::Off);
        self.doubts += usize::from(self.is_in_default_rehearsal());
    }

    /// Whether `DRY_RUN` is on, or a variable such as `SHOP_DRY_RUN` that the call itself sets.
    pub fn is_set_to_rehearse(&mut self) -> bool {
        let own = self.scopes.iter().filter(|_| self.chain.is_empty()).flatten().take(CALL_VARIABLES);
        let name =
            own.map(|(name, _)| name.as_str()).find(|name| name.ends_with("_DRY_RUN")).unwrap_or("DRY_RUN").to_owned();
        self.lookup(&name).is_some_and(|values| *values == ["1"] || *values == ["true"])
    }
}

/// The variable by which a shell script starts out in a dry run: `MODE=dryrun`, `DRY_RUN=1` or `APPLY=false`.
pub fn default_switch(text: &str) -> Option<&str> {
    text.lines().find_map(|line| {
        let (name, value) = line.split([' ', ';']).next()?.split_once('=')?;
        let value = value.trim_matches(['"', '\'']);
        let value = value.strip_prefix("${1:-").and_then(|rest| rest.strip_suffix('}')).unwrap_or(value);
        means_dry_run(name, value).then_some(name)
    })
}

fn means_dry_run(name: &str, value: &str) -> bool {
    match value {
        "1" | "true" | "yes" => lists::DRY_RUN_OPTIONS.has(name),
        "0" | "false" | "no" => lists::INSISTING_OPTIONS.has(name),
        _ => lists::DRY_RUN_OPTIONS.has(value.trim_start_matches('-')),
    }
}

/// The argument that asks for a dry run.
fn dry_run_option(arguments: &[String]) -> Option<&String> {
    let rehearses = |word: &&String| {
        let args = Args::unlisted(std::slice::from_ref(word));
        args.only_rehearses() && !args.asks_for_help()
    };
    arguments.iter().find(rehearses).filter(|_| !Args::unlisted(arguments).insists())
}

/// The argument that asks a shell script for a dry run, or only to look. The script is followed to see if it does.
pub fn looking_argument(arguments: &[String]) -> Option<&String> {
    let first = arguments.first().filter(|_| only_looks(arguments));
    let help = arguments.iter().find(|word| Args::unlisted(std::slice::from_ref(word)).asks_for_help());
    dry_run_option(arguments).or(help).or(first).or_else(|| last_looking_option(arguments))
}

/// The last word, if it is an option such as `--check`.
pub fn last_looking_option(words: &[String]) -> Option<&String> {
    words.last().filter(|word| word.strip_prefix("--").is_some_and(|name| lists::LOOKING_OPTIONS.has(name)))
}

/// Whether a program is asked for help, and gives nothing else.
pub fn only_helps(text: &str, arguments: &[String]) -> bool {
    Args::unlisted(arguments).asks_for_help() && (parses_options(text) || code::stops_at(text, "--help"))
}

/// Whether a program hands its arguments to a library that answers `--help` and exits.
fn parses_options(text: &str) -> bool {
    let is_import = |line: &&str| ["import", "require", "from "].iter().any(|word| line.contains(word));
    let holds = |signs: &[&str]| code_lines(text).any(|line| signs.iter().any(|sign| line.contains(sign)));
    code_lines(text).filter(is_import).flat_map(name_tokens).any(|token| lists::OPTION_PARSERS.has(token))
        && holds(&PARSING_SIGNS)
        && !holds(&HELPLESS_SIGNS)
}

/// The arguments that a script's name is judged with: not one that asks it only to look, if it cannot notice that.
pub fn noticed(text: &str, arguments: &[String]) -> Vec<String> {
    let Some(argument) = looking_argument(arguments) else { return arguments.to_vec() };
    let is_dry_run = dry_run_option(arguments).is_some();
    let stem = name_tokens(argument).next().unwrap_or_default();
    let names_it = |line: &str| {
        if is_dry_run {
            name_tokens(line).any(|token| token.get(..stem.len()).is_some_and(|it| it.eq_ignore_ascii_case(stem)))
        } else {
            line.split(|next: char| !next.is_alphanumeric() && !"-_:".contains(next))
                .any(|word| word.trim_end_matches(':') == argument)
        }
    };
    // A program that it hands its arguments to is trusted only with the options that every program knows.
    let is_usual = !argument.starts_with('-') || Args::unlisted(arguments).only_rehearses();
    let hands_on = |line: &str| is_usual && HANDING_SIGNS.iter().any(|sign| line.contains(sign));
    if code_lines(text).any(|line| names_it(line) || hands_on(line)) {
        return arguments.to_vec();
    }
    // What follows a subcommand is that one's own.
    arguments.iter().filter(|word| argument.starts_with('-') && *word != argument).cloned().collect()
}

fn only_looks(arguments: &[String]) -> bool {
    only_reads(arguments) && !lists::MAKING.has(&arguments[0])
}

fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim_start).filter(|line| !line.starts_with(['#', '*']) && !line.starts_with("//"))
}
