//! Effects that only words show: an unlisted program's subcommands, or the name of a script that cannot be read.

use super::walker::Machine;
use super::{Basis, InvocationKind, Walker, http, paths};
use crate::catalog::{Args, Phrase, SCRIPT_FAMILY, UNLISTED_FAMILY, Verb, lists, means_it, name_tokens};

/// How many leading operands may be subcommands.
pub const SUBCOMMANDS: usize = 6;
/// A longer word is data, not a name.
pub const NAME_BYTES: usize = 80;

impl Walker<'_> {
    pub fn judge_subcommands(&mut self, family: &str, program: &str, args: &Args, live: bool, words: &[String]) {
        let program = paths::file_name(program);
        // `name = value` is a line of a settings file, and a program's version is none of its work.
        if args.operand(0) == Some("=") || args.words == ["--version"] {
            return;
        }
        let mut own = subcommands(args);
        // A cmdlet's name holds its verb: `Remove-AzResourceGroup`.
        let is_cmdlet = program.contains('-')
            && (self.shell.windows || program.starts_with(|first: char| first.is_ascii_uppercase()));
        if is_cmdlet && self.shell.declared.contains(&words[0].to_ascii_lowercase()) {
            return;
        }
        let is_listed_as_live = live;
        let live = live
            || self.shell.machine == Machine::Remote
            || args.has("--ssh")
            || (is_cmdlet && name_tokens(program).nth(1).is_some_and(|module| lists::LIVE_MODULES.has(module)));
        if is_cmdlet {
            own = vec![program];
        } else if !live && !self.in_document() && program.contains(['-', '_']) && own.is_empty() {
            own.push(program);
        } else if let Some(name) = program.strip_prefix("${").filter(|name| lists::SCRIPT_SUFFIXES.has_word_of(name)) {
            own.insert(0, name);
        }
        // In `patch-jobs list`, the first word only names a group.
        if matches!(own[..], [.., group, "list" | "describe" | "show"] if group.contains('-')) {
            return;
        }
        let around = objects_around(if is_cmdlet { "" } else { program }, args);
        let verb = Phrase { words: &own, around: &around, live, names_tool: is_cmdlet }
            .verb()
            .or_else(|| verb_in_options(&own, args))
            .or_else(|| {
                verb_in_program(program, &own, &around)
                    .filter(|_| family == UNLISTED_FAMILY && !is_cmdlet && !self.in_document())
            });
        match verb {
            // A cloud's verbs mean what they say.
            Some(verb) if is_listed_as_live => {
                self.add_effect(
                    verb.id_in(family).into(),
                    verb.category,
                    verb.certain_why().into(),
                    Basis::Words,
                    words,
                );
            }
            None => self.judge_comment(program, &own, Basis::Words, words),
            _ => self.report_verb(verb, family, Basis::Words, words),
        }
    }

    /// Judges an unlisted program whose words hold no verb by an option such as `--apply`.
    pub fn judge_insisting(&mut self, args: &Args, words: &[String]) {
        // `--execute 'SELECT 1'` takes code, and `-Execute tool.exe` a program.
        let is_code = |word: &String| word.contains(' ') || word.ends_with(".exe");
        let takes_text = |index: usize| args.words.get(index + 1).is_some_and(is_code);
        let mut flags = args.flags.iter().filter(|flag| flag.value.map_or(!takes_text(flag.index), |it| it == "true"));
        if flags.any(|flag| means_it(flag.name)) {
            self.judge_on(Basis::Words, "cli:", &leading_terms(&words[0], args), words);
        }
    }

    /// Judges a script or task that could not be read. `args` are its own.
    pub fn judge_name(&mut self, name: &str, args: &Args, words: &[String]) -> InvocationKind {
        let file = paths::file_name(name);
        // A line of text with a slash in it, as in a PowerShell list of strings.
        if file.split(' ').filter(|word| lists::PROSE.has(word)).count() > 1 {
            return InvocationKind::Known;
        }
        let stem = super::scripts::stem(file);
        let stem = &stem[..stem.floor_char_boundary(NAME_BYTES)];
        // `delete/run.sh` has its name in its folder's, but `dist/index.js` has none.
        let folder = paths::file_name(paths::parent(name));
        let is_compiled = lists::OUTPUT_FOLDERS.has(folder) && !args.operands.is_empty();
        let folder =
            if lists::BLANK_NAMES.has(stem) && folder.len() < NAME_BYTES && !is_compiled { folder } else { "" };
        let own: Vec<_> = name_tokens(folder).chain(name_tokens(stem)).chain(subcommands(args)).collect();
        // Whether it heeds a less usual option, such as `--explain`, only its text could tell.
        if args.only_rehearses()
            || lists::BUILD_VARIANTS.has(stem)
            || (only_reads(args.words) && !args.words[0].starts_with('-'))
        {
            return InvocationKind::Known;
        }
        let live = self.shell.machine == Machine::Remote || lists::SERVICE_FOLDERS.has(name);
        let around = objects_around("", args);
        let verb = Phrase { words: &own, around: &around, live, ..Phrase::default() }
            .verb()
            .or_else(|| verb_in_options(&own, args))
            .or_else(|| verb_after_name(stem, args));
        self.report_verb(verb, SCRIPT_FAMILY, Basis::ScriptName, words);
        // A migration is named for its change, and only its folder says what it is.
        let is_migration = paths::file_name(paths::parent(name)) == "migrations"
            && !own.first().is_some_and(|first| lists::READING.has(first));
        if verb.is_none() && is_migration && self.judge_on(Basis::ScriptName, "script:", &["migrate".into()], words) {
            return InvocationKind::UnreadScript;
        }
        // `setup` or `build` rules nothing out on a server, for production, or among the scripts of a deployment.
        let is_near_live =
            || live || own.iter().any(|word| lists::LIVE.has(word)) || lists::DEPLOYING_NAMES.has_word_of(name);
        let is_local = |word: &&str| lists::LOCAL_WORK.has(word) || lists::MAKING.has(word);
        let is_harmless = verb.is_none()
            && own.iter().any(|word| if is_local(word) { !is_near_live() } else { lists::READING.has(word) });
        if verb.is_none() && !is_harmless {
            let options = args.words.iter().filter(|word| word.starts_with('-')).cloned();
            let terms: Vec<_> = own.iter().map(|word| (*word).to_owned()).chain(options).collect();
            if !self.judge_on(Basis::ScriptName, "script:", &terms, words) {
                self.judge_comment(name.strip_prefix(&self.root).unwrap_or(name), &own, Basis::ScriptName, words);
            }
        }
        if is_harmless { InvocationKind::Known } else { InvocationKind::UnreadScript }
    }

    /// Judges a script of which neither the text nor the name tells anything.
    pub fn judge_unread(&mut self, words: &[String]) {
        if super::has_script_extension(&words[0]) && words[1..] != ["--version"] {
            let terms = leading_terms(&words[0], &Args::unlisted(&words[1..]));
            self.judge_on(Basis::ScriptName, "unread:", &terms, words);
        }
    }

    /// Judges a task of Gradle or Maven, such as `:web:dockerPush`. `args` are the whole call's.
    pub fn judge_goal(&mut self, goal: &str, args: &Args, words: &[String]) {
        let (owner, name) = goal.rsplit_once(':').unwrap_or(("", goal));
        let mut own: Vec<_> = name_tokens(name).take(2 * SUBCOMMANDS).collect();
        let options = args.words.iter().filter(|word| word.starts_with('-')).take(4 * SUBCOMMANDS).cloned();
        let terms: Vec<_> = own.iter().map(|word| (*word).to_owned()).chain(options).collect();
        let only_builds = own.first().is_some_and(|first| lists::BUILDING_GOALS.has(first))
            && !own.iter().any(|word| word.eq_ignore_ascii_case("and"));
        if goal.contains('=') || self.judge_as("goal:", &terms, words) || only_builds {
            return;
        }
        // Within a longer name, `release` is a variant of the build.
        if own.len() > 1 {
            own.retain(|word| !word.eq_ignore_ascii_case("release"));
        }
        let verb = Phrase { words: &own, around: &[owner], ..Phrase::default() }.verb();
        self.report_verb(verb, SCRIPT_FAMILY, Basis::Words, words);
    }

    /// Judges a call with no verb as a comment, if it or its `owner` (a program, path or server) names a social network.
    pub fn judge_comment(&mut self, owner: &str, own: &[&str], basis: Basis, words: &[String]) {
        if own.iter().chain([&owner]).any(|name| lists::SOCIAL_NETWORKS.has_word_of(name)) {
            let terms: Vec<_> = own.iter().flat_map(|word| name_tokens(word)).map(str::to_owned).collect();
            self.judge_on(basis, "social:", &terms, words);
        }
    }

    pub fn report_verb(&mut self, verb: Option<&Verb>, family: &str, basis: Basis, words: &[String]) {
        if let Some(verb) = verb {
            let why = verb.why();
            self.add_effect(verb.id_in(family).into(), verb.category, why.into(), basis, words);
        }
    }
}

