//! Which policy entries a project gets. Each is tried on all its files first, so that none stops other work.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use super::subject::{Subject, head_of};
use super::{gates, home_of, names, runners};
use crate::classify::command::{Basis, CustomOperation};
use crate::classify::document::{Document, Evidence, Step};
use crate::claude::layout::FileKind;
use crate::parallel;
use crate::policy::Target;
use crate::source::{Place, display_path};

/// Every call is held against every entry, here and in the guard.
const MOST_COMMANDS: usize = 500;

#[derive(Default)]
pub struct Entries {
    /// Those that each document needs, with their reasons.
    pub wanted: Vec<BTreeMap<Target, String>>,
    /// The steps that get none, by file and text, each with why.
    withheld: HashMap<(PathBuf, String), Withheld>,
    /// The positions of each file's steps that are steps, or sure ones, only because an entry of ours names them.
    made: HashMap<PathBuf, Vec<usize>>,
}

/// The entry that a step goes without.
pub struct Withheld {
    command: String,
    why: Why,
}

enum Why {
    /// This place gives the same call as other work.
    OtherWork(Place),
    /// The step itself may be such work.
    Everyday,
    TooMany,
}

impl Withheld {
    /// Why there is no gate, and what to do about it.
    pub fn advice(&self) -> String {
        let entry = format!("add a `[[gate]]` with `command = \"{}\"` to the policy", self.command);
        match &self.why {
            Why::OtherWork(other_work) => format!(
                "{other_work} makes the same call as other work, and a gate cannot tell them apart. Move the step into \
                 a script of its own and run `fix` again or, to be asked at both, {entry}."
            ),
            Why::Everyday => format!("it may be everyday work, which a gate would stop too. If it is not, {entry}."),
            Why::TooMany => format!(
                "the project would need over {MOST_COMMANDS} entries, which would slow every call. Write a few wider \
                 ones and run `fix` again, or {entry}."
            ),
        }
    }
}

/// A step that the guard would not know, and the entries that could name it, the widest first.
struct Need<'a> {
    position: usize,
    document: &'a Document,
    step: &'a Step,
    choices: Vec<Target>,
}

impl Need<'_> {
    /// Its widest entry, unless that names a tool.
    fn command(&self) -> Option<&str> {
        if let Some(Target::Command(command)) = self.choices.first() { Some(command) } else { None }
    }
}

/// A call that is no step, and that an entry would stop.
struct Catch {
    position: usize,
    place: Place,
    is_direct: bool,
    /// It is given as a command to run, and not merely named or shown on a reference page.
    is_ordered: bool,
}

impl Entries {
    /// `plain` are the subject's documents as they read with no entry of ours.
    pub fn choose(subject: &Subject, plain: &[&Document]) -> Self {
        let mut needs = needs(subject);
        let mut entries = Self { wanted: vec![BTreeMap::new(); plain.len()], ..Self::default() };
        entries.withhold_if_too_many(&mut needs);
        let catches = try_out(&needs, subject, plain);
        let mut skills = HashMap::<_, Vec<_>>::new();
        for need in &needs {
            for choice in &need.choices {
                skills.entry(choice).or_default().push(head_of(&need.document.file));
            }
        }
        for Need { position, document, step, choices } in &needs {
            let caught = |choice: &Target| catches.get(choice).map_or(&[][..], Vec::as_slice);
            // A script that was read does its harm wherever it is called, and a skill may repeat its own step.
            let other_work = |choice: &Target| {
                let is_repeat =
                    |it: &Catch| it.is_direct && skills[choice].contains(&head_of(&plain[it.position].file));
                caught(choice).iter().find(|it| step.evidence() != Evidence::Read && it.is_ordered && !is_repeat(it))
            };
            let fitting = choices.iter().filter(|it| other_work(it).is_none()).min_by_key(|it| caught(it).len());
            let Some(choice) = fitting.or(choices.last()) else { continue };
            let other_work = other_work(choice).map(|it| it.place.clone());
            // Nothing in the call shows harm, and the text around it leaves that in doubt.
            let is_in_doubt = step.doubtful && is_by_its_text(step);
            let is_ordinary = |command| other_work.is_some() || (is_in_doubt && runners::is_everyday(command));
            match choice {
                Target::Command(command) if is_ordinary(command) && runners::is_general_purpose(command) => {
                    let why = other_work.map_or(Why::Everyday, Why::OtherWork);
                    entries.withheld.insert(key(step), Withheld { command: command.clone(), why });
                }
                _ => {
                    entries.wanted[*position].entry(choice.clone()).or_insert_with(|| reason(document, step, subject));
                }
            }
        }
        entries
    }

