//! The Go templates of a Taskfile as shell text.

use super::{FOLDER, ROOT, STEM, reference};

/// How many `else if` arms of a template are read.
const ARMS: usize = 8;

/// Turns `{{.NAME}}` and its kin into shell variables.
pub fn with_shell_variables(template: &str) -> String {
    let mut pieces = template.split("{{");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (inside, rest) = piece.split_once("}}").unwrap_or(("", piece));
        text.extend([&action(inside.trim_matches(['-', ' '])), rest]);
    }
    text
}

fn action(code: &str) -> String {
    let piped = || code.split_once("| default ");
    let called = || code.strip_prefix("default ")?.rsplit_once(' ').map(|(value, name)| (name, value));
    let either = || code.strip_prefix("or ")?.split_once(' ');
    match (code, piped().or_else(called).or_else(either)) {
        (_, Some((name, default))) => match default.strip_prefix('"').and_then(|it| it.strip_suffix('"')) {
            Some(default) => variable(name).replace('}', &format!(":-{default}}}")),
            None => variable(name),
        },
        (".ROOT_DIR", _) => reference(ROOT),
        (".TASKFILE_DIR", _) => reference(FOLDER),
        (".TASK_EXE", _) => "task".to_owned(),
        ("index .MATCH 0", _) => reference(STEM),
        _ => variable(code),
    }
}

fn variable(code: &str) -> String {
    reference(code.trim().trim_start_matches('.'))
}

/// The ways in which a template may come out. There is at least one.
pub fn readings_of(template: &str) -> Vec<String> {
    let arms = 0..=template.matches("else if ").count().min(ARMS) + 1;
    let mut readings: Vec<_> = arms.filter_map(|arm| with_arm(template, arm)).collect();
    readings.extend(readings.is_empty().then(|| template.to_owned()));
    readings
}

/// A template as it comes out if each `{{if}}` in it takes the arm at this index, or its `else`. None if it has none.
fn with_arm(template: &str, chosen: usize) -> Option<String> {
    let mut pieces = template.split("{{");
    let mut text = pieces.next()?.to_owned();
    // For each open block, the index of its present arm if it is an `if`, and whether that part is left out.
    let (mut open, mut hidden, mut has_any) = (Vec::<(Option<usize>, bool)>::new(), 0_usize, false);
    for piece in pieces {
        let (inside, rest) = piece.split_once("}}")?;
        let inside = inside.trim_matches(['-', ' ']);
        let (closes, opened, kept) = match inside.split(' ').next() {
            Some("if") => (false, Some((Some(0), chosen != 0)), rest),
            Some("else") if open.last()?.0.is_some() => {
                let arm = open.last()?.0? + 1;
                (true, Some((Some(arm), arm > chosen || (arm < chosen && inside != "else"))), rest)
            }
            Some("end") => (true, None, rest),
            other => {
                (false, matches!(other, Some("range" | "with")).then_some((None, false)), &*format!("{{{{{piece}"))
            }
        };
        has_any |= matches!(opened, Some((Some(_), _)));
        hidden -= usize::from(closes && open.pop()?.1);
        hidden += usize::from(opened.is_some_and(|(_, is_hidden)| is_hidden));
        open.extend(opened);
        text.push_str(if hidden == 0 { kept } else { "" });
    }
    has_any.then_some(text)
}
