//! Runs the stages of a scan in order.

use std::path::PathBuf;

use rayon::iter::Either;
use rayon::prelude::*;

use crate::checks::{self, Finding};
use crate::classify::command::{Context, Origin};
use crate::classify::document::{self, Document};
use crate::claude::config::Config;
use crate::claude::layout::{self, Machine};
use crate::discover::{self, AgentFile, MissingPath, Project, ProjectKind, Workspace};
use crate::enforce::{self, AssessedProject};
use crate::policy::Policy;
use crate::source::{Source, Unreadable};
use crate::triage::exclude::Excludes;
use crate::triage::{self, Omitted};

#[derive(Debug, Default)]
pub struct Request {
    pub paths: Vec<PathBuf>,
    /// Add personal skills, and let user, managed and local settings count.
    pub user: bool,
}

#[derive(Debug, Default)]
pub struct Audit {
    pub projects: Vec<AssessedProject>,
    /// One for each occurrence, the most harmful first, after excludes, waivers and severities.
    pub findings: Vec<Finding>,
    pub omitted: Omitted,
}

/// `progress` is told the total number of files each time one is done.
pub fn audit(request: &Request, progress: &(dyn Fn(usize) + Sync)) -> Result<Audit, MissingPath> {
    let machine = Machine::current();
    let machine_for = |project: &Project| (request.user || project.kind == ProjectKind::Personal).then_some(&machine);
    let Workspace { projects, mut skipped } = discover::discover(&request.paths, request.user.then_some(&machine))?;
    let mut projects: Vec<_> =
        projects.into_par_iter().map(|project| (Policy::load(&project.root, machine_for(&project)), project)).collect();

    let excludes = Excludes::gather(
        projects.iter().map(|(policy, project)| (&*project.root, policy)),
        skipped.iter().map(|entry| &*entry.place.path),
    );
    let file_count = |projects: &[(Policy, Project)]| projects.iter().map(|(_, project)| project.files.len()).sum();
    let discovered: usize = file_count(&projects);
    skipped.retain(|entry| !excludes.covers(&entry.place.path));
    projects.retain_mut(|(_, project)| {
        project.files.retain(|file| !excludes.covers(&file.path));
        !excludes.covers(&project.root)
    });
    let total = file_count(&projects);

    let assessed: Vec<_> = projects
        .into_par_iter()
        .map(|(policy, project)| {
            let config = Config::load(&project, machine_for(&project));
            let (project, mut findings) = audit_project(project, policy, config, &|| progress(total));
            findings.retain(|finding| !excludes.covers(&finding.primary.place.path));
            let unaudited = findings.iter().filter(|finding| finding.check.id == checks::unreadable::CHECK.id).count();
            let waived = triage::tune(&project, &mut findings);
            (project, findings, unaudited, waived)
        })
        .collect();

    let mut audit = Audit {
        projects: Vec::with_capacity(assessed.len()),
        findings: skipped.iter().map(checks::unreadable::finding).collect(),
        omitted: Omitted { excluded_files: discovered - total, unaudited: skipped.len(), ..Omitted::default() },
    };
    for (project, findings, unaudited, waived) in assessed {
        audit.projects.push(project);
        audit.findings.extend(findings);
        audit.omitted.unaudited += unaudited;
        audit.omitted.waived += waived;
    }
    triage::sort(&mut audit.findings);
    Ok(audit)
}

fn audit_project(
    project: Project,
    policy: Policy,
    config: Config,
    done: &(dyn Fn() + Sync),
) -> (AssessedProject, Vec<Finding>) {
    let classified = project.files.par_iter().map(|file| classify_file(file, &project, &policy));
    let (unreadable, mut documents): (Vec<_>, Vec<_>) = classified.inspect(|_| done()).partition_map(Either::from);
    let has_steps = documents.iter().any(|document| !document.steps.is_empty());
    let unlisted = project.unlisted_instructions.iter().filter(|_| has_steps);
    let unlisted: Vec<_> = unlisted.filter_map(|file| classify_file(file, &project, &policy).ok()).collect();
    document::apply_project_rules(&mut documents, &unlisted);
    let assessed = enforce::assess(project, policy, config, documents);
    let mut findings = checks::run(&assessed);
    findings.extend(unreadable.iter().map(checks::unreadable::finding));
    (assessed, findings)
}

fn classify_file(file: &AgentFile, project: &Project, policy: &Policy) -> Result<Document, Unreadable> {
    let source = Source::read(&file.path).map_err(|error| Unreadable::file(&file.path, error))?;
    Ok(classify_source(file, &source, project, policy))
}

/// Classifies one file's text within its project.
pub fn classify_source(file: &AgentFile, source: &Source, project: &Project, policy: &Policy) -> Document {
    let home = layout::home();
    let context = Context {
        home: home.as_deref(),
        skill_dir: Some(file.skill_dir()),
        plugin_root: file.in_plugin.then_some(&project.absolute_root),
        custom: &policy.custom,
        ..Context::new(Origin::Document, &project.absolute_root)
    };
    document::classify(file, source, &context)
}
