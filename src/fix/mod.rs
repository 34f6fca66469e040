//! Plans the edits that put the three layers before each destructive step. Only [`files`] writes.

mod actions;
pub mod advice;
mod archives;
mod bare;
mod calls;
mod decrees;
mod entries;
mod error;
pub mod files;
mod gates;
mod generated;
mod harden;
mod header;
mod names;
mod notes;
mod options;
mod outline;
mod prose;
mod rules;
mod runners;
mod runtime;
mod settings;
mod skill_hooks;
pub mod split;
mod subject;
mod target;
mod tasks;
mod undo;
mod wording;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use error::Error;
pub use notes::Notes;
pub use options::Options;
pub use undo::undo;

use self::files::{Bounds, Changes, Draft};
use self::runtime::Needs;
use self::subject::Subject;
use self::target::Target;
use crate::audit::{self, Audit};
use crate::classify::document::Document;
use crate::claude::layout::{FileKind, Scope};
use crate::claude::project::AgentFile;
use crate::discover::provenance::Provenance;
use crate::enforce::AssessedProject;
use crate::parallel;
use crate::paths;
use crate::source::display_path;

/// Marks an entry of ours in YAML and TOML.
const COMMENT: &str = "# added by skill-audit";
/// A skill with no more steps than this is one task, even if nothing in it is numbered.
const FEW_STEPS: usize = 2;

#[derive(Debug, Default)]
pub struct Plan {
    pub changes: Changes,
    /// The real root of each project.
    pub roots: Vec<PathBuf>,
    pub notes: Notes,
}

pub fn plan(options: &Options) -> Result<Plan, Error> {
    let Audit { mut projects, findings, .. } = audit::audit(&options.request(), &|_| ())?;
    let mut plan = Plan::default();
    archives::leave_out(&mut projects, &mut plan.notes);
    let misspelt = harden::misspelt_keys(&findings, options);
    let parts = parallel::map(&projects, |project| plan_project(project, &misspelt, options));
    // Projects may share a target, such as the user's settings, so targets are written once all have had their say.
    let mut targets: BTreeMap<Target, Needs> =
        options.machine_target()?.map(|it| (it, Needs::guard())).into_iter().collect();
    for part in parts {
        let (part, needs) = part?;
        plan.absorb(part);
        for (target, needs) in needs {
            targets.entry(target).or_default().merge(needs);
        }
    }
    if !options.rules_only && !targets.values().any(|needs| needs.wants_guard) {
        bare::offer_guard(&projects, options, &mut targets, &mut plan)?;
    }
    let parts = parallel::map(targets, |(target, needs)| runtime::install(&target, needs, options));
    for part in parts {
        plan.absorb(part?);
    }
    for project in projects.iter().map(|assessed| &assessed.project) {
        plan.absorb(runtime::mend_settings(project, options)?);
    }
    plan.notes.tell_of_dead_gates(&findings, options);
    Ok(plan)
}

fn plan_project(
    assessed: &AssessedProject,
    misspelt: &harden::Misspelt,
    options: &Options,
) -> Result<(Plan, BTreeMap<Target, Needs>), Error> {
    let subject = Subject::new(assessed, options.baseline.as_ref());
    let bounds = options.bounds(&assessed.project);
    let edit = |document: &Document| edit_document(document, &subject, misspelt, &bounds, options);
    let parts = parallel::map(&subject.documents, |document| edit(document));
    let mut plan = Plan::default();
    plan.roots.push(paths::real(&assessed.project.absolute_root));
    for part in parts {
        plan.absorb(part?);
    }
    plan.notes.tell_of_others_files();
    if !options.runtime_only {
        plan.notes.tell_of_decrees(&subject);
    }
    plan.notes.tell_of_unreached_plugins(&subject, options);
    // Elsewhere, the name of a task would not say whose it is.
    if !options.rules_only && paths::absolute(Path::new(".")).starts_with(&assessed.project.absolute_root) {
        plan.notes.tasks = tasks::gated(&subject);
    }
    Ok((plan, runtime::needs(&subject, options)?))
}

fn edit_document(
    document: &Document,
    subject: &Subject,
    misspelt: &harden::Misspelt,
    bounds: &Bounds,
    options: &Options,
) -> Result<Plan, Error> {
    let mut plan = Plan::default();
    plan.notes.count(document, subject, options);
    let in_skill = options.scope == Some(Scope::Skill);
    let mut wants_prose = !options.runtime_only && prose::is_wanted(document, subject);
    let mut wants_keys = options.harden && harden::is_wanted(document, subject, misspelt);
    if (wants_prose || wants_keys) && subject.provenance(document) != Provenance::Own {
        plan.notes.not_its_own.insert(display_path(subject::head_of(&document.file)));
        (wants_prose, wants_keys) = (false, false);
    }
    let wants_hooks = in_skill && skill_hooks::is_wanted(document, subject, &mut plan.notes);
    if !(wants_prose || wants_keys || wants_hooks) {
        return Ok(plan);
    }
    let mut draft = Draft::open(&document.file.path)?;
    if draft.is_utf16() {
        plan.notes.about(&draft.path, "is saved as UTF-16, so it was left alone. Convert it to UTF-8.");
        return Ok(plan);
    }
    if !document.steps.iter().all(|step| draft.still_has(&step.place)) {
        return Err(draft.changed());
    }
    let is_generated = generated::says_so(draft.text(), document.frontmatter.body_start);
    if is_generated && (wants_prose || wants_keys) {
        let remark = "says that it is generated, so it is gated and gets no sentence. Add the rule to its source.";
        plan.notes.about(&draft.path, remark);
    }
    if wants_prose && !is_generated {
        prose::add(&mut draft, document, subject, &mut plan.notes);
    }
    if wants_keys && !is_generated {
        harden::apply(&mut draft, document, subject, misspelt, &mut plan.notes);
    }
    if wants_hooks {
        skill_hooks::install(&mut draft, document, subject, options)?;
    }
    plan.finish(draft, bounds)?;
    Ok(plan)
}

/// What gives a file its name: a skill's folder, or a command's own file. Absolute.
fn home_of(file: &AgentFile) -> &Path {
    if file.kind == FileKind::Skill { file.skill_dir() } else { &file.absolute }
}

impl Plan {
    fn finish(&mut self, draft: Draft, bounds: &Bounds) -> Result<(), Error> {
        self.changes.extend(draft.finish(bounds)?);
        Ok(())
    }

    fn absorb(&mut self, other: Self) {
        self.changes.extend(other.changes);
        self.roots.extend(other.roots);
        self.notes.absorb(other.notes);
    }
}
