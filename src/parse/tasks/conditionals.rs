//! The `ifeq` and `ifdef` blocks around a line of a Makefile.

use super::Condition;

/// With more conditions than this, a line is only said to be in doubt.
const CONDITIONS: usize = 16;

#[derive(Default)]
pub struct Conditionals {
    /// Those of the present arms, each after the reverse of its block's earlier ones.
    conditions: Vec<Condition>,
    /// Where each open block starts among them.
    starts: Vec<usize>,
}

impl Conditionals {
    pub fn is_open(&self) -> bool {
        !self.starts.is_empty()
    }

    /// What must hold for the present line to count.
    pub fn all(&self) -> Vec<Condition> {
        let in_doubt = || vec![Condition { sides: None, are_equal: true, is_late: false }];
        if self.conditions.len() > CONDITIONS { in_doubt() } else { self.conditions.clone() }
    }

    /// Takes in a line, and tells whether it opens, turns or closes a block.
    pub fn read(&mut self, code: &str, mut as_shell: impl FnMut(&str) -> String) -> bool {
        if let Some(opened) = condition(code, &mut as_shell) {
            self.starts.push(self.conditions.len());
            self.conditions.push(opened);
        } else if code == "endif" && self.is_open() {
            self.conditions.truncate(self.starts.pop().unwrap_or_default());
        } else if let Some(rest) = code.strip_prefix("else").filter(|_| self.is_open()) {
            let next = condition(rest.trim_start(), &mut as_shell);
            if next.is_none() && !rest.is_empty() {
                return false;
            }
            self.conditions.last_mut().into_iter().for_each(|it| it.are_equal ^= true);
            self.conditions.extend(next);
        } else {
            return false;
        }
        true
    }
}

fn condition(code: &str, mut as_shell: impl FnMut(&str) -> String) -> Option<Condition> {
    let (keyword, rest) = code.split_at(code.find([' ', '\t', '('])?);
    let mut compared = || {
        let (left, right) = rest.trim().strip_prefix('(')?.strip_suffix(')')?.split_once(',')?;
        // With more commas, some are a function's.
        (!right.contains(',')).then(|| [left, right].map(&mut as_shell))
    };
    let sides = match keyword {
        "ifeq" | "ifneq" => compared(),
        "ifdef" | "ifndef" => Some([as_shell(&format!("$({})", rest.trim())), String::new()]),
        _ => return None,
    };
    Some(Condition { sides, are_equal: matches!(keyword, "ifeq" | "ifndef"), is_late: false })
}
