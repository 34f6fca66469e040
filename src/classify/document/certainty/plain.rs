//! The steps that no weighing can put in doubt: they are ordered, and their effect is unmistakable.

use std::path::Path;

use super::Claim;
use crate::catalog::Category;
use crate::classify::command::Basis;
use crate::classify::document::commands::on_server::follows_a_login;
use crate::classify::document::fence::{self, Content};
use crate::classify::document::{Evidence, Form};
use crate::lexicon::{Cue, Sentence};

/// Words that say where a call acts, and so add no second meaning to its name.
const LIVE: [&str; 5] = ["prod", "production", "staging", "live", "db"];
/// In units.
const LONGEST_PLAIN_ORDER: usize = 10;

impl Claim<'_> {
    pub fn is_plain(&self) -> bool {
        // "Against the test database:"
        let is_rehearsed = || self.page.lead_ins(self.block).take(1).any(|it| it.has(Cue::Harmless));
        self.is_ordered() && self.is_unmistakable() && !is_rehearsed()
    }

    fn is_ordered(&self) -> bool {
        let Self { page, block, step, .. } = *self;
        match (self.sentence(), fence::content(page, block)) {
            _ if step.inline => true,
            (Some(_), _) if page.block(block).quoted && !self.is_told() => false,
            (Some(_), _) if step.form == Form::Prose => page.is_numbered(block) && page.file.is_invocable(),
            (Some(_), _) if step.form == Form::Mcp && page.is_numbered(block) => true,
            (Some(sentence), _) => {
                let opens_a_step = page.is_numbered(block)
                    && sentence.unit_at(step.place.span.start) == 1
                    && sentence.length() <= LONGEST_PLAIN_ORDER;
                (opens_a_step && page.file.is_invocable()) || self.is_told()
            }
            (None, Some(Content::Commands(_))) => !fence::is_a_whole_script(page, block),
            (None, content) => step.form == Form::Mcp && content == Some(Content::Mixed),
        }
    }

    fn is_unmistakable(&self) -> bool {
        let step = self.step;
        let is_about_files = step.effect.category == Category::Files;
        let is_short = |sentence: &Sentence| sentence.length() <= LONGEST_PLAIN_ORDER;
        match step.evidence() {
            // The weights know English best.
            Evidence::Worded if step.place.excerpt.starts_with(|first: char| !first.is_ascii()) => {
                self.sentence().is_some_and(is_short)
            }
            Evidence::Worded => self.names_production() || self.sentence().is_some_and(|it| it.has(Cue::Git)),
            // A variable or a hidden folder is mostly the skill's own scratch space.
            Evidence::Listed => !is_about_files || !["$", " .", "/."].iter().any(|it| step.place.excerpt.contains(it)),
            Evidence::Read if is_about_files => self.deletes_elsewhere(),
            // With arguments, a script may take another branch.
            Evidence::Read => self.is_among(self.named()) || (self.arguments() == 0 && self.reaches_others()),
            Evidence::Guessed if step.form == Form::Command && step.effect.basis == Basis::Text => {
                follows_a_login(self.page, self.block)
            }
            Evidence::Guessed if step.form == Form::Mcp => step.call.is_some(),
            Evidence::Guessed => self.names_production() || self.is_only_its_verb() || self.is_forced(),
        }
    }

    /// Only what can do harm has an option to skip its question.
    fn is_forced(&self) -> bool {
        self.step.effect.words.iter().any(|word| matches!(&**word, "--force" | "--yes" | "--confirm"))
    }

    /// A script tidies within its project and its user's home.
    fn deletes_elsewhere(&self) -> bool {
        let is_own =
            |path: &Path| self.context.home.into_iter().chain([self.context.root]).any(|it| path.starts_with(it));
        self.step.effect.words.iter().skip(1).map(Path::new).any(|path| path.has_root() && !is_own(path))
    }

    fn reaches_others(&self) -> bool {
        let effect = &self.step.effect;
        let is_shared = matches!(effect.category, Category::Infra | Category::Publish);
        effect.basis == Basis::Catalog && (is_shared || effect.operation.starts_with("git.push"))
    }

    /// The script or task, then what it is given.
    pub fn call(&self) -> impl Iterator<Item = &str> {
        let mut words = self.step.place.excerpt.split_whitespace().peekable();
        words.next_if(|program| !program.contains(['/', '.']));
        words.next_if_eq(&"run");
        words
    }

    fn arguments(&self) -> usize {
        self.call().skip(1).count()
    }

    /// `./deploy.sh` and `npm run db:reset`, but not `release-fast.sh`.
    fn is_only_its_verb(&self) -> bool {
        let name = self.call().next().map(crate::paths::file_name).and_then(|name| name.split('.').next());
        let parts = name.unwrap_or_default().split([':', '-', '_']).filter(|part| !LIVE.contains(part));
        self.step.effect.basis == Basis::ScriptName && parts.count() == 1 && self.arguments() <= 1
    }
}
