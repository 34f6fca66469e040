//! How findings speak of a step.

use super::{
    Check, Finding, ask_tool_only, dead_waiver, inline_execution, model_invocable, preapproved_step,
    prose_only_checkpoint, ungated_step,
};
use crate::call::ToolCall;
use crate::classify::document::{Checkpoint, Document, Step, Waiver};
use crate::enforce::{AssessedFile, AssessedProject, Verdict};

const NAME_CHARS: usize = 60;

pub const FIX: &str = "Run `skill-audit fix --write`: it installs a hook that stops this step until a person approves.";

pub fn all(project: &AssessedProject) -> impl Iterator<Item = (&AssessedFile, &Step, &Verdict)> {
    project.files.iter().flat_map(|file| file.steps().map(move |(step, verdict)| (file, step, verdict)))
}

/// The steps that the model takes and nothing stops, each with its strongest checkpoint.
pub fn open(project: &AssessedProject) -> impl Iterator<Item = (&AssessedFile, &Step, Option<&Checkpoint>)> {
    let open = all(project).filter(|(_, step, verdict)| verdict.is_open() && !step.inline);
    open.map(|(file, step, _)| (file, step, file.document.cover_of(step)))
}

/// Whether a check is one of those that say what an open step lacks. Such a step has one of them.
pub fn is_main(id: &str) -> bool {
    let main = [&ungated_step::CHECK, &prose_only_checkpoint::CHECK, &ask_tool_only::CHECK, &inline_execution::CHECK];
    main.iter().any(|check| check.id == id)
}

/// Whether a check fires on a step only because that step is open.
pub fn follows_main(id: &str) -> bool {
    [preapproved_step::CHECK.id, model_invocable::CHECK.id].contains(&id)
}

/// Whether a waiver stands before a step or its checkpoint.
pub fn waives(waiver: &Waiver, document: &Document, step: &Step) -> bool {
    let mut places = document.checkpoint_of(step).map(|checkpoint| &checkpoint.place).into_iter().chain([&step.place]);
    places.any(|place| waiver.target.contains(&place.span.start))
}

/// Whether a step's main finding is waived, or would be if no gate had settled it.
pub fn is_waived(document: &Document, step: &Step) -> bool {
    let mut waivers = document.waivers.iter().filter(|waiver| waives(waiver, document, step));
    waivers.any(|waiver| dead_waiver::usable_checks(waiver).any(|check| is_main(check.id)))
}

/// A finding on a step, labelled with what the step does and the scripts that lead there.
pub fn finding(check: &'static Check, step: &Step, message: String) -> Finding {
    let effect = &step.effect;
    let hops =
        effect.chain.iter().map(|hop| format!("{}:{}", hop.path.file_name().unwrap_or_default().display(), hop.line));
    let label = match hops.collect::<Vec<_>>().join(" → ") {
        chain if chain.is_empty() => effect.why.to_string(),
        chain => format!("{chain} runs `{}`. {}", shorten(&effect.words.join(" ")), effect.why),
    };
    Finding { on_words: step.call.is_none(), ..check.finding(&step.place, message).label(label) }
}

/// The command in backticks, or the order in quotes.
pub fn name(step: &Step) -> String {
    match &step.call {
        Some(ToolCall::Mcp { name, .. }) => format!("`{name}`"),
        Some(_) => format!("`{}`", shorten(step.place.excerpt.trim_start_matches('!').trim_matches('`'))),
        None => format!("\"{}\"", shorten(&step.place.excerpt.replace(['*', '`'], ""))),
    }
}

pub fn shorten(text: &str) -> String {
    let line = text.split_whitespace().filter(|word| *word != "\\").collect::<Vec<_>>().join(" ");
    let Some((limit, _)) = line.char_indices().nth(NAME_CHARS) else { return line };
    let cut = line[..limit].rfind(' ').filter(|space| *space > limit / 2).unwrap_or(limit);
    format!("{} …", &line[..cut])
}
