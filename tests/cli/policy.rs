//! Which entry of which policy wins, and what a broken one does.

use serde_json::json;
use skill_audit::policy::Policy;
use skill_audit::source::Source;

use crate::sandbox::{POLICY, Run, Sandbox};

fn gate(key: &str, value: &str, decision: &str) -> String {
    format!("[[gate]]\n{key} = \"{value}\"\ndecision = \"{decision}\"\n")
}

fn with(gates: &[String]) -> Sandbox {
    Sandbox::new(&[(POLICY, &gates.concat())])
}

#[test]
fn stopping_an_operation_reaches_those_under_it_and_passing_does_not() {
    with(&[gate("operation", "git.push", "deny")]).expect("default", "deny", &["git push", "git push --force"]);
    let passing = with(&[gate("operation", "git.push", "pass")]);
    passing.expect("default", "pass", &["git push"]);
    passing.expect("default", "ask", &["git push --force", "git push && npm publish"]);
    with(&[gate("operation", "git.*", "pass")]).expect("default", "pass", &["git push --force"]);
}

#[test]
fn a_passed_command_covers_only_what_it_spells_out() {
    let sandbox = with(&[gate("command", "git push origin feature/*", "pass"), gate("operation", "git.push", "ask")]);
    sandbox.expect("default", "pass", &["git push origin feature/login", "git add . && git push origin feature/a/b"]);
    sandbox.expect(
        "default",
        "ask",
        &[
            "git push origin main",
            "git push --force origin feature/x",
            "git push origin feature/x --force",
            "git push origin feature/x main",
            "git push origin feature/x:main",
            "git push origin +feature/x",
            "git push origin feature/$BRANCH",
            "git push origin feature/x; git push",
            "git -c remote.origin.push=+feature/x:main push origin feature/x",
            "echo main | xargs git push origin feature/x",
        ],
    );
}

#[test]
fn a_passed_task_covers_its_own_steps_and_yields_to_a_denial() {
    let sandbox = with(&[
        gate("command", "make docs", "pass"),
        gate("command", "make force", "pass"),
        gate("operation", "git.push.force", "deny"),
    ]);
    sandbox.write("Makefile", "docs:\n\tgit push origin pages\nrelease:\n\tnpm publish\nforce:\n\tgit push -f\n");
    sandbox.expect("default", "pass", &["make docs"]);
    sandbox.expect("default", "ask", &["make docs release"]);
    sandbox.expect("default", "deny", &["make force"]);
}

#[test]
fn the_narrower_entry_wins_in_any_order_and_otherwise_the_stricter() {
    let mut gates = [
        gate("tool", "mcp__crm__*", "deny"),
        gate("tool", "mcp__crm__list_*", "pass"),
        gate("command", "git push origin *", "pass"),
        gate("command", "git push * main", "deny"),
    ];
    for _ in 0..2 {
        let sandbox = with(&gates);
        let tool = |name| sandbox.call("default", name, json!({})).decision();
        assert_eq!([tool("mcp__crm__merge"), tool("mcp__crm__list_deals")], ["deny", "pass"]);
        sandbox.expect("default", "pass", &["git push origin topic"]);
        sandbox.expect("default", "deny", &["git push origin main"]);
        gates.reverse();
    }
}

#[test]
fn an_entry_that_only_names_a_command_follows_the_default() {
    let entry = "[[gate]]\ncommand = \"acme sync\"\nreason = \"It overwrites the catalogue\"\n";
    let sandbox = Sandbox::new(&[(POLICY, entry)]);
    assert!(sandbox.bash("default", "sudo acme -v sync").reason().contains("It overwrites the catalogue"));
    sandbox.expect("default", "pass", &["acme status"]);
    sandbox.write(POLICY, format!("\u{feff}default = \"deny\"\n{entry}").replace('\n', "\r\n"));
    sandbox.expect("default", "deny", &["acme sync", "git push", "rm .claude/skill-audit.toml"]);
    assert!(sandbox.bash("default", "git push").reason().contains("skill-audit.toml:1"));
}

#[test]
fn a_project_can_tighten_and_cannot_loosen() {
    let sandbox = with(&[gate("operation", "*", "pass"), gate("command", "npm publish", "deny")]);
    sandbox.write(
        sandbox.home.join(POLICY),
        gate("operation", "git.push.force", "deny") + &gate("command", "npm publish", "pass"),
    );
    sandbox.expect("default", "deny", &["git push -f", "npm publish"]);
    sandbox.expect("default", "pass", &["git push"]);
    sandbox.write(sandbox.managed.join("skill-audit.toml"), "default = \"ask\"");
    sandbox.expect("default", "ask", &["git push"]);
}

