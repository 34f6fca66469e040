//! The lines of a PowerShell script that a dry run leaves out. Its tests are read as those of JavaScript.

use std::collections::BTreeSet;

use super::{Start, parse};

const SPELLINGS: [(&str, &str); 9] = [
    ("-not ", "!"),
    (" -and ", " && "),
    (" -or ", " || "),
    ("elseif", "else if"),
    (".ispresent", ""),
    ("$script:", "$"),
    ("$whatifpreference", "$whatif"),
    (" -eq $true", ""),
    // A function's name is one word.
    ("-", "_"),
];
const SHOULD_PROCESS: &str = "$pscmdlet.shouldprocess(";
/// The verbs of the cmdlets to which PowerShell hands `-WhatIf` by itself. No program is handed it.
const HEEDING_VERBS: [&str; 8] = ["remove_", "set_", "clear_", "move_", "copy_", "stop_", "restart_", "new_"];

/// They count from 1.
pub fn left_out_by(option: &str, script: &str) -> BTreeSet<usize> {
    let text = SPELLINGS.iter().fold(script.to_ascii_lowercase(), |text, (own, usual)| text.replace(own, usual));
    let as_a_test = |line: &str| match line.split_once(SHOULD_PROCESS) {
        Some((head, _)) if head.ends_with('!') => format!("{}$whatif) {{\n", head.trim_end_matches('!')),
        Some((head, _)) if line.ends_with('{') => format!("{head}!$whatif) {{\n"),
        _ => format!("{line}\n"),
    };
    let text: String = text.lines().map(str::trim_end).map(as_a_test).collect();
    let mut lines = parse(&text, true).outline.unreached_lines(&Start { rehearsal: Some(option), ..Start::default() });
    if option.eq_ignore_ascii_case("-whatif") && text.contains("supportsshouldprocess") {
        let heeds = |line: &str| {
            let last = line.rsplit('|').next().unwrap_or_default().trim_start();
            HEEDING_VERBS.iter().any(|verb| last.starts_with(verb)) && !line.contains(';') && !line.contains("_whatif:")
        };
        lines.extend((1..).zip(text.lines()).filter(|(_, line)| heeds(line)).map(|(number, _)| number));
    }
    lines
}
