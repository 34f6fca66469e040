//! Says what an effect runs, in a form that a person can read.

use super::expand::DECODED;
use super::scripts::Language;
use super::{Effect, Hop, Walker, paths};

/// How many lines of a statement that runs on are quoted, and how much of each.
const LINES: usize = 6;
const LINE_BYTES: usize = 240;

impl Effect {
    /// The innermost command on one line, with quotes where a word needs them.
    pub fn command(&self) -> String {
        let words = self.words.iter().map(|word| {
            let plain = word.split_whitespace().collect::<Vec<_>>().join(" ");
            if self.words.len() > 1 && (plain.is_empty() || plain.contains(' ')) {
                format!("\"{plain}\"")
            } else {
                plain
            }
        });
        without_workings(&words.collect::<Vec<_>>().join(" "))
    }
}

impl Walker<'_> {
    /// Whether an effect reads well neither filled in nor as written, since its line is only `"${command[@]}"`.
    pub fn is_put_together(&self, effect: &Effect) -> bool {
        let line = |hop: &Hop| Some(statement_at(self.texts.get(&paths::text_of(&hop.path))?.as_deref()?, hop.line));
        effect.words.iter().any(|word| is_muddled(word))
            && effect.chain.last().and_then(line).is_some_and(|line| line.starts_with("\"$") && !line.contains(' '))
    }

    /// The command with its variables filled in; or the line itself, for a program's call or where too little is known.
    pub fn quote_scripts(&mut self) {
        let places = [Some((format!("{}/", self.root), "")), self.home().map(|home| (home + "/", "~/"))];
        for effect in &mut self.found.effects {
            let Some(hop) = effect.chain.last().filter(|hop| hop.runs.is_empty()) else { continue };
            let is_call = matches!(&effect.words[..], [word] if word.ends_with(')'));
            let is_manifest = hop.path.extension().is_some_and(|extension| extension == "json");
            let text = self.texts.get(&paths::text_of(&hop.path)).and_then(Option::as_deref);
            let line = text.and_then(|text| match is_manifest {
                true => value_at(text, hop.line),
                false => Some(statement_at(text, hop.line)),
            });
            // Of a program's `${this.name}` only a piece is left, and of `go run .` the dot. A loop
            // over folders leaves a wildcard that nobody wrote.
            let is_program = Language::of_extension(&paths::text_of(&hop.path)).is_some_and(Language::is_program);
            let misleads = |word: &String| {
                (is_program && word.contains("${"))
                    || (word.contains('*') && text.is_some_and(|text| !text.contains(paths::file_name(word))))
                    || (word == "." && *word == effect.words[0])
                    || (!word.starts_with(&self.root) && text.is_some_and(|text| has_lost_its_start(word, text)))
            };
            // What a pipe picks out is known only as all that it picks from.
            let is_clearer = |line: &String| {
                is_call || line.contains("xargs ") || effect.words.iter().any(|word| is_muddled(word) || misleads(word))
            };
            let filled = || {
                let command =
                    places.iter().flatten().fold(effect.command(), |text, (place, short)| text.replace(place, short));
                let is_cut = text.is_some_and(|text| has_lost_its_start(&command, text));
                if is_cut { format!("…{command}") } else { command }
            };
            let runs = line.filter(|line| is_clearer(line) && shows(line, effect)).unwrap_or_else(filled);
            effect.chain.last_mut().expect("found above").runs = runs;
        }
    }
}

/// Whether an excerpt holds the name of the effect's program or function.
fn shows(excerpt: &str, effect: &Effect) -> bool {
    let is_gap = |it: char| !it.is_alphanumeric() && it != '_';
    let first = effect.words.first().and_then(|word| word.split('(').next()).unwrap_or_default();
    let name = first.rsplit(is_gap).find(|part| !part.is_empty());
    // Its program may be in a variable, which a function's several answers have filled.
    let is_by_variable =
        excerpt.starts_with('$') && effect.words.last().is_some_and(|last| excerpt.ends_with(&format!(" {last}")));
    let names_it = |name| excerpt.split(is_gap).any(|part| part.eq_ignore_ascii_case(name));
    is_by_variable || (excerpt.starts_with(|first| !")]}".contains(first)) && name.is_none_or(names_it))
}

