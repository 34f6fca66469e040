//! Runs the stages of a scan in order.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::checks::{self, Finding};
use crate::classify::command::{Context, Origin};
use crate::classify::document::{self, Document};
use crate::claude::config::Config;
use crate::claude::layout::{self, Machine};
use crate::discover::{self, AgentFile, MissingPath, Project, ProjectKind};
use crate::enforce::{self, AssessedProject};
use crate::policy::Policy;
use crate::source::{Source, Unreadable};

#[derive(Debug, Default)]
pub struct Request {
    pub paths: Vec<PathBuf>,
    /// Add personal skills, and let user, managed and local settings count.
    pub user: bool,
}

#[derive(Debug)]
pub struct Audit {
    pub projects: Vec<AssessedProject>,
    pub findings: Vec<Finding>,
}

/// `progress` is told the total number of files each time one is done.
pub fn audit(request: &Request, progress: &(dyn Fn(usize) + Sync)) -> Result<Audit, MissingPath> {
    let machine = Machine::current();
    let workspace = discover::discover(&request.paths, request.user.then_some(&machine))?;
    let total = workspace.projects.iter().map(|project| project.files.len()).sum();
    let (projects, findings): (Vec<_>, Vec<_>) = workspace
        .projects
        .into_par_iter()
        .map(|project| {
            let personal = request.user || project.kind == ProjectKind::Personal;
            audit_project(project, personal.then_some(&machine), &|| progress(total))
        })
        .unzip();
    let skipped = workspace.skipped.iter().map(checks::unreadable::finding);
    Ok(Audit { projects, findings: findings.into_iter().flatten().chain(skipped).collect() })
}

fn audit_project(
    project: Project,
    machine: Option<&Machine>,
    done: &(dyn Fn() + Sync),
) -> (AssessedProject, Vec<Finding>) {
    let policy = Policy::load(&project.root, machine);
    let config = Config::load(&project, machine);
    let (mut documents, unreadable): (Vec<_>, Vec<_>) =
        project.files.par_iter().map(|file| classify_file(file, &project, &policy)).inspect(|_| done()).partition_map(
            |read| match read {
                Ok(document) => rayon::iter::Either::Left(document),
                Err(unreadable) => rayon::iter::Either::Right(unreadable),
            },
        );
    document::apply_project_rules(&mut documents);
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
    let skill = file.skill.as_ref().unwrap_or(&file.path);
    let skill_dir =
        skill.parent().map(|dir| project.absolute_root.join(dir.strip_prefix(&project.root).unwrap_or(Path::new(""))));
    let home = layout::home();
    let context = Context {
        home: home.as_deref(),
        skill_dir: skill_dir.as_deref(),
        plugin_root: file.in_plugin.then_some(&project.absolute_root),
        custom: &policy.custom,
        ..Context::new(Origin::Document, &project.absolute_root)
    };
    document::classify(file, source, &context)
}
