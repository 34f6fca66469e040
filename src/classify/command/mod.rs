//! What a tool call would do.

mod model;

pub use model::*;

/// Everything destructive that a call would do, and the paths that it would write.
pub fn analyze(_call: &ToolCall, _context: &Context) -> Analysis {
    Analysis::default()
}
