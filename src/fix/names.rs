//! Short names for a step's command: for a reader, for the policy, and for the handler's fallback.

use super::calls::{self, is_destructive, is_subcommand};
use super::runners;
use crate::catalog::Program;
use crate::checks;
use crate::classify::command::{self, Basis, Context, Dialect, Effect, ToolCall};
use crate::classify::document::{Form, Prohibition, Step};
use crate::paths::file_name;
use crate::policy::Target;
use crate::secrets::masked;
use crate::source::display_path;
use crate::text::is_plain;

/// How many words of a command are tried in search of those that make it destructive.
const PROBED_WORDS: usize = 5;
/// A longer command is not quoted whole.
const QUOTED_BYTES: usize = 40;
/// How many words after a program can be its subcommand.
const SUBCOMMAND_WORDS: usize = 2;
/// Options that turn a preview into the real thing. An entry that names one leaves the preview alone.
const GO_OPTIONS: [&str; 8] =
    ["--apply", "--commit", "--delete", "--deploy", "--execute", "--live", "--publish", "--send"];
/// What only prepares a shell. An entry for one would stop all work.
const SET_UP: [&str; 14] = [
    ".bashrc",
    ".env",
    ".zshrc",
    "activate",
    "activate.fish",
    "activate.ps1",
    "cd",
    "deactivate",
    "export",
    "popd",
    "pushd",
    "set",
    "source",
    "unset",
];

/// The policy entries that could name a step which the guard would not know, the widest first.
pub fn gates(step: &Step, context: &Context) -> Vec<Target> {
    let Some(short) = gate(step, context) else { return Vec::new() };
    let Target::Command(name) = &short else { return vec![short] };
    let full = Target::Command(spelt_out(name, step, context));
    // A listed program has everyday uses, and only the text around this one made it a step.
    let is_everyday = step.effect.basis == Basis::Text
        && step.effect.chain.is_empty()
        && name.split(' ').next().and_then(Program::named).is_some();
    if is_everyday || full == short { vec![full] } else { vec![short, full] }
}

/// A name with the other words of its step, but for values such as a version, which the next run will change.
fn spelt_out(name: &str, step: &Step, context: &Context) -> String {
    let (words, terms) = (calls::written_words(step, context), Vec::from_iter(name.split(' ')));
    let arguments = words.iter().skip(1).map(|word| word.split_once('=').map_or(&**word, |(key, _)| key));
    // Such as `SKILL_NAME`, which the agent is to fill in.
    let is_a_blank = |word: &str| word.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    let is_steady = |word: &str| {
        calls::is_literal(step, word) && !word.contains(char::is_numeric) && word != "--" && !is_a_blank(word)
    };
    let is_whole = |word: &&str| word.starts_with('-') || words.iter().any(|it| it == word);
    let kept: Vec<_> = terms[..1]
        .iter()
        .copied()
        .chain(arguments.filter(is_whole).filter(|it| terms.contains(it) || is_steady(it)))
        .collect();
    if terms.iter().all(|term| kept.contains(term)) { kept.join(" ") } else { name.into() }
}

/// Without the binary, the handler stops no more than the step's policy entry would.
pub fn no_wider_than(name: String, entry: Option<&str>) -> String {
    let is_narrower = |entry: &&str| {
        let mut words = entry.split(' ');
        words.clone().all(is_plain) && name.split(' ').all(|term| words.any(|word| word == term))
    };
    entry.filter(is_narrower).map(String::from).unwrap_or(name)
}

/// The shortest of them.
fn gate(step: &Step, context: &Context) -> Option<Target> {
    let is_in_plain_sight = step.effect.basis == Basis::Catalog && step.effect.chain.is_empty();
    let is_unlisted = !is_in_plain_sight && step.effect.custom.is_empty();
    match step.call.as_ref().filter(|call| is_unlisted && calls::may_escape_guard(step, call, context))? {
        ToolCall::Mcp { name, .. } => Some(Target::Tool(name.clone())),
        ToolCall::Shell { .. } if is_set_up(step, context) => None,
        ToolCall::Shell { .. } => {
            let by_its_verb =
                telling_words(step, context).filter(|name| step.effect.basis == Basis::Words && name.contains(' '));
            // The harm of `psql -f reset.sql` lies in the file, so the program alone would stop too much.
            let is_narrow = |name: &String| {
                let Some(hop) = step.effect.chain.first() else { return true };
                let (program, task) = name.split_once(' ').unwrap_or((name, ""));
                let is_given_the_file = || step.place.excerpt.contains(file_name(&hop.path.to_string_lossy()));
                hop.path.ends_with(program) || !(task.is_empty() || is_given_the_file())
            };
            let leading = || leading_words(step, context).filter(is_narrow).map(|it| with_folder(it, step, context));
            by_its_verb.or_else(leading).map(Target::Command)
        }
    }
    .filter(|target| target.validate().is_ok())
}

