//! Text into structure. Nothing here judges what it reads.

pub mod frontmatter;
pub mod json;
pub mod markdown;
pub mod tree;
pub mod yaml;
