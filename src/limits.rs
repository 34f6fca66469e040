//! Bounds on input. Past one, the answer is a quick refusal, never a pass. `docs/limits.md` is made from these.

use std::time::Duration;

// Files.

/// The largest Markdown, settings, policy or script file that is read.
pub const FILE_BYTES: u64 = 8 << 20;
/// The largest baseline that is read.
pub const BASELINE_BYTES: u64 = 256 << 20;
/// The most files and folders that one scan visits.
pub const WALKED_ENTRIES: usize = 5_000_000;
/// How many `@path` imports deep the client follows from a CLAUDE.md or a rule.
pub const IMPORT_DEPTH: usize = 4;

// Data.

/// How deep settings may nest. The parser sets this and the next, and a test holds them.
pub const JSON_DEPTH: usize = 512;
/// How deep a policy may nest.
pub const TOML_DEPTH: usize = 80;
/// How deep the collections of a YAML header may nest.
pub const YAML_DEPTH: usize = 64;
/// How much the anchors and aliases of a YAML header may expand to.
pub const YAML_COPIED_BYTES: usize = 1 << 20;
/// The most memory that a hook's matcher may compile to.
pub const MATCHER_BYTES: usize = 1 << 20;

// Commands.

/// The most words in one command or shell script, heredocs included.
pub const SHELL_WORDS: usize = 200_000;
/// How deep substitutions may nest in shell text before it is refused unparsed.
pub const SHELL_NESTING: usize = 8;
/// How many parentheses, or words such as `time` that lead a command, may be open at once in shell text.
pub const SHELL_OPENINGS: usize = 256;
/// How many scripts, Make targets and recipes deep a command is followed.
pub const SCRIPT_DEPTH: usize = 12;
/// How deep blocks, wrappers, functions and scripts together may nest in one call.
pub const COMMAND_DEPTH: usize = 160;
/// The work spent on one call and the scripts that it runs, counted about in bytes handled.
pub const COMMAND_WORK: usize = 64 << 20;
/// The stack of each worker thread, which the deepest input within these limits must fit in.
pub const STACK_BYTES: usize = 16 << 20;
/// How many packages of a workspace, or files of tasks, seeders or workflows, are searched.
pub const LISTED_FILES: usize = 500;

// Other people's hooks.

/// The most script text that is read for one hook.
pub const HOOK_BYTES: usize = 512 << 10;
/// How deep a hook's syntax may nest.
pub const HOOK_NESTING: usize = 96;
/// How deep its evaluation may go, calls included.
pub const HOOK_DEPTH: usize = 256;
/// The work spent on following a hook for one event, in small steps.
pub const HOOK_STEPS: usize = 200_000;
/// The rounds of one `while` loop that are followed.
pub const HOOK_ROUNDS: usize = 512;
/// The size of one value in a hook, in items or in words of text.
pub const HOOK_VALUE_WEIGHT: usize = 20_000;
/// The most patterns that are compiled for one hook.
pub const HOOK_REGEXES: usize = 256;
/// The most `&&`, `||` and pipes in one shell script of a hook.
pub const HOOK_LINKS: usize = 2_000;
/// The most output that `verify` keeps from one run of a hook.
pub const HOOK_OUTPUT_BYTES: u64 = 1 << 20;

// The guard.

/// The largest hook event that is read.
pub const EVENT_BYTES: usize = 16 << 20;
/// How deep an MCP tool's input may nest. The parser sets this, and a test holds it.
pub const EVENT_DEPTH: usize = 126;
/// How long the guard may take over one event. With the next, it stays under any handler's timeout of 10 seconds.
pub const GUARD_TIME: Duration = Duration::from_secs(3);
/// How long the approval commands of one call may take together.
pub const APPROVAL_TIME: Duration = Duration::from_secs(5);
