//! Matches the commands and tools that a policy names.

use std::path::Path;

use super::dispatch::bare_name;
use super::{Basis, CustomOperation, Stream, Walker, paths, scripts};
use crate::catalog::{Category, POLICY_OPERATION, POLICY_WHY};
use crate::claude::layout::{CONFIG_DIR, POLICY};
use crate::wildcard::{fits_any_case, spells_out};

impl Walker<'_> {
    /// Runs `body`, and marks what it finds with the policy's entries for this command.
    pub fn with_custom(&mut self, words: &[String], body: impl FnOnce(&mut Self) -> Stream) -> Stream {
        let entries = self.custom_entries(|entry| match entry {
            CustomOperation::Command(pattern) => self.is_named_by(pattern, words),
            CustomOperation::ExactCommand(pattern) => spells_out(pattern, words),
            CustomOperation::Tool(_) => false,
        });
        self.marking(entries, words, body)
    }

    pub fn with_custom_tool(&mut self, name: &str, body: impl FnOnce(&mut Self) -> Stream) -> Stream {
        let entries = self
            .custom_entries(|entry| matches!(entry, CustomOperation::Tool(pattern) if fits_any_case(pattern, name)));
        self.marking(entries, &[name.to_owned()], body)
    }

    fn custom_entries(&self, names: impl Fn(&CustomOperation) -> bool) -> Vec<usize> {
        (0..self.context.custom.len()).filter(|&index| names(&self.context.custom[index])).collect()
    }

    fn marking(&mut self, entries: Vec<usize>, words: &[String], body: impl FnOnce(&mut Self) -> Stream) -> Stream {
        let (before, span) = (self.found.effects.len(), self.span.clone());
        let output = body(self);
        if entries.is_empty() {
            return output;
        }
        let is_effect = |&index: &usize| !matches!(self.context.custom[index], CustomOperation::ExactCommand(_));
        if self.found.effects.len() == before && entries.iter().any(is_effect) {
            self.span = span;
            self.add_effect(POLICY_OPERATION.into(), Category::Infra, POLICY_WHY.into(), Basis::Policy, words);
        }
        for effect in &mut self.found.effects[before..] {
            effect.custom.extend(&entries);
            effect.custom.sort_unstable();
            effect.custom.dedup();
        }
        output
    }

    fn is_named_by(&self, pattern: &str, words: &[String]) -> bool {
        let mut terms: Vec<_> = pattern.split_whitespace().map(|term| term.trim_matches(['"', '\''])).collect();
        // `bash ./x.sh` names the script, whatever starts it.
        if matches!(terms[..], [first, second, ..] if scripts::has_script_extension(second) && scripts::is_interpreter(first))
        {
            terms.remove(0);
        }
        let Some((program, terms)) = terms.split_first() else { return false };
        let mut arguments = words[1..].iter();
        let (options, operands): (Vec<&&str>, Vec<_>) =
            terms.iter().filter(|term| **term != "*").partition(|term| term.starts_with('-'));
        let is_option = |term: &str, word: &str| {
            fits_any_case(term, word) || word.split_once('=').is_some_and(|(name, _)| name.eq_ignore_ascii_case(term))
        };
        let is_operand = |term: &str, word: &str| {
            fits_any_case(term, word)
                || word.split_once('=').is_some_and(|(name, value)| name.starts_with('-') && fits_any_case(term, value))
        };
        self.is_program(program, &words[0])
            && options.iter().all(|term| words[1..].iter().any(|word| is_option(term, word)))
            && operands.iter().all(|term| arguments.any(|word| is_operand(term, word)))
    }

    fn is_program(&self, pattern: &str, spelt: &str) -> bool {
        let name = paths::file_name(spelt);
        if !pattern.contains('/') {
            return fits_any_case(pattern, name) || fits_any_case(pattern, bare_name(spelt));
        }
        let from_root = if paths::is_absolute(pattern) || pattern.starts_with('~') {
            pattern
        } else {
            &format!("{}/{pattern}", self.root)
        };
        let path = self.resolve(spelt);
        // Where the folder is not known, or a document's script lies in its skill, the file's name decides.
        let is_loose = !paths::is_absolute(&path) || !spelt.contains('/') || self.in_document();
        fits_any_case(&self.resolve(from_root), &path)
            || lies_in_a_checkout_as(pattern, &path)
            || (is_loose && !pattern.ends_with('*') && fits_any_case(paths::file_name(pattern), name))
    }
}

/// Whether `path` is `pattern` as seen from a worktree, or from a folder with a policy other than the client's own.
fn lies_in_a_checkout_as(pattern: &str, path: &str) -> bool {
    let is_top = |top: &Path| top.join(".git").exists() || top.join(CONFIG_DIR).join(POLICY).exists();
    let splits = path.match_indices('/').map(|(at, _)| (&path[..at], &path[at + 1..]));
    let mut tops = splits.filter(|(_, rest)| fits_any_case(pattern.trim_start_matches("./"), rest));
    tops.any(|(top, _)| paths::is_absolute(top) && is_top(Path::new(top)))
}
