//! Compiles `rules/*.toml` into tables that hold offsets into one string, and so need no relocation.

mod schema;
#[path = "../catalog/tokens.rs"]
mod tokens;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::Path;

use schema::{Judged, Rules, Runs};
use tokens::ANY_PROGRAM;

/// How many of the prefilter's bits stand for programs. The rest stand for verbs.
const PROGRAM_BITS: u32 = 46;

use crate::Result;

pub fn compile(folder: &Path, out: &Path) -> Result<()> {
    let rules = Rules::read(folder)?;
    let mut tables = Tables::default();
    tables.lists(&rules)?;
    tables.operations(&rules)?;
    tables.verbs(&rules)?;
    tables.wrappers(&rules)?;
    tables.writers(&rules)?;
    tables.programs(&rules)?;
    tables.triggers(&rules)?;
    let Tables { mut code, text, words, .. } = tables;
    writeln!(code, "static TEXT: &str = {text:?};")?;
    table(&mut code, "WORDS", "(u32, Text)", words)?;
    Ok(fs::write(out.join("catalog.rs"), code)?)
}

#[derive(Default)]
struct Tables {
    code: String,
    text: String,
    offsets: BTreeMap<String, usize>,
    words: Vec<String>,
    /// For each program: the rest of each pattern, and the entry that it belongs to.
    patterns: BTreeMap<String, Vec<(String, String)>>,
    /// For each word: the programs that it names, and those for which it is a keyword, as bits.
    triggers: BTreeMap<u32, (u64, u64)>,
}

impl Tables {
    fn text(&mut self, text: &str) -> String {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let start = *self.offsets.entry(text.clone()).or_insert_with(|| {
            self.text.push_str(&text);
            self.text.len() - text.len()
        });
        format!("Text({start}, {})", start + text.len())
    }

    fn list(&mut self, words: &str) -> String {
        let (globs, plain): (BTreeSet<_>, BTreeSet<_>) =
            words.split_whitespace().map(str::to_lowercase).partition(|word| word.contains('*'));
        let openings = globs.iter().chain(&plain).fold(0, |all, word| all | tokens::opening(word));
        let start = self.words.len();
        for (hash, word) in plain.iter().map(|word| (tokens::hash(word), word)).collect::<BTreeSet<_>>() {
            let text = self.text(word);
            self.words.push(format!("({hash}, {text})"));
        }
        let globs = self.text(&Vec::from_iter(globs).join(" "));
        format!("List {{ by_hash: ({start}, {}), globs: {globs}, openings: {openings} }}", self.words.len())
    }

    fn lists(&mut self, rules: &Rules) -> Result<()> {
        self.code.push_str("/// The word lists of `rules/`.\npub mod lists {\nuse super::{List, Text};\n");
        for (name, words) in &rules.lists {
            let list = self.list(words);
            writeln!(self.code, "pub const {}: List = {list};", name.to_uppercase())?;
        }
        self.code.push_str("}\n");
        Ok(())
    }

    fn add_patterns(
        &mut self,
        rules: &Rules,
        patterns: &[String],
        unless: &str,
        entry: &str,
        matters: bool,
    ) -> Result<()> {
        for pattern in patterns {
            let exceptions = unless.split_whitespace().map(|word| format!(" !{word}"));
            let pattern = rules.with_lists(&(pattern.clone() + &exceptions.collect::<String>()))?;
            let (programs, rest) = pattern.split_once(' ').unwrap_or((&pattern, ""));
            for program in programs.split('|') {
                self.patterns.entry(program.to_lowercase()).or_default().push((rest.to_owned(), entry.to_owned()));
                if matters {
                    self.add_trigger(program, rest);
                }
            }
        }
        Ok(())
    }

    /// A text can match a pattern only if it holds the program and one spelling of its last plain term.
    fn add_trigger(&mut self, program: &str, pattern: &str) {
        let first_token = |word: &str| {
            let word = word.trim_start_matches(|first: char| !first.is_ascii_alphanumeric() && first != '*');
            let token = tokens::runs(word)
                .next()
                .filter(|token| word.starts_with(token) && !word[token.len()..].starts_with('*'));
            token.filter(|token| token.len() > 1).map(str::to_lowercase)
        };
        let terms = pattern.split_whitespace().filter(|term| !term.starts_with('!') && !term.contains('@'));
        let mut plain = terms.filter_map(|term| term.split('|').map(first_token).collect::<Option<Vec<_>>>());
        // A statement is known by its verb; a command's last term is its rarest.
        let keywords = if program == "sql:" { plain.next() } else { plain.next_back() };
        // Statements and requests reach the catalog through a program that is a trigger itself.
        if program.ends_with(':') && program != "sql:" {
            return;
        }
        let name = tokens::program_hash(program);
        let bit = if program == "sql:" { ANY_PROGRAM } else { 1 << (name % PROGRAM_BITS) };
        match keywords {
            Some(keywords) => {
                self.triggers.entry(name).or_default().0 |= bit;
                keywords
                    .into_iter()
                    .for_each(|keyword| self.triggers.entry(tokens::hash(&keyword)).or_default().1 |= bit);
            }
            None => self.triggers.entry(name).or_default().1 |= ANY_PROGRAM,
        }
    }

