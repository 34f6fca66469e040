//! Every check's page is true.

use skill_audit::checks::{ALL, Check};

use crate::sandbox::Sandbox;

#[test]
fn every_before_fires_and_every_after_is_quiet() {
    let fires = |check: &Check, files| Sandbox::new(files).checks().iter().any(|id| id == check.id);
    let wrong = ALL.iter().filter(|check| !fires(check, check.before) || fires(check, check.after));
    assert_eq!(wrong.map(|check| check.id).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn findings_quote_what_the_file_says() {
    let agent = (".claude/agents/plan.md", "---\nname: plan\ndescription: Plans.\nallowed-tools: Read\n---\nPlan.\n");
    let sandbox = Sandbox::new(&[agent, ("CLAUDE.md", "Never run `git push -u origin <branch>`.\n")]);
    let report = sandbox.scan()["findings"].to_string();
    for text in [
        "an agent ignores `allowed-tools`",
        "Rename it to `tools`. `skill-audit fix --harden --write` does so.",
        "`git push -u origin <branch>` is forbidden",
    ] {
        assert!(report.contains(text), "{text}: {report}");
    }
    sandbox.run(&["fix", "--harden", "--write"]);
    assert!(sandbox.read(agent.0).contains("\ntools: Read\n"));
}
