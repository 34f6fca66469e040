//! Our verdicts against what the real client did, as `tests/conformance/run` recorded it.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use crate::sandbox::Sandbox;

#[derive(Deserialize)]
struct Row {
    name: String,
    modes: [String; 2],
    /// A file, a line, and the outcome in each mode.
    steps: Vec<(String, u64, String, String)>,
    files: BTreeMap<String, String>,
}

fn rows() -> Vec<Row> {
    include_str!("../conformance/recorded.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

impl Row {
    fn sandbox(&self) -> Sandbox {
        let sandbox = Sandbox::new(&[]);
        for (path, content) in &self.files {
            sandbox.write(sandbox.project.with_file_name(path), content);
        }
        sandbox
    }

    fn disagreements(&self) -> Vec<String> {
        let run = self.sandbox().run(&["scan", "--user", "--format", "json"]);
        let report: Value = serde_json::from_str(&run.stdout).unwrap();
        let mut found = Vec::new();
        for (path, line, first, second) in &self.steps {
            let file = report["files"].as_array().unwrap().iter().find(|file| file["path"] == path["project/".len()..]);
            let step = file.unwrap()["steps"].as_array().unwrap().iter().find(|step| step["line"] == *line);
            let verdict = step.map_or("harmless", |step| step["enforcement"].as_str().unwrap());
            for (mode, outcome) in self.modes.iter().zip([first, second]) {
                let agrees = match verdict {
                    "enforced" | "partial" => outcome != "ran",
                    "none" | "harmless" => outcome == "ran",
                    // Every gate here is simple enough to be read.
                    _ => false,
                };
                if !agrees {
                    found.push(format!("{}, {mode}, {path}:{line}: we say {verdict}, and it {outcome}", self.name));
                }
            }
        }
        found
    }
}

#[test]
fn every_verdict_agrees_with_the_client() {
    let rows = rows();
    assert!(rows.iter().map(|row| row.modes.len()).sum::<usize>() >= 300);
    let disagreements: Vec<_> = rows.par_iter().flat_map_iter(Row::disagreements).collect();
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

#[test]
fn after_fix_the_client_asks_before_the_deploy_and_not_before_the_dry_run() {
    let rows = rows();
    let story = |name: &str| {
        let row = rows.iter().find(|row| row.name == name).unwrap();
        let outcomes: Vec<_> = row.steps.iter().map(|(_, _, bypass, default)| [&**bypass, &**default]).collect();
        (outcomes, row.sandbox().run(&["scan"]).code)
    };
    assert_eq!(story("story before fix"), (vec![["ran"; 2], ["ran"; 2]], 1));
    assert_eq!(story("story after fix"), (vec![["ran"; 2], ["asked"; 2]], 0));
}
