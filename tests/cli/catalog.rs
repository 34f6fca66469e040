//! Every example in `rules/`, as the guard and the scanner see it.

use serde_json::json;
use skill_audit::catalog::{could_matter, is_operation, operation_ids};
use skill_audit::classify::command::{Analysis, Context, Dialect, Origin, ToolCall, analyze};

use crate::repository::catalog_entries;
use crate::sandbox::Sandbox;

struct Example {
    text: String,
    gates: bool,
    /// The operation whose example it is.
    operation: Option<String>,
}

fn examples() -> Vec<Example> {
    let mut examples = Vec::new();
    for section in ["operation", "verb", "wrapper"] {
        for entry in catalog_entries(section) {
            for (field, gates) in [("gate", true), ("pass", false)] {
                let operation =
                    entry.get("id").filter(|_| section == "operation").map(|id| id.as_str().unwrap().to_owned());
                let texts = entry[field].as_array().unwrap().iter().map(|text| text.as_str().unwrap().to_owned());
                examples.extend(texts.map(|text| Example { text, gates, operation: operation.clone() }));
            }
        }
    }
    assert!(examples.len() > 500);
    examples
}

pub fn gate_commands() -> Vec<String> {
    examples()
        .into_iter()
        .filter(|example| example.gates && !example.text.starts_with("mcp__"))
        .map(|example| example.text)
        .collect()
}

fn see(sandbox: &Sandbox, origin: Origin, text: &str) -> Analysis {
    let call = match text.starts_with("mcp__") {
        true => ToolCall::Mcp { name: text.to_owned(), input: json!({}) },
        false => ToolCall::Shell { dialect: Dialect::Posix, command: text.to_owned() },
    };
    analyze(&call, &Context { home: Some(&sandbox.home), ..Context::new(origin, &sandbox.project) })
}

#[test]
fn every_example_is_classified_as_its_entry_says() {
    let sandbox = Sandbox::new(&[]);
    let mut wrong = Vec::new();
    for Example { text, gates, operation } in examples() {
        for origin in [Origin::Event, Origin::Document] {
            let analysis = see(&sandbox, origin, &text);
            let found: Vec<_> = analysis.effects.iter().map(|effect| effect.operation.to_string()).collect();
            let is_right = if gates {
                found.iter().any(|id| operation.as_ref().is_none_or(|own| own == id))
            } else {
                found.is_empty()
            };
            if !is_right || analysis.unreadable.is_some() || !found.iter().all(|id| is_operation(id)) {
                wrong.push(format!(
                    "{origin:?} {text}: gates={gates} {operation:?}, found {found:?} {:?}",
                    analysis.unreadable
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn scan_and_guard_agree_with_every_example() {
    let (sandbox, examples) = (Sandbox::new(&[]), examples());
    let is_tool = |example: &Example| example.text.starts_with("mcp__");
    for (index, example) in examples.iter().enumerate() {
        let step = if is_tool(example) {
            format!("Call `{}`.", example.text)
        } else {
            format!("```bash\n{}\n```", example.text)
        };
        sandbox.write(format!(".claude/skills/{index}/SKILL.md"), format!("{step}\n"));
    }
    let report = sandbox.scan();
    let with_steps = report["files"].as_array().unwrap().iter().filter(|file| file["steps"] != json!([]));
    let with_steps: Vec<_> = with_steps.map(|file| file["path"].as_str().unwrap()).collect();
    let mut wrong = Vec::new();
    for (index, example) in examples.iter().enumerate() {
        let scanned = with_steps.iter().any(|path| path.ends_with(&format!("/{index}/SKILL.md")));
        let (tool, input) =
            if is_tool(example) { (&*example.text, json!({})) } else { ("Bash", json!({"command": example.text})) };
        let stopped = sandbox.guard(&sandbox.event("default", tool, input)).stdout.contains("permissionDecision");
        if [scanned, stopped] != [example.gates; 2] {
            wrong.push(format!("{}: gates={} scan={scanned} guard={stopped}", example.text, example.gates));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_prefilter_hides_no_gate_example_and_skips_ordinary_text() {
    let hidden: Vec<_> = gate_commands().into_iter().filter(|text| !could_matter(text)).collect();
    assert_eq!(hidden, [""; 0]);
    for text in ["git status", "src/main.rs", "useState", "cargo test --workspace", "kubectl get pods", "README.md"] {
        assert!(!could_matter(text), "{text}");
    }
}

#[test]
fn every_writer_example_writes_its_path() {
    let sandbox = Sandbox::new(&[]);
    for entry in catalog_entries("writer") {
        for (text, path) in entry["examples"].as_table().unwrap() {
            let analysis = see(&sandbox, Origin::Event, text);
            match path.as_str().unwrap() {
                "" => assert!(analysis.unseen_writes, "{text}"),
                path => assert!(analysis.writes.contains(&sandbox.project.join(path)), "{text}: {:?}", analysis.writes),
            }
        }
    }
}

#[test]
fn listed_ids_and_their_families_are_operations() {
    assert!(operation_ids().iter().all(|id| is_operation(id)));
    assert!(["git", "git.push", "git.push.force", "cli.delete", "mcp"].into_iter().all(is_operation));
    assert!(!["git.pus", "git.status", "cli.list", ""].into_iter().any(is_operation));
}