/// Whether a word shows how it was worked out, more than what it is.
fn is_muddled(word: &str) -> bool {
    // A setting that is not known has left a hole.
    word.is_empty()
        || word.ends_with('@')
        || (word.contains("//") && !word.contains("://"))
        || ["@:", "…", "}${", "${1}", "${2}", "___", "\\033", "\\e[", "/dev/fd/", "/**/", DECODED]
            .iter()
            .any(|sign| word.contains(sign))
}

/// Whether a path seems to start at the root only because a variable before it may be empty, as in `$OUT/parts`.
fn has_lost_its_start(word: &str, text: &str) -> bool {
    let first = word.strip_prefix('/').and_then(|rest| rest.split(['/', ':', '*', ' ']).next()).unwrap_or_default();
    let start = format!("/{first}");
    let mut places = text.match_indices(&start).map(|(at, _)| &text[..at]).peekable();
    let follows_a_variable = |before: &str| {
        let name = before.trim_end_matches('"').trim_end_matches(|it: char| it.is_alphanumeric() || it == '_');
        name.ends_with(['$', '}', ')'])
    };
    !first.is_empty() && places.peek().is_some() && places.all(follows_a_variable)
}

/// The string that a line of a manifest gives to its key.
fn value_at(text: &str, number: usize) -> Option<String> {
    let (_, value) = text.lines().nth(number.checked_sub(1)?)?.split_once("\": ")?;
    serde_json::from_str(value.trim().trim_end_matches(',')).ok()
}

/// The line with this number, with the chain of calls that it goes on with, and those into which it runs on.
fn statement_at(text: &str, number: usize) -> String {
    let above: Vec<_> = text.lines().take(number).skip(number.saturating_sub(LINES / 2)).collect();
    let links = above.iter().rev().take_while(|line| is_a_link(line)).count().min(above.len().saturating_sub(1));
    let (mut words, mut open) = (Vec::new(), 0);
    for (at, line) in text.lines().skip(number.saturating_sub(1 + links)).take(LINES).map(str::trim).enumerate() {
        let line = &line[..line.floor_char_boundary(LINE_BYTES)];
        words.extend(line.split_whitespace().filter(|word| *word != "\\"));
        open += line.matches('(').count().cast_signed() - line.matches(')').count().cast_signed();
        if at >= links && open <= 0 && !line.ends_with(['\\', '|']) && !words.is_empty() {
            break;
        }
    }
    let is_lead = |word: &&&str| matches!(**word, "if" | "elif" | "then" | "do" | "!" | "await" | "return");
    let assigned = words
        .iter()
        .take_while(|word| !word.contains(['(', '[', '"', '\'', '`']))
        .position(|word| *word == "=")
        .map_or(0, |at| at + 1);
    let words: Vec<_> = words[assigned..].iter().skip_while(is_lead).copied().collect();
    words
        .join(" ")
        .replace("( ", "(")
        .replace(" )", ")")
        .replace(" .", if links > 0 && !words.contains(&"|") { "." } else { " ." })
        .trim_start_matches("- ")
        .trim_start_matches('@')
        .trim_end_matches("; then")
        .trim_end_matches([';', ','])
        .to_owned()
}

/// `.delete()`, or `| xargs rm`.
fn is_a_link(line: &str) -> bool {
    let name = line.trim_start().strip_prefix('.').and_then(|rest| rest.split_once('('));
    name.is_some_and(|(name, _)| name.chars().all(|it| it.is_alphanumeric() || it == '_'))
        || line.trim_start().starts_with("| ")
}

/// An expression of a program or a Makefile reaches us as a row of names, or as one long one. Its last name is enough.
fn without_workings(command: &str) -> String {
    let mut pieces = command.split("${").peekable();
    let mut text = pieces.next().unwrap_or_default().to_owned();
    while let Some(piece) = pieces.next() {
        match piece.split_once('}') {
            Some((_, "")) if pieces.peek().is_some() => text.push_str(if text.ends_with('…') { "" } else { "…" }),
            Some((name, rest)) if name.contains("___") => text.extend(["…", rest]),
            _ => text.extend(["${", piece]),
        }
    }
    text
}

#[test]
fn a_prompt_shows_none_of_the_workings_of_an_expression() {
    let shown = without_workings("a ${process}${env}${URL} ${if___V___b_} ${ONE}");
    assert_eq!(shown, "a …${URL} … ${ONE}");
}
