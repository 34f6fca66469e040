//! Make, just and Task put a variable's text into a line before the shell reads it, so the text may hold syntax.

use super::Walker;
use super::expand::UNKNOWN;
use super::task_variables::LAZY_DEPTH;

/// What each pasted byte costs, since the line is then parsed.
const PASTING_COST: usize = 64;
/// What the shell reads differently in a line than in a variable's value, and a reference that is still open.
const SYNTAX: [char; 9] = ['&', '|', ';', '\n', '"', '\'', '`', '=', '$'];

impl Walker<'_> {
    /// The lines that the shell may be given: one for each possible value of the variables.
    pub fn pasted(&mut self, line: &str) -> Vec<String> {
        let (mut lines, mut choices) = (Vec::new(), 1);
        while lines.len() < choices {
            lines.push(self.paste(line, lines.len(), &mut choices, LAZY_DEPTH));
        }
        lines
    }

    /// Plain words stay variables, which the shell expands to the same effect.
    fn paste(&mut self, line: &str, choice: usize, choices: &mut usize, depth: usize) -> String {
        let mut pieces = line.split("${");
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (name, rest) = piece.split_once('}').unwrap_or_default();
            let is_variable = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
            let values = (is_variable && depth > 0).then(|| self.lookup(name)).flatten().unwrap_or_default();
            let is_placeholder = |value: &str| self.in_document() && value.contains('<');
            let has_syntax =
                |value: &String| value.contains(SYNTAX) && *value != format!("${{{name}}}") && !is_placeholder(value);
            if values.iter().any(has_syntax) && self.spend(PASTING_COST * values[choice % values.len()].len()) {
                *choices = values.len().max(*choices);
                let value = values[choice % values.len()].trim_end_matches('\n').replace(UNKNOWN, "${_}");
                text.extend([&self.paste(&value, choice, choices, depth - 1), rest]);
            } else {
                text.extend(["${", piece]);
            }
        }
        text
    }
}
