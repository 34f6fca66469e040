//! Layer 3: what each target needs in order to stop a project's steps, and the edits that give it that.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::files::Draft;
use super::settings::{self, Guard, Wanted};
use super::subject::Subject;
use super::target::Target;
use super::{Error, Options, Plan, gates, names, rules, runners};
use crate::classify::command::Basis;
use crate::classify::document::{Document, Step};
use crate::claude::handler::WhenMissing;
use crate::claude::layout::{self, FileKind, Scope};
use crate::claude::project::{Project, ProjectKind};
use crate::paths;
use crate::policy;

#[derive(Debug, Default)]
pub struct Needs {
    /// False where the policy passes every step, so that at most a rule of ours is to be withdrawn.
    pub wants_guard: bool,
    /// What the handler stops where the binary is missing.
    names: BTreeSet<String>,
    /// Each with its reason.
    gates: BTreeMap<policy::Target, String>,
    rules: Wanted,
}

impl Needs {
    pub fn guard() -> Self {
        Self { wants_guard: true, ..Self::default() }
    }

    pub fn merge(&mut self, other: Self) {
        self.wants_guard |= other.wants_guard;
        self.names.extend(other.names);
        self.gates.extend(other.gates);
        self.rules.ask.extend(other.rules.ask);
        self.rules.deny.extend(other.rules.deny);
        self.rules.withdrawn.extend(other.rules.withdrawn);
    }

    pub fn add_names(&mut self, document: &Document, subject: &Subject) {
        let context = subject.context(&document.file);
        // What only its text makes a step may be an everyday command, unless an entry singles it out.
        let is_ungated = |step: &Step| {
            subject.withheld_for(document, step).is_some()
                || (step.effect.basis == Basis::Text && subject.stays_open(document, step))
        };
        let gated = subject.steps(document).filter(|step| !is_ungated(step));
        let name = |step| Some(names::no_wider_than(names::coarse(step, &context)?, subject.entry_naming(step)));
        let forbidden = document.prohibitions.iter().filter(|_| document.file.kind.is_standing());
        let all = gated.filter_map(name).chain(forbidden.filter_map(|it| names::forbidden(it, &context)));
        self.names.extend(all.filter(|name| !runners::is_bare(name)));
    }

    pub fn when_missing(&self, options: &Options) -> WhenMissing {
        let is_covered = |name: &str| {
            wider_names(name).any(|wider| self.names.contains(wider))
                || with_a_gap(name).any(|it| self.names.contains(&it))
        };
        let names = self.names.iter().filter(|name| !is_covered(name)).cloned();
        if options.strict { WhenMissing::Block } else { WhenMissing::StopNames(names.collect()) }
    }

    fn widest_gates(&self) -> BTreeMap<policy::Target, String> {
        let is_wanted = |name: &str| self.gates.contains_key(&policy::Target::Command(name.into()));
        let has_wider = |gate: &_| matches!(gate, policy::Target::Command(name) if wider_names(name).any(is_wanted));
        self.gates.clone().into_iter().filter(|(gate, _)| !has_wider(gate)).collect()
    }

    fn add_ask_rules(&mut self, document: &Document, subject: &Subject, options: &Options) {
        let context = subject.context(&document.file);
        if options.rules_only {
            return self.rules.ask.extend(subject.steps(document).filter_map(|step| rules::ask(step, &context)));
        }
        for step in &document.steps {
            let Some(rule) = rules::exact_ask(step, &context) else { continue };
            // A rule would prompt for a call that the policy passes or has approved from outside.
            let prompts = subject.ruling(&step.effect).is_none_or(|ruling| ruling.prompt);
            if prompts { &mut self.rules.ask } else { &mut self.rules.withdrawn }.insert(rule);
        }
    }
}

/// `git push` already stops whatever `git push origin` would.
fn wider_names(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices(' ').map(|(end, _)| &name[..end])
}

/// The handler lets anything stand between a name's words, so `curl POST` also stops `curl -X POST`.
fn with_a_gap(name: &str) -> impl Iterator<Item = String> {
    let spaces = name.match_indices(' ').map(|(at, _)| at);
    spaces.clone().zip(spaces.skip(1)).map(|(start, end)| [&name[..start], &name[end..]].concat())
}

