//! The values that each variable may have, as branches, loops and functions assign them.

use std::rc::Rc;

use super::arguments::are_plain;
use super::expand::{CHOICES, ELEMENT_BREAK, NO_ELEMENTS, UNKNOWN, distinct, is_known};
use super::walker::Machine;
use super::{Walker, paths};
use crate::catalog::lists;
use crate::parse::shell::{Assignment, Part};

/// Of long values, such as reports, fewer than [`CHOICES`] are told apart.
const CHOICE_BYTES: usize = 4096;
const FEWEST_CHOICES: usize = 3;
const BUILT_UP_CHOICES: usize = 8;

#[derive(Debug, Clone, PartialEq)]
pub struct Variable {
    values: Rc<[String]>,
    pub guessed: bool,
    /// Set on reading a dry-run option, so no earlier value is left.
    is_sure: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Flags {
    Off,
    All,
}

impl Walker<'_> {
    /// An assigned variable, noted as an input of the running function or script if it comes from outside.
    pub fn variable(&mut self, name: &str) -> Option<Variable> {
        let scope = self.scopes.iter().rposition(|scope| scope.contains_key(name));
        let variable = scope.map(|scope| self.scopes[scope][name].clone());
        self.memo.note_variable(name, scope, variable.as_ref());
        variable
    }

    /// The values of a variable that the call has set, and not from a default.
    pub fn sure_values(&mut self, name: &str) -> Option<Rc<[String]>> {
        self.variable(name).filter(|variable| !variable.guessed).map(|variable| variable.values)
    }

    pub fn lookup(&mut self, name: &str) -> Option<Rc<[String]>> {
        if let Some(variable) = self.variable(name) {
            self.guessed |= variable.guessed;
            return Some(variable.values);
        }
        if self.looping && matches!(name, "2" | "OPTARG") && !self.shell.option_values.is_empty() {
            return Some(self.shell.option_values.iter().cloned().chain([format!("${{{name}}}")]).collect());
        }
        let lists = self.shell.arguments.lists();
        if lists.len() == 1 || !(name.parse::<usize>().is_ok() || matches!(name, "@" | "*" | "#")) {
            return self.given_by_the_shell(name, lists[0].as_ref());
        }
        let of_list = |list: &Option<_>| self.given_by_the_shell(name, list.as_ref());
        let values = lists.iter().flat_map(|list| of_list(list).map_or(vec![format!("${{{name}}}")], |it| it.to_vec()));
        Some(distinct(values).into())
    }

    /// An argument, or a variable such as `PWD`.
    fn given_by_the_shell(&self, name: &str, arguments: Option<&Rc<[String]>>) -> Option<Rc<[String]>> {
        let folder =
            |path: Option<&std::path::Path>| path.filter(|_| self.shell.machine == Machine::Local).map(paths::text_of);
        let rehearses_with_none = self.shell.rehearsal.is_some() && arguments.is_some_and(|all| all.is_empty());
        let value = match (name, name.parse::<usize>()) {
            ("0" | "BASH_SOURCE", _) => self.shell.script.as_deref()?.to_owned(),
            ("PSSCRIPTROOT", _) => paths::parent(self.shell.script.as_deref()?).to_owned(),
            ("@" | "*" | "ARGS", _) => array(arguments?),
            ("#", _) if rehearses_with_none => "0".to_owned(),
            ("#", _) if !self.looping => arguments.filter(|all| are_plain(all))?.len().to_string(),
            (_, Ok(1)) if rehearses_with_none => String::new(),
            // A loop that shifts sees each argument in turn.
            (_, Ok(1)) if self.looping => {
                return arguments.cloned().filter(|all| (1..=CHOICES).contains(&all.len()));
            }
            (_, Ok(position @ 1..)) if !self.looping => arguments?.get(position - 1).cloned().unwrap_or_default(),
            ("PWD" | "CURDIR", _) => self.shell.cwd.to_string(),
            ("HOME" | "USERPROFILE", _) => folder(self.context.home)?,
            ("npm_execpath", _) => "npm".to_owned(),
            ("RM", _) => "rm -f".to_owned(),
            ("CLAUDE_PROJECT_DIR", _) => self.root.clone(),
            ("CLAUDE_SKILL_DIR", _) => folder(self.context.skill_dir)?,
            ("CLAUDE_PLUGIN_ROOT", _) => folder(self.context.plugin_root)?,
            _ if lists::TEMP_VARIABLES.has(name) => "/tmp".to_owned(),
            _ => return None,
        };
        Some([value].into())
    }