/// Whether a script's name or its subcommand says that what it starts, stops or migrates is live.
pub fn is_deployment(path: &str, arguments: &[String]) -> bool {
    let is_local = |word: &str| lists::NOT_LIVE.has(word) || lists::TESTING_TASKS.has(word) || word == "dev";
    let subcommand = arguments.first().filter(|word| !word.starts_with('-') && !word.contains(['/', '.', ' ']));
    let mut settings =
        arguments.iter().map(|word| word.trim_start_matches('-')).chain(name_tokens(paths::file_name(path)));
    names_deployment(path) || (subcommand.is_some_and(|word| names_deployment(word)) && !settings.any(is_local))
}

pub fn names_deployment(path: &str) -> bool {
    let name = paths::file_name(path);
    lists::DEPLOYING_NAMES.has_word_of(name)
        && (!lists::PRACTISING_NAMES.has_word_of(name) || lists::LIVE.has_word_of(name))
        && ![lists::LOCAL_WORK, lists::NOT_LIVE, lists::READING].iter().any(|list| list.has_word_of(name))
}

/// Whether a script's first argument asks it only to look.
pub fn only_reads(arguments: &[String]) -> bool {
    let [argument, rest @ ..] = arguments else { return false };
    // `--version 1.2` sets one.
    if (lists::SETTING_OPTIONS.has(argument) && !rest.is_empty()) || argument.contains('=') {
        return false;
    }
    let list = if argument.starts_with('-') { lists::LOOKING_OPTIONS } else { lists::READING };
    let argument = argument.trim_start_matches('-');
    (argument.len() > 1 && list.has(argument)) || matches!(argument, "status" | "logs" | "info" | "history" | "stats")
}

