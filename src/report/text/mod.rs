//! `--format text`: the findings, then the inventory.

mod layout;
mod snippet;
mod table;

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use super::inventory::Inventory;
use super::{Scan, summary};
use crate::checks::Severity;
use crate::parallel;
use crate::text::{count, printable};
use crate::triage::Problem;
use layout::{Layout, Shown};
use snippet::{LongSteps, Recent};

/// How many findings one thread draws in a row, which mostly share their files.
const FINDINGS_A_TURN: usize = 64;
/// How many findings, and how many rows of the inventory, are shown without `--all`.
const SHOWN: usize = 40;
const LISTED_LINES: usize = 20;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

#[derive(Debug, Clone, Copy)]
pub struct Look {
    pub color: bool,
    /// The width of the terminal, where the report goes to one.
    pub columns: Option<usize>,
    /// Show every finding and row, however many.
    pub all: bool,
}

impl Look {
    fn paint(self, style: Style, text: impl std::fmt::Display) -> String {
        if self.color { format!("{style}{text}{style:#}") } else { text.to_string() }
    }

    fn width(self) -> usize {
        self.columns.map_or(80, |columns| columns.clamp(50, 120))
    }

    fn limit(self) -> usize {
        if self.all { usize::MAX } else { SHOWN }
    }

    /// A heading in `style`, then text wrapped to the width. Paths and commands are not broken at their punctuation.
    fn paragraph(self, style: Style, heading: &str, text: &str) -> String {
        let indent = if heading.starts_with(' ') { " ".repeat(heading.len()) } else { "  ".into() };
        let wrapped =
            textwrap::fill(&printable(text), wrapping(self.width()).initial_indent(heading).subsequent_indent(&indent));
        format!("{}{}\n", self.paint(style, heading), wrapped.strip_prefix(heading).unwrap_or(&wrapped))
    }
}

fn wrapping<'a>(width: usize) -> textwrap::Options<'a> {
    textwrap::Options::new(width)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
}

pub fn write(scan: &Scan, look: Look, out: &mut dyn Write) -> io::Result<()> {
    let groups = layout::by_cause(&scan.problems, look);
    let (shown, rest) = groups.split_at(groups.len().min(look.limit()));
    let rest: Vec<_> =
        rest.iter().flat_map(|it| &it[..it.len() - layout::copies_in(it, look).len()]).copied().collect();
    let steps = scan.files().flat_map(|(_, file)| &file.document.steps);
    let steps =
        steps.filter(|step| step.place.end.line > step.place.start.line).map(|step| (&step.place, step)).collect();
    let mut so_far = Shown::new(shown);
    let layouts: Vec<_> = shown.iter().map(|group| Layout::of(group, &mut so_far, look)).collect();
    let render = |layouts: &[Layout]| {
        let mut recent = Recent::default();
        Vec::from_iter(layouts.iter().map(|layout| finding(layout, &steps, &mut recent, look)))
    };
    for finding in parallel::map(layouts.chunks(FINDINGS_A_TURN), render).into_iter().flatten() {
        writeln!(out, "{finding}")?;
    }
    if !rest.is_empty() {
        writeln!(out, "{}", look.paint(BOLD, format!("{}, which --all shows:", count(rest.len(), "more finding"))))?;
        for same in rest.chunk_by(|a, b| title(a) == title(b)) {
            writeln!(out, "{:>7}  {}", same.len(), look.paint(style_of(same[0].first.severity), title(same[0])))?;
        }
        writeln!(out)?;
    }
    let inventory = Inventory::of(scan);
    table::write(&inventory.entries, look, out)?;
    let copies = groups.iter().map(|group| layout::copies_in(group, look).len()).sum();
    let alike = shown.iter().map(|group| group.len() - 1 - layout::copies_in(group, look).len()).sum();
    let folded = [(copies, "in copies of a file"), (alike, "under \"also\"")].into_iter().filter(|it| it.0 > 0);
    let folded = folded.map(|(number, place)| format!("Folded: {} {place}.", count(number, "finding")));
    for line in inventory.totals().into_iter().chain(inventory.caveat()).chain(summary::sentences(scan)).chain(folded) {
        match look.columns {
            Some(_) => write!(out, "{}", look.paragraph(Style::new(), "", &line))?,
            // In a log they stay whole, to be searched for.
            None => writeln!(out, "{}", printable(&line))?,
        }
    }
    Ok(())
}

fn finding(layout: &Layout, steps: &LongSteps, recent: &mut Recent, look: Look) -> String {
    let Layout { problem, snippets, quoted_above, steps: shown_steps, lines, elsewhere, copies, help } = layout;
    let first = &problem.first;
    let mut text = look.paragraph(style_of(first.severity), &format!("{}: ", title(problem)), &first.message);
    if snippets.is_empty() && shown_steps.is_empty() {
        text += &snippet::pointer(&first.primary.place, look);
    }
    for labels in snippets {
        text += &snippet::render(labels, steps, recent, look);
    }
    for (label, said) in quoted_above {
        text += &look.paragraph(BOLD, "   see: ", &format!("{}, quoted above: {said}", label.place));
    }
    if let [step, others @ ..] = &shown_steps[..] {
        let places = std::iter::once(step.to_string()).chain(others.iter().map(|it| it.line().to_string()));
        text += &look.paragraph(BOLD, "  step: ", &listed(Vec::from_iter(places).iter(), LISTED_LINES));
    }
    if !lines.is_empty() {
        let noun = if lines.len() == 1 { "line" } else { "lines" };
        text += &look.paragraph(BOLD, "  also: ", &format!("{noun} {}", listed(lines.iter(), LISTED_LINES)));
    }
    if !elsewhere.is_empty() {
        let places = listed(without_repeated_paths(elsewhere).into_iter(), look.limit());
        text += &look.paragraph(BOLD, "  also: ", &format!("for the same reason, {places}"));
    }
    if !copies.is_empty() {
        text += &look.paragraph(BOLD, "  also: ", &format!("the same at {}", listed(copies.iter(), look.limit())));
    }
    if !help.is_empty() {
        text += &look.paragraph(AnsiColor::Cyan.on_default().bold(), "  help: ", help);
    }
    text
}

/// `a.md:3`, `9`, `b.md:4`
fn without_repeated_paths(places: &[impl ToString]) -> Vec<String> {
    let places: Vec<_> = places.iter().map(ToString::to_string).collect();
    let shorten = |(index, place): (usize, &String)| {
        let (path, line) = place.rsplit_once(':')?;
        (places[index.checked_sub(1)?].rsplit_once(':')?.0 == path).then(|| line.to_owned())
    };
    places.iter().enumerate().map(|it| shorten(it).unwrap_or_else(|| it.1.clone())).collect()
}

fn listed(items: impl ExactSizeIterator<Item = impl ToString>, most: usize) -> String {
    let more = (items.len() > most).then(|| format!("and {} more", items.len() - most));
    items.take(most).map(|item| item.to_string()).chain(more).collect::<Vec<_>>().join(", ")
}

fn title(problem: &Problem) -> String {
    format!("{}[{}]", problem.first.severity.name(), problem.first.check.id)
}

fn style_of(severity: Severity) -> Style {
    let color = match severity {
        Severity::Error => AnsiColor::Red,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Note => AnsiColor::Blue,
    };
    color.on_default().bold()
}
