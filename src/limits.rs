//! Bounds on input. Past one, the answer is a quick refusal, never a pass.

/// The largest Markdown, settings, policy or script file that is read.
pub const FILE_BYTES: u64 = 8 << 20;
/// The most files and folders that one scan visits.
pub const WALKED_ENTRIES: usize = 5_000_000;
/// How many `@path` imports deep the client follows from a CLAUDE.md.
pub const IMPORT_DEPTH: usize = 5;
/// How many scripts, Make targets and recipes deep a command is followed.
pub const SCRIPT_DEPTH: usize = 6;
/// How deep substitutions may nest in shell text before it is refused unparsed.
pub const SHELL_NESTING: usize = 8;
/// The largest hook event that the guard reads.
pub const EVENT_BYTES: usize = 16 << 20;