    pub fn assign(&mut self, assignment: &Assignment) {
        self.guessed = false;
        let name = &assignment.name;
        // Any other array may be filled in a way that is not followed, so it keeps a place among the words.
        let holds_options = assignment.is_array && !assignment.append && lists::OPTION_VARIABLES.has_word_of(name);
        let join = |fields: &Vec<String>| match fields.is_empty() && holds_options {
            true => NO_ELEMENTS.to_owned(),
            false => array(fields),
        };
        let mut values: Vec<_> = self.expand(&assignment.values).iter().map(join).collect();
        values = with_name_for_unknown(name, values);
        let earlier = assignment.append.then(|| self.lookup(name)).flatten().unwrap_or_default();
        if !earlier.is_empty() && self.spend(values.len() * earlier.iter().map(String::len).sum::<usize>()) {
            let after = |start: &String, value: &String| match &**start {
                NO_ELEMENTS => value.clone(),
                _ if assignment.is_array || start.contains(ELEMENT_BREAK) || start.is_empty() => {
                    format!("{start}{ELEMENT_BREAK}{value}")
                }
                _ => format!("{start}{value}"),
            };
            // As in a word, each choice of one goes with a choice of the other.
            let choice = |all: &[String], at: usize| all[at.min(all.len() - 1)].clone();
            let choices = 0..earlier.len().max(values.len());
            values = choices.map(|at| after(&choice(&earlier, at), &choice(&values, at))).collect();
        }
        self.set(name, values);
    }

    /// `NAME=value command` sets the variable for that command alone.
    pub fn with_assignments<T>(&mut self, assignments: &[Assignment], command: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.scopes.last().expect("never empty");
        let earlier: Vec<_> = assignments.iter().map(|it| (&it.name, scope.get(&it.name).cloned())).collect();
        let was_live = self.shell.live;
        assignments.iter().for_each(|assignment| self.assign(assignment));
        let makes_live = self.shell.live && !was_live;
        let result = command(self);
        self.shell.live &= !makes_live;
        let scope = self.scopes.last_mut().expect("never empty");
        for (name, variable) in earlier {
            scope.remove(name);
            scope.extend(variable.map(|it| (name.clone(), it)));
        }
        result
    }

    /// What a dry-run option has set is not sure where the code that reads the option may not run.
    pub fn doubt_scope(&mut self) {
        self.scopes.last_mut().expect("never empty").values_mut().for_each(|variable| variable.is_sure = false);
    }

    /// Ends the scope of a branch that may not have run: each variable may have its new values or its old ones.
    pub fn merge_scope(&mut self) {
        for (name, variable) in self.scopes.pop().expect("never empty") {
            self.guessed = variable.guessed;
            // A script that makes its own `tmp` does not mean the system's.
            let is_new = lists::TEMP_VARIABLES.has(&name) && self.variable(&name).is_none();
            let earlier = (!variable.is_sure && !is_new).then(|| self.lookup(&name)).flatten().unwrap_or_default();
            if !self.spend(variable.values.iter().chain(&*earlier).map(|value| value.len() + 8).sum()) {
                return;
            }
            let kept = earlier.iter().filter(|value| !variable.values.contains(value));
            let mut values: Vec<_> = variable.values.iter().chain(kept).cloned().collect();
            // It had no value before, so it may still have none.
            if earlier.is_empty() && !variable.is_sure {
                self.guessed = true;
                let holds_back = values.iter().any(|it| may_hold_back(it)) && !values.iter().any(String::is_empty);
                values.extend(holds_back.then(String::new));
            }
            // Text that is built up piece by piece is followed with most of the pieces and with few.
            let is_built_up =
                || earlier.iter().all(|start| variable.values.iter().any(|value| value.starts_with(start)));
            if values.len() > BUILT_UP_CHOICES && is_built_up() {
                values.drain(BUILT_UP_CHOICES / 2..values.len() - BUILT_UP_CHOICES / 2);
            }
            self.bind(name, values, variable.is_sure);
        }
    }