/// The words in a program's name and in its subcommands, as a pattern is matched against them.
fn leading_terms(program: &str, args: &Args) -> Vec<String> {
    let own = std::iter::once(paths::file_name(program)).chain(subcommands(args)).flat_map(name_tokens);
    own.take(4 * SUBCOMMANDS).map(str::to_owned).collect()
}

/// The leading operands that look like subcommands, and not like files, names or options' values.
fn subcommands<'a>(args: &Args<'a>) -> Vec<&'a str> {
    let mut found = Vec::new();
    let mut started = false;
    // A placeholder's words are none: `[name of the release]`.
    let opens = args.operands_from(0).position(|word| word.starts_with(['[', '{']) && !word.contains([']', '}']));
    let closes = opens.and_then(|at| Some(at + args.operands_from(at).position(|word| word.ends_with([']', '}']))?));
    for (position, word) in args.operands_from(0).enumerate().take(2 * SUBCOMMANDS) {
        let is_method = word.contains('.') && word.contains(|letter: char| letter.is_ascii_uppercase());
        let is_plain = word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '+')
            && word.contains(|letter: char| letter.is_ascii_lowercase())
            && word.len() < NAME_BYTES
            && word
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"+-_:".contains(&byte) || (byte == b'.' && is_method));
        let may_be_value = args.may_be_value(position);
        // Before any subcommand, `--yes delete x` is likelier than `--mode delete`.
        let index = args.operands[position];
        let is_followed = || args.operands.get(position + 1) == Some(&(index + 1));
        let is_after_switch = || lists::SWITCHES.has(args.words[index - 1].trim_start_matches('-'));
        let is_placeholder = opens < Some(position) && Some(position) < closes;
        if is_plain && !is_placeholder && (!may_be_value || is_after_switch() || (!started && is_followed())) {
            found.push(word);
        }
        started |= !may_be_value;
    }
    // In `phase-set feature ship`, what follows the object is a value.
    let takes_values = |word: &&str| name_tokens(word).last().is_some_and(|verb| lists::TAKING_VALUES.has(verb));
    found.truncate(found.iter().position(takes_values).map_or(SUBCOMMANDS, |at| SUBCOMMANDS.min(at + 2)));
    found
}