#[test]
fn a_plugins_policy_only_tightens() {
    let sandbox = Sandbox::new(&[]);
    let plugin = sandbox.home.join("plugin");
    sandbox.write(
        plugin.join("hooks/skill-audit.toml"),
        gate("operation", "*", "pass") + &gate("command", "acme sync", "ask"),
    );
    for command in ["git push", "acme sync"] {
        let event = sandbox.event("default", "Bash", json!({"command": command})).to_string();
        let run = Run::of(sandbox.command().arg("guard").env("CLAUDE_PLUGIN_ROOT", &plugin).write_stdin(event));
        assert_eq!(run.decision(), "ask", "{command}");
    }
}

#[test]
fn it_is_found_from_where_the_client_started_not_from_where_the_agent_went() {
    let mut sandbox = with(&[gate("operation", "git.push", "deny")]);
    sandbox.write("vendor/.claude/skill-audit.toml", gate("operation", "*", "pass"));
    let mut event = sandbox.event("default", "Bash", json!({"command": "npm publish"}));
    event["cwd"] = json!(sandbox.project.join("vendor"));
    assert_eq!(sandbox.guard(&event).decision(), "ask");
    sandbox.project.push("vendor");
    sandbox.expect("default", "deny", &["git push"]);
}

#[test]
fn a_broken_policy_opens_no_gate_and_stops_neither_ordinary_work_nor_its_repair() {
    for broken in ["[[gate]]\ncomand = \"acme sync\"\n", "[[gate]\ncommand = \"acme sync\n"] {
        let sandbox = with(&[gate("operation", "git.push", "pass"), gate("command", "ls", "pass"), broken.into()]);
        sandbox.expect("default", "deny", &["git push", "acme sync"]);
        sandbox.expect("default", "pass", &["ls", "git commit -m wip"]);
        assert_eq!(sandbox.call("default", "Write", json!({"file_path": POLICY, "content": ""})).decision(), "ask");
    }
}

#[cfg(unix)]
#[test]
fn a_link_that_leads_nowhere_is_a_broken_policy() {
    let sandbox = Sandbox::new(&[(".claude/settings.json", "{}")]);
    std::os::unix::fs::symlink("moved.toml", sandbox.project.join(POLICY)).unwrap();
    sandbox.expect("default", "deny", &["git push"]);
    sandbox.expect("default", "pass", &["ls"]);
}

#[test]
fn a_fault_is_named_with_its_line_and_a_suggestion() {
    for (text, line, advice) in [
        ("\ndefualt = \"deny\"", 2, "did you mean `default`?"),
        ("[[gates]]", 1, "did you mean `gate`?"),
        ("[[gate]]\noperation = \"git.psuh\"", 2, "did you mean `git.push`?"),
        ("[[gate]]\noperation = \"git.push\"\ndecision = \"allow\"", 3, "did you mean `pass`?"),
        ("[[gate]]\noperation = \"npm.publish\"", 2, "did you mean `package.publish`?"),
        ("[[gate]]\ntool = \"mcp__db\"", 2, "did you mean `mcp__db__*`?"),
        ("\n[[gate]]\ndecision = \"deny\"", 2, "exactly one of"),
        ("[[gate]]\ncommand = \"x\"\napproval = { env = \"OK\" }", 3, "an environment variable is no approval"),
        ("[[gate]]\ncommand = \"x\"\napproval = { file = \"/a\", max_age = \"soon\" }", 3, "a number and a unit"),
    ] {
        let reason = Sandbox::new(&[(POLICY, text)]).bash("default", "git push").reason();
        assert!(reason.contains(&format!("skill-audit.toml:{line}")) && reason.contains(advice), "{reason}");
    }
}

#[test]
fn every_policy_in_the_docs_is_valid() {
    for page in [include_str!("../../docs/guard.md"), include_str!("../../docs/approvals.md")] {
        for block in page.split("```toml\n").skip(1).map(|rest| rest.split("```").next().unwrap()) {
            let policy = Policy::parse(&Source::new(POLICY, block));
            assert!(policy.faults.is_empty() && policy.gates().next().is_some(), "{block}{:?}", policy.faults);
        }
    }
}
