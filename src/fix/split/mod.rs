//! Cuts a skill at its checkpoints into a part that prepares and user-only parts that execute.

mod grants;
mod hooks;
mod leftovers;
mod links;
mod mentions;
mod modes;
mod parts;
mod review;
mod units;
mod writer;

use std::fs;
use std::path::{Path, PathBuf};

use self::grants::Grants;
use self::parts::Parts;
use self::review::Part;
use self::writer::Writer;
use super::files::Draft;
use super::outline::Outline;
use super::subject::Subject;
use super::wording::Wording;
use super::{Error, Options, Plan, harden, home_of, runtime};
use crate::audit;
use crate::classify::command::{Context, Origin};
use crate::classify::document::Document;
use crate::claude::layout::FileKind;
use crate::claude::project::{Project, ProjectKind};
use crate::claude::safety;
use crate::discover::{self, AgentFile, manifest};
use crate::enforce::AssessedProject;
use crate::paths;
use crate::source::{Source, display_path};

/// A skill with a gate after every stage mostly checks its own work there.
const MOST_PARTS: usize = 4;

/// `skill` is a skill's folder, its file, a command's file, or a name such as `/deploy`.
/// `lines` are where the later parts start; with none, the checkpoints decide.
pub fn split(skill: &Path, lines: &[usize]) -> Result<Plan, Error> {
    let path = locate(skill)?;
    let options = Options { paths: vec![path.clone()], ..Options::default() };
    let mut projects = audit::audit(&options.request(), &|_| ())?.projects;
    let unfit = || Error::file(&path, "is no readable skill or command", "Name a SKILL.md or a file under commands/");
    let assessed = projects.iter_mut().find(|it| !it.files.is_empty()).ok_or_else(unfit)?;
    let original = assessed.files.iter().map(|it| &it.document.file).find(|it| it.kind.is_invocable());
    let original = Original::of(original.ok_or_else(unfit)?.clone())?;
    // A skill outside any project is taken for a project of its own, but its parts must stand beside it.
    if original.is_own_project(&assessed.project)? {
        assessed.project.absolute_root.pop();
        assessed.project.root = folder_above(&assessed.project.root);
    }

    let subject = Subject::new(assessed, None);
    let document = subject.documents.iter().find(|it| it.file.path == original.file.path).ok_or_else(unfit)?;
    let mut draft = Draft::open(&original.file.path)?;
    let Split { names, texts, signpost, withheld, doubt } =
        cut(&original, &draft, document, lines, subject.project, &|source| subject.classify(&document.file, source))?;

    let mut plan = Plan::default();
    plan.roots.push(paths::real(&subject.project.absolute_root));
    let bounds = options.bounds(subject.project);
    plan.notes.to_do.extend(doubt.map(|doubt| format!("Check the parts: {doubt}.")));
    let first = original.typed(&names[0]);
    if let Some(agent) = harden::preloader(document, &subject) {
        plan.notes.about(&agent, &format!("preloads this skill. Name `{first}` under its `skills` instead."));
    }
    if !withheld.is_empty() {
        plan.notes.to_do.push(format!(
            "Add narrower grants to /{first} if it needs them: its `allowed-tools` leaves out what covers a later step ({}).",
            withheld.join(", ")
        ));
    }
    for (name, text) in names.iter().zip(&texts) {
        let mut part = Draft::open(&original.sibling(name))?;
        if part.text.is_some() {
            return Err(Error::file(&part.path, "exists already", "Move or remove it"));
        }
        let text = mentions::rename(text, &original.full_name(), &original.name);
        let text = mentions::retitle(&text, &original.name, &original.typed(name));
        let text = mentions::rename(&text, &original.name, &first);
        let repoint = |folder| links::repoint(&text, folder, &subject.project.absolute_root);
        let text = original.folder_with_files().map(repoint).unwrap_or_else(|| text.clone());
        let text = hooks::repoint(&text, &original)?;
        // The notes speak of the parts, since the original will be gone.
        let source = Source::new(&part.path, text);
        let written = subject.classify(&AgentFile { path: source.path.clone(), ..document.file.clone() }, &source);
        if *name == names[0] {
            let first = Part { source: &source, document: &written };
            plan.notes.to_do.extend(leftovers::remarks(&first, &subject.guarded_context(&document.file)));
        }
        plan.notes.count(&written, &subject, &options);
        part.text = Some(source.text);
        plan.finish(part, &bounds)?;
    }
    let known = mentions::elsewhere(&[&original.name, &original.full_name()], &original.file, subject.project);
    let known = if known.is_empty() { String::new() } else { format!(", as at {}", known.join(", ")) };
    plan.notes
        .to_do
        .push(format!("Change any mention of /{} elsewhere to /{first}{known}.", original.typed(&original.name)));
    draft.text = original.folder_with_files().map(|_| signpost);
    plan.finish(draft, &bounds)?;
    // A user-only skill does not stop the model from running its commands, so they are gated as well.
    for (target, needs) in runtime::needs(&subject, &options)? {
        plan.absorb(runtime::install(&target, needs, &options)?);
    }
    Ok(plan)
}