    /// Notes that a branch was chosen by these words.
    pub fn note_switches<'w>(&mut self, parts: impl Iterator<Item = &'w Part>) {
        for part in parts {
            if let Part::Variable { name, .. } | Part::Changed { name, .. } = part
                && !self.switches.contains(name)
            {
                self.switches.insert(name.clone());
            }
        }
    }

    /// The new values that the innermost scope gives to variables which have chosen a branch, each with its name.
    pub fn flipped_switches(&self) -> Vec<(String, String)> {
        let (inner, outer) = self.scopes.split_last().expect("never empty");
        let switches = inner.iter().filter(|(name, _)| self.switches.contains(*name));
        let mut flipped = Vec::new();
        for (name, now) in switches {
            let Some(earlier) = outer.iter().rev().find_map(|scope| scope.get(name)) else { continue };
            if earlier.values.iter().all(|value| is_known(value)) {
                // Text that grows in each round counts once.
                let is_grown = |value: &str| earlier.values.iter().any(|start| value.starts_with(start));
                let new = now.values.iter().filter(|value| !earlier.values.contains(value));
                flipped.extend(
                    new.map(|value| (name.clone(), if is_grown(value) { String::new() } else { value.clone() })),
                );
            }
        }
        flipped
    }

    /// After something that is not followed, a flag may have been turned.
    pub fn doubt_flags(&mut self, which: Flags) {
        let is_a_flag = |variable: &Variable| match &*variable.values {
            _ if variable.guessed => false,
            [value] if is_on(value) => which == Flags::All && !variable.is_sure,
            [value] => matches!(&**value, "" | "0" | "false" | "no"),
            _ => false,
        };
        if !self.spend(self.scopes.iter().map(|scope| 4 * scope.len()).sum()) {
            return;
        }
        let flags = self.scopes.iter().flatten().filter(|(name, it)| is_a_flag(it) && !is_rehearsing(name, it));
        for name in flags.map(|(name, _)| name.clone()).collect::<Vec<_>>() {
            if let Some(variable) = self.variable(&name).filter(is_a_flag) {
                self.scopes.last_mut().expect("never empty").insert(name, Variable { guessed: true, ..variable });
            }
        }
    }

    pub fn set(&mut self, name: &str, mut values: Vec<String>) {
        let is_setting = lists::SETTING_NAMES.has_word_of(name);
        self.shell.live |= is_setting && values.iter().any(|value| super::words::names_live_system(value));
        let is_sure = self.shell.rehearsal.is_some() && !self.uncertain;
        // A loop's arguments are followed all at once, so another that sets this variable may come later.
        let round = self.scopes.last().filter(|_| is_sure && self.scopes.len() == self.round_scopes);
        let rival = round.and_then(|scope| scope.get(name)).filter(|rival| !rival.is_sure);
        values.extend(rival.iter().flat_map(|rival| rival.values.iter().cloned()));
        self.bind(name.to_owned(), values, is_sure);
    }

    fn bind(&mut self, name: String, mut values: Vec<String>, is_sure: bool) {
        if self.is_weary() {
            let count = values.len();
            values.retain(|value| !is_vague(value));
            values.extend((values.len() < count).then(|| format!("${{{name}}}")));
            values = distinct(values);
        }
        values.dedup();
        let mut bytes = 0;
        let is_affordable = |value: &&String| {
            bytes += value.len();
            bytes <= CHOICE_BYTES
        };
        let kept = values.iter().take(CHOICES).take_while(is_affordable).count().max(FEWEST_CHOICES);
        if values.is_empty() || values.len() > kept {
            values.truncate(kept - 1);
            values.push(format!("${{{name}}}"));
        }
        let variable = Variable { values: values.into(), guessed: self.guessed, is_sure };
        self.scopes.last_mut().expect("never empty").insert(name, variable);
    }
}

/// A variable's name says more than nothing does.
pub fn with_name_for_unknown(name: &str, mut values: Vec<String>) -> Vec<String> {
    let is_temp = || lists::TEMP_NAMES.has_word_of(name);
    let is_blank = |value: &str| value == UNKNOWN || (value.starts_with('$') && !value.contains(' ') && is_temp());
    values.iter_mut().filter(|value| is_blank(value)).for_each(|value| *value = format!("${{{name}}}"));
    values
}

/// Whether a value is the output of commands, or text for the screen, more than a name or a command.
fn is_vague(value: &str) -> bool {
    value.starts_with(UNKNOWN)
        || value.matches(UNKNOWN).nth(1).is_some()
        || value.contains("\\033")
        || (value.contains('\n') && !is_known(value))
}

fn array(elements: &[String]) -> String {
    elements.join(ELEMENT_BREAK.encode_utf8(&mut [0; 4]))
}

fn is_on(value: &str) -> bool {
    matches!(value, "1" | "true" | "yes")
}

/// A dry run that has been asked for stays one.
fn is_rehearsing(name: &str, variable: &Variable) -> bool {
    lists::DRY_RUN_OPTIONS.has(name) && is_on(&variable.values[0])
}

/// Whether a command may do less with this value than without it: `--dry-run`, or an `echo` before it.
pub fn may_hold_back(value: &str) -> bool {
    let mut words = value.split([' ', ELEMENT_BREAK]).filter(|word| !word.is_empty()).peekable();
    words.peek().is_some_and(|first| matches!(*first, "echo" | "@echo" | "/bin/echo" | "true" | ":"))
        || words.any(|word| word.starts_with('-'))
}
