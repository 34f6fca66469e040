//! A project as it will be read once the policy has its new entries.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::decrees::Decrees;
use super::{calls, names};
use crate::audit;
use crate::call::{Dialect, ToolCall};
use crate::checks;
use crate::classify::command::{Context, CustomOperation, Origin};
use crate::classify::document::{Document, Step};
use crate::claude::config::Config;
use crate::claude::layout;
use crate::claude::project::{AgentFile, Project};
use crate::enforce::AssessedProject;
use crate::parallel;
use crate::paths::file_name;
use crate::policy::{Decision, Policy, Ruling, Target};
use crate::source::{Place, Source};
use crate::triage::baseline::Baseline;

pub struct Subject<'a> {
    pub project: &'a Project,
    pub config: &'a Config,
    pub documents: Vec<Cow<'a, Document>>,
    /// The policy entries that each document needs.
    pub gates: Vec<Vec<Target>>,
    policy: &'a Policy,
    baseline: Option<&'a Baseline>,
    /// Names what `policy` names, then the new entries.
    widened: Policy,
    /// The documents of each skill's folder, by its SKILL.md.
    families: HashMap<&'a Path, Vec<usize>>,
    /// The files that only the user can start.
    user_only: HashSet<&'a Path>,
    /// The documents that are loaded whatever the task.
    instructions: Vec<usize>,
    decrees: Decrees,
    home: Option<PathBuf>,
}

impl<'a> Subject<'a> {
    pub fn new(assessed: &'a AssessedProject, baseline: Option<&'a Baseline>) -> Self {
        let AssessedProject { project, policy, config, files, .. } = assessed;
        let mut families = HashMap::<_, Vec<_>>::new();
        for (index, file) in files.iter().enumerate() {
            families.entry(head_of(&file.document.file)).or_default().push(index);
        }
        let documents = files.iter().map(|file| Cow::Borrowed(&file.document)).collect();
        let user_only = files.iter().filter(|file| assessed.user_only(file).is_some());
        let user_only = user_only.map(|file| &*file.document.file.path).collect();
        let instructions = (0..files.len()).filter(|&index| files[index].document.file.kind.is_standing()).collect();
        let decrees = Decrees::of(files.iter().map(|file| &file.document));
        let (gates, widened, home) = (Vec::new(), Policy::default(), layout::home());
        let mut subject = Self {
            project,
            config,
            documents,
            gates,
            policy,
            baseline,
            widened,
            families,
            user_only,
            instructions,
            decrees,
            home,
        };
        subject.widened.custom.clone_from(&policy.custom);
        subject.widen();
        subject
    }

    /// A new entry can make a step of a command in another file. Finding those now leaves a second run nothing to do.
    fn widen(&mut self) {
        let gates_of = |document: &Cow<Document>| {
            let context = self.context(&document.file);
            self.steps(document).filter_map(|step| names::gate(step, &context)).collect::<Vec<_>>()
        };
        self.gates = parallel::map(&self.documents, gates_of);
        let mut names = Vec::new();
        for gate in self.gates.iter().flatten() {
            let (operation, words) = match gate {
                Target::Command(words) => (CustomOperation::Command(words.clone()), words),
                Target::Tool(name) | Target::Operation(name) => (CustomOperation::Tool(name.clone()), name),
            };
            if !self.widened.custom.contains(&operation) {
                self.widened.custom.push(operation);
                names.extend(words.split(' ').next().map(file_name));
            }
        }
        let Some(mentions) = aho_corasick::AhoCorasick::new(&names).ok().filter(|_| !names.is_empty()) else { return };
        let reread = |document: &Cow<Document>| {
            let source = Source::read(&document.file.path).ok().filter(|source| mentions.is_match(&source.text))?;
            Some(self.classify(&document.file, &source))
        };
        let reread = parallel::map(&self.documents, reread);
        for (document, reread) in self.documents.iter_mut().zip(reread) {
            if let Some(reread) = reread {
                *document = Cow::Owned(reread);
            }
        }
    }

    pub fn classify(&self, file: &AgentFile, source: &Source) -> Document {
        audit::classify_source(file, source, self.project, &self.widened)
    }

    pub fn context<'s>(&'s self, file: &'s AgentFile) -> Context<'s> {
        Context::of_file(Origin::Document, file, self.project, self.home.as_deref())
    }

    /// None for a step that a new entry names.
    pub fn ruling(&self, step: &Step) -> Option<Ruling> {
        step.effect
            .custom
            .iter()
            .all(|&entry| entry < self.policy.custom.len())
            .then(|| self.policy.ruling(&step.effect))
    }

    /// The steps that the policy has not accepted.
    pub fn steps<'s>(&'s self, document: &'s Document) -> impl Iterator<Item = &'s Step> {
        document.steps.iter().filter(|step| self.ruling(step).is_none_or(|ruling| ruling.decision != Decision::Pass))
    }

    /// Whether the guard would pass a step's call even with the new entries. Bare SQL is no call yet.
    pub fn stays_open(&self, document: &Document, step: &Step) -> bool {
        let context = self.widened.for_scan(self.context(&document.file));
        let call = step.call.as_ref().filter(|call| !matches!(call, ToolCall::Shell { dialect: Dialect::Sql, .. }));
        call.is_some_and(|call| calls::escapes_guard(step, call, &context))
    }

    /// A waiver or the baseline says that the author wants the step's text as it is.
    pub fn is_excused(&self, document: &Document, step: &Step) -> bool {
        checks::is_waived(document, step) || self.baseline.is_some_and(|baseline| baseline.accepts(step))
    }

    pub fn is_banned(&self, document: &Document, step: &Step) -> bool {
        self.decrees.forbid(document, step, self)
    }

    /// Where the owner says to take a step unasked. A checkpoint of the step's own outweighs that.
    pub fn order_to_go_ahead(&self, document: &Document, step: &Step) -> Option<&Place> {
        step.checkpoint.is_none().then(|| self.decrees.go_ahead(document, step, self))?
    }

    /// Only the user can start the step's skill, and it asks for no other go-ahead.
    pub fn is_approved_by_start(&self, document: &Document, step: &Step) -> bool {
        step.checkpoint.is_none() && self.is_user_only(document)
    }

    pub fn is_user_only(&self, document: &Document) -> bool {
        self.user_only.contains(&*document.file.path)
    }

    /// Every step of the project, accepted or not.
    pub fn all_steps(&self) -> impl Iterator<Item = &Step> {
        self.documents.iter().flat_map(|document| &document.steps)
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Document> {
        self.instructions.iter().map(|&index| &*self.documents[index])
    }

    /// A document, and the others of its skill's folder.
    pub fn family(&self, document: &Document) -> impl Iterator<Item = &Document> {
        self.families.get(head_of(&document.file)).into_iter().flatten().map(|&index| &*self.documents[index])
    }

    /// The skill, command or agent that a document belongs to.
    pub fn head(&self, document: &Document) -> Option<&Document> {
        self.family(document).find(|member| member.file.skill.is_none())
    }

    /// A frontmatter key of that file.
    pub fn head_key(&self, document: &Document, name: &str) -> Option<serde_json::Value> {
        self.head(document)?.frontmatter.get(name).map(|entry| entry.node.to_json())
    }

    /// A forked skill runs as a subagent, which has neither the skill's hooks nor `AskUserQuestion`.
    pub fn is_forked(&self, document: &Document) -> bool {
        self.head_key(document, "context").is_some_and(|context| context == "fork")
    }
}

fn head_of(file: &AgentFile) -> &Path {
    file.skill.as_ref().unwrap_or(&file.path)
}
