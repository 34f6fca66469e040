//! Makefiles: rules, and the variables around them.

use std::collections::BTreeSet;

use super::conditionals::Conditionals;
use super::evaluated::Templates;
use super::references::References;
use super::word_lists::WordLists;
use super::{Definition, Holds, Include, Need, Tasks, joined_lines, variable_name};

/// How many targets of one rule get its recipe.
const TARGETS_A_RULE: usize = 64;
/// A longer list of files is not filled into a recipe, nor any list more often.
const FILES_BYTES: usize = 256;
const FILLINGS: usize = 16;
/// Lines that are further apart belong to two rules.
const RECIPE_GAP: usize = 32;

#[derive(Default)]
struct Reader {
    tasks: Tasks,
    references: References,
    conditionals: Conditionals,
    lists: WordLists,
    templates: Templates,
    /// Those of the present rule.
    targets: Vec<String>,
    /// The files that it needs, as `$^` gives them.
    sources: String,
    /// The words of each line that exports a variable.
    exported: BTreeSet<String>,
    exports_all: bool,
}

pub fn make(text: &str) -> Tasks {
    let mut reader = Reader::default();
    let has_prefix = text.contains(".RECIPEPREFIX");
    let mut lines = joined_lines(text).into_iter();
    while let Some((number, mut line)) = lines.next() {
        if has_prefix && line.starts_with('>') {
            line.replace_range(..1, "\t");
        }
        match without_comment(&line).strip_prefix("define ").filter(|_| !line.starts_with('\t')) {
            Some(name) => {
                let name = name.trim_matches([' ', '=', ':']);
                let body: Vec<_> = lines.by_ref().take_while(|(_, line)| without_comment(line) != "endef").collect();
                let commands: Vec<_> = body.iter().map(|(_, line)| without_marks(line)).collect();
                reader.assign(name, &commands.join("\n"), number);
                reader.templates.by_name.insert(name.to_owned(), body);
            }
            None => match reader.templates.evaluate(&line, &mut reader.lists).filter(|_| !line.starts_with('\t')) {
                Some(lines) => lines.iter().for_each(|(number, line)| reader.read(*number, line)),
                None => reader.read(number, &line),
            },
        }
    }
    let mut tasks = Tasks { pastes_variables: true, ..reader.tasks };
    let exports_all = reader.exports_all || tasks.by_name.contains_key(".EXPORT_ALL_VARIABLES");
    let all = tasks.variables.iter().chain(tasks.by_name.values().flat_map(|task| &task.variables));
    let open =
        all.filter(|it| it.is_lazy && it.value.contains("${") && (exports_all || reader.exported.contains(&it.name)));
    tasks.exported = BTreeSet::from_iter(open.map(|it| it.name.clone())).into_iter().collect();
    if tasks.by_name.contains_key(".ONESHELL") {
        tasks.by_name.values_mut().for_each(|task| task.commands = in_one_shell(std::mem::take(&mut task.commands)));
    }
    tasks
}

impl Reader {
    fn read(&mut self, number: usize, line: &str) {
        let code = without_comment(line);
        if let Some((_, names)) = code.split_once("export").filter(|_| !line.starts_with('\t')) {
            self.exports_all |= code == "export";
            self.exported
                .extend(names.split(['=', '?', '+']).take(1).flat_map(str::split_whitespace).map(variable_name));
        }
        // A recipe may have been saved with spaces for its tab, and a conditional's lines are often indented by them.
        let is_an_assignment = || code.split(' ').nth(1).is_some_and(|it| matches!(it, "=" | ":=" | "?=" | "+="));
        let is_indented =
            line.starts_with('\t') || (line.starts_with(' ') && !(self.conditionals.is_open() && is_an_assignment()));
        let assignment =
            || split_outside_brackets(code, '=').filter(|(name, _)| !name.trim_end_matches(':').contains(':'));
        if !line.starts_with('\t') && self.conditionals.read(code, |side| self.references.shell_text(side)) {
        } else if is_indented && !self.targets.is_empty() {
            self.add_recipe(number, line);
        } else if let Some(files) = code.trim_start_matches(['-', 's']).strip_prefix("include ") {
            let (files, place) = (self.references.shell_text(&self.lists.expand(files)), self.tasks.variables.len());
            self.tasks.includes.extend(files.split_whitespace().map(|path| Include { path: path.to_owned(), place }));
        } else if let Some((name, value)) = assignment() {
            self.assign(name, value.trim(), number);
        } else if let Some((names, rest)) = split_outside_brackets(code, ':') {
            let (needs, recipe) =
                rest.trim_start_matches(':').split_once(';').unwrap_or((rest.trim_start_matches(':'), ""));
            self.declare(names, needs);
            self.add_recipe(number, recipe);
        } else if code.starts_with("$(shell ") {
            self.tasks.run_on_reading(number, &self.references.shell_text(code));
        }
        self.tasks.variables.extend(self.references.take_choices());
    }