/// A script that only its variable hides from the guard is named by its path, which spares another `build.sh`.
fn with_folder(name: String, step: &Step, context: &Context) -> String {
    let is_hidden = calls::written_words(step, context).first().is_some_and(|it| it.starts_with("${"));
    let script = step.effect.chain.first().filter(|_| is_hidden && context.plugin_root.is_none());
    let folder = script.filter(|it| name.split(' ').next().is_some_and(|program| it.path.ends_with(program)));
    let folder = folder.and_then(|it| it.path.parent()?.strip_prefix(context.root).ok()).map(display_path);
    folder.filter(|it| is_plain(it)).map_or_else(|| name.clone(), |folder| format!("{folder}/{name}"))
}

fn is_set_up(step: &Step, context: &Context) -> bool {
    let words = calls::written_words(step, context);
    let program = words.iter().find(|word| *word != ".").map(|word| file_name(word).to_lowercase());
    program.is_some_and(|program| SET_UP.contains(&program.as_str()))
}

/// A program or script, its subcommand, and the option that makes it act. A script is named without its folder, since
/// the agent may reach it by any path.
fn leading_words(step: &Step, context: &Context) -> Option<String> {
    let words = calls::written_words(step, context);
    let (program, arguments) = words.split_first()?;
    let program = Some(file_name(program)).filter(|program| calls::is_literal(step, program))?;
    let is_named = |word: &&str| is_subcommand(word) && calls::is_literal(step, word);
    let mut arguments_in_order = arguments.iter().map(String::as_str);
    let subcommand: Vec<_> = match Program::named(program) {
        // A listed program's subcommand may follow its options: `docker compose -f x.yml up`.
        Some(listed) => listed.args(arguments).operands_from(0).filter(is_named).take(SUBCOMMAND_WORDS).collect(),
        None => arguments_in_order.clone().take_while(is_named).take(SUBCOMMAND_WORDS).collect(),
    };
    let option = arguments_in_order.find(|word| GO_OPTIONS.contains(word));
    Some([program].into_iter().chain(subcommand).chain(option).collect::<Vec<_>>().join(" "))
}

/// The words by which the handler knows a step where the binary is missing.
pub fn coarse(step: &Step, context: &Context) -> Option<String> {
    match &step.call {
        Some(_) if is_spelt_by_its_id(&step.effect) => Some(step.effect.words[..2].join(" ")),
        Some(call) => {
            let words = calls::written_words(step, context);
            Some(narrowed(telling(&name(call, &words, &step.effect, context)?), call, &words))
        }
        None => step.effect.operation.starts_with("git.push").then(|| "git push".into()),
    }
}

/// An everyday command is known by what makes this use of it a step: the other machine, or what it writes over.
fn narrowed(name: String, call: &ToolCall, words: &[String]) -> String {
    let ToolCall::Shell { command, .. } = call else { return name };
    let last = words.last().map(|word| file_name(word)).filter(|word| is_plain(word) && command.contains(word));
    let with = |word: Option<&String>| word.map_or_else(|| name.clone(), |word| format!("{name} {word}"));
    let written = || words.iter().skip(1).filter(|word| is_plain(word) && command.contains(*word));
    match &*name {
        _ if runners::is_bare(&name) => {
            let scoped = written().rfind(|word| word.contains(':') && is_subcommand(word));
            with(scoped.or_else(|| runners::task(words).filter(|task| command.contains(*task))))
        }
        "find" => with(written().find(|word| matches!(&***word, "-delete" | "-exec"))),
        "curl" | "curl -X" => match written().skip_while(|word| *word != "-X").nth(1).filter(|word| may_tell(word)) {
            Some(method) => format!("curl -X {method}"),
            None => name,
        },
        "git pull" | "git checkout" | "cp" | "ln" | "mv" | "rm" | "tar" | "tee" if command.starts_with("ssh ") => {
            format!("ssh {name}")
        }
        "git checkout" if words.iter().any(|word| word == "--") => format!("{name} --"),
        "git checkout" | "cp" | "mv" => last.map(|last| format!("{name} {last}")).unwrap_or(name),
        _ => name,
    }
}

/// The commonest steps, such as `git push`, need no search.
fn is_spelt_by_its_id(effect: &Effect) -> bool {
    let id = if effect.operation.starts_with("git.push") { "git.push" } else { &effect.operation };
    effect.chain.is_empty() && effect.words.len() > 1 && id.split('.').eq(&effect.words[..2])
}

/// The same for what a prohibition forbids.
pub fn forbidden(Prohibition { call, effect, .. }: &Prohibition, context: &Context) -> Option<String> {
    Some(telling(&name(call, &effect.words, effect, context)?))
}