/// Whether a trial shows that a skill can be split with no `--at`.
pub(super) fn is_possible(AssessedProject { project, policy, .. }: &AssessedProject, document: &Document) -> bool {
    let trial = || {
        let original = Original::of(document.file.clone())?;
        original.is_own_project(project)?;
        let classify = |source: &Source| audit::classify_source(&document.file, source, project, policy);
        cut(&original, &Draft::open(&document.file.path)?, document, &[], project, &classify)
    };
    trial().is_ok()
}

fn locate(skill: &Path) -> Result<PathBuf, Error> {
    if skill.is_file() {
        return Ok(skill.into());
    }
    let mut in_folder = fs::read_dir(skill).into_iter().flatten().flatten();
    if let Some(entry) = in_folder.find(|entry| FileKind::of_name(&entry.file_name()) == Some(FileKind::Skill)) {
        return Ok(entry.path());
    }
    let name = skill.strip_prefix("/").unwrap_or(skill);
    let files = discover::discover(&[], None)?.projects.into_iter().flat_map(|project| project.files);
    let named = files.filter(|file| file.kind.is_invocable() && home_of(file).file_stem() == Some(name.as_os_str()));
    match &named.map(|file| file.path.to_path_buf()).collect::<Vec<_>>()[..] {
        [only] => Ok(only.clone()),
        [] => Err(Error::file(skill, "is neither a skill's folder or file nor the name of one here", "Check the name")),
        several => {
            let paths: Vec<_> = several.iter().map(|path| display_path(path)).collect();
            Err(Error::file(skill, format!("could mean {}", paths.join(" or ")), "Give the path"))
        }
    }
}

struct Split {
    names: Vec<String>,
    texts: Vec<String>,
    /// What takes the original's place, if its folder stays.
    signpost: String,
    /// The grants that the first part goes without.
    withheld: Vec<String>,
    /// What would have been a refusal, had the user not chosen the cuts.
    doubt: Option<String>,
}

fn cut(
    original: &Original,
    draft: &Draft,
    document: &Document,
    lines: &[usize],
    project: &Project,
    classify: &dyn Fn(&Source) -> Document,
) -> Result<Split, Error> {
    draft.require_utf8()?;
    original.require_unlisted()?;
    hooks::repoint(draft.text(), original)?;
    let outline = Outline::parse(draft.text(), document.frontmatter.body_start);
    let parts = divide(draft, &outline, document, lines)?;
    let wording = &parts.wording.split;
    let writer = Writer {
        names: original.part_names(parts.count()),
        original,
        draft,
        outline: &outline,
        wording,
        grants: Grants::of(document),
    };
    let mut texts =
        (0..parts.count()).map(|index| writer.part(index, &parts.body(index))).collect::<Result<Vec<_>, _>>()?;
    let first = classify(&Source::new(&draft.path, texts[0].clone()));
    review::move_summary(&mut texts, &first, document);
    let sources: Vec<_> = texts.iter().map(|text| Source::new(&draft.path, text.clone())).collect();
    let documents: Vec<_> = sources.iter().map(classify).collect();
    let written: Vec<_> = sources.iter().zip(&documents).map(|(source, document)| Part { source, document }).collect();
    let context = Context::of_file(Origin::Document, &document.file, project, None);
    match review::doubt(&Part { source: &draft.source(), document }, &written, &context) {
        Some(doubt) if lines.is_empty() => Err(Error::file(
            &draft.path,
            format!("cannot be split safely: {doubt}"),
            "Change that, or name the cuts with --at",
        )),
        doubt => Ok(Split {
            signpost: writer.signpost()?,
            names: writer.names,
            texts,
            withheld: writer.grants.withheld,
            doubt,
        }),
    }
}

