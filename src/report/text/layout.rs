//! Which of a finding's places are quoted, and which are only named.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Look;
use crate::checks::{self, Label, Severity};
use crate::source::{Place, display_path};
use crate::triage::Problem;

/// How many places one finding labels. Repeats beyond them are listed by line.
const LABELS: usize = 6;

/// A label, with what is said at it.
type Said<'a> = (&'a Label, &'a str);

pub struct Layout<'a> {
    pub problem: &'a Problem,
    /// The labels of each file, the finding's own first.
    pub snippets: Vec<Vec<Said<'a>>>,
    /// Places in other files, such as a hook or a rule, that an earlier finding has shown.
    pub quoted_above: Vec<Said<'a>>,
    /// Its steps, where their main findings show them.
    pub steps: Vec<&'a Place>,
    /// Further lines of the finding's own file.
    pub lines: BTreeSet<usize>,
    /// Where its cause has the same result in other files.
    pub elsewhere: Vec<&'a Place>,
    /// The same finding in copies of its file.
    pub copies: Vec<&'a Place>,
    /// Empty for a close call, where an earlier one has had the same.
    pub help: &'a str,
}

/// What the report has shown so far, and need not show again.
pub struct Shown<'a> {
    /// Those that have a main finding anywhere in the report.
    steps: HashSet<&'a Place>,
    /// In other files than their finding's.
    places: HashSet<&'a Place>,
    helps: HashSet<&'a str>,
}

impl<'a> Shown<'a> {
    pub fn new(groups: &[Vec<&'a Problem>]) -> Self {
        let main = groups.iter().flatten().copied().filter(|it| checks::is_main(it.first.check.id));
        let steps = main.flat_map(Problem::occurrences).map(|it| &it.primary.place).collect();
        Self { steps, places: HashSet::new(), helps: HashSet::new() }
    }
}

/// What the findings of one group share, beside their check and severity.
#[derive(PartialEq, Eq, Hash)]
enum Bond<'a> {
    Cause(Option<&'a Place>),
    /// The names of a file and of its folder, the help, and the line and text of each place, with what is said of it.
    Copy(Vec<String>, String, Vec<(usize, &'a str, &'a str, &'a str)>),
}

impl<'a> Bond<'a> {
    fn of(problem: &'a Problem, look: Look) -> Self {
        let first = &problem.first;
        let is_aside = first.severity == Severity::Note && checks::follows_main(first.check.id) && !look.all;
        if first.cause.is_some() || is_aside {
            return Self::Cause(first.cause.as_ref());
        }
        let path = &first.primary.place.path;
        let names = path.iter().rev().take(2).map(|name| name.to_string_lossy().to_lowercase());
        // A project's instructions have one of two names, whichever folder they are copied to.
        let is_instructions = ["CLAUDE.md", "AGENTS.md"].iter().any(|name| path.ends_with(name));
        let names = names.filter(|_| !is_instructions);
        let places = problem.occurrences().flat_map(|finding| {
            finding.labels().map(|Label { place, text }| (place.line(), &*place.excerpt, &**text, &*finding.message))
        });
        Self::Copy(names.collect(), first.help.replace(&display_path(path), ""), places.collect())
    }
}

/// Gathers the findings of one check that have one cause, at the place of the first. So too the notes that only add to
/// what is said of a step, which would push the errors off the screen, and the findings in copies of one file.
pub fn by_cause(problems: &[Problem], look: Look) -> Vec<Vec<&Problem>> {
    let mut groups: Vec<Vec<&Problem>> = Vec::new();
    let mut positions = HashMap::new();
    for problem @ Problem { first, .. } in problems {
        let key = (first.check.id, first.severity as u8, Bond::of(problem, look));
        let position = *positions.entry(key).or_insert(groups.len());
        match groups.get_mut(position) {
            Some(group) => group.push(problem),
            None => groups.push(vec![problem]),
        }
    }
    groups
}

/// The findings of a group that only repeat its first, in copies of that one's file.
pub fn copies_in<'g, 'a>(group: &'g [&'a Problem], look: Look) -> &'g [&'a Problem] {
    if group.len() > 1 && matches!(Bond::of(group[0], look), Bond::Copy(..)) { &group[1..] } else { &[] }
}

impl<'a> Layout<'a> {
    pub fn of(group: &[&'a Problem], shown: &mut Shown<'a>, look: Look) -> Self {
        let problem = group[0];
        let mut named = HashSet::new();
        let copies: Vec<_> = copies_in(group, look).iter().map(|it| &it.first.primary.place).collect();
        let places = group[1 + copies.len()..].iter().flat_map(|it| it.occurrences()).map(|it| &it.primary.place);
        let elsewhere = places.filter(|place| named.insert((&place.path, place.line()))).collect();
        let first = &problem.first;
        let is_here = |label: &Label| label.place.path == first.primary.place.path;
        let mut related = problem.related();
        let mut steps: Vec<_> = problem.occurrences().map(|it| &it.primary.place).collect();
        // Beside the steps' main findings, only the grant is news.
        if checks::follows_main(first.check.id)
            && first.cause.is_some()
            && steps.iter().all(|it| shown.steps.contains(it))
        {
            related.retain(|(label, _)| first.cause.as_ref() == Some(&label.place));
            steps.sort_by_key(|it| it.line());
            steps.dedup_by_key(|it| it.line());
        } else {
            steps.clear();
        }
        let (labelled, listed) = related.split_at(related.len().min(LABELS - 1));
        // A repeat's own label says it more briefly than its message, where the two findings have the same message.
        let brief = |&(label, said): &Said<'a>| {
            (label, if said == first.message || !label.text.is_empty() { &*label.text } else { said })
        };
        let (mut labels, quoted_above): (Vec<_>, Vec<_>) =
            labelled.iter().map(brief).partition(|&(label, _)| is_here(label) || shown.places.insert(&label.place));
        // A note on one place needs no snippet, which would push the errors off the screen. A doubt is settled by one.
        if steps.is_empty() && (first.severity > Severity::Note || first.doubtful || !related.is_empty() || look.all) {
            labels.insert(0, (&first.primary, &first.primary.text));
        }
        let mut snippets = Vec::new();
        while let Some(path) = labels.first().map(|&(label, _)| &label.place.path) {
            let (here, elsewhere) = labels.iter().partition(|(label, _)| label.place.path == *path);
            snippets.push(said_once(here));
            labels = elsewhere;
        }
        let lines = listed.iter().filter(|(label, _)| is_here(label)).map(|(label, _)| label.place.line()).collect();
        let help = if first.doubtful && !shown.helps.insert(&first.help) { "" } else { &first.help };
        Self { problem, snippets, quoted_above, steps, lines, elsewhere, copies, help }
    }
}

/// Of the places of which the same is said, the later ones are only underlined.
fn said_once(labels: Vec<Said>) -> Vec<Said> {
    let is_repeat = |(label, said): &Said| {
        labels.iter().any(|(other, its)| its == said && other.place.span.start < label.place.span.start)
    };
    labels.iter().map(|it| if is_repeat(it) { (it.0, "") } else { *it }).collect()
}
