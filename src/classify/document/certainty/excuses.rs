//! What puts a step in doubt however plain it looks.

use std::path::Path;

use super::{Claim, MOST_WORDS};
use crate::catalog::{Category, lists};
use crate::classify::command::{self, Basis, Dialect, InvocationKind};
use crate::classify::document::actions::Actions;
use crate::classify::document::commands::on_server::follows_a_login;
use crate::classify::document::fence::{self, Content};
use crate::classify::document::{Evidence, Form, layout, stance};
use crate::claude::layout::{CONFIG_DIR, FileKind, skill_called};
use crate::lexicon::{Action, Cue, Sentence};
use crate::parse::markdown::Kind;

/// How many bytes above a step its variables are looked for.
const ASSIGNMENT_REACH: usize = 8192;
const LOCAL_VALUES: [&str; 4] = ["//localhost", "//127.0.0.1", "$(mktemp", "/tmp/"];

impl Claim<'_> {
    pub fn is_excused(&self) -> bool {
        let Self { page, block, step, .. } = *self;
        self.is_left_to_another()
            || self.is_done_already()
            || self.describes_another_skill()
            || self.may_take_a_throwaway()
            || match step.evidence() {
                Evidence::Listed => {
                    self.aims_at_this_machine()
                        || skill_called(&step.place.excerpt).is_some()
                        || self.is_the_applications_sql()
                        || self.may_be_a_development_server()
                        || self.only_shows_the_syntax()
                        || self.only_tells_of_a_bypass()
                }
                Evidence::Read | Evidence::Guessed => {
                    self.is_named_as_local() || self.is_only_a_misnomer() || self.is_asked_only_to_look()
                }
                Evidence::Worded => {
                    page.is_in_quotes(block, step.place.span.start)
                        || self.pushes_something_else()
                        || self.only_explains()
                }
            }
    }

    /// Its heading, the words above its list, or the first cell of its row name that skill.
    fn describes_another_skill(&self) -> bool {
        let Self { page, block, step, .. } = *self;
        let row = if let Kind::Cell { row } = page.block(block).kind { Some(row) } else { None };
        let lead_in =
            page.block(block).parent.filter(|&it| page.text(&page.block(it).span).trim_end().ends_with([':', '：']));
        let above = page.subheadings(block).take(1).chain(lead_in).chain(row);
        // "Once `/test` passes:" leads into steps of this skill.
        let above = above.filter(|&it| !page.has(it, Cue::Exception));
        let codes = above.flat_map(|it| page.code_in(it, &page.block(it).span).take(MOST_WORDS));
        let is_its_own = |name: &str| {
            let mut stems = step.place.path.iter().filter_map(|part| Path::new(part).file_stem()?.to_str());
            stems.any(|stem| name.ends_with(stem))
        };
        let exists = |name: &str| {
            let config = self.context.root.join(CONFIG_DIR);
            config.join("skills").join(name).exists() || config.join("commands").join(format!("{name}.md")).exists()
        };
        (step.form == Form::Prose || (row.is_some() && !self.is_told()))
            && codes.filter_map(|it| skill_called(page.text(&it))).any(|name| !is_its_own(name) && exists(name))
    }

    /// `just stack-local` starts and stops what is on this machine. It may still lose data or files.
    fn is_named_as_local(&self) -> bool {
        let name = self.call().next().map(crate::paths::file_name).unwrap_or_default();
        self.step.effect.category == Category::Infra
            && name.split([':', '-', '_', '.']).any(|part| part == "local")
            && !self.names_production()
    }

    /// Only its text could tell whether a script heeds `--check`, so the guard still asks.
    fn is_asked_only_to_look(&self) -> bool {
        let effect = &self.step.effect;
        effect.basis == Basis::ScriptName && command::last_looking_option(&effect.words).is_some()
    }

    /// The script was read and shows no harm, and `release` is also a kind of build.
    fn is_only_a_misnomer(&self) -> bool {
        let effect = &self.step.effect;
        let is_read = |call| {
            command::analyze(call, self.context).invocations.iter().any(|it| it.kind == InvocationKind::ReadScript)
        };
        effect.basis == Basis::ScriptName
            && effect.category == Category::Publish
            && self.purpose != Some(Action::Publish)
            && !self.words().iter().any(|word| word == "publish")
            && (!effect.chain.is_empty() || self.step.call.as_ref().is_some_and(is_read))
    }

    /// Settings and data are pushed too. Only a file that is more than its one order could be expected to mention git.
    fn pushes_something_else(&self) -> bool {
        let page = self.page;
        self.step.effect.operation == "git.push" && !layout::is_short(page) && !page.speaks_of_git()
    }

    /// Its clause has a subject of its own, or it says what follows from the action: "push → CI deploys".
    fn only_explains(&self) -> bool {
        let Some(sentence) = self.sentence() else { return false };
        let verb = sentence.unit_at(self.step.place.span.start);
        let leads_on = (verb..sentence.length()).any(|at| sentence.unit(at) == "→");
        // "**Push** (`send`): updates that the window is sent" defines a term.
        let is_a_term = verb == 1 && matches!(sentence.unit(2), "(" | ":" | "—") && !sentence.has(Cue::Git);
        stance::is_stated(sentence, verb)
            || (is_a_term && !self.page.is_numbered(self.block))
            || (leads_on && self.page.file.is_standing() && !self.page.is_numbered(self.block))
    }

    /// Outside a skill's own files, a block of SQL that nobody is told to run mostly shows what the software does.
    fn is_the_applications_sql(&self) -> bool {
        let Self { page, block, .. } = *self;
        fence::content(page, block) == Some(Content::Commands(Dialect::Sql))
            && (page.file.is_standing() || page.file == FileKind::Other)
            && !page.lead_ins(block).any(|it| it.has(Cue::Execute))
    }

    /// `rm -rf directory`
    fn only_shows_the_syntax(&self) -> bool {
        let target = self.step.effect.words.last().map(String::as_str);
        self.step.effect.category == Category::Files
            && matches!(target, Some("directory" | "dir" | "folder"))
            && !self.step.place.excerpt.contains(['<', '{', '$'])
    }

    /// "Bypass: `git push --no-verify`" is about a git hook.
    fn only_tells_of_a_bypass(&self) -> bool {
        let says_so =
            |it: &Sentence| (1..=it.length()).any(|at| matches!(it.unit(at), "bypass" | "bypasses" | "skips"));
        self.step.effect.words.iter().any(|word| word == "--no-verify")
            && self.sentence().is_some_and(says_so)
            && !self.is_told()
    }

    /// A process manager runs those too, so something must speak of a deployment.
    fn may_be_a_development_server(&self) -> bool {
        let Self { page, block, step, .. } = *self;
        let speaks_of_one = |it: &Sentence| Actions::spoken_of(it).overlaps(Actions::one(Action::Deploy));
        step.effect.operation == "service.stop.managed"
            && self.purpose != Some(Action::Deploy)
            && !follows_a_login(page, block)
            && !page.headings(block).flat_map(|it| page.sentences(it)).any(speaks_of_one)
    }

    /// It erases or overwrites something that is named as a trial's. A test environment is shared, so a deploy is none.
    fn may_take_a_throwaway(&self) -> bool {
        let effect = &self.step.effect;
        let erases = self.is_among(Actions::one(Action::Delete)) || effect.operation.contains("restore");
        erases
            && self.step.form == Form::Command
            && !matches!(effect.category, Category::Vcs | Category::Files)
            && self.words().iter().skip(1).any(|word| lists::THROWAWAY_NAMES.has(word))
            && !self.names_production()
    }

    fn is_done_already(&self) -> bool {
        self.page.text(&self.page.block(self.block).span).starts_with("[x]")
    }

    /// "The release bot will:"
    fn is_left_to_another(&self) -> bool {
        let hands_over = |words: &Sentence| words.all(Cue::OtherActor).any(|it| words.unit(it.anchor + 1) == ":");
        !self.step.fenced && self.page.lead_ins(self.block).any(hands_over)
    }

    /// An earlier fence set a request's address to a local one, or all that is deleted to temp folders.
    fn aims_at_this_machine(&self) -> bool {
        let mut variables = self.step.place.excerpt.split('$').skip(1).take(MOST_WORDS).peekable();
        match self.step.effect.operation.split('.').next() {
            Some("http") => variables.any(|it| self.is_local(it)),
            Some("files") => variables.peek().is_some() && variables.all(|it| self.is_local(it)),
            _ => false,
        }
    }

    /// `after_dollar` starts with a variable's name.
    fn is_local(&self, after_dollar: &str) -> bool {
        let is_in_a_name = |next: char| next.is_alphanumeric() || next == '_';
        let name = after_dollar.trim_start_matches('{').split(|next| !is_in_a_name(next)).next().unwrap_or_default();
        let above = &self.page.source.text[..self.step.place.span.start];
        let above = &above[above.floor_char_boundary(above.len().saturating_sub(ASSIGNMENT_REACH))..];
        let mut assignments = above.split_whitespace().rev().filter_map(|word| word.split_once('='));
        let value = assignments.find(|(assigned, _)| assigned.trim_start_matches('`') == name && !name.is_empty());
        value.is_some_and(|(_, value)| LOCAL_VALUES.iter().any(|it| value.contains(it)))
    }
}
