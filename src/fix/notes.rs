//! What a plan leaves for its user to know or to do.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::subject::Subject;
use super::{Options, prose};
use crate::checks::{self, Finding, Severity, shorten};
use crate::classify::document::{Document, Form, Step};
use crate::claude::layout::{self, Scope};
use crate::discover::provenance::Provenance;
use crate::source::display_path;
use crate::text::more_like_it;

/// Findings that an edit of ours does not settle, and that bear on whether a gate holds.
const LEFT_TO_THE_USER: [&str; 8] = [
    "hooks-disabled",
    "settings-dropped",
    "unreadable",
    "hook-fails-open",
    "writable-approval",
    "lost-frontmatter",
    "dead-matcher",
    "late-hook",
];

#[derive(Debug, Default)]
pub struct Notes {
    pub files: usize,
    pub steps: usize,
    /// The calls that are gated though they may be no steps, as `path:line`.
    pub doubtful: BTreeSet<String>,
    /// The orders in words that no gate can be tied to, as `path:line`, each with the policy file that rules it.
    pub unbound: Vec<(String, PathBuf)>,
    /// The MCP tools that are named without their server, as `path:line`.
    pub serverless: BTreeSet<String>,
    /// The user-only files whose start is their steps' go-ahead, which the guard cannot see.
    pub started_by_user: BTreeSet<String>,
    /// The vendored and archived files that would otherwise have been edited.
    pub(super) not_its_own: BTreeSet<String>,
    /// The calls of a project's own tasks that the guard will stop.
    pub tasks: Vec<String>,
    /// The scopes that hold a gate.
    pub scopes: BTreeSet<Scope>,
    /// Where there is neither a step nor a guard, the scope that would hold one.
    pub scope_for_guard: Option<Scope>,
    /// The policy files of the scopes that hold a gate.
    pub policies: BTreeSet<PathBuf>,
    /// The project settings that lie below their repository's root.
    pub nested: BTreeSet<PathBuf>,
    /// What was mended in each file. Undo leaves it so.
    pub mends: BTreeSet<(PathBuf, &'static str)>,
    /// The most pressing first.
    pub to_do: Vec<String>,
}

impl Notes {
    pub(super) fn count(&mut self, document: &Document, subject: &Subject, options: &Options) {
        self.files += 1;
        for step in subject.steps(document) {
            self.steps += 1;
            if let Some(withheld) = subject.withheld_for(document, step).filter(|_| !options.rules_only) {
                self.to_do.push(format!("{} is not gated: {}", step.place, withheld.advice()));
                continue;
            }
            let stays_open = !options.rules_only && subject.stays_open(document, step);
            if !stays_open && (step.doubtful || subject.entries.has_made(document, step)) {
                self.doubtful.extend(step.call.is_some().then(|| step.place.to_string()));
                continue;
            }
            if step.inline && !stays_open && !options.rules_only {
                let advice = "is inline shell, which cannot prompt, so the guard refuses it. Drop the `!` to be asked.";
                self.to_do.push(format!("{} {advice}", step.place));
            }
            // A push has one usual command, which the guard knows.
            let is_push = step.effect.operation.starts_with("git.push");
            if subject.is_approved_by_start(document, step) {
                self.started_by_user.insert(display_path(&document.file.path));
            }
            if step.call.is_none() && step.form == Form::Mcp {
                self.serverless.insert(step.place.to_string());
            } else if step.call.is_none() && !is_push {
                let target = options.target(options.scope_of(&document.file, subject.project), subject.project);
                self.unbound.extend(target.ok().map(|target| (step.place.to_string(), target.policy)));
            } else if stays_open {
                let remark = format!(
                    "{}: the guard passes this call as it is written, and no policy entry would stop it alone. \
                     Write the call out in full, or add a `[[gate]]` whose `command` names it.",
                    step.place
                );
                self.to_do.extend(Some(remark).filter(|remark| self.to_do.last() != Some(remark)));
            }
        }
    }

    pub(super) fn about(&mut self, path: &Path, remark: &str) {
        self.to_do.push(format!("{} {remark}", display_path(path)));
    }

    pub(super) fn mended(&mut self, path: &Path, what: &'static str) {
        self.mends.insert((path.into(), what));
    }

