//! `--undo`: takes out what `fix` added, going by the files alone.

use std::collections::HashSet;

use super::files::{Bounds, Draft};
use super::outline::Outline;
use super::prose::lines;
use super::target::Target;
use super::{COMMENT, Error, Options, Plan, gates, header, settings, skill_hooks};
use crate::classify::document::MARKER;
use crate::claude::layout::Scope;
use crate::discover::{self, AgentFile, Project};
use crate::parallel;
use crate::parse::frontmatter;
use crate::paths;

pub fn undo(options: &Options) -> Result<Plan, Error> {
    let mut plan = Plan::default();
    let mut targets = Vec::from_iter(options.machine_target()?);
    for project in discover::discover(&options.paths, None)?.projects {
        plan.roots.push(paths::real(&project.absolute_root));
        let bounds = options.bounds(&project);
        let parts = parallel::map(&project.files, |file| undo_document(file, &bounds, options));
        for part in parts {
            plan.absorb(part?);
        }
        if !options.runtime_only && has_other_fixed_files(&project, options)? {
            plan.notes
                .about(&project.absolute_root, "keeps its gate for its other skills. Name that folder to undo all.");
            continue;
        }
        match options.scope {
            None => targets.extend(options.own_targets(&project)),
            Some(scope) => targets.extend(options.target(scope, &project).ok()),
        }
    }
    for target in targets {
        undo_target(&target, &mut plan)?;
    }
    Ok(plan)
}

/// Undoing one skill must not take the gate from those that the arguments leave out.
fn has_other_fixed_files(project: &Project, options: &Options) -> Result<bool, Error> {
    if options.paths.is_empty()
        || options.paths.iter().any(|path| project.absolute_root.starts_with(paths::absolute(path)))
    {
        return Ok(false);
    }
    let named: HashSet<_> = project.files.iter().map(|file| &file.absolute).collect();
    let whole = discover::discover(std::slice::from_ref(&project.absolute_root), None)?.projects;
    let own = whole.iter().filter(|other| other.absolute_root == project.absolute_root).flat_map(|it| &it.files);
    let mut others = own.filter(|file| !named.contains(&file.absolute));
    Ok(others.any(|file| Draft::open(&file.path).is_ok_and(|draft| has_marks(&draft))))
}

fn has_marks(draft: &Draft) -> bool {
    draft.text().contains(COMMENT) || draft.text().contains(MARKER)
}

fn undo_document(file: &AgentFile, bounds: &Bounds, options: &Options) -> Result<Plan, Error> {
    let mut plan = Plan::default();
    let mut draft = match Draft::open(&file.path) {
        Ok(draft) if has_marks(&draft) => draft,
        Ok(_) => return Ok(plan),
        Err(_) => {
            plan.notes.about(&file.path, "cannot be read, so it was left alone.");
            return Ok(plan);
        }
    };
    if !options.runtime_only {
        let body_start = frontmatter::body_start(draft.text());
        let text = lines::remove(&Outline::parse(draft.text(), body_start));
        draft.text = Some(header::without(&text, |entry| !skill_hooks::is_entry(entry)));
    }
    if options.scope.is_none_or(|scope| scope == Scope::Skill) {
        draft.text = Some(header::without(draft.text(), skill_hooks::is_entry));
    }
    plan.finish(draft, bounds)?;
    Ok(plan)
}

fn undo_target(target: &Target, plan: &mut Plan) -> Result<(), Error> {
    let mut policy = Draft::open(&target.policy)?;
    gates::uninstall(&mut policy);
    if let Some(path) = &target.settings {
        let mut draft = Draft::open(path)?;
        settings::uninstall(&mut draft, target.scope)?;
        policy.keep_folder = draft.keep_folder;
        plan.finish(draft, &target.bounds)?;
    }
    plan.finish(policy, &target.bounds)
}