    /// All or none, or each further run would add some more.
    fn withhold_if_too_many(&mut self, needs: &mut Vec<Need>) {
        if needs.iter().filter_map(Need::command).collect::<HashSet<_>>().len() <= MOST_COMMANDS {
            return;
        }
        let withheld = |it: &Need| Some((key(it.step), Withheld { command: it.command()?.into(), why: Why::TooMany }));
        self.withheld.extend(needs.iter().filter_map(withheld));
        needs.retain(|need| need.command().is_none());
    }

    pub fn note_made_steps(&mut self, document: &Document, plain: &Document) {
        let was_sure = |step: &Step| at_the_place_of(step, plain).any(|it| !it.doubtful);
        let made = document.steps.iter().filter(|step| step.effect.basis == Basis::Policy && !was_sure(step));
        let made = made.filter_map(|step| document.steps.element_offset(step));
        self.made.insert(document.file.path.to_path_buf(), made.collect());
    }

    /// Sentences of ours move a file's steps, but keep their number and order.
    pub fn has_made(&self, document: &Document, step: &Step) -> bool {
        let made = self.made.get(&*document.file.path);
        made.zip(document.steps.element_offset(step)).is_some_and(|(made, position)| made.contains(&position))
    }

    pub fn withheld_for(&self, step: &Step) -> Option<&Withheld> {
        self.withheld.get(&key(step))
    }
}

pub fn operation(target: &Target) -> CustomOperation {
    match target {
        Target::Command(words) => CustomOperation::Command(words.clone()),
        Target::Tool(name) | Target::Operation(name) => CustomOperation::Tool(name.clone()),
    }
}

fn key(step: &Step) -> (PathBuf, String) {
    (step.place.path.to_path_buf(), step.place.excerpt.to_string())
}

fn needs<'a>(subject: &'a Subject) -> Vec<Need<'a>> {
    let of_document = |(position, document): (usize, &'a Document)| {
        let context = subject.context(&document.file);
        let needs = subject.steps(document).map(|step| Need {
            position,
            document,
            step,
            choices: names::gates(step, &context),
        });
        needs.filter(|need| !need.choices.is_empty()).collect::<Vec<_>>()
    };
    let documents: Vec<_> = subject.documents.iter().map(|it| &**it).enumerate().collect();
    parallel::map(documents, of_document).into_iter().flatten().collect()
}

/// Reads the project with every choice in its policy at once. A tool's name is exact, and needs no trial.
fn try_out<'a>(needs: &'a [Need], subject: &Subject, plain: &[&Document]) -> HashMap<&'a Target, Vec<Catch>> {
    let mut choices: Vec<_> =
        needs.iter().flat_map(|it| &it.choices).filter(|it| matches!(it, Target::Command(_))).collect();
    choices.sort();
    choices.dedup();
    let mut catches = HashMap::<_, Vec<_>>::new();
    if choices.is_empty() {
        return catches;
    }
    let documents = subject.read_with(choices.iter().copied().map(operation).collect());
    for (position, document) in documents.iter().enumerate() {
        for step in made_steps(document, plain[position]) {
            for &entry in &step.effect.custom {
                let is_direct = step.effect.chain.is_empty();
                let is_ordered = (step.fenced || !step.in_passing) && document.file.kind != FileKind::Reference;
                let catch = Catch { position, place: step.place.clone(), is_direct, is_ordered };
                catches.entry(choices[entry]).or_default().push(catch);
            }
        }
    }
    catches
}

fn made_steps<'a>(document: &'a Document, plain: &'a Document) -> impl Iterator<Item = &'a Step> {
    let was_one = |step: &Step| at_the_place_of(step, plain).next().is_some();
    document.steps.iter().filter(move |step| step.effect.basis == Basis::Policy && !was_one(step))
}

fn at_the_place_of<'a>(step: &'a Step, plain: &'a Document) -> impl Iterator<Item = &'a Step> {
    let span = &step.place.span;
    plain.steps.iter().filter(|it| it.place.span.start < span.end && span.start < it.place.span.end)
}

/// Whether only the text around a call makes it a step.
pub fn is_by_its_text(step: &Step) -> bool {
    step.call.is_some() && step.effect.basis == Basis::Text && step.effect.chain.is_empty()
}

fn reason(document: &Document, step: &Step, subject: &Subject) -> String {
    let file = &subject.head(document).unwrap_or(document).file;
    let home = home_of(file);
    let name = if home == file.absolute { home.file_stem() } else { home.file_name() };
    let owner = match name.filter(|_| file.kind.is_invocable()) {
        Some(name) => format!("/{}", name.to_string_lossy()),
        None => display_path(file.absolute.strip_prefix(&subject.project.absolute_root).unwrap_or(&file.path)),
    };
    // The entry stops calls in which the guard has not found the deed.
    let hedge = if step.evidence() == Evidence::Read { ", on some calls" } else { "" };
    format!("{}{owner}{hedge}. {}", gates::REASON_OPENING, step.effect.why)
}
