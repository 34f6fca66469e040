//! Text into structure. Nothing here judges what it reads.

pub mod frontmatter;
pub mod markdown;
