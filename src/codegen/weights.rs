//! Compiles `rules/weights/` into one sorted table.

#[path = "../lexicon/clue.rs"]
mod clue;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::Result;
use clue::Question;

pub fn compile(rules: &Path, out: &Path) -> Result<()> {
    let mut table = BTreeMap::new();
    for question in Question::ALL {
        let path = rules.join(question.file_name());
        for line in fs::read_to_string(&path)?.lines().filter(|line| !line.starts_with('#')) {
            let mut words = line.split_whitespace();
            let weight = words.next().unwrap_or_default().parse::<i16>();
            let weight = weight.map_err(|error| format!("{}: `{line}`: {error}", path.display()))?;
            table.insert(clue::key(question, words), weight);
        }
    }
    let (keys, weights): (Vec<u64>, Vec<i16>) = table.into_iter().unzip();
    let start = |bucket| keys.partition_point(|&key| clue::bucket(key) < bucket);
    let starts: Vec<_> = (0..=1 << clue::BUCKET_BITS).map(start).collect();
    let code = format!(
        "static KEYS: &[u64] = &{keys:?};\n\
         static WEIGHTS: &[i16] = &{weights:?};\n\
         static STARTS: &[u16] = &{starts:?};\n"
    );
    Ok(fs::write(out.join("weights.rs"), code)?)
}
