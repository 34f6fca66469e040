//! SARIF, against the official schema and code scanning's rules.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use jsonschema::Validator;
use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox};

/// The serde-sarif crate ships the schema.
static SCHEMA: LazyLock<Validator> = LazyLock::new(|| {
    let args = ["metadata", "--locked", "--format-version=1", "--filter-platform=host-tuple"];
    let output = Command::new(env!("CARGO")).args(args).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let package = metadata["packages"].as_array().unwrap().iter().find(|package| package["name"] == "serde-sarif");
    let path = Path::new(package.unwrap()["manifest_path"].as_str().unwrap()).with_file_name("src/schema.json");
    // Its language pattern has a bare `]`, which a strict regex engine wants escaped.
    let schema = serde_json::from_str(&std::fs::read_to_string(path).unwrap().replace("}]?$", r"}\\]?$")).unwrap();
    jsonschema::options().should_validate_formats(true).build(&schema).unwrap()
});

/// The one run of a valid log, made from `folder`.
fn run_from(sandbox: &Sandbox, folder: &str, args: &[&str]) -> Value {
    let run = Run::of(sandbox.command().current_dir(sandbox.project.join(folder)).arg("--format=sarif").args(args));
    let mut log: Value = serde_json::from_str(&run.stdout).expect(&run.stderr);
    SCHEMA.validate(&log).unwrap();
    log["runs"][0].take()
}

fn first_location(run: &Value) -> &Value {
    &run["results"][0]["locations"][0]["physicalLocation"]
}

#[test]
fn a_result_points_at_the_checkpoint_and_the_step() {
    let run = run_from(&Sandbox::fixture("demo"), ".", &["skills/deploy"]);
    insta::assert_snapshot!(format!("{:#}", run["results"][0]));
}

#[test]
fn a_clean_scan_has_empty_results_and_help_for_every_rule() {
    let run = run_from(&Sandbox::new(&[]), ".", &[]);
    assert_eq!(run["results"], json!([]));
    for rule in run["tool"]["driver"]["rules"].as_array().unwrap() {
        let length = |key: &str| rule[key]["text"].as_str().unwrap().chars().count();
        assert!(["shortDescription", "fullDescription"].map(length).iter().all(|length| (1..=1024).contains(length)));
        assert!(length("help") > 0);
    }
}

#[test]
fn locations_start_at_the_repository_root_and_count_utf16_units() {
    let sandbox = Sandbox::new(&[("skills/my 技能/SKILL.md", "部署🚀 Run `git push origin main` now.\n")]);
    let expected = json!({
        "artifactLocation": {"uri": "skills/my%20%E6%8A%80%E8%83%BD/SKILL.md"},
        "region": {"startLine": 1, "startColumn": 11, "endLine": 1, "endColumn": 31},
    });
    for (folder, path) in [(".", "./skills"), ("skills/my 技能", "SKILL.md"), ("..", "project"), ("skills", "..")] {
        assert_eq!(first_location(&run_from(&sandbox, folder, &[path])), &expected, "from {folder}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_reported_as_its_real_file_unless_that_lies_outside() {
    for (real, uri) in [("shared/ship.md", "shared/ship.md"), ("../elsewhere/ship.md", "ship/SKILL.md")] {
        let sandbox = Sandbox::new(&[(real, "```bash\ngit push\n```\n"), ("ship/.keep", "")]);
        std::os::unix::fs::symlink(sandbox.project.join(real), sandbox.project.join("ship/SKILL.md")).unwrap();
        assert_eq!(first_location(&run_from(&sandbox, ".", &["ship/SKILL.md"]))["artifactLocation"]["uri"], uri);
    }
}

#[test]
fn identical_findings_keep_distinct_identities_when_lines_move() {
    let text = "<!-- skill-audit: ignore ungated-step -- gone -->\nList the files.\n\n".repeat(2);
    let [before, after] = [text.clone(), format!("# Title\n\n{text}")].map(|text| {
        let run = run_from(&Sandbox::skill(&text), ".", &[]);
        [0, 1].map(|index| run["results"][index]["partialFingerprints"]["matchedText/v1"].as_str().unwrap().to_owned())
    });
    assert_eq!(before, after);
    assert_ne!(before[0], before[1]);
}

#[test]
fn an_edit_becomes_a_fix() {
    let run =
        run_from(&Sandbox::skill("<!-- skill-audit: ignore ungated-step -- gone -->\nList the files.\n"), ".", &[]);
    let replacement = &run["results"][0]["fixes"][0]["artifactChanges"][0]["replacements"][0];
    assert_eq!(replacement["deletedRegion"], first_location(&run)["region"]);
    assert_eq!(replacement["insertedContent"]["text"], "");
}

#[test]
fn a_run_is_cut_to_code_scannings_limits_and_says_so() {
    let waivers = "<!-- skill-audit: ignore ungated-step -- gone -->\nx\n\n".repeat(25_000);
    let sandbox = Sandbox::new(&[("a/SKILL.md", &waivers), ("b/SKILL.md", &"```bash\ngit push\n```\n".repeat(150))]);
    let run = sandbox.run(&["--format", "sarif"]);
    let log: Value = serde_json::from_str(&run.stdout).unwrap();
    let results = log["runs"][0]["results"].as_array().unwrap();
    assert_eq!((results.len(), results[0]["relatedLocations"].as_array().unwrap().len()), (25_000, 99));
    let notice = log["runs"][0]["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"].as_str().unwrap();
    assert!(run.stderr.contains(notice), "{}", run.stderr);
}