pub fn needs(subject: &Subject, options: &Options) -> Result<BTreeMap<Target, Needs>, Error> {
    let mut by_scope = BTreeMap::<_, Needs>::new();
    for (document, gates) in subject.documents.iter().zip(&subject.entries.wanted) {
        let forbids = document.file.kind.is_standing() && !document.prohibitions.is_empty();
        let scope = options.scope_of(&document.file, subject.project);
        if document.steps.is_empty() && !forbids {
            continue;
        }
        let needs = by_scope.entry(scope).or_default();
        needs.wants_guard |= forbids || subject.steps(document).next().is_some();
        if !options.rules_only {
            needs.add_names(document, subject);
            for (gate, reason) in gates {
                needs.gates.entry(gate.clone()).or_insert_with(|| reason.clone());
            }
        }
        if !matches!(scope, Scope::Plugin | Scope::Skill) {
            needs.add_ask_rules(document, subject, options);
        }
        if binds_whole_scope(document, subject.project, scope) {
            needs.rules.deny.extend(document.prohibitions.iter().flat_map(|it| rules::deny(it, document, subject)));
        }
    }
    by_scope.into_iter().map(|(scope, needs)| Ok((options.target(scope, subject.project)?, needs))).collect()
}

/// Whether a file's prohibitions hold wherever a deny rule in this scope would.
fn binds_whole_scope(document: &Document, project: &Project, scope: Scope) -> bool {
    let Ok(path) = document.file.absolute.strip_prefix(&project.absolute_root) else { return false };
    let path = path.strip_prefix(layout::CONFIG_DIR).unwrap_or(path);
    let is_general = match document.file.kind {
        FileKind::Instructions => path.iter().count() == 1,
        FileKind::Rule => path.starts_with("rules") && document.frontmatter.get("paths").is_none(),
        _ => false,
    };
    is_general
        && match scope {
            Scope::Project => !path.as_os_str().eq_ignore_ascii_case("CLAUDE.local.md"),
            Scope::Local => true,
            Scope::User => project.kind == ProjectKind::Personal,
            Scope::Managed | Scope::Plugin | Scope::Skill => false,
        }
}

pub fn install(target: &Target, needs: Needs, options: &Options) -> Result<Plan, Error> {
    let mut plan = Plan::default();
    let is_wanted = needs.wants_guard;
    plan.notes.scopes.extend(is_wanted.then_some(target.scope));
    plan.notes.policies.extend(is_wanted.then(|| target.policy.clone()));
    let is_managed = target.scope == Scope::Managed;
    if !options.rules_only {
        let mut policy = Draft::open(&target.policy)?;
        gates::install(&mut policy, &needs.widest_gates(), is_managed)?;
        plan.finish(policy, &target.bounds)?;
    }
    let Some(path) = &target.settings else { return Ok(plan) };
    plan.notes.nested.extend((is_wanted && target.scope == Scope::Project && is_nested(path)).then(|| path.clone()));
    let guard = if is_managed { Guard::At(options.binary.clone()) } else { Guard::OnPath(needs.when_missing(options)) };
    let guard = (is_wanted && !options.rules_only).then_some(guard);
    let wanted = Wanted { guard, managed_hooks_only: options.managed_hooks_only, ..needs.rules };
    let mut draft = Draft::open(path)?;
    mend(&mut draft, target.scope, &mut plan);
    settings::install(&mut draft, &wanted, target.scope)?;
    plan.finish(draft, &target.bounds)?;
    Ok(plan)
}

fn is_nested(settings: &Path) -> bool {
    // The file, `.claude`, and then the project's root.
    paths::absolute(settings).ancestors().position(|folder| folder.join(".git").exists()).is_some_and(|up| up > 2)
}

/// Mends the project's settings files, including those that get no gate.
pub fn mend_settings(project: &Project, options: &Options) -> Result<Plan, Error> {
    let mut plan = Plan::default();
    for target in options.own_targets(project) {
        // A file that cannot be read is no reason to withhold a gate that stands in another.
        let Some(Ok(mut draft)) = target.settings.as_deref().map(Draft::open) else { continue };
        mend(&mut draft, target.scope, &mut plan);
        plan.finish(draft, &target.bounds)?;
    }
    Ok(plan)
}

fn mend(draft: &mut Draft, scope: Scope, plan: &mut Plan) {
    if settings::mend_bare_handlers(draft, scope) {
        plan.notes.mended(&draft.path, "a hook written as a bare string, which made the client drop the file");
    }
}
