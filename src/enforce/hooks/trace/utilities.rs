//! What the filters that need no pattern make of a known text: cut, head, tr, wc and their like.

use super::builtins::unescape;
use super::filters::Usage;
use super::value::Value;

/// None for a use that is not followed.
pub fn utility_output(name: &str, usage: &Usage, programs: &[Value], text: &str) -> Option<String> {
    match (name, usage.letters.as_str()) {
        ("head" | "tail", _) => one_end(name == "tail", usage, text),
        ("cut", "") => cut(usage, text),
        ("awk", "") => awk(usage, &programs.first()?.known()?, text),
        ("wc", "l") => Some(format!("{}\n", text.matches('\n').count())),
        ("wc", "w") => Some(format!("{}\n", text.split_whitespace().count())),
        ("wc", "c") => Some(format!("{}\n", text.len())),
        ("sort", "" | "u") | ("uniq", "") => {
            let mut lines: Vec<_> = text.lines().collect();
            if name == "sort" {
                // The order of other letters depends on the locale.
                let is_plain = |line: &&str| line.bytes().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit());
                (lines.len() < 2 || lines.iter().all(is_plain)).then(|| lines.sort_unstable())?;
            }
            if name == "uniq" || usage.has('u') {
                lines.dedup();
            }
            Some(lines.into_iter().flat_map(|line| [line, "\n"]).collect())
        }
        ("xargs", "") if usage.operands.is_empty() && usage.values.is_empty() && !text.contains(['"', '\'', '\\']) => {
            Some(text.split_whitespace().collect::<Vec<_>>().join(" ") + "\n")
        }
        ("tr", _) => translate(usage, text),
        _ => None,
    }
}

fn one_end(is_tail: bool, usage: &Usage, text: &str) -> Option<String> {
    let (count, units): (_, Vec<_>) = match usage.value('c') {
        Some(bytes) => (bytes.known().filter(|_| text.is_ascii())?, text.split_inclusive(|_| true).collect()),
        None => {
            (usage.value('n').map_or(usage.letters.as_str().into(), Value::shown), text.split_inclusive('\n').collect())
        }
    };
    let number: usize = count.parse().ok()?;
    Some(match (is_tail, count.starts_with('+')) {
        (true, true) => units.into_iter().skip(number.saturating_sub(1)).collect(),
        (true, false) => units[units.len().saturating_sub(number)..].concat(),
        (false, _) => units.into_iter().take(number).collect(),
    })
}

fn cut(usage: &Usage, text: &str) -> Option<String> {
    let list = usage.value('f').or(usage.value('c').filter(|_| text.is_ascii()))?.known()?;
    let bound = |digits: &str, default| if digits.is_empty() { Some(default) } else { digits.parse().ok() };
    let range = |item: &str| {
        let (from, to) = item.split_once('-').unwrap_or((item, item));
        Some(bound(from, 1)?..=bound(to, usize::MAX)?)
    };
    let ranges: Vec<_> = list.split(',').map(range).collect::<Option<_>>()?;
    let is_chosen = |(number, _): &(usize, &str)| ranges.iter().any(|range| range.contains(number));
    let delimiter = usage.value('d').map_or(Some("\t".into()), Value::known)?;
    let cut_line = |line: &str| match usage.value('f') {
        Some(_) if !line.contains(&*delimiter) => line.to_owned(),
        Some(_) => {
            (1..).zip(line.split(&*delimiter)).filter(is_chosen).map(|it| it.1).collect::<Vec<_>>().join(&delimiter)
        }
        None => (1..).zip(line.split_inclusive(|_| true)).filter(is_chosen).map(|it| it.1).collect(),
    };
    Some(text.lines().map(|line| cut_line(line) + "\n").collect())
}

/// Only a program that prints fields, from every line or from the first.
fn awk(usage: &Usage, program: &str, text: &str) -> Option<String> {
    // A longer separator is a pattern.
    let separator = match &usage.values[..] {
        [] => None,
        [('F', separator)] => Some(separator.known().filter(|it| it.len() == 1)?).filter(|it| &**it != " "),
        _ => return None,
    };
    let program = program.replace([' ', '\n'], "");
    let action = program.trim_start_matches("NR==1").strip_prefix("{print")?.strip_suffix('}')?.trim_end_matches(';');
    let is_first_only = program.starts_with("NR==1") || action.ends_with(";exit");
    let print_line = |line: &str| {
        let fields: Vec<_> = match &separator {
            Some(separator) => line.split(&**separator).collect(),
            None => line.split_whitespace().collect(),
        };
        let field = |name: &str| match name.strip_prefix('$')? {
            "0" => Some(line),
            "NF" => Some(fields.last().copied().unwrap_or(line)),
            number => Some(fields.get(number.parse::<usize>().ok()?.checked_sub(1)?).copied().unwrap_or("")),
        };
        let printed = action.trim_end_matches(";exit").split(',').map(|item| {
            match item.strip_prefix("tolower(").and_then(|rest| rest.strip_suffix(')')) {
                Some(inner) => field(inner).map(str::to_lowercase),
                None => field(item).map(str::to_owned),
            }
        });
        Some(printed.collect::<Option<Vec<_>>>()?.join(" ") + "\n")
    };
    text.lines().take(if is_first_only { 1 } else { usize::MAX }).map(print_line).collect()
}

fn translate(usage: &Usage, text: &str) -> Option<String> {
    let sets = usage.operands.iter().map(|set| letters_of(&set.known()?)).collect::<Option<Vec<_>>>()?;
    let mut letters: Vec<char> = match (usage.letters.as_str(), &sets[..]) {
        ("d", [deleted]) => text.chars().filter(|letter| !deleted.contains(letter)).collect(),
        ("s", [_]) => text.chars().collect(),
        ("" | "s", [from, to]) => {
            let map = |letter| {
                from.iter().position(|known| *known == letter).and_then(|index| to.get(index).or(to.last()).copied())
            };
            text.chars().map(|letter| map(letter).unwrap_or(letter)).collect()
        }
        _ => return None,
    };
    let squeezed = sets.last().filter(|_| usage.has('s'));
    letters.dedup_by(|next, last| next == last && squeezed.is_some_and(|set| set.contains(last)));
    Some(letters.into_iter().collect())
}

fn letters_of(set: &str) -> Option<Vec<char>> {
    let set = unescape(set)
        .replace(r"\r", "\r")
        .replace("[:upper:]", "A-Z")
        .replace("[:lower:]", "a-z")
        .replace("[:space:]", " \t\n\r");
    let written: Vec<char> = Some(set)
        .filter(|set| set.is_ascii() && set.len() < 128 && !set.contains("[:") && !set.contains('\\'))?
        .chars()
        .collect();
    let (mut letters, mut rest) = (Vec::new(), &written[..]);
    loop {
        rest = match rest {
            [from, '-', to, after @ ..] => {
                letters.extend(*from..=*to);
                after
            }
            [letter, after @ ..] => {
                letters.push(*letter);
                after
            }
            [] => return Some(letters),
        };
    }
}
