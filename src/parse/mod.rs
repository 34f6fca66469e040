//! Text into structure. Nothing here judges what it reads.

pub mod awk;
pub mod code;
pub mod expect;
pub mod frontmatter;
pub mod json;
pub mod markdown;
pub mod program;
pub mod shell;
pub mod sql;
pub mod tasks;
pub mod tree;
pub mod yaml;