fn divide<'a>(
    draft: &Draft,
    outline: &'a Outline,
    document: &'a Document,
    lines: &[usize],
) -> Result<Parts<'a>, Error> {
    if !document.steps.iter().all(|step| draft.still_has(&step.place)) {
        return Err(draft.changed());
    }
    let source = draft.source();
    let offsets: Vec<_> = lines.iter().map(|&line| source.line_span(line).start).collect();
    let body = outline.body_start..source.text.len();
    if let Some(stray) = offsets.iter().position(|offset| !body.contains(offset)) {
        return Err(Error::line(&draft.path, lines[stray], "is not a line of the skill's body", "Correct --at"));
    }
    let parts = Parts::new(outline, document, Wording::of(outline), &offsets);
    if parts.count() == 1 {
        let problem = "has no destructive step to cut at, and no sign-off between two stages of work";
        Err(Error::file(&draft.path, problem, "Name a line to cut before with --at"))
    } else if let Some([one, other]) = parts.crossed_modes().filter(|_| lines.is_empty()) {
        let problem =
            format!("seems to have separate procedures, \"{one}\" and \"{other}\", which a split would chain into one");
        Err(Error::file(&draft.path, problem, "Give each a skill of its own, or name the cuts with --at"))
    } else if !parts.has_preparation(!lines.is_empty()) {
        let step = parts.first_step().filter(|_| lines.is_empty());
        let limit =
            step.map_or("its first cut".into(), |step| format!("its first stop or its step at line {}", step.line()));
        let problem = format!("has nothing to prepare before {limit} (`fix --harden` makes a whole skill user-only)");
        Err(Error::file(&draft.path, problem, "Name a later line with --at"))
    } else if let Some(offset) = parts.loose_cut().filter(|_| lines.is_empty()) {
        let problem = "is where a part would start, but nothing says that it follows from the work above it";
        Err(Error::line(&draft.path, source.line_of(offset), problem, "Number the steps, or name the cuts with --at"))
    } else if let Some(gate) = parts.gate_on_an_item().filter(|_| lines.is_empty()) {
        let problem = "puts a gate on its own item's work, which a cut after the item would leave before the go-ahead";
        Err(Error::line(
            &draft.path,
            gate.line(),
            problem,
            "Give the gate an item of its own, or name the cuts with --at",
        ))
    } else if parts.count() > MOST_PARTS && lines.is_empty() {
        let problem = format!("would become {} skills, one for each of its gates", parts.count());
        Err(Error::file(&draft.path, problem, "Name the cuts that need a person with --at"))
    } else {
        Ok(parts)
    }
}

struct Original {
    file: AgentFile,
    name: String,
    /// The plugin that it ships with.
    plugin: Option<String>,
}

impl Original {
    fn of(file: AgentFile) -> Result<Self, Error> {
        if home_of(&file).is_symlink() || file.absolute.is_symlink() {
            return Err(Error::file(&file.path, "is reached through a link", "Name the skill where it really lies"));
        }
        let home = home_of(&file);
        let name = if file.kind == FileKind::Skill { home.file_name() } else { home.file_stem() };
        let plugin = manifest::plugins_of(&file.absolute).find_map(|plugin| plugin.name().map(String::from));
        Ok(Self { name: name.unwrap_or_default().to_string_lossy().into(), plugin, file })
    }

    /// With its plugin and its subfolders, as in `shop:ops:deploy`.
    fn full_name(&self) -> String {
        Vec::from_iter(self.plugin.clone().into_iter().chain(safety::name_of(&self.file))).join(":")
    }

    /// What the user types to start it or one of its parts. Only a skill answers to its short name.
    fn typed(&self, name: &str) -> String {
        let full_name = self.full_name();
        let prefix = full_name.strip_suffix(&self.name).filter(|_| self.file.kind == FileKind::Command);
        [prefix.unwrap_or_default(), name].concat()
    }

    fn require_unlisted(&self) -> Result<(), Error> {
        let path = &self.file.absolute;
        let Some(plugin) = manifest::plugins_of(path).find(|plugin| plugin.lists(path)) else { return Ok(()) };
        let manifest = paths::Anchor::repository_of(std::slice::from_ref(&plugin.manifest)).relative(&plugin.manifest);
        let problem = format!("is listed by its own path in {manifest}, which would not name its parts");
        Err(Error::file(&self.file.path, problem, "List the folder above it there instead"))
    }

    fn is_own_project(&self, project: &Project) -> Result<bool, Error> {
        let is_root = project.absolute_root == home_of(&self.file);
        if is_root && (project.kind != ProjectKind::Folder || project.absolute_root.join(".git").exists()) {
            let problem = "is at the top of its project, so its parts have no place beside it";
            return Err(Error::file(&self.file.path, problem, "Move it into a folder under skills/"));
        }
        Ok(is_root)
    }

    fn part_names(&self, count: usize) -> Vec<String> {
        let name = &self.name;
        let execute = |part| if count == 2 { format!("{name}-execute") } else { format!("{name}-execute-{part}") };
        [format!("{name}-prepare")].into_iter().chain((1..count).map(execute)).collect()
    }

    fn sibling(&self, name: &str) -> PathBuf {
        match self.file.kind {
            FileKind::Skill => folder_above(&folder_above(&self.file.path)).join(name).join("SKILL.md"),
            _ => self.file.path.with_file_name(format!("{name}.md")),
        }
    }

    /// The skill's folder, if it holds scripts or references. They stay, since settings and other files may name them.
    fn folder_with_files(&self) -> Option<&Path> {
        Some(home_of(&self.file)).filter(|home| fs::read_dir(home).is_ok_and(|entries| entries.count() > 1))
    }
}

fn folder_above(path: &Path) -> PathBuf {
    path.file_name().and(path.parent()).map_or_else(|| path.join(".."), PathBuf::from)
}
