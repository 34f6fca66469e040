//! How findings speak of a step.

use super::{
    Check, Finding, Severity, Weight, ask_tool_only, blocked_step, dead_waiver, inline_execution, model_invocable,
    preapproved_step, prose_only_checkpoint, unbound_step, ungated_step, unverified_hook,
};
use crate::catalog::Category;
use crate::classify::command::has_script_extension;
use crate::classify::document::{Checkpoint, Document, Evidence, Form, Step, Waiver};
use crate::claude::layout;
use crate::enforce::{AssessedFile, AssessedProject, Verdict};
use crate::secrets::masked;
use crate::source::display_path;

const NAME_CHARS: usize = 60;
/// In a long command, a longer path keeps only its last two parts.
const PATH_BYTES: usize = 40;
/// How far into a command, past an interpreter and its options, a script is looked for.
const WORDS_TO_SCRIPT: usize = 8;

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

/// Whether a check passes over doubtful steps.
pub fn spares_doubts(id: &str) -> bool {
    follows_main(id) || [unbound_step::CHECK.id, blocked_step::CHECK.id].contains(&id)
}

/// Whether a waiver stands before a step or its checkpoint.
pub fn waives(waiver: &Waiver, document: &Document, step: &Step) -> bool {
    let mut places = document.checkpoint_of(step).map(|checkpoint| &checkpoint.place).into_iter().chain([&step.place]);
    places.any(|place| waiver.target.contains(&place.span.start))
}

/// Whether a step's main finding is waived, or would be if no gate had settled it.
pub fn is_waived(document: &Document, step: &Step) -> bool {
    let mut waivers = document.waivers.iter().filter(|waiver| waives(waiver, document, step));
    waivers.any(|waiver| {
        dead_waiver::usable_checks(waiver).any(|check| is_main(check.id) || check.id == unverified_hook::CHECK.id)
    })
}

/// A finding on a step, labelled with what the step does and the scripts that lead there.
pub fn finding(check: &'static Check, project: &AssessedProject, step: &Step, message: String) -> Finding {
    let effect = &step.effect;
    let hops = effect.chain.iter().map(|hop| {
        // A script that lies deeper is shown by its name alone, but there may be many of a `package.json` or a `Makefile`.
        let is_shared_name = hop.path.extension().is_none_or(|extension| extension == "json");
        let path = hop.path.strip_prefix(&project.project.absolute_root).ok();
        let path = path.filter(|path| is_shared_name || path.iter().count() <= 2);
        format!("{}:{}", display_path(path.unwrap_or(hop.path.file_name().unwrap_or_default().as_ref())), hop.line)
    });
    let mut hops: Vec<_> = hops.collect();
    hops.dedup();
    let label = match effect.chain.last() {
        Some(last) => format!("{} runs `{}`. {}", hops.join(" → "), shorten(&last.runs), effect.why),
        None => effect.why.to_string(),
    };
    let finding = Finding { weight: Weight::of(step), ..check.finding(&step.place, message).label(label) };
    if step.doubtful {
        let message = format!("{}, {}", condition(step), finding.message);
        return Finding { severity: Severity::Note, doubtful: true, message, ..finding };
    }
    finding
}

pub fn help_in_doubt(check: &Check) -> String {
    format!(
        "This is a close call, so by default it fails no run. `skill-audit fix --write` gates it if a gate can single \
         out its call. If it is no step, put `<!-- skill-audit: ignore {} -- REASON -->` above it.",
        check.id
    )
}

/// What would have to be so for a doubtful step to be one.
fn condition(step: &Step) -> &'static str {
    match step.evidence() {
        Evidence::Listed | Evidence::Read if step.effect.category == Category::Files => "if these files matter",
        Evidence::Listed => "if this is meant to be run for real",
        Evidence::Read => "if the script does this for real",
        Evidence::Guessed => "if it does what it seems to",
        Evidence::Worded => "if this is an order",
    }
}

/// Says why a step is open though only the user can start its skill.
pub fn despite_user_only(finding: Finding, project: &AssessedProject, file: &AssessedFile) -> Finding {
    let Some((key, _)) = project.user_only(file) else { return finding };
    finding.related(key, "starting the skill is not the go-ahead here, since the skill asks for a later one")
}

/// The policy file that rules a document's steps, from the root of its project or plugin.
pub fn policy_of(document: &Document) -> String {
    if document.file.in_plugin {
        format!("its plugin's `{}`", layout::PLUGIN_POLICY)
    } else {
        format!("`{}/{}`", layout::CONFIG_DIR, layout::POLICY)
    }
}

/// The command in backticks, or the order in quotes.
pub fn name(step: &Step) -> String {
    match step.written() {
        _ if step.form == Form::Mcp => format!("`{}`", tool_name(step)),
        Some(written) => format!("`{}`", shorten(written)),
        None => format!("\"{}\"", shorten(&step.place.excerpt.replace(['*', '`'], ""))),
    }
}

/// For an MCP step, the tool's name as the file has it, with or without its server.
pub fn tool_name(step: &Step) -> &str {
    step.written().or(step.place.excerpt.split('(').next()).unwrap_or_default()
}

