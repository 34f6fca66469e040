//! `skill-audit explain`

use crate::sandbox::{POLICY, Sandbox};

#[test]
fn every_listed_check_has_a_page() {
    let sandbox = Sandbox::new(&[]);
    let list = sandbox.run(&["explain"]).stdout;
    for check in skill_audit::checks::ALL {
        assert!(list.contains(check.id));
        let page = sandbox.run(&["explain", check.id]).stdout;
        assert!(page.contains(check.why) && page.contains("Before, in") && page.contains("After, in"), "{page}");
    }
    assert_eq!(sandbox.run(&["explain", "ungated-step"]).stdout.matches("Build the image").count(), 1);
    let slip = sandbox.run(&["explain", "unredable"]);
    assert!(slip.code == 2 && slip.stderr.contains("did you mean `unreadable`?"), "{}", slip.stderr);
}

#[test]
fn a_command_is_shown_with_its_chain_entry_and_decision() {
    let policy = "[[gate]]\noperation = \"git.push.force\"\ndecision = \"deny\"\n";
    let sandbox = Sandbox::new(&[(POLICY, policy), ("Makefile", "ship:\n\tgit push --force\n")]);
    let shown = sandbox.run(&["explain", "--", "make", "ship"]).stdout;
    for part in ["Makefile:2", "git.push.force", "deny, by .claude/skill-audit.toml:2", "decision   deny"] {
        assert!(shown.contains(part), "{shown}");
    }
    let decides = |args: &[&str], decision| sandbox.run(args).stdout.contains(&format!("decision   {decision}"));
    assert!(decides(&["explain", "--", "git", "commit", "-m", "a; git push"], "pass"));
    assert!(decides(&["explain", "--", "git commit -m a; git push"], "ask"));
    assert!(decides(&["explain", "--mode", "bypassPermissions", "--", "rm -rf .git"], "deny"));
}

#[test]
fn an_approval_is_shown_and_not_checked() {
    let sandbox = Sandbox::new(&[(POLICY, "[[gate]]\ntool = \"mcp__a__b\"\napproval = { command = [\"false\"] }\n")]);
    let shown = sandbox.run(&["explain", "--", "mcp__a__b"]).stdout;
    assert!(shown.contains("pass if the approval is given, or else deny"), "{shown}");
}

#[test]
fn an_operation_is_explained_with_an_entry_that_passes_it() {
    let sandbox = Sandbox::new(&[]);
    let page = sandbox.run(&["explain", "git.push"]).stdout;
    assert!(page.contains("Sends commits") && page.contains("git.push.force"), "{page}");
    sandbox.write(POLICY, page.lines().filter(|line| line.starts_with("    ")).collect::<Vec<_>>().join("\n"));
    assert!(sandbox.run(&["explain", "--", "git push"]).stdout.contains("decision   pass"));
    for id in ["git", "cli.deploy", "prose.deploy"] {
        assert_eq!(sandbox.run(&["explain", id]).code, 0, "{id}");
    }
    assert!(sandbox.run(&["explain", "git.psuh"]).stderr.contains("did you mean `git.push`?"));
}

#[test]
fn a_command_that_begins_as_powershell_is_judged_so_and_says_it() {
    let sandbox = Sandbox::new(&[("ops/halt.ps1", "kubectl delete ns shop\n")]);
    let shown = sandbox.run(&["explain", "--", r".\ops\halt.ps1 -Now"]).stdout;
    assert!(shown.starts_with("shell      PowerShell") && shown.contains("kubectl.delete"), "{shown}");
    let shown = sandbox.run(&["explain", "--shell", "bash", "--", r".\ops\halt.ps1 -Now"]).stdout;
    assert!(shown.contains("decision   pass") && !shown.contains("PowerShell"), "{shown}");
}

#[test]
fn the_entry_that_is_offered_for_a_command_turns_its_answer() {
    let files =
        [("Makefile", "out:\n\tgit push\npeek:\n\tls\n"), ("ops/a.py", "os.system('git push')"), ("ops/b.py", "")];
    for (command, turned, still) in [
        ("shipyard go --fast", "ask", "shipyard status"),
        ("python3 ops/b.py 7", "ask", "make peek"),
        ("pnpm --filter web fill", "ask", "pnpm install"),
        ("make peek", "ask", "python3 ops/b.py"),
        ("git push origin docs", "pass", "git push origin main"),
        ("make out", "pass", "git push"),
        ("python ops/a.py --all", "pass", "python ops/a.py"),
    ] {
        let sandbox = Sandbox::new(&files);
        let explain = |command| sandbox.run(&["explain", "--", command]).stdout;
        let (page, other) = (explain(command), explain(still));
        sandbox.write(POLICY, page.lines().filter(|line| line.starts_with("    ")).collect::<Vec<_>>().join("\n"));
        assert!(explain(command).contains(&format!("decision   {turned}")), "{page}");
        assert!(!page.contains(&format!("decision   {turned}")) && explain(still) == other, "{page}");
    }
}

#[test]
fn no_entry_is_offered_that_would_not_work_or_would_hold_a_secret() {
    let sandbox = Sandbox::new(&[]);
    for command in [
        "ls",
        "git push && npm publish",
        "rm -rf $DIR",
        "rm -rf data/*",
        "echo 'DROP TABLE a' | psql shop",
        "ssh test systemctl restart web",
        "cd ops && ./x.sh",
        "RAILS_ENV=staging rails db:migrate",
        "skill-audit fix --write",
        "vercel --prod --token=Zk3vQ9xLm2Pw8RtY5nBc",
    ] {
        let page = sandbox.run(&["explain", "--", command]).stdout;
        assert!(!page.contains("[[gate]]") && !page.contains("Zk3vQ9"), "{page}");
    }
}

#[test]
fn a_prompt_quotes_the_pipe_that_picks_what_is_deleted() {
    let sandbox = Sandbox::new(&[("a.sh", "ls -t backups/*.gz | tail -n 3 | xargs rm -f\n")]);
    let page = sandbox.run(&["explain", "--", "./a.sh"]).stdout;
    assert!(page.contains("runs `ls -t backups/*.gz | tail -n 3 | xargs rm -f`"), "{page}");
}
