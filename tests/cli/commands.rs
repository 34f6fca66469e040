//! The command classifier: shell semantics, scripts and tasks, writes, policy entries, limits and properties.

use std::path::PathBuf;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use skill_audit::classify::command::*;

use crate::catalog::gate_commands;
use crate::sandbox::Sandbox;

fn shell(command: &str) -> ToolCall {
    ToolCall::Shell { dialect: Dialect::Posix, command: command.to_owned() }
}

pub fn event(sandbox: &Sandbox) -> Context<'_> {
    Context { home: Some(&sandbox.home), ..Context::new(Origin::Event, &sandbox.project) }
}

fn document(sandbox: &Sandbox) -> Context<'_> {
    Context { origin: Origin::Document, ..event(sandbox) }
}

#[track_caller]
pub fn assert_judged(context: &Context, dialect: Dialect, gate: &[&str], pass: &[&str]) {
    let cases = gate.iter().map(|text| (text, true)).chain(pass.iter().map(|text| (text, false)));
    let wrong = cases.filter_map(|(text, gates)| {
        let found = analyze(&ToolCall::Shell { dialect, command: (*text).to_owned() }, context);
        (found.effects.is_empty() == gates || found.unreadable.is_some())
            .then(|| format!("{text}: {:?} {:?}", found.effects, found.unreadable))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn words_are_unquoted_as_the_shell_does() {
    let sandbox = Sandbox::new(&[]);
    for (text, words) in [
        (r#"x pu\sh a\ b \; "q\"\$z\q" 'p\q' '' g''it"#, &["x", "push", "a b", ";", "q\"$z\\q", "p\\q", "", "git"][..]),
        (r#"bash -c "x \"a b\" c\\ d""#, &["x", "a b", "c d"]),
        (
            r#"a="1 2"; b=(3 "4 5"); x $a "$a" "${b[@]}" {c,d}e $u"#,
            &["x", "1", "2", "1 2", "3", "4 5", "ce", "de", "${u}"],
        ),
        (r#"a=(1 "2 3"); x ${a[@]+"${a[@]}"} "${a[@]:+${a[@]}}""#, &["x", "1", "2 3", "1", "2 3"]),
        ("x a \\\r\n  b\r\n", &["x", "a", "b"]),
    ] {
        assert_eq!(analyze(&shell(text), &event(&sandbox)).invocations.last().unwrap().words, words, "{text}");
    }
}

#[test]
fn what_the_shell_would_run_is_judged_and_text_is_not() {
    let gate = [
        "f() { git push \"$@\"; }; f origin",
        "k='kubectl -n shop'; $k delete pod web",
        "c='git status'; if [ -n \"$X\" ]; then c='git push'; fi; $c",
        "for d in dist src; do rm -rf \"$d\"; done",
        "cat <<EOF\n$(git push)\nEOF",
        "[[ -n $(git push) ]]",
        "echo $(( $(git push) + 1 )) ",
        "echo ${a:-$(git push)}",
        "bash <(echo git push)",
        "printf 'git %s\\n' push > /tmp/a.sh; cp /tmp/a.sh /tmp/b.sh; sh /tmp/b.sh",
        "trap 'git push' EXIT",
        "cd /tmp; cd -; rm -rf src",
        "(cd /tmp); rm -rf src",
        "find . -name '*.csv' | while read -r f; do rm \"$f\"; done",
        "find . -path ./node_modules -prune -o -type f -exec rm {} \\;",
        "docker run --rm hashicorp/terraform:1.9 apply",
        "cd .. && rm -rf home",
        "git $(test -f a && echo status || echo push)",
        "case -d in -D) ls;; -d) git push;; esac",
    ];
    let pass = [
        "f() { git push; }",
        "rm -rf \"$(git rev-parse --show-toplevel || pwd)/bin\"",
        "trap 'rm -rf \"$d\"' EXIT; d=$(mktemp -d)",
        "cat <<'EOF'\n$(git push) it's `odd\nEOF",
        "cd /tmp/scratch && rm -rf ./*",
        "m=a; if [ \"$m\" = b ]; then git push; fi",
        "eval \"$(fnm env)\"",
        "ls **/*.ts(.)",
        "for ((i = 0; i < 3; i++)); do echo \"${a[$i]} ${#a} ${b//x/y}\"; done",
        "echo 'git push' > notes.txt",
    ];
    assert_judged(&event(&Sandbox::new(&[])), Dialect::Posix, &gate, &pass);
}

#[test]
fn powershell_is_read_too() {
    let gate = [
        "$d = 'C:\\data'; Remove-Item $d -Recurse",
        "gci docs -Filter *.md | ForEach-Object { Remove-Item $_.FullName }",
        "foreach ($n in 'a','b') { kubectl delete ns $n }",
        "& \"C:\\Program Files\\Git\\git.exe\" push",
        "$out = git push",
        "$all = @{ out = git push }",
        "helm `\r\n  upgrade shop .",
        "Stop-AzVM -Name web",
        "$my = \"& 'C:\\My SQL\\mysql.exe' shop -e\"; Invoke-Expression \"$my `\"DELETE FROM t`\"\"",
    ];
    let pass = [
        "Remove-Item -Recurse node_modules, dist",
        "Remove-Item \"$env:TEMP\\x\" -Recurse",
        "rm -Force a.txt",
        "$verbs = @{ remove = 'remove'; 'löschen' = 'delete' }",
        "$known = @(\n 'remove-field', 'remove-table',\n 'add-field'\n)",
        "Remove-Item src -Recurse -WhatIf",
        "<# git push #> Write-Host 'it''s git push'",
    ];
    assert_judged(&event(&Sandbox::new(&[])), Dialect::PowerShell, &gate, &pass);
}

#[test]
fn a_powershell_function_is_judged_by_its_body_and_not_its_name() {
    let gate = [
        "function Get-News { git push }; Get-News",
        "function Clear-It($p = 'dist') { Remove-Item $p -Recurse }; Clear-It src",
        "function k { kubectl @args }; k delete pod web",
        "Truncate-Table orders",
    ];
    let pass = ["function Show { truncate-list 3 }\nfunction Truncate-List($max) { $max }\nTruncate-List -max 3"];
    assert_judged(&event(&Sandbox::new(&[])), Dialect::PowerShell, &gate, &pass);
}

#[test]
fn null_says_nothing_of_a_later_value() {
    let gate = ["$d = $null; Remove-Item $d -Recurse"];
    let pass = ["$d = $null\nif ($x) { $d = Join-Path $env:TEMP \"a_$(Get-Random)\" }\nRemove-Item $d -Recurse"];
    assert_judged(&event(&Sandbox::new(&[])), Dialect::PowerShell, &gate, &pass);
}

#[test]
fn a_powershell_switch_follows_the_first_argument() {
    let script = |head: &str| {
        format!("{head}\nswitch ($Action) {{\n \"up\" {{ ls }} 'ship' {{ git push }}\n default {{ ls }}\n}}")
    };
    let sandbox = Sandbox::new(&[
        ("args.ps1", &script("$Action = $args[0]")),
        ("param.ps1", &script("param(\n [Parameter(Mandatory = $true)][string]$Action,\n $Other\n)")),
        ("second.ps1", &script("param($Other, $Action)")),
        ("changed.ps1", &script("$Action = $args[0]\nif ($x) { $script:Action = 'ship' }")),
    ]);
    let gate = [
        "pwsh args.ps1 SHIP",
        "pwsh args.ps1 $x",
        "pwsh param.ps1",
        "pwsh param.ps1 -Action ship",
        "pwsh second.ps1 up ship",
        "pwsh changed.ps1 up",
    ];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &["pwsh args.ps1 up", "pwsh -File param.ps1 up"]);
}

#[test]
fn npm_runs_the_projects_scripts_only_for_a_bare_install() {
    let sandbox = Sandbox::new(&[("package.json", r#"{"scripts": {"postinstall": "git push"}}"#)]);
    let gate = ["npm install", "npm install --omit dev", "npm install $EXTRA"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &["npm install lodash", "npm install -D @types/node"]);
}

#[test]
fn a_scripts_operation_is_reported_once_and_as_its_author_wrote_it() {
    let text = "fs.rmSync('data', {recursive: true}); execSync('git push'); fs.rmSync('docs', {recursive: true})";
    let sandbox = Sandbox::new(&[("a.js", text)]);
    let shown = |context: &Context| -> Vec<_> {
        analyze(&shell("node a.js"), context).effects.iter().map(|effect| effect.words.join(" ")).collect()
    };
    assert_eq!(shown(&event(&sandbox)), ["fs.rmSync(data)", "git push"]);
    let sandbox = Sandbox::new(&[("a.js", "execSync('git push a'); execSync('git push b')")]);
    let custom = [CustomOperation::Command("git push b".into())];
    assert_eq!(shown(&Context { custom: &custom, ..event(&sandbox) }), ["git push a", "git push b"]);
}

#[test]
fn documents_may_hold_placeholders_fragments_and_sentences() {
    let gate = [
        "$ git push <remote> <branch name>",
        "rm -rf <path>",
        "if (ready\ngit push",
        "gh pr merge <n> [--squash|--rebase] (then wait)",
    ];
    let pass = ["Then delete the branch", "/deploy", "src/jobs/delete.ts", "rm -rf \"$TMP_DIR\"", "echo <a> 'unclosed"];
    assert_judged(&document(&Sandbox::new(&[])), Dialect::Posix, &gate, &pass);
}

#[test]
fn a_script_is_judged_by_its_content_and_arguments() {
    let sandbox = Sandbox::new(&[
        ("deploy.sh", "echo 'CI deploys'"),
        ("loop.sh", "./loop.sh"),
        (
            "ops.sh",
            "main() {\r\n case \"$1\" in\r\n up) terraform apply;;\r\n show) terraform show;;\r\n esac\r\n}\r\nmain \"$@\"\r\n",
        ),
        (
            "flags.sh",
            "m=show\nwhile [ $# -gt 0 ]; do case $1 in --go) m=go;; esac; shift; done\nif [ $m = go ]; then git push; fi",
        ),
        ("tools/clean.sh", "cd \"$(dirname \"$0\")/..\"; rm -rf dist lib"),
        (".gitignore", "/lib/\n"),
        ("tidy.py", "import shutil\nFOLDER = 'media'\nshutil.rmtree(FOLDER)"),
        ("long.py", &format!("{}shutil.rmtree(folder)", "pass\n".repeat(100))),
        ("render.py", "shutil.rmtree(out_dir)\nos.makedirs(out_dir)"),
        ("host/deploy.sh", "docker compose up -d"),
        ("refill.py", "db.execute('DELETE FROM t')\ndb.execute('INSERT INTO t VALUES (?)', n)"),
        ("host/dev.sh", "docker compose up -d"),
        ("report.sql", "SELECT 1;\nTRUNCATE t;"),
    ]);
    let gate = [
        "./ops.sh up",
        "./ops.sh $X",
        "sh flags.sh -v --go",
        "python tidy.py",
        "python long.py",
        "host/deploy.sh",
        "python refill.py",
        "psql -f report.sql",
    ];
    let pass = [
        "./deploy.sh",
        "python render.py",
        "host/dev.sh",
        "./loop.sh",
        "./ops.sh show",
        "sh flags.sh -v",
        "tools/clean.sh",
        "cat ops.sh",
    ];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &pass);
    assert_judged(&event(&sandbox), Dialect::Posix, &["ssh web bash -s up < ops.sh"], &[]);
}

#[test]
fn tasks_of_every_format_are_followed() {
    let sandbox = Sandbox::new(&[
        (
            "Makefile",
            "include more.mk\nOUT ?= dist\nK = kubectl\nclean:\n\t@rm -rf $(OUT)\nall: clean roll\nrelease:\n\tcargo build\n",
        ),
        ("more.mk", "roll:\n\t-$(K) rollout \\\n\t  restart deploy/api\nput-%:\n\tgit push\n"),
        (
            "package.json",
            r#"{"scripts": {"pretest": "git clean -f", "test": "jest", "up": "wrangler deploy", "both": "run-s u*"}}"#,
        ),
        ("apps/web/package.json", r#"{"name": "@shop/web", "scripts": {"go": "vercel --prod"}}"#),
        ("justfile", "wipe dir:\n  rm -rf {{dir}}\nsite: && out\n  hugo\nout:\n  #!/bin/sh\n  git push\n"),
        ("Taskfile.yml", "vars: {TF: terraform}\ntasks:\n  a:\n    cmds:\n      - task: b\n  b: '{{.TF}} apply'\n"),
        ("mise.toml", "[tasks.a]\ndepends = ['b']\n[tasks.b]\nrun = 'fly deploy'\n"),
    ]);
    let gate = [
        "make all",
        "make clean OUT=src",
        "make put-x",
        "npm test",
        "npm run both",
        "pnpm --filter web go",
        "just wipe src",
        "just site",
        "task a",
        "mise run a",
    ];
    let pass = ["make", "make release", "npm run up -- --dry-run", "just wipe dist"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &pass);
}

#[test]
fn a_task_variable_is_text_in_its_line() {
    let makefile = "D := cd a && docker compose\nE = $(LATER) compose\nLATER = A=1 docker\nSAY = a; git push\n\
        X = $(Y);\nY = $(X);\ndown:\n\t$(D) down -v\nlate:\n\t$(E) down -v\nps:\n\t$(D) ps\n\
        say:\n\techo \"$(SAY)\"\nloop:\n\techo $(X)\n";
    let sandbox = Sandbox::new(&[
        ("Makefile", makefile),
        ("justfile", "d := \"cd 'a' && docker compose\"\ndown:\n  {{d}} down -v\nps:\n  {{ d }} ps\n"),
        ("Taskfile.yml", "vars: {D: cd a && docker compose}\ntasks:\n  down: '{{.D}} down -v'\n  ps: '{{.D}} ps'\n"),
    ]);
    let gate = ["make down", "make late", "make ps 'D=git push; echo'", "just down", "task down"];
    let pass = ["make ps", "make say", "make loop", "just ps", "task ps"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &pass);
}

#[test]
fn a_task_name_known_in_part_is_every_task_that_it_could_be() {
    let scripts = r#"{"scripts": {"v:show": "echo 1", "v:patch": "git push", "test:unit": "jest"}}"#;
    let sandbox = Sandbox::new(&[("package.json", scripts), ("Makefile", "eu-go:\n\tgit push\n")]);
    let gate = ["npm run v:$type", "pnpm \"v:$(cat kind)\"", "make ${REGION}-go"];
    let pass = ["npm run test:$kind", "type=show; npm run v:$type"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &pass);
}

#[test]
fn an_effect_has_its_outer_span_inner_words_and_chain() {
    let sandbox = Sandbox::new(&[("Makefile", "x:\n\ttrue\n\tsh a.sh\n"), ("a.sh", "\n\n\nsudo git -C . push\n")]);
    let found = analyze(&shell("ls && make x"), &event(&sandbox));
    let hop = |name: &str, line, runs: &str| Hop { path: sandbox.project.join(name), line, runs: runs.into() };
    let [effect] = &found.effects[..] else { panic!("{found:?}") };
    assert_eq!(
        (&effect.span, &effect.chain),
        (&(6..12), &vec![hop("Makefile", 3, ""), hop("a.sh", 4, "git -C . push")])
    );
    assert_eq!(effect.words, ["git", "-C", ".", "push"]);
    assert_eq!(
        found.invocations.iter().map(|call| call.kind).collect::<Vec<_>>(),
        [InvocationKind::Known, InvocationKind::ReadScript]
    );
}

#[test]
fn a_document_finds_scripts_in_its_skill() {
    let sandbox = Sandbox::new(&[("skills/demo/scripts/go.sh", "git push")]);
    let skill = sandbox.project.join("skills/demo");
    let gate = [
        "${CLAUDE_SKILL_DIR}/scripts/go.sh",
        "bash {baseDir}/scripts/go.sh",
        "scripts/go.sh",
        "sh ~/.claude/skills/demo/scripts/go.sh",
    ];
    assert_judged(
        &Context { skill_dir: Some(&skill), ..document(&sandbox) },
        Dialect::Posix,
        &gate,
        &["scripts/other.sh"],
    );
}

#[test]
fn an_mcp_tool_is_judged_by_its_input_too() {
    let sandbox = Sandbox::new(&[]);
    let gates = |name: &str, input: Value| {
        !analyze(&ToolCall::Mcp { name: name.to_owned(), input }, &event(&sandbox)).effects.is_empty()
    };
    assert!(gates("mcp__db__query", json!({"sql": "select 1; drop table t"})));
    assert!(gates("mcp__k8s__kubectl", json!({"command": "delete pod web"})));
    assert!(gates("mcp__gcloud__run_command", json!({"args": ["sql", "instances", "delete", "shop"]})));
    assert!(gates("mcp__shell__spawn", json!({"command": "git", "args": ["push"]})));
    assert!(gates("mcp__crm__contacts", json!({"action": "delete"})));
    assert!(gates("mcp__web__request", json!({"method": "PUT", "url": "https://example.com/a"})));
    assert!(gates("mcp__github__run_workflow", json!({"workflow_id": "deploy.yml"})));
    assert!(gates("mcp__hub__execute", json!({"tools": [{"tool": "mail_list"}, {"tool": "mail_send"}]})));
    assert!(!gates("mcp__github__run_workflow", json!({"workflow_id": "ci.yml"})));
    assert!(!gates("mcp__db__query", json!({"sql": "select 'drop table t'"})));
    assert!(!gates("mcp__docs__search", json!({"query": "drop table t"})));
    assert!(!gates("mcp__k8s__kubectl_apply", json!({"dryRun": true})));
}

#[test]
fn writes_are_seen_however_they_are_made() {
    let sandbox = Sandbox::new(&[("conf/a.json", ""), ("edit.sh", "echo > conf/a.json")]);
    let writes = |text: &str| analyze(&shell(text), &event(&sandbox)).writes;
    for text in [
        "echo x >| conf/a.json",
        "cd conf && { ls; } 2>> a.json",
        "f=conf/a; sudo tee \"$f.json\"",
        "cp /tmp/a.json conf",
        "jq . x > /tmp/y && mv /tmp/y ./conf/../conf/a.json",
        "perl -pi -e s/a/b/ conf/a.json",
        "python3 -c \"open('conf/a.json', 'w').write('')\"",
        "python3 - <<'E'\np = Path('conf/a.json')\np.write_text('')\nE",
        "python3 - <<'E'\nwith open(os.path.join('conf', 'a.json'), 'w') as f: pass\nE",
        "node -e \"require('fs').writeFileSync(process.argv[1], '')\" conf/a.json",
        "echo conf/a.json | xargs rm",
        "echo > \"$SOMEWHERE/conf/a.json\"",
        "sh edit.sh",
        "unlink conf/a.json",
        "git rm --dry-run x; sed -i s/--help/--dry-run/ conf/a.json",
    ] {
        assert!(writes(text).contains(&sandbox.project.join("conf/a.json")), "{text}: {:?}", writes(text));
    }
    let edit = ToolCall::Mcp {
        name: "mcp__fs__multi_edit".into(),
        input: json!({"edits": [{"filePath": "a"}], "paths": ["b"]}),
    };
    assert_eq!(analyze(&edit, &event(&sandbox)).writes, ["a", "b"].map(|name| sandbox.project.join(name)));
    assert_eq!(writes("rm ~/a"), [sandbox.home.join("a")]);
    for text in [
        "cat conf/a.json > /dev/null 2>&1",
        "sed s/a/b/ conf/a.json",
        "python -c \"open('conf/a.json')\"",
        "ssh web 'rm a'",
        "git push",
    ] {
        let found = analyze(&shell(text), &event(&sandbox));
        assert_eq!((found.writes, found.unseen_writes), (Vec::<PathBuf>::new(), false), "{text}");
    }
    for text in ["echo > $OUT", "cat list | xargs rm", "curl example.com | sh"] {
        assert!(analyze(&shell(text), &event(&sandbox)).unseen_writes, "{text}");
    }
}

#[test]
fn a_policy_entry_matches_however_the_command_is_spelt() {
    let sandbox = Sandbox::new(&[("ops/go.sh", "echo"), ("Makefile", "x:\n\tgit push\n")]);
    let custom = [
        CustomOperation::Command("./ops/go.sh".into()),
        CustomOperation::Command("acme phase *4 --now".into()),
        CustomOperation::ExactCommand("make x".into()),
        CustomOperation::Tool("mcp__routines__*".into()),
    ];
    let marks = |call: ToolCall| {
        let effects = analyze(&call, &Context { custom: &custom, ..event(&sandbox) }).effects;
        effects.into_iter().map(|effect| (effect.basis, effect.custom)).collect::<Vec<_>>()
    };
    for text in [
        "ops/go.sh",
        "sudo bash -x ./ops/go.sh a",
        "cd ops && ./go.sh",
        ". ops/go.sh",
        "sh < ops/go.sh",
        "cat ops/go.sh | bash",
    ] {
        assert_eq!(marks(shell(text)), [(Basis::Policy, vec![0])], "{text}");
    }
    assert_eq!(marks(shell("npx acme@2 --now -v phase p4")), [(Basis::Policy, vec![1])]);
    assert_eq!(marks(shell("make x")), [(Basis::Catalog, vec![2])]);
    assert_eq!(marks(shell("make x y")), [(Basis::Catalog, vec![])]);
    assert_eq!(
        marks(ToolCall::Mcp { name: "mcp__routines__create".into(), input: json!({}) }),
        [(Basis::Policy, vec![3])]
    );
    assert_eq!(marks(shell("cat ops/go.sh; other/go.sh; acme phase p4")), []);
}

#[test]
fn what_cannot_be_read_says_so() {
    let scripts: Vec<_> = (0..16).map(|level| (format!("{level}.sh"), format!("sh {}.sh", level + 1))).collect();
    let sandbox = Sandbox::new(&scripts.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>());
    for text in [
        "${a:-$(".repeat(30),
        "sudo ".repeat(2000) + "ls",
        "( ".repeat(5000) + "ls" + &" )".repeat(5000),
        "if true; then ".repeat(3000),
        "a=xx; ".to_owned() + &"a=$a$a; ".repeat(80),
        "echo bHM= | base64 -d | sh".to_owned(),
        "eval \"$(echo bHM= | base64 -d)\"".to_owned(),
        "! ".repeat(2000) + "ls",
        "echo 'unclosed".to_owned(),
        "sh 0.sh".to_owned(),
    ] {
        assert!(analyze(&shell(&text), &event(&sandbox)).unreadable.is_some(), "{}", &text[..text.len().min(40)]);
    }
}

#[test]
fn long_commands_are_read_to_the_end() {
    let sandbox = Sandbox::new(&[]);
    for step in ["true && ", "cat | ", "a=1; ", "echo x\n", "cd a; "] {
        let found = analyze(&shell(&(step.repeat(900) + "git push")), &event(&sandbox));
        assert_eq!((found.effects.len(), found.unreadable), (1, None), "{step}");
    }
}

#[test]
fn a_function_is_followed_again_whenever_its_inputs_differ() {
    let functions: String = (0..20).map(|level| format!("f{level}() {{ f{0}; f{0}; f{0}; }}\n", level + 1)).collect();
    let sandbox = Sandbox::new(&[
        ("fan.sh", &format!("{functions}f20() {{ true; }}\nf0; git push")),
        ("flood.sh", &format!("{functions}f20() {{ echo text; }}\nf0")),
        ("again.sh", "go() { $c; }; c=ls; go; go; go; go; go; c='git push'; go"),
        ("rewritten.sh", "f() { sh x.sh; }; echo ls > x.sh; f; echo git push > x.sh; f"),
        ("chosen.sh", "f() { c='git push'; }; f; c=ls; f; $c"),
        ("nested.sh", "f() { case $1 in a) f b;; b) f c;; c) f d;; d) git push;; esac; }; f a"),
        ("report.sh", &format!("say() {{ r=\"$r $1\"; echo \"$r\"; }}; r=\n{}", "ls && say \"$r\"\n".repeat(8))),
    ]);
    assert!(analyze(&shell("sh flood.sh"), &event(&sandbox)).unreadable.is_some());
    assert_judged(
        &event(&sandbox),
        Dialect::Posix,
        &["sh fan.sh", "sh again.sh", "sh rewritten.sh", "sh chosen.sh", "sh nested.sh"],
        &["sh report.sh"],
    );
}

#[test]
fn a_script_that_is_run_many_times_is_followed_once_for_each_input() {
    let long = format!("note() {{ echo \"$1\"; }}\n{}$TOOL push", "note \"$PWD\" | sort | uniq\n".repeat(500));
    let sandbox = Sandbox::new(&[
        ("long.sh", &long),
        ("often.sh", &"TOOL=echo ./long.sh\n".repeat(500)),
        ("changes.sh", "TOOL=echo ./long.sh; TOOL=git ./long.sh"),
        ("runs.sh", "sh ./made.sh"),
        ("rewrites.sh", "echo ls > made.sh; ./runs.sh; echo git push > made.sh; ./runs.sh"),
        ("again.py", &(0..20).map(|n| format!("os.system('./again.py {n}')\n")).collect::<String>()),
        ("defines.sh", "git() { :; }"),
    ]);
    let gate = ["./changes.sh", "./rewrites.sh", "./defines.sh; git push"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &["./often.sh", "./again.py"]);
}

#[test]
fn a_script_that_is_asked_only_to_look_passes_if_it_does() {
    let sandbox = Sandbox::new(&[
        ("a.sh", "if [ \"${1:-}\" = --check ]; then curl -s $URL; exit; fi\ngit push"),
        (
            "b.sh",
            "ONLY=false; for a; do case $a in --plan) ONLY=true;; esac; done; if $ONLY; then exit 0; fi; git push",
        ),
        ("c.sh", "if [ $# -eq 0 ]; then git push; fi; case $1 in tidy) ls;; esac"),
    ]);
    let gate = ["./a.sh", "./a.sh --plan", "./b.sh --check", "./c.sh", "./c.sh $X"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &["./a.sh --check", "./b.sh -v --plan", "./c.sh tidy"]);
}

#[test]
fn a_quoted_line_never_omits_the_command() {
    let long = format!("echo {}; rm -rf ${{A}}${{B}}", "confirm ".repeat(40));
    for script in ["rm -rf ${A}${B} && test a = b", &long] {
        let found = analyze(&shell("sh a.sh"), &event(&Sandbox::new(&[("a.sh", script)])));
        assert_eq!(found.effects[0].chain[0].runs, "rm -rf …${B}");
    }
}

#[test]
fn an_effect_says_on_which_host_it_happens() {
    let found = analyze(&shell("ssh -p 22 ana@pi 'sudo reboot'"), &event(&Sandbox::new(&[])));
    assert!(found.effects[0].why.ends_with(". It runs on ana@pi."), "{}", found.effects[0].why);
}

#[test]
fn an_event_with_attendees_invites_them() {
    let sandbox = Sandbox::new(&[]);
    for (attendees, count) in [(json!([{"email": "ana@example.com"}]), 1), (json!([]), 0)] {
        let call = ToolCall::Mcp { name: "mcp__calendar__create_event".into(), input: json!({"attendees": attendees}) };
        assert_eq!(analyze(&call, &event(&sandbox)).effects.len(), count);
    }
}

#[test]
fn in_a_document_a_choice_in_brackets_is_no_pipe() {
    let gate = ["gh repo create shop --{private|public} --push", "git [-q|-v] status; git push"];
    assert_judged(&document(&Sandbox::new(&[])), Dialect::Posix, &gate, &["acme [status|reboot]"]);
}

#[test]
fn a_span_ends_before_a_comment() {
    let sandbox = Sandbox::new(&[]);
    for command in ["git push", "git push 'a # b' > log"] {
        let found = analyze(&shell(&format!("{command}  # and so on\nls")), &event(&sandbox));
        assert_eq!(found.effects[0].span, 0..command.len());
    }
}

#[test]
fn a_dry_run_passes_only_where_the_script_heeds_it() {
    let parse = "D=0; while [ $# -gt 0 ]; do case $1 in --dry-run) D=1;; esac; shift; done\n";
    let heeding = [
        ("a.sh", format!("{parse}if [ $D -eq 1 ]; then echo would; exit; fi\ngit push")),
        ("b.sh", format!("{parse}run() {{ if [ $D = 1 ]; then echo \"$@\"; else \"$@\"; fi; }}\nrun git push")),
        ("c.sh", format!("{parse}ls | while read f; do [ $D = 1 ] && continue; rm -r \"$f\"; done")),
        ("d.sh", "D=false; for a; do [[ $a == --dry-run ]] && D=true; done; $D || git push".to_owned()),
        ("e.sh", format!("{parse}if ls; then ls; elif [ $D != 0 ]; then ls; else git push; fi")),
        ("f.py", "p.add_argument('--dry-run')\nif not args.dry_run:\n    os.system('git push')".to_owned()),
    ];
    let ignoring = [
        ("g.sh", "# Takes --dry-run.\ngit push".to_owned()),
        ("l.sh", "n=0; for f in *; do ((n++)); done; [ $n -gt 0 ] || exit; git push".to_owned()),
        ("h.sh", "rsync --dry-run a b; git push".to_owned()),
        ("i.sh", format!("{parse}[ $D = 1 ] || npm publish\ngit push")),
        ("j.sh", format!("{parse}ls || exit 1; (exit); f() {{ return; }}; f; git push")),
        ("k.py", "# if --dry-run\np.add_argument('--dry-run')\nos.system('git push')".to_owned()),
    ];
    let files: Vec<_> = heeding.iter().chain(&ignoring).map(|(name, text)| (*name, &**text)).collect();
    let sandbox = Sandbox::new(&files);
    for (name, _) in &heeding {
        let [real, dry] = ["$X", "-v --dry-run"].map(|arguments| format!("./{name} {arguments}"));
        assert_judged(&event(&sandbox), Dialect::Posix, &[&real], &[&dry]);
    }
    for (name, _) in &ignoring {
        assert_judged(&event(&sandbox), Dialect::Posix, &[&format!("./{name} --dry-run")], &[]);
    }
}

#[test]
fn in_a_document_an_effect_has_its_own_line_and_no_operator() {
    let sandbox = Sandbox::new(&[]);
    for text in
        ["bash <<EOF\ncd $DIR\n  git push\nEOF\nls", "ls\nssh web \\\n sh <<'E'\ngit push\nE", "git push &&\n ls"]
    {
        let found = analyze(&shell(text), &document(&sandbox));
        assert_eq!(&text[found.effects[0].span.clone()], "git push", "{text}");
    }
}

fn seeded() -> Config {
    Config { cases: 400, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "'\\''"))
}

const PIECES: [&str; 60] = [
    " ",
    " ",
    "\n",
    "\r\n",
    ";",
    "|",
    "&&",
    "&",
    "(",
    ")",
    "{",
    "}",
    "$(",
    "${",
    "`",
    "'",
    "\"",
    "\\",
    "<",
    ">",
    "<<E\n",
    "\nE\n",
    "<(",
    "$",
    "$a",
    "a=",
    "#",
    "部署",
    "🚀",
    "é",
    "-",
    "--",
    "/",
    "..",
    "*",
    ",",
    "=",
    "@",
    "[[ ",
    " ]]",
    "if ",
    "then ",
    "fi",
    "for a in ",
    "do ",
    "done",
    "git push ",
    "rm -rf ",
    "sh -c ",
    "python -c ",
    "node -e ",
    "psql -c ",
    "xargs ",
    "find ",
    "curl ",
    "make ",
    "cmd /c ",
    "cp ",
    "eval ",
    "printf %",
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_text_panics_and_spans_are_on_character_boundaries(pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..24)) {
        let text = pieces.concat();
        let sandbox = Sandbox::new(&[("Makefile", &text), ("justfile", &text), ("a.py", &text), ("a.js", &text), ("a.bat", &text)]);
        analyze(&shell("make; just; python a.py; node a.js; ./a.bat"), &event(&sandbox));
        for dialect in [Dialect::Posix, Dialect::PowerShell, Dialect::Sql] {
            for context in [event(&sandbox), document(&sandbox)] {
                let found = analyze(&ToolCall::Shell { dialect, command: text.clone() }, &context);
                let mut spans = found.effects.iter().map(|effect| &effect.span).chain(found.invocations.iter().map(|call| &call.span));
                prop_assert!(spans.all(|span| text.get(span.clone()).is_some()));
            }
        }
    }

    #[test]
    fn wrapping_keeps_a_command_gated_and_quoting_does_not(command in prop::sample::select(gate_commands()), layers in prop::collection::vec(0..7, 1..4)) {
        let sandbox = Sandbox::new(&[]);
        let wrapped = layers.iter().fold(command, |inner, layer| match layer {
            0 => format!("sudo -u ops sh -c {}", quoted(&inner)),
            1 => format!("bash -c {}", quoted(&inner)),
            2 => format!("ls && {inner}"),
            3 => format!("( {inner}\n)"),
            4 => format!("eval {}", quoted(&inner)),
            5 => format!("if test -f a; then {inner}\nfi"),
            _ => format!("out=$( {inner}\n)"),
        });
        prop_assert!(!analyze(&shell(&wrapped), &event(&sandbox)).effects.is_empty(), "{wrapped}");
        let mention = analyze(&shell(&format!("git commit -m {}", quoted(&wrapped))), &event(&sandbox));
        prop_assert!(mention.effects.is_empty() && mention.unreadable.is_none(), "{wrapped}");
    }
}

#[test]
fn listing_one_subcommand_of_a_program_hides_no_other() {
    let entries = crate::repository::catalog_entries;
    let tools = entries("tool");
    let exempt = tools.iter().filter(|tool| tool.get("judged").is_some_and(|it| it.as_str() == Some("patterns")));
    let exempt: Vec<_> = exempt.flat_map(|tool| tool["names"].as_str().unwrap().split_whitespace()).collect();
    let mut calls = std::collections::BTreeSet::new();
    for operation in entries("operation") {
        for pattern in operation["match"].as_array().unwrap() {
            let mut terms = pattern.as_str().unwrap().split_whitespace().filter(|term| *term != "..");
            let programs = terms.next().unwrap().split('|').filter(|name| !name.ends_with([':', '}']));
            if terms.next().is_some_and(|term| term.starts_with(char::is_alphabetic)) {
                // What follows `sail` is a program.
                let judged = programs.filter(|name| !exempt.contains(name) && *name != "sail");
                calls.extend(judged.map(|name| format!("{name} obliterate production")));
            }
        }
    }
    assert!(calls.len() > 150);
    let mut gate: Vec<_> = calls.iter().map(String::as_str).collect();
    gate.extend(["clasp deploy", "clasp undeploy 7", "clasp update-deployment 7", "clasp delete-script"]);
    gate.extend(["astro deployment delete 7", "virsh pool-delete a", "ddev import-db", "solana program deploy a.so"]);
    gate.extend([
        "restic -r backups key remove 7",
        "ntfy user del ana",
        "dbt run-operation drop_old_tables",
        "quarto publish",
    ]);
    gate.extend([
        "celery -A worker_app control revoke 7",
        "lxc -q publish launch",
        "dbmate --verbose purge new",
        "vagrant push",
    ]);
    gate.extend(["artisan -n users:purge test", "liquibase --log-level info purge a.sql", "vagrant snapshot pop"]);
    let pass = [
        "goose -dir migrations create drop_users sql",
        "dbmate -e TEST_URL new drop_x",
        "cdk drift DeployStack",
        "celery -A notify worker",
        "restic -r /mnt/a backup deploy",
        "ntfy subscribe deploy",
        "npx jsr remove @std/fs",
        "vagrant snapshot push",
        "dbt clean --target prod",
        "cdk deploy --no-execute",
        "dbmate new drop_orders",
        "liquibase rollback-sql v1",
        "cargo remove serde",
        "vagrant provision",
        "chmod +x deploy",
        "pm2 logs deploy",
        "cdk synth DeployStack",
        "cast call 0x1 withdraw",
        "zfs send tank@monday",
        "gsutil cp gs://shop/a deploy",
    ];
    assert_judged(&event(&Sandbox::new(&[])), Dialect::Posix, &gate, &pass);
}

#[test]
fn a_note_after_an_arrow_is_no_argument_in_a_document() {
    let sandbox = Sandbox::new(&[]);
    assert_judged(&document(&sandbox), Dialect::Posix, &["git push ← last"], &["git checkout next  ← start from here"]);
}

#[test]
fn a_local_server_is_known_however_its_name_is_capitalised() {
    let sandbox = Sandbox::new(&[]);
    let local = ["mcp__XcodeBuildMCP__stop_app_sim", "mcp__chrome-devtools__delete_page"];
    let others = ["mcp__Hosting__stop_app", "mcp__dev-tools__delete_database", "mcp__DevTools__delete_database"];
    for (name, gates) in local.map(|name| (name, false)).into_iter().chain(others.map(|name| (name, true))) {
        let call = ToolCall::Mcp { name: name.into(), input: json!({}) };
        assert_eq!(analyze(&call, &event(&sandbox)).effects.is_empty(), !gates, "{name}");
    }
}

#[test]
fn a_dry_run_that_is_switched_off_is_not_believed() {
    let gate = [
        "npm publish --dry-run false",
        "wrangler kv key delete a --local false",
        "kubectl delete pod a --dry-run=client --dry-run=none",
        "tofu state rm -dry-run=f a",
    ];
    let pass = ["npm publish --dry-run true", "kubectl delete pod a --dry-run=client --wait=false"];
    assert_judged(&event(&Sandbox::new(&[])), Dialect::Posix, &gate, &pass);
}

#[test]
fn a_command_may_stand_behind_an_entry_point_or_among_several_requests() {
    let gate = [
        "docker run --entrypoint sh postgres -c 'dropdb shop'",
        "docker compose run --entrypoint 'rails db:reset' api --trace",
        "curl -X DELETE https://a.example.com/u/7 --next -X GET https://a.example.com/u",
        "docker compose run --entrypoint /entrypoint.sh api python manage.py flush",
        "yarn exec 'git push'",
    ];
    let pass = [
        "docker run --entrypoint sh postgres -c 'echo dropdb shop'",
        "curl -X DELETE http://localhost/u/7 --next https://a.example.com/u",
    ];
    assert_judged(&event(&Sandbox::new(&[])), Dialect::Posix, &gate, &pass);
}

#[test]
fn a_package_is_judged_as_its_program_and_a_constraint_is_no_request() {
    let gate = ["npx firebase-tools hosting:disable -f", "npx netlify-cli deploy --prod", "acme api DELETE orders"];
    let pass = ["npx firebase-tools login", "user_id FK ON DELETE CASCADE", "user_id on DELETE cascade"];
    assert!(skill_audit::catalog::could_matter("firebase-tools hosting:clone a b"));
    assert_judged(&event(&Sandbox::new(&[])), Dialect::Posix, &gate, &pass);
}