    /// `head` still ends in the first half of its operator, as in `+=`.
    fn definition(&mut self, head: &str, value: &str) -> Definition {
        let name =
            variable_name(head.trim_end_matches([':', '?', '+', '!']).split_whitespace().last().unwrap_or_default());
        let value = match head.chars().last() {
            Some('+') => format!("${{{name}}} {}", self.references.shell_text(value)),
            Some('!') => self.references.shell_text(&format!("$(shell {value})")),
            _ => self.references.shell_text(value),
        };
        let holds = if head.ends_with('?') { Holds::AsDefault } else { Holds::Always };
        Definition { name, value, holds, conditions: self.conditionals.all(), is_lazy: !head.ends_with(':') }
    }

    fn assign(&mut self, head: &str, value: &str, line: usize) {
        let variable = self.definition(head, value);
        if head.ends_with([':', '!']) {
            self.tasks.run_on_reading(line, &variable.value);
        }
        // The value of one branch does not undo that of another.
        self.lists.define(&variable.name, value, head.ends_with('+') || self.conditionals.is_open());
        // The call may give another value to a function that is only a default, so that is run too.
        let other = if head.ends_with('?') { format!("; $({})", variable.name) } else { String::new() };
        let function = self.references.functions.entry(variable.name.clone()).or_default();
        function.truncate(if head.ends_with('+') { function.len() } else { 0 });
        function.extend([if function.is_empty() { "" } else { " " }, value, &other]);
        if variable.name == "_DEFAULT_GOAL" {
            self.tasks.default = Some(variable.value.clone());
        }
        self.tasks.variables.extend(self.references.take_choices().chain([variable]));
    }

    fn declare(&mut self, names: &str, rest: &str) {
        let variable = split_outside_brackets(rest, '=').map(|(head, value)| self.definition(head, value.trim()));
        // A rule for listed targets has their pattern before its needs.
        let written =
            if variable.is_some() { "" } else { split_outside_brackets(rest, ':').map_or(rest, |(_, it)| it) };
        let files = self.lists.expand(written);
        // The call may give its variables other values.
        let needs = self.references.shell_text(&[&*files, if files == written { "" } else { written }].join(" "));
        self.sources = files[..files.floor_char_boundary(2 * FILES_BYTES)]
            .split('|')
            .next()
            .unwrap_or_default()
            .replace('%', "$*");
        self.targets = self
            .lists
            .expand(names)
            .replace("\\:", ":")
            .split_whitespace()
            .take(TARGETS_A_RULE)
            .map(|name| if name == ".DEFAULT" { "%" } else { name }.to_owned())
            .collect();
        let need = (!needs.trim().is_empty()).then(|| Need::from(needs.replace("\\:", ":")));
        for target in &self.targets {
            if self.tasks.default.is_none() && !target.starts_with('.') && !target.contains('%') {
                self.tasks.default = Some(target.clone());
            }
            let task = self.tasks.by_name.entry(target.clone()).or_default();
            task.is_a_template = target == "%";
            task.variables.extend(variable.clone());
            task.needs.extend(need.clone());
        }
    }

    fn add_recipe(&mut self, number: usize, line: &str) {
        let line = without_marks(line);
        let mut shared = None;
        for target in self.targets.iter().filter(|_| !line.trim().is_empty()) {
            let mut own = || self.references.shell_text(&with_files(line, target, &self.sources));
            let command = if line.contains("$@") { own() } else { shared.get_or_insert_with(own).clone() };
            self.tasks.by_name.entry(target.clone()).or_default().commands.push((number, command));
        }
    }
}

fn without_comment(line: &str) -> &str {
    line.split('#').next().unwrap_or_default().trim()
}

/// Those by which a line is not shown, or may fail.
fn without_marks(line: &str) -> &str {
    line.trim_start_matches([' ', '\t', '@', '-', '+'])
}

fn split_outside_brackets(text: &str, mark: char) -> Option<(&str, &str)> {
    let mut depth = 0;
    let mut before = ' ';
    text.split_once(|next: char| {
        depth += i32::from(matches!(next, '(' | '{')) - i32::from(matches!(next, ')' | '}'));
        std::mem::replace(&mut before, next) != '\\' && next == mark && depth <= 0
    })
}

/// Fills in `$@`, `$<` and `$^`. `$$@` is the shell's.
fn with_files(recipe: &str, target: &str, sources: &str) -> String {
    let (target, first) = (target.replace('%', "$*"), sources.split_whitespace().next().unwrap_or_default());
    let files = [("$@", &*target), ("$<", first), ("$^", sources)].into_iter().filter(|(_, it)| it.len() < FILES_BYTES);
    let fill =
        |part: &str| files.clone().fold(part.to_owned(), |part, (sign, names)| part.replacen(sign, names, FILLINGS));
    recipe.split("$$").map(fill).collect::<Vec<_>>().join("$$")
}

/// Each run of nearby lines as one script, with every line in its place.
fn in_one_shell(commands: Vec<(usize, String)>) -> Vec<(usize, String)> {
    let mut scripts: Vec<(usize, String)> = Vec::new();
    let mut last = 0;
    for (line, command) in commands {
        match scripts.last_mut().filter(|_| (last + 1..last + RECIPE_GAP).contains(&line)) {
            Some((_, script)) => script.extend(["\n".repeat(line - last), command]),
            None => scripts.push((line, command)),
        }
        last = line;
    }
    scripts
}
