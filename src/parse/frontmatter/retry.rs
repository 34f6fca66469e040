//! The client's second attempt at a header that is not valid YAML.

use super::bounds::lines;
use crate::parse::tree::Node;
use crate::parse::yaml;
use crate::source::Span;

/// Parses a block again with its suspect values quoted and its tabs expanded. Spans refer to `text`.
pub fn parse(text: &str, block: Span) -> Result<Node, yaml::Error> {
    let mut rewritten = String::new();
    let mut starts: Vec<(usize, Span)> = Vec::new();
    for (at, line) in lines(&text[..block.end], block.start) {
        let line = line.trim_end_matches(['\r', '\n']);
        starts.push((rewritten.len(), at..at + line.len()));
        match top_level_pair(line).filter(|(_, value)| is_suspect(value)) {
            Some((key, value)) => rewritten += &quoted(key, value),
            None => {
                let rest = line.trim_start_matches('\t');
                rewritten += &"  ".repeat(line.len() - rest.len());
                rewritten += rest;
            }
        }
        rewritten.push('\n');
    }
    yaml::parse(&rewritten, &|offset| match starts[..starts.partition_point(|(start, _)| *start <= offset)].last() {
        Some((start, line)) => line.end.min(line.start + offset - start),
        None => block.start,
    })
}

pub fn quoted(key: &str, value: &str) -> String {
    format!("{key}: \"{}\"", value.replace('\\', r"\\").replace('"', "\\\""))
}

/// An unindented `key: value` whose key has only letters, `-` and `_`.
pub fn top_level_pair(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = line.split_once(':')?;
    let plain_key =
        !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphabetic() || matches!(byte, b'-' | b'_'));
    let value = rest.trim_start();
    (plain_key && value.len() < rest.len() && !value.is_empty()).then_some((key, value))
}

fn is_suspect(value: &str) -> bool {
    let in_quotes = ['"', '\''].iter().any(|&quote| value.starts_with(quote) && value.ends_with(quote));
    let is_list = || value.starts_with('[') && yaml::parse(value, &|offset| offset).is_ok_and(|node| node.is_list());
    let special =
        value.contains(['{', '}', '[', ']', '*', '&', '#', '!', '|', '>', '%', '@', '`']) || value.contains(": ");
    special && !in_quotes && !is_list()
}
