//! Why a value is not known, so that an unknown answer can name the line responsible.

use super::value::{Data, HOLE, Marks, Site, Status, Value};
use super::{Trace, Tracer};
use crate::source::Place;

/// Set in the number of a cause that is the tracer's own limit. It outranks the others, since the answer may not
/// rest on the machine at all.
const OWN_LIMIT: u32 = 1 << 31;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cause {
    /// Of the environment.
    Variable(String),
    File(String),
    Program(String),
    /// A program that is handed the call.
    UnreadProgram(String),
    /// Of an MCP tool.
    OmittedArguments,
    Filter(String),
    NotFollowed,
}

impl Cause {
    pub fn describe(&self, place: &Place) -> String {
        let described = match self {
            Self::Variable(name) => format!("its answer depends on the variable `{name}`, which {place} reads"),
            Self::File(path) => format!("its answer depends on the file `{path}`, which {place} looks at"),
            Self::Program(name) | Self::UnreadProgram(name) if name == HOLE => {
                format!("its answer depends on the program whose name {place} takes from a variable")
            }
            Self::Program(name) => format!("its answer depends on `{name}`, which {place} runs"),
            Self::UnreadProgram(name) => format!("{place} hands the call to `{name}`, which could not be read"),
            Self::OmittedArguments => "its answer depends on arguments that the step does not give".into(),
            Self::Filter(name) => format!("{place} uses `{name}` in a way that was not followed"),
            Self::NotFollowed => format!("{place} computes something that was not followed"),
        };
        described.replace(HOLE, "…")
    }
}

impl Trace {
    pub fn cause_of(&self, marks: Marks) -> Option<&(Cause, Site)> {
        self.causes.get((marks.cause() & !OWN_LIMIT).checked_sub(1)? as usize)
    }
}

impl Tracer<'_> {
    /// The mark for a cause on the current line. A survey gives no reasons, and keeps none.
    pub(super) fn cause(&mut self, cause: Cause) -> Marks {
        if self.event.is_survey {
            return Marks::NONE;
        }
        let is_own_limit = matches!(cause, Cause::UnreadProgram(_) | Cause::Filter(_) | Cause::NotFollowed);
        self.trace.causes.push((cause, self.site()));
        Marks::caused_by(self.trace.causes.len() as u32 | if is_own_limit { OWN_LIMIT } else { 0 })
    }

    /// What is not known, though nothing that it was made from accounts for that, was lost at `at`.
    pub(super) fn accounted_for(&mut self, value: Value, at: usize) -> Value {
        if self.event.is_survey || self.state.has_left || value.marks.has(Marks::CAUSE) {
            return value;
        }
        let is_open = match &value.data {
            Data::Unknown | Data::Status(Status::Ordinary | Status::Any) => true,
            Data::Text(text) => text.contains(HOLE),
            _ => false,
        };
        if !is_open {
            return value;
        }
        let earlier = std::mem::replace(&mut self.at, at);
        let cause = self.cause(Cause::NotFollowed);
        self.at = earlier;
        value.marked(cause)
    }
}