/// A text on one short line. Folders go first; a script's name and its verbs always stay.
pub fn shorten(text: &str) -> String {
    let mut words: Vec<_> = masked(text).split_whitespace().filter(|word| *word != "\\").map(str::to_owned).collect();
    let overruns = |words: &[String]| words.join(" ").chars().nth(NAME_CHARS).is_some();
    if overruns(&words) {
        drop_preliminaries(&mut words);
    }
    let is_long = overruns(&words);
    let mut kept = 0;
    if let Some(at) = words.iter().take(WORDS_TO_SCRIPT).position(|word| is_long && is_script(word)) {
        if let Some((folder, name)) = words[at].rsplit_once(['/', '\\']).filter(|(folder, _)| folder.len() > 2) {
            let quote = &folder[..usize::from(folder.starts_with(['"', '\'']) && name.ends_with(['"', '\'']))];
            words[at] = format!("{quote}…/{name}");
        }
        let verbs =
            words[at + 1..].iter().take(2).take_while(|word| word.starts_with(|it: char| it.is_ascii_lowercase()));
        kept = words[..=at + verbs.count()].join(" ").len();
    }
    for word in
        words.iter_mut().filter(|word| is_long && word.len() > PATH_BYTES && !word.contains(['=', ':', '"', '\'']))
    {
        if let Some((slash, _)) = word.rmatch_indices('/').nth(1) {
            word.replace_range(..slash, "…");
        }
    }
    let line = words.join(" ");
    let Some((limit, _)) = line.char_indices().nth(NAME_CHARS) else { return line };
    let cut = line[..limit].rfind(' ').filter(|space| *space > limit / 2).unwrap_or(limit);
    let cut = cut.max(line.floor_char_boundary(kept.min(2 * limit)));
    if cut == line.len() { line } else { format!("{} …", &line[..cut]) }
}

/// Leaves out what would push the verb off the line: assignments, and the options that say where it acts.
fn drop_preliminaries(words: &mut Vec<String>) {
    let is_assignment = |word: &str| {
        word.split_once('=').is_some_and(|(name, _)| name.bytes().all(|it| it.is_ascii_uppercase() || it == b'_'))
    };
    let mut start = 0;
    while words.get(start).is_some_and(|word| is_assignment(word)) {
        start = end_of_word(words, start);
    }
    let options = start + 1 + usize::from(words.get(start + 1).is_some_and(|word| word == "compose"));
    let placing: &[&str] = match words.get(start).map(String::as_str) {
        Some("ssh" | "scp") => &["-i", "-o", "-p", "-P", "-F", "-J"],
        Some("docker" | "docker-compose") => &["-f", "--file", "-p", "--env-file", "--project-directory", "--profile"],
        _ => &[],
    };
    let mut end = options;
    while words.get(end).is_some_and(|word| placing.contains(&&**word)) {
        end = end_of_word(words, end + 1);
    }
    if (options + 1..words.len()).contains(&end) {
        words.splice(options..end, ["…".to_owned()]);
    }

    if (1..words.len()).contains(&start) {
        words.splice(..start, ["…".to_owned()]);
    }
}

/// The index after a shell word, whose quotes or brackets may hold spaces.
fn end_of_word(words: &[String], start: usize) -> usize {
    let (mut quotes, mut brackets) = (0, 0);
    let closes = |word: &String| {
        quotes += word.matches(['"', '\'']).count();
        brackets += word.matches(['(', ')']).count();
        quotes % 2 == 0 && brackets % 2 == 0
    };
    words.iter().skip(start).position(closes).map_or(words.len(), |at| start + at + 1)
}

fn is_script(word: &str) -> bool {
    !word.contains("://") && has_script_extension(word.trim_end_matches(['"', '\'']))
}

#[test]
fn a_long_command_keeps_its_script_and_its_verbs() {
    for (command, short) in [
        ("rm -rf /var/lib/shop/storage/backups/nightly/objects/uploads-old", "rm -rf …/objects/uploads-old"),
        ("ssh -i '/home/ana/my keys/shop-production.pem' -p 2222 ana@web pm2 stop shop", "ssh … ana@web pm2 stop shop"),
        ("GIT_SSH_COMMAND=\"ssh -i ~/.ssh/shop -o IdentitiesOnly=yes\" git push origin", "… git push origin"),
        ("docker compose -f compose.production.yml --env-file .env.production up -d", "docker compose … up -d"),
        ("python tools/ship.py now", "python tools/ship.py now"),
        (
            "python plugins/paging/skills/paging-incidents/scripts/client.py incidents resolve --id 1",
            "python …/client.py incidents resolve --id 1",
        ),
        (
            "powershell.exe -NoProfile -ExecutionPolicy Bypass -File .claude/skills/db/load.ps1 drop -Name shop",
            "powershell.exe -NoProfile -ExecutionPolicy Bypass -File …/load.ps1 drop …",
        ),
    ] {
        assert_eq!(shorten(command), short);
    }
}