    pub(super) fn tell_of_others_files(&mut self) {
        let Some(first) = self.not_its_own.first() else { return };
        let more = more_like_it(self.not_its_own.len());
        self.to_do
            .push(format!("{first}{more} looks vendored or archived, so it is gated and its text is left alone."));
    }

    pub(super) fn tell_of_decrees(&mut self, subject: &Subject) {
        let is_own = |it: &&Cow<Document>| !it.steps.is_empty() && subject.provenance(it) == Provenance::Own;
        let own: Vec<_> = subject.documents.iter().filter(is_own).collect();
        let overruled = own.iter().flat_map(|document| prose::overruled(document, subject));
        let bans = own.iter().flat_map(|document| prose::bans(document, subject));
        let decrees =
            overruled.map(|it| (it, "tell the agent to go ahead")).chain(bans.map(|it| (it, "ban a step outright")));
        let mut steps = BTreeMap::<_, Vec<_>>::new();
        for ((line, step), sense) in decrees {
            let text = shorten(&line.excerpt.replace("**", ""));
            steps.entry(format!("{line} (\"{text}\") may {sense}")).or_default().push(step);
        }
        let remark = |(decree, steps): (String, Vec<&Step>)| {
            let (first, more) =
                (checks::step_name(steps[0]), more_like_it(steps.chunk_by(|a, b| a.place == b.place).count()));
            format!("{decree}, so no sentence was added for {first}{more}. The gate still asks.")
        };
        self.to_do.extend(steps.into_iter().map(remark));
    }

    /// A marketplace may list a folder that has no manifest, and whose files therefore count as the project's own.
    pub(super) fn tell_of_unreached_plugins(&mut self, subject: &Subject, options: &Options) {
        let project = subject.project;
        let marketplace = project.root.join(layout::MARKETPLACE);
        let config = project.absolute_root.join(layout::CONFIG_DIR);
        let is_unreached = |document: &Document| {
            let file = &document.file;
            options.scope_of(file, project) == Scope::Project
                && !(file.in_plugin || file.kind.is_standing() || file.absolute.starts_with(&config))
                && subject.steps(document).next().is_some()
        };
        if subject.documents.iter().any(|document| is_unreached(document)) && marketplace.exists() {
            let remark = format!(
                "may ship steps that only this checkout's settings guard, so those who install them get no hook. \
                 Give each plugin's folder a {} with its name, and run `fix` again.",
                layout::PLUGIN_MANIFEST
            );
            self.about(&marketplace, &remark);
        }
    }

    pub(super) fn tell_of_dead_gates(&mut self, findings: &[Finding], options: &Options) {
        let is_mended = |finding: &Finding| match finding.check.id {
            "settings-dropped" => {
                finding.edit.is_some() && self.mends.iter().any(|(path, _)| *path == *finding.primary.place.path)
            }
            "lost-frontmatter" => finding.edit.is_some() && options.harden,
            _ => false,
        };
        let of_check = |id| findings.iter().filter(move |it| it.check.id == id && it.severity > Severity::Note);
        let left = LEFT_TO_THE_USER.into_iter().flat_map(of_check).filter(|finding| !is_mended(finding));
        let left: Vec<_> = left.collect();
        let describe = |alike: &[&Finding]| {
            let Finding { primary, message, help, .. } = alike[0];
            format!("{}{}: {message}. {help}", primary.place, more_like_it(alike.len()))
        };
        let is_alike = |a: &&Finding, b: &&Finding| a.check.id == b.check.id && a.primary.text == b.primary.text;
        let told: Vec<_> = left.chunk_by(is_alike).map(describe).collect();
        self.to_do.splice(0..0, told);
    }

    pub(super) fn absorb(&mut self, other: Self) {
        self.files += other.files;
        self.steps += other.steps;
        self.doubtful.extend(other.doubtful);
        self.unbound.extend(other.unbound);
        self.serverless.extend(other.serverless);
        self.started_by_user.extend(other.started_by_user);
        self.not_its_own.extend(other.not_its_own);
        self.tasks.extend(other.tasks);
        self.scopes.extend(other.scopes);
        self.policies.extend(other.policies);
        self.nested.extend(other.nested);
        self.mends.extend(other.mends);
        self.to_do.extend(other.to_do);
    }
}
