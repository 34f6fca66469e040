//! The `param` block of a PowerShell script.

use super::is_in_a_name;
use crate::parse::shell::Parameter;

/// Any more are left unknown.
const PARAMETERS: usize = 32;

/// `text` begins after the keyword.
pub fn declared(text: &str) -> Vec<Parameter> {
    let Some(list) = text.trim_start().strip_prefix('(') else { return Vec::new() };
    let mut parameters: Vec<Parameter> = Vec::new();
    let (mut depth, mut start, mut is_named) = (0, 0, false);
    let mut characters = list.char_indices();
    while let Some((at, next)) = characters.next().filter(|_| depth >= 0 && parameters.len() < PARAMETERS) {
        match next {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth -= 1,
            '#' => _ = characters.find(|(_, it)| *it == '\n'),
            '"' | '\'' => _ = characters.find(|(_, it)| *it == next),
            ',' if depth == 0 => (start, is_named) = (at, false),
            '$' if depth == 0 && !std::mem::replace(&mut is_named, true) => {
                let after = list[at + 1..].trim_start_matches(is_in_a_name);
                parameters.push(Parameter {
                    name: list[at + 1..list.len() - after.len()].to_ascii_uppercase(),
                    is_switch: list[start..at].to_ascii_lowercase().contains("[switch]"),
                    default: default_in(after).map(str::to_owned),
                });
            }
            _ => {}
        }
    }
    parameters
}

/// Only a plain string.
fn default_in(after_name: &str) -> Option<&str> {
    let quoted = after_name.trim_start().strip_prefix('=')?.trim_start().strip_prefix(['"', '\''])?;
    quoted.split(['"', '\'']).next().filter(|text| !text.contains(['$', '`', '\n']))
}