    fn operations(&mut self, rules: &Rules) -> Result<()> {
        let mut rows = Vec::new();
        for (index, operation) in rules.operation.iter().enumerate() {
            self.add_patterns(rules, &operation.r#match, &operation.unless, &format!("Operation({index})"), true)?;
            let (id, why) = (self.text(&operation.id), self.text(&operation.why));
            rows.push(format!("Operation {{ id: {id}, category: Category::{:?}, why: {why} }}", operation.category));
        }
        table(&mut self.code, "OPERATIONS", "Operation", rows)
    }

    fn verbs(&mut self, rules: &Rules) -> Result<()> {
        let mut rows = Vec::new();
        for verb in &rules.verb {
            let [id, why] = [&verb.id, &verb.why].map(|text| self.text(text));
            let [words, weak, objects, except] =
                [&verb.words, &verb.weak, &verb.objects, &verb.except].map(|words| rules.with_lists(words));
            let [words, weak, objects, except] =
                [words?, weak?, objects?, except?].map(|words| words.replace('|', " "));
            for word in words.split_whitespace() {
                self.triggers.entry(tokens::hash(word)).or_default().1 |= ANY_PROGRAM;
            }
            let bit = 1 << (PROGRAM_BITS + rows.len() as u32 % (u64::BITS - 1 - PROGRAM_BITS));
            weak.split_whitespace().for_each(|word| self.triggers.entry(tokens::hash(word)).or_default().1 |= bit);
            for word in objects.split_whitespace().flat_map(|word| [word.to_owned(), format!("{word}s")]) {
                self.triggers.entry(tokens::hash(&word)).or_default().0 |= bit;
            }
            let [words, weak, objects, except] = [words, weak, objects, except].map(|words| self.list(&words));
            rows.push(format!(
                "Verb {{ id: {id}, category: Category::{:?}, why: {why}, words: {words}, weak: {weak}, objects: {objects}, \
                 except: {except}, noun: {}, transitive: {}, live: {} }}",
                verb.category, verb.noun, verb.transitive, verb.live
            ));
        }
        table(&mut self.code, "VERBS", "Verb", rows)
    }

    fn wrappers(&mut self, rules: &Rules) -> Result<()> {
        let mut rows = Vec::new();
        for (index, wrapper) in rules.wrapper.iter().enumerate() {
            // What these run is in the same text, where it is a trigger itself.
            let is_in_text =
                matches!(wrapper.runs, Runs::Command | Runs::Text | Runs::Xargs | Runs::Awk | Runs::Compiled);
            let matters = !is_in_text || wrapper.remote;
            self.add_patterns(rules, &wrapper.r#match, &wrapper.unless, &format!("Wrapper({index})"), matters)?;
            let valued =
                [&wrapper.valued, &wrapper.inline, &wrapper.file, &wrapper.chdir].map(String::as_str).join(" ");
            let [valued, inline, file, chdir, manifests] =
                [&valued, &wrapper.inline, &wrapper.file, &wrapper.chdir, &wrapper.manifests]
                    .map(|text| self.text(text));
            rows.push(format!(
                "Wrapper {{ runs: Runs::{:?}, valued: {valued}, inline: {inline}, file: {file}, chdir: {chdir}, \
                 manifests: {manifests}, skip: {}, remote: {}, container: {} }}",
                wrapper.runs, wrapper.skip, wrapper.remote, wrapper.container
            ));
        }
        table(&mut self.code, "WRAPPERS", "Wrapper", rows)
    }

    fn writers(&mut self, rules: &Rules) -> Result<()> {
        let mut rows = Vec::new();
        for (index, writer) in rules.writer.iter().enumerate() {
            self.add_patterns(rules, &writer.r#match, &writer.unless, &format!("Writer({index})"), false)?;
            let valued = [&writer.valued, &writer.options, &writer.chdir].map(String::as_str).join(" ");
            let [valued, options, chdir] = [&valued, &writer.options, &writer.chdir].map(|text| self.text(text));
            rows.push(format!(
                "Writer {{ writes: Writes::{:?}, valued: {valued}, options: {options}, chdir: {chdir}, skip: {} }}",
                writer.writes, writer.skip
            ));
        }
        table(&mut self.code, "WRITERS", "Writer", rows)
    }

    fn programs(&mut self, rules: &Rules) -> Result<()> {
        let mut tools = BTreeMap::new();
        for tool in &rules.tool {
            for name in tool.names.split_whitespace() {
                if tools.insert(name.to_lowercase(), tool).is_some() {
                    return Err(format!("rules: two [[tool]] entries name `{name}`").into());
                }
            }
        }
        let mut patterns = std::mem::take(&mut self.patterns);
        let names: BTreeSet<_> = tools.keys().chain(patterns.keys()).cloned().collect();
        let (mut programs, mut rows) = (Vec::new(), Vec::new());
        let plain = schema::Tool::default();
        for name in names {
            let tool = tools.get(&name).copied().unwrap_or(&plain);
            let start = rows.len();
            for (pattern, entry) in patterns.remove(&name).unwrap_or_default() {
                let skips = pattern.split_whitespace().find(|term| !tokens::is_condition(term)) == Some("..");
                let (openings, pattern) = (openings_of(&pattern), self.text(&pattern));
                rows.push(format!(
                    "Rule {{ pattern: {pattern}, openings: {openings}, skips: {skips}, entry: Entry::{entry} }}"
                ));
            }
            if tool.judged == Judged::Live {
                self.add_trigger(&name, "");
            }
            let family = if tool.id.is_empty() { &name } else { &tool.id };
            let [name, family, valued, harmless, local] =
                [&name, family, &tool.valued, &tool.harmless, &tool.local].map(|text| self.text(text));
            programs.push(format!(
                "Program {{ name: {name}, family: {family}, valued: {valued}, harmless: {harmless}, local: {local}, judged: Judged::{:?}, \
                 single_dash: {}, rules: ({start}, {}) }}",
                tool.judged, tool.single_dash, rows.len()
            ));
        }
        table(&mut self.code, "PROGRAMS", "Program", programs)?;
        table(&mut self.code, "RULES", "Rule", rows)
    }

    /// An open-addressed table keyed by hash alone: a collision only lets a text through.
    fn triggers(&mut self, rules: &Rules) -> Result<()> {
        for extension in ["shell_extensions", "powershell_extensions", "cmd_extensions"]
            .iter()
            .flat_map(|list| rules.lists[*list].split_whitespace())
        {
            self.triggers.entry(tokens::program_hash(&format!(".{extension}"))).or_default().1 |= ANY_PROGRAM;
        }
        // What these write is judged by its path, with no pattern.
        let paths = ["backup_names", "volume_names"].iter().flat_map(|list| rules.lists[*list].split_whitespace());
        let paths = paths.chain(["var"]).collect::<Vec<_>>().join("|");
        ["tar", "unzip", "cp"].iter().for_each(|program| self.add_trigger(program, &paths));
        let mut slots = vec![0; (self.triggers.len() * 4).next_power_of_two()];
        for (index, &hash) in self.triggers.keys().enumerate() {
            let free = (hash as usize..).map(|at| at % slots.len()).find(|&at| slots[at] == 0).ok_or("full")?;
            slots[free] = index + 1;
        }
        let rows = self.triggers.iter().map(|(hash, (program, keyword))| format!("({hash}, {program}, {keyword})"));
        table(&mut self.code, "TRIGGERS", "(u32, u64, u64)", rows.collect())?;
        table(&mut self.code, "TRIGGER_SLOTS", "u16", slots.iter().map(usize::to_string).collect())
    }
}

fn openings_of(pattern: &str) -> u128 {
    let first = pattern.split_whitespace().find(|term| !tokens::is_condition(term) && !matches!(*term, ".." | "$"));
    first.into_iter().flat_map(|term| term.split('|')).fold(0, |all, choice| all | tokens::opening(choice))
}

fn table(code: &mut String, name: &str, row: &str, rows: Vec<String>) -> Result<()> {
    Ok(writeln!(code, "static {name}: [{row}; {}] = [\n{}\n];", rows.len(), rows.join(",\n"))?)
}
