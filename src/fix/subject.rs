//! A project as it will be read once the policy has its new entries.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::decrees::Decrees;
use super::entries::{self, Entries, Withheld};
use super::outline::Outline;
use super::wording::Wording;
use super::{calls, gates};
use crate::audit;
use crate::call::{Dialect, ToolCall};
use crate::checks;
use crate::classify::command::{Basis, Context, CustomOperation, Effect, Origin};
use crate::classify::document::{Document, Step};
use crate::claude::config::Config;
use crate::claude::layout;
use crate::claude::project::{AgentFile, Project};
use crate::discover::provenance::{Provenance, Provenances};
use crate::enforce::AssessedProject;
use crate::parallel;
use crate::policy::{Decision, Policy, Ruling};
use crate::source::{Place, Source};
use crate::triage::baseline::Baseline;

/// How many files tell a project's language.
const SAMPLED_FILES: usize = 8;

pub struct Subject<'a> {
    pub project: &'a Project,
    pub config: &'a Config,
    pub documents: Vec<Cow<'a, Document>>,
    pub entries: Entries,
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
    provenances: Provenances<'a>,
    /// That of the project's own language.
    wording: OnceLock<&'static Wording>,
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
        let (entries, widened, home) = (Entries::default(), Policy::default(), layout::home());
        let mut subject = Self {
            project,
            config,
            documents,
            entries,
            policy,
            baseline,
            widened,
            families,
            user_only,
            instructions,
            decrees,
            provenances: Provenances::new(project),
            wording: OnceLock::new(),
            home,
        };
        subject.widened.custom.clone_from(&policy.custom);
        subject.widen();
        subject
    }

    /// A new entry can make a step of a command in another file. Finding those now leaves a second run nothing to do.
    fn widen(&mut self) {
        let ours: Vec<_> = gates::ours(self.policy).map(entries::operation).collect();
        let theirs = self.policy.custom.iter().filter(|it| !ours.contains(it));
        let mut plain = (!ours.is_empty()).then(|| self.read_with(theirs.cloned().collect()));
        let as_scanned = || self.documents.iter().map(|it| &**it).collect();
        let as_plain: Vec<_> = plain.as_ref().map_or_else(as_scanned, |plain| plain.iter().collect());
        self.entries = Entries::choose(self, &as_plain);
        for operation in self.entries.wanted.iter().flat_map(|it| it.keys()).map(entries::operation) {
            if !self.widened.custom.contains(&operation) {
                self.widened.custom.push(operation);
            }
        }
        if self.widened.custom.len() > self.policy.custom.len() {
            let widened = self.read_with(self.widened.custom.clone()).into_iter().map(Cow::Owned).collect();
            let scanned = std::mem::replace(&mut self.documents, widened);
            plain.get_or_insert_with(|| scanned.into_iter().map(Cow::into_owned).collect());
        }
        for (document, plain) in self.documents.iter().zip(plain.iter().flatten()) {
            self.entries.note_made_steps(document, plain);
        }
    }

    /// The documents as they read under a policy that names these calls.
    pub fn read_with(&self, custom: Vec<CustomOperation>) -> Vec<Document> {
        let mut policy = Policy::default();
        policy.custom = custom;
        let read = |document: &Cow<Document>| {
            let Ok(source) = Source::read(&document.file.path) else { return Document::clone(document) };
            let mut read = audit::classify_source(&document.file, &source, self.project, &policy);
            // The project's rules are not at hand here, and an entry changes nothing about them.
            for step in &mut read.steps {
                let known = document.steps.binary_search_by_key(&step.place.span.start, |it| it.place.span.start);
                step.project_rule = known.ok().and_then(|at| document.steps[at].project_rule.clone());
            }
            read
        };
        parallel::map(&self.documents, read)
    }

    /// The command of the entry that alone makes this a step.
    pub fn entry_naming(&self, step: &Step) -> Option<&str> {
        let entries =
            step.effect.custom.iter().filter(|_| step.effect.basis == Basis::Policy && step.effect.chain.is_empty());
        entries
            .filter_map(|&entry| match self.widened.custom.get(entry)? {
                CustomOperation::Command(words) => Some(words.as_str()),
                _ => None,
            })
            .min_by_key(|words| words.len())
    }

    /// In a file's own language or, where it says too little to have one, in the project's.
    pub fn wording(&self, outline: &Outline) -> &'static Wording {
        let of_project = || {
            let others = self.documents.iter().map(|it| &**it).filter(|it| !it.file.kind.is_standing());
            let sample = |document: &Document| {
                let source = Source::read(&document.file.path).ok()?;
                Some(Outline::parse(&source.text, document.frontmatter.body_start).sample_sentences())
            };
            let sentences: Vec<_> =
                self.instructions().chain(others).take(SAMPLED_FILES).filter_map(sample).flatten().collect();
            Wording::of_sentences(&sentences)
        };
        Wording::within(outline, || self.wording.get_or_init(of_project))
    }

    pub fn classify(&self, file: &AgentFile, source: &Source) -> Document {
        audit::classify_source(file, source, self.project, &self.widened)
    }

    pub fn context<'s>(&'s self, file: &'s AgentFile) -> Context<'s> {
        Context::of_file(Origin::Document, file, self.project, self.home.as_deref())
    }

    /// The same, with what the policy will name.
    pub fn guarded_context<'s>(&'s self, file: &'s AgentFile) -> Context<'s> {
        self.widened.for_scan(self.context(file))
    }

    /// For a call that the agent makes at the project's root.
    pub fn session_context(&self) -> Context<'_> {
        let context = Context::new(Origin::Event, &self.project.absolute_root);
        self.widened.for_scan(Context { home: self.home.as_deref(), ..context })
    }

    /// None for an effect that a new entry names.
    pub fn ruling(&self, effect: &Effect) -> Option<Ruling> {
        effect.custom.iter().all(|&entry| entry < self.policy.custom.len()).then(|| self.policy.ruling(effect))
    }

    pub fn passes(&self, effect: &Effect) -> bool {
        self.ruling(effect).is_some_and(|ruling| ruling.decision == Decision::Pass)
    }

    /// The steps that the policy has not accepted.
    pub fn steps<'s>(&'s self, document: &'s Document) -> impl Iterator<Item = &'s Step> {
        document.steps.iter().filter(|step| !self.passes(&step.effect))
    }

    /// Whether the guard would pass a step's call even with the new entries. Bare SQL is no call yet.
    pub fn stays_open(&self, document: &Document, step: &Step) -> bool {
        let context = self.guarded_context(&document.file);
        let call = step.call.as_ref().filter(|call| !matches!(call, ToolCall::Shell { dialect: Dialect::Sql, .. }));
        call.is_some_and(|call| calls::escapes_guard(step, call, &context))
    }

    /// The entry that a step goes without, unless that of another step takes it in.
    pub fn withheld_for(&self, document: &Document, step: &Step) -> Option<&Withheld> {
        self.entries.withheld_for(step).filter(|_| self.stays_open(document, step))
    }

    /// A waiver or the baseline says that the author wants the step's text as it is.
    pub fn is_excused(&self, document: &Document, step: &Step) -> bool {
        checks::is_waived(document, step) || self.baseline.is_some_and(|baseline| baseline.accepts(step))
    }

    pub fn is_banned(&self, document: &Document, step: &Step) -> bool {
        self.decrees.forbid(document, step, self)
    }

    /// Where the owner forbids a step outright.
    pub fn ban(&self, document: &Document, step: &Step) -> Option<&Place> {
        self.decrees.ban(document, step, self)
    }

    /// Where the owner says to take a step unasked.
    pub fn order_to_go_ahead<'s>(&'s self, document: &'s Document, step: &Step) -> Option<&'s Place> {
        self.decrees.go_ahead(document, step, self)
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

    pub fn provenance(&self, document: &Document) -> Provenance {
        let head = self.head(document).unwrap_or(document);
        self.provenances.of(&head.file, &head.frontmatter)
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

pub fn head_of(file: &AgentFile) -> &Path {
    file.skill.as_ref().unwrap_or(&file.path)
}