/// The words that may say what a verb acts on: the program's name, whether it is production, and whether it is everything.
fn objects_around<'a>(program: &'a str, args: &Args<'a>) -> Vec<&'a str> {
    let telling = |word: &'a String| {
        // `--local-build` and `--skip-validate` are about one part of the work.
        let is_partial =
            word.starts_with('-') && word.trim_start_matches('-').split('=').next().is_some_and(|it| it.contains('-'));
        name_tokens(word).filter(move |token| lists::LIVE.has(token) || (!is_partial && lists::NOT_LIVE.has(token)))
    };
    let settings = args.words.iter().filter(|word| word.len() < NAME_BYTES).flat_map(telling).take(SUBCOMMANDS);
    // `%42` is how tmux names a pane.
    let is_pane = |word: &str| word.strip_prefix('%').is_some_and(|id| id.parse::<u32>().is_ok()) || word == "<pane>";
    let pane = (args.has("--pane") || args.operands_from(0).any(is_pane)).then_some("pane");
    let options = args.words.iter().filter_map(|word| word.strip_prefix("--"));
    let sweeping = options.filter(|name| lists::SWEEPING_OPTIONS.has(name)).take(1);
    settings.chain(sweeping).chain(pane).chain((program.len() < NAME_BYTES).then_some(program)).collect()
}

/// `shop-deploy web` deploys, but `deploy-tool web` is only named for its subject.
fn verb_in_program(program: &str, subcommands: &[&str], around: &[&str]) -> Option<&'static Verb> {
    let (subject, last) = program.rsplit_once(['-', '_'])?;
    let only_looks = lists::READING.has_word_of(subject) || subcommands.iter().any(|word| lists::READING.has(word));
    let words = [&[last], subcommands].concat();
    let around = [around, &[subject]].concat();
    Phrase { words: &words, around: &around, ..Phrase::default() }.verb().filter(|_| !only_looks)
}

/// In `chat_fetch.py send --to ana`, a subcommand with options of its own says more than the end of the name.
fn verb_after_name(stem: &str, args: &Args) -> Option<&'static Verb> {
    let [subcommand, option, ..] = args.words else { return None };
    let is_tool = !lists::READING.has(name_tokens(stem).next()?) && option.starts_with("--");
    let subcommands = subcommands(args).into_iter().take(1).filter(|word| is_tool && word == subcommand);
    Phrase { words: &subcommands.collect::<Vec<_>>(), around: &[stem], ..Phrase::default() }.verb()
}

fn verb_in_options(subcommands: &[&str], args: &Args) -> Option<&'static Verb> {
    // `build.sh --push` does both.
    if subcommands.iter().any(|word| lists::READING.has(word) && !lists::MAKING.has(word)) {
        return None;
    }
    // `--publish 8080:80` names a port, and `--publish never` turns it off.
    let is_setting = |index: usize| {
        args.words
            .get(index + 1)
            .is_some_and(|next| next == "never" || next.starts_with(|first: char| first.is_ascii_digit()))
    };
    let telling = args
        .flags
        .iter()
        .find(|flag| lists::TELLING_OPTIONS.has(flag.name) && flag.value.is_none() && !is_setting(flag.index))?;
    Phrase { words: &[telling.name], around: subcommands, ..Phrase::default() }.verb()
}

/// Whether a document's line is a sentence and not a command.
pub fn is_prose(words: &[String]) -> bool {
    let is_cmdlet = words[0].contains('-') && !words[0].starts_with('-');
    let is_sign = |first: char| matches!(first, '\u{2190}'..='\u{22ff}' | '\u{2500}'..='\u{257f}');
    let starts_like_program =
        words[0].starts_with(|first: char| first.is_ascii_lowercase() || matches!(first, '$' | '@' | '{' | '<'));
    (!starts_like_program && !is_cmdlet)
        || words[0].ends_with([':', ',', '.'])
        || words[0].contains(' ')
        || words[1..].iter().take(2).any(|word| word.starts_with(is_sign))
        || words.iter().take(SUBCOMMANDS).take_while(|word| !word.starts_with("--")).any(|word| lists::PROSE.has(word))
}

/// Whether a word names production, or a database on another host.
pub fn names_live_system(word: &str) -> bool {
    let is_remote_database = word.split_once("://").is_some_and(|(scheme, address)| {
        (scheme == "ssh" || (lists::DATABASE_SCHEMES.has_word_of(scheme) && address.contains('.')))
            && !http::is_local(address)
    });
    is_remote_database || (word.len() < 4 * NAME_BYTES && !word.contains(' ') && lists::LIVE.has_word_of(word))
}