/// What brings a step to a reader's mind, such as `kubectl apply` or `deploy.sh`: its telling words if they do the same
/// by themselves, or else the whole of a short command, or the task that a long one ends in.
pub fn readable(step: &Step, context: &Context) -> Option<String> {
    if step.form == Form::Mcp {
        return Some(checks::tool_name(step)).filter(|tool| is_plain(tool)).map(String::from);
    }
    let does_the_same = |name: &String| match &step.call {
        Some(ToolCall::Shell { dialect, .. })
            if step.effect.basis == Basis::Catalog && step.effect.chain.is_empty() =>
        {
            let probe = ToolCall::Shell { dialect: *dialect, command: format!("{name} x") };
            command::analyze(&probe, context).effects.iter().any(|it| it.operation == step.effect.operation)
        }
        _ => true,
    };
    let is_short = |text: &str| text.len() <= QUOTED_BYTES && text.split(' ').all(is_plain);
    let is_sql = matches!(step.call, Some(ToolCall::Shell { dialect: Dialect::Sql, .. }));
    let whole = || step.written().filter(|text| !is_sql && is_short(&masked(text))).map(String::from);
    let is_task = |word: &String| word.contains(':') && is_subcommand(word) && calls::is_literal(step, word);
    let task = || calls::written_words(step, context).pop().filter(is_task);
    // One script may do many things, by its subcommand. So may a program that the catalog does not know this use of.
    let in_full = |name: String| {
        let is_open = !name.contains(' ') || step.effect.basis != Basis::Catalog;
        let goes_on = |full: &String| !name.contains(' ') || full.starts_with(&name);
        is_open.then(|| leading_words(step, context)).flatten().filter(goes_on).unwrap_or(name)
    };
    telling_words(step, context).filter(does_the_same).map(in_full).or_else(whole).or_else(task)
}

/// A bare program would say too little.
fn telling_words(step: &Step, context: &Context) -> Option<String> {
    let name = name(step.call.as_ref()?, &calls::written_words(step, context), &step.effect, context)?;
    let last = name.iter().rposition(|word| word.tells)?;
    let words: Vec<_> = name[..=last].iter().filter(|word| word.tells || word.leads).map(|word| &*word.text).collect();
    let says_enough = words.len() > 1 || words[0].contains(['.', '_']);
    (says_enough && calls::is_literal(step, words[0])).then(|| words.join(" "))
}

/// A subcommand, an option, or a method such as `DELETE`.
fn may_tell(word: &str) -> bool {
    let is_option = word.strip_prefix('-').is_some_and(|it| it.chars().all(|c| c == '-' || c.is_alphabetic()));
    is_subcommand(word) || is_option || (!word.is_empty() && word.bytes().all(|byte| byte.is_ascii_uppercase()))
}

struct Word {
    text: String,
    /// The call would be harmless with another word here.
    tells: bool,
    /// A reader needs it to follow the words that tell: it comes before any option, or one of them is its value.
    leads: bool,
}

/// A tool, a script, or a program and the first few of its candidate arguments.
fn name(call: &ToolCall, words: &[String], effect: &Effect, context: &Context) -> Option<Vec<Word>> {
    let (program, dialect) = match call {
        ToolCall::Mcp { name, .. } => (name.as_str(), None),
        ToolCall::Shell { dialect, .. } => (file_name(words.first()?), Some(*dialect)),
    };
    let mut name = vec![Word {
        text: (is_plain(program) && !program.starts_with('-')).then(|| program.into())?,
        tells: true,
        leads: true,
    }];
    let Some(dialect) = dialect.filter(|&it| it != Dialect::Sql && !program.contains('.')) else { return Some(name) };
    let harms_without = |left_out: Option<usize>| {
        let stand_in = |word: &str| if word.starts_with('-') { "" } else { "x" }.into();
        let probe =
            words.iter().enumerate().map(|(at, word)| if Some(at) == left_out { stand_in(word) } else { quoted(word) });
        is_destructive(&ToolCall::Shell { dialect, command: probe.collect::<Vec<_>>().join(" ") }, context)
    };
    let can_probe = effect.chain.is_empty() && harms_without(None);
    let first_option = words.iter().position(|word| word.starts_with('-')).unwrap_or(words.len());
    let shown = masked(&words.join(" ")).into_owned();
    for at in (1..words.len()).filter(|&at| may_tell(&words[at]) && shown.contains(&words[at])).take(PROBED_WORDS) {
        let is_task = at < first_option && (at == 1 || matches!(&*words[at - 1], "run" | "compose"));
        let tells = if can_probe { !harms_without(Some(at)) } else { is_task };
        let may_be_a_value = first_option > 1 && words[at - 1].starts_with("--") && is_subcommand(&words[at]);
        if let Some(option) = name.last_mut().filter(|it| tells && may_be_a_value && it.text == words[at - 1]) {
            option.leads = true;
        }
        name.push(Word { text: words[at].clone(), tells, leads: at < first_option });
    }
    // An option before the subcommand tells only that the word after it is its value: `git -C app push`.
    let subcommand = name.iter().rposition(|word| word.tells && is_subcommand(&word.text)).unwrap_or(0);
    name[..subcommand].iter_mut().filter(|word| word.text.starts_with('-')).for_each(|word| word.tells = false);
    Some(name)
}

fn telling(name: &[Word]) -> String {
    name.iter().filter(|word| word.tells).map(|word| &*word.text).collect::<Vec<_>>().join(" ")
}

fn quoted(word: &str) -> String {
    if is_plain(word) { word.into() } else { format!("'{}'", word.replace('\'', "")) }
}
