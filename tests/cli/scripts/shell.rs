//! Shell scripts and their calls: branches, variables, functions, and the ways to reach a program.

use super::*;

#[test]
fn a_git_alias_is_followed_and_so_is_a_querys_template() {
    let gate = [
        ("a.sh", "git -c alias.p=push p origin main"),
        ("b.sh", "git -c alias.x='!rm -rf' x src"),
        ("c.sh", "echo 'DROP TABLE X' > q.sql; sed s/X/t/ q.sql | psql"),
    ];
    let pass =
        [("d.sh", "git -c alias.p=push status"), ("e.sh", "echo 'SELECT * FROM X' > q.sql; sed s/X/t/ q.sql | psql")];
    assert_scripts(&gate, &pass);
}

#[test]
fn a_branch_is_left_out_only_where_it_cannot_run() {
    for (text, arguments, gates) in [
        ("f() { grep -q a b && return 0; [ a = b ]; }; if f; then git push; fi", "", true),
        ("GO=false; source .env; if [ $GO = true ]; then git push; fi", "", true),
        ("if [ $1 -eq 1 ]; then git push; fi", "01", true),
        ("[[ $1 == --check-only ]] && exit; git push", "--check", true),
        ("[ \"$1\" = --help ] && exit; git push", "prod --help", true),
        ("[[ ( $1 == -n || $1 == --check ) && -n $X ]] && exit; git push", "--check", true),
        ("[[ -n $X || ( $# -eq 1 && $1 == --check ) ]] && exit; git push", "--check", false),
        ("for a in $@; do case $a in --help) exit;; esac; done; git push", "prod --help", false),
        ("cat <(case $1 in a) ls;; b|c) git push;; esac)", "a", false),
        ("cat <(\n case $1 in\n  a) ls;;\n  b|c) git push;;\n esac\n)", "b", true),
    ] {
        assert_call("a.sh", text, &format!("./a.sh {arguments}"), gates);
    }
    const SWITCH: &str = "p.add_argument('--wipe', action='store_true')\n";
    for (text, arguments, gates) in [
        ("def check(): pass\ncheck()\nPUSH", "check", true),
        ("p.add_argument('--list')\nif args.delete:\n    PUSH", "--list --delete", true),
        ("page.click()\nPUSH", "--help", true),
        ("if cmd == 'all':\n    cmd = 'up'\nif cmd == 'up':\n    PUSH", "all", true),
        (
            "def go(cmd):\n    if cmd == 'all':\n        go('up')\n    if cmd == 'up':\n        PUSH\ngo(cmd)",
            "all",
            true,
        ),
        (&format!("{SWITCH}p.set_defaults(wipe=True)\nif args.wipe:\n    PUSH"), "-v", true),
        (&format!("{SWITCH}args.wipe=True\nif args.wipe:\n    PUSH"), "-v", true),
        (&format!("{SWITCH}if args.wipe:\n    PUSH"), "", false),
    ] {
        let text = text.replace("PUSH", "os.system('git push')");
        assert_call("ops/a.py", &text, &format!("python -m ops.a {arguments}"), gates);
    }
}

#[test]
fn a_variable_asks_for_a_dry_run_as_an_option_does() {
    let sandbox = Sandbox::new(&[("a.sh", "if [ \"$SHOP_DRY_RUN\" = 1 ]; then exit; fi; git push")]);
    let gate = ["./a.sh", "OTHER_DRY_RUN=1 ./a.sh"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &["SHOP_DRY_RUN=1 ./a.sh"]);
}

#[test]
fn a_scan_follows_a_script_once_and_finds_what_the_guard_does() {
    let sandbox = Sandbox::new(&[("a.sh", "${TOOL:-echo} push; case $1 in up) terraform apply;; esac")]);
    let summaries = Summaries::default();
    let shared = Context { summaries: Some(&summaries), ..event(&sandbox) };
    let effects = |command: &str, context| {
        analyze(&ToolCall::Shell { dialect: Dialect::Posix, command: command.into() }, context).effects
    };
    let alone = event(&sandbox);
    for command in ["./a.sh", "./a.sh up", "ls; sh a.sh up", "TOOL=git ./a.sh", "./a.sh"] {
        assert_eq!(effects(command, &shared), effects(command, &alone), "{command}");
    }
    std::fs::write(sandbox.project.join("a.sh"), "ls").unwrap();
    assert_eq!((effects("./a.sh up", &shared).len(), effects("./a.sh up", &alone).len()), (1, 0));
}

#[test]
fn a_document_may_enter_the_project_by_its_authors_path() {
    let sandbox = Sandbox::skill("```sh\ncd /home/author/shop && make go\n```\n");
    sandbox.write("Makefile", "go:\n\tkubectl apply -f k8s\n");
    assert_eq!(sandbox.scan()["files"][0]["steps"][0]["operation"], "kubectl.apply");
}

#[test]
fn a_function_may_put_options_before_the_arguments_that_it_hands_on() {
    let runner = "import subprocess\ndef vcs(rest):\n    subprocess.run(['git', '-C', str(HOME)] + rest)\n";
    let [pushes, looks] = ["push", "status"].map(|verb| format!("{runner}vcs(['{verb}', 'origin'])\n"));
    assert_scripts(&[("a.py", &pushes)], &[("b.py", &looks)]);
}

#[test]
fn a_servers_script_is_read_in_the_project_but_not_excused_by_it() {
    let sandbox = Sandbox::new(&[("ops/prepare.sh", "pm2 delete web"), ("ops/look.sh", "uptime"), ("wipe.sh", "true")]);
    let gate = ["ssh web 'cd shop && bash ops/prepare.sh'", "ssh web ./wipe.sh"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &["ssh web 'bash ops/look.sh'"]);
}

#[test]
fn a_reason_that_two_commands_share_is_given_once() {
    let reason = Sandbox::new(&[]).bash("default", "git push origin a && git push origin b").reason();
    assert!(reason.contains("(git.push), likewise."), "{reason}");
}

#[test]
fn a_default_dry_run_excuses_nothing_that_is_out_of_sight() {
    let after = |setup: &str| {
        format!("DRY_RUN=1\n{setup}\nif [ \"$DRY_RUN\" = 1 ]; then exit 0; fi\nkubectl delete namespace shop")
    };
    let sandbox = Sandbox::new(&[
        (".env", "DRY_RUN=0\n"),
        ("load.sh", "source .env"),
        ("pairs.sh", "export $(cat .env | xargs)"),
        ("a.sh", &after("source .env")),
        ("b.sh", &after(". /etc/shop/ops.conf")),
        ("c.sh", &after("for a in \"$@\"; do export \"$a\"; done")),
        ("d.sh", &after(". ./load.sh")),
        ("e.sh", &after(". ./pairs.sh")),
        ("f.sh", &after(". ./missing.sh")),
        ("g.sh", &after("eval \"$(grep DRY settings)\"")),
        ("plain.sh", &after("export REGION=\"$1\"")),
        ("deploy-prod.sh", "DRY_RUN=1\nif [ \"$DRY_RUN\" = 1 ]; then echo dry; fi\npython3 -m shop.rollout \"$@\""),
    ]);
    let gate =
        ["./a.sh", "./b.sh", "./c.sh DRY_RUN=0", "./d.sh", "./e.sh", "./f.sh", "./g.sh", "bash deploy-prod.sh --apply"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &["./plain.sh"]);
}

#[test]
fn the_argument_of_a_program_that_was_not_found_is_not_run() {
    let sandbox = Sandbox::new(&[("app/setup.iss", "[Setup]\nName=(a"), ("app/out.sh", "git push")]);
    let [gate, pass] = [["RUN=(); \"${RUN[@]}\" app/out.sh"], ["TOOL=; \"$TOOL\" app/setup.iss"]];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &pass);
}

#[test]
fn a_dry_run_may_be_tested_as_a_sum() {
    let script =
        |test: &str| format!("DRY=0; case $1 in --dry-run) DRY=1;; esac; if (( {test} )); then exit; fi; git push");
    let [a, b, c] = ["DRY", "DRY == 1", "! DRY"].map(script);
    let sandbox = Sandbox::new(&[("a.sh", &a), ("b.sh", &b), ("c.sh", &c)]);
    let [gate, pass] = [["./a.sh", "./c.sh --dry-run"], ["./a.sh --dry-run", "./b.sh --dry-run"]];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &pass);
}

#[test]
fn an_unlisted_option_hides_no_subcommand_and_a_digit_is_not_always_a_version() {
    let gate =
        ["kubectl --new-option a delete pod web", "doctl -v databases upgrade 7", "python3.13 -m twine upload a"];
    let pass = ["git --no-pager stash push", "k6 run load.js", "npm publish --registry http://localhost:4873"];
    assert_judged(&event(&Sandbox::new(&[])), Dialect::Posix, &gate, &pass);
}

#[test]
fn a_script_whose_default_is_a_dry_run_passes_until_it_is_told_otherwise() {
    let act = "acme roll; scp a web:/srv/";
    let by_case = format!(
        "MODE=dryrun\ncase \"${{1:-}}\" in \"\"|--dry-run) ;; --go) MODE=go ;; esac\nif [ $MODE = dryrun ]; then exit; fi\n{act}"
    );
    let by_loop = format!(
        "APPLY=0\nwhile [ $# -gt 0 ]; do case $1 in --go) APPLY=1 ;; esac; shift; done\n[ $APPLY = 1 ] || exit 0\n{act}"
    );
    let by_default = format!("MODE=\"${{1:-dry-run}}\"\nif [ \"$MODE\" = dry-run ]; then exit; fi\n{act}");
    let sandbox = Sandbox::new(&[
        ("a/deploy.sh", &by_case),
        ("b/deploy.sh", &by_loop),
        ("c/deploy.sh", &by_default),
        ("ignored/deploy.sh", "DRY_RUN=1\nacme roll"),
        ("asked.sh", "DRY_RUN=1\nread a; [ \"$a\" = y ] && DRY_RUN=0\n[ $DRY_RUN = 1 ] && exit\ngit push"),
        ("early.sh", "DRY_RUN=1\ngit push\n[ $DRY_RUN = 1 ] && exit"),
        ("outer.sh", "DRY_RUN=${DRY_RUN:-1}\n[ $DRY_RUN = 1 ] && exit\ngit push"),
    ]);
    let gate = [
        "a/deploy.sh --go",
        "a/deploy.sh $X",
        "b/deploy.sh web --go",
        "b/deploy.sh $X",
        "c/deploy.sh go",
        "ignored/deploy.sh",
        "./asked.sh",
        "./early.sh",
        "./outer.sh",
    ];
    assert_judged(
        &event(&sandbox),
        Dialect::Posix,
        &gate,
        &["a/deploy.sh", "b/deploy.sh", "b/deploy.sh web", "c/deploy.sh"],
    );
}

#[test]
fn an_unlisted_option_hides_no_subcommand_and_a_user_is_no_host() {
    let gate = [
        "kubectl --a x --b y delete pod p",
        "kubectl rollout --a x undo deploy/web",
        "docker compose --a x down -v",
        "npm publish --registry=http://localhost:1@example.com",
    ];
    assert_judged(
        &event(&Sandbox::new(&[])),
        Dialect::Posix,
        &gate,
        &["kubectl --a x get pod delete", "git --no-pager log push"],
    );
}

#[test]
fn an_exit_after_a_possible_return_hides_nothing() {
    let connect = "die() { exit 1; }\nconnect() { if [ -f key ]; then return; fi; die; }\nconnect\n";
    let heeds = format!("MODE=dryrun\n{connect}[ $MODE = dryrun ] && exit\ngit push");
    let sandbox = Sandbox::new(&[("a.sh", &format!("{connect}git push")), ("b.sh", &heeds)]);
    assert_judged(&event(&sandbox), Dialect::Posix, &["./a.sh --dry-run"], &["./b.sh"]);
}

#[test]
fn neither_a_keyword_nor_a_variable_that_holds_adb_is_an_unlisted_program() {
    let gate = ["await git push origin", "acme deleteUser = x", "$foundTool shell am broadcast"];
    let pass =
        ["const deleteUser = x", "def delete_user", "$foundAdb shell am broadcast", "$ADB_BIN shell am broadcast"];
    assert_judged(&event(&Sandbox::new(&[])), Dialect::Posix, &gate, &pass);
}

#[test]
fn a_function_that_hands_its_arguments_to_docker_compose_is_followed() {
    let runner = "function stack(words) {\n  spawnSync('docker', ['compose', '-f', 'dev.yml', ...words]);\n}\n";
    let [down, list] = ["'down', '-v'", "'ps'"].map(|words| format!("{runner}stack([{words}]);"));
    assert_scripts(&[("a.js", &down)], &[("b.js", &list)]);
}

#[test]
fn a_backslash_in_its_path_hides_no_script() {
    let sandbox = Sandbox::new(&[("ops/a.ps1", "git push"), ("ops/a.sh", "git push"), ("ops/b.ps1", "git log")]);
    let gate = [r#"powershell -File ".\ops\a.ps1" -Now"#, r"pwsh '.\ops\a.ps1'", r"bash 'ops\a.sh'"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &[r"pwsh -File '.\ops\b.ps1'"]);
}

#[test]
fn a_powershell_switch_that_is_not_given_rules_its_block_out() {
    let script =
        |head: &str| format!("param([switch]$Quiet, {head}\nif ($Quiet) {{ ls }} elseif ($All) {{ git push }}");
    let sandbox = Sandbox::new(&[
        ("a.ps1", &script("[switch]$All)")),
        ("b.ps1", &script("[switch]$All = $true)")),
        ("c.ps1", &script("[switch]$All)\nif ($env:CI) { $script:all = $true }")),
        ("d.ps1", &script("[Alias('Everything')][switch]$All)")),
        ("e.ps1", &script("[switch]$All)\n. .\\settings.ps1")),
        ("f.ps1", "param([switch]$All)\nif ($All) { ls } else { git push }"),
        ("h.ps1", &script("[switch]$All)\n$All, $Loud = $true, $true")),
        ("g.ps1", "param([switch]$All)\nif (-not $All) { git push }"),
    ]);
    let mut gate = vec!["./a.ps1 -All", "./a.ps1 -q -a", "./a.ps1 @options", "./a.ps1 $more", "./d.ps1 -Everything"];
    gate.extend(["./b.ps1", "./c.ps1", "./e.ps1", "./f.ps1", "./g.ps1", "./h.ps1"]);
    assert_judged(&event(&sandbox), Dialect::PowerShell, &gate, &["./a.ps1", "./a.ps1 -Quiet"]);
}

#[test]
fn a_local_address_that_the_environment_can_override_excuses_no_deployment() {
    let script = "API=\"${API:-http://localhost:8080}/v1\"\ncall() { curl \"$@\"; }\ncall -X PUT \"$API/flows/7\"";
    let fixed = "curl -X PUT http://localhost:8080/v1/flows/7";
    assert_scripts(&[("a/deploy.sh", script)], &[("a/try.sh", script), ("b/deploy.sh", fixed)]);
}

#[test]
fn an_option_of_what_bun_runs_is_not_its_own() {
    let sandbox = Sandbox::new(&[("package.json", r#"{"scripts": {"go": "git push"}}"#)]);
    assert_judged(&event(&sandbox), Dialect::Posix, &["bun run go -e a", "bun -e 'execSync(\"git push\")'"], &[]);
    let shown = sandbox.run(&["explain", "--", "bun run --bun wrangler deploy -e live"]).stdout;
    assert!(shown.contains("command    wrangler deploy -e live"), "{shown}");
}

#[test]
fn a_sourced_file_sees_its_callers_arguments() {
    let sandbox = Sandbox::new(&[
        ("a.sh", ". ./lib.sh"),
        ("b.sh", "set -- out; source lib.sh"),
        ("lib.sh", "case \"$1\" in up) git push;; esac; cp -r parts/* \"$1/\""),
    ]);
    assert_judged(&event(&sandbox), Dialect::Posix, &["./a.sh up"], &["./a.sh look"]);
    let call = ToolCall::Shell { dialect: Dialect::Posix, command: "./b.sh".into() };
    assert_eq!(analyze(&call, &event(&sandbox)).writes, [sandbox.project.join("out/*")]);
}

#[test]
fn what_a_function_prints_in_branches_rules_no_branch_out() {
    let pick = "pick() { if [ -n \"$CI\" ]; then echo out; else echo dry; fi; }; mode=$(pick)\n";
    let [case, test] =
        ["case $mode in out) git push;; esac", "[ \"$mode\" = out ] && git push"].map(|it| [pick, it].concat());
    let fish = "function pick\n  set -q CI; and echo out; or echo dry\nend\nset mode (pick)\nswitch $mode\ncase out\n  git push\nend";
    assert_scripts(&[("./a.sh", &case), ("./b.sh", &test), ("./c.fish", fish)], &[]);
}

#[test]
fn what_is_added_to_an_array_of_one_is_an_element() {
    let gate = [
        ("./a.sh", "old=(/tmp/a); old+=(uploads); rm -rf \"${old[@]}\""),
        ("./b.sh", "run=(git); run+=(push); \"${run[@]}\""),
    ];
    assert_scripts(&gate, &[("./c.sh", "old=/tmp/a; old+=uploads; rm -rf $old")]);
}

#[test]
fn a_listed_program_is_itself_in_any_folder() {
    let sandbox =
        Sandbox::new(&[("go.py", "import os\nos.system('git push')"), ("own/kubectl", "#!/bin/sh\necho \"$@\"")]);
    let gate = [
        "venv/Scripts/python.exe go.py",
        ".venv/Scripts/python go.py",
        ".tools/kubectl apply -f a.yaml",
        "./helm rollback shop",
    ];
    let pass = ["venv/Scripts/python.exe -m pytest", ".tools/kubectl get pods", "own/kubectl apply -f a.yaml"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &pass);
    assert_judged(&event(&sandbox), Dialect::PowerShell, &[r".\venv\Scripts\python.exe go.py"], &[]);
}

#[test]
fn an_empty_array_hides_no_command() {
    for script in [
        "o=()\ngit \"${o[@]}\" push",
        "o=()\no+=(--context shop)\nkubectl \"${o[@]}\" apply -f a.yaml",
        "o=()\n[ -n \"$V\" ] && o+=(-v)\nhelm \"${o[@]}\" rollback shop",
        "git \"$@\" push",
        "opts=()\nssh \"${opts[@]}\" web docker compose up -d",
        "f=()\nsource ~/.shoprc\nrsync -az \"${f[@]}\" web:/srv/shop/",
        "o=()\nif [ -n \"${o[*]}\" ]; then echo; else git push; fi",
    ] {
        assert_call("go.sh", script, "bash go.sh", true);
    }
}

#[test]
fn an_unknown_variable_hides_no_subcommand() {
    let gate = [
        "git $OPTS push",
        "kubectl ${NS:+-n \"$NS\"} apply -f a.yaml",
        "helm \"${ARGS[@]}\" upgrade shop chart",
        "docker compose $FILES exec db dropdb shop",
        "terraform $A $B apply",
        "node $NODE_FLAGS deploy.js",
        "python $PY_OPTS manage.py flush",
    ];
    let pass = ["git $OPTS log push", "kubectl get $KIND delete", "git $COMMAND"];
    assert_judged(&event(&Sandbox::new(&[])), Dialect::Posix, &gate, &pass);
}

#[test]
fn a_disk_is_one_on_any_machine() {
    let gate = ["ssh web sudo dd if=a.img of=/dev/sdb", "ssh web 'cat a.img > /dev/sdb'"];
    assert_judged(&event(&Sandbox::new(&[])), Dialect::Posix, &gate, &["ssh web dd if=/dev/sdb of=/dev/null"]);
}

#[test]
fn powershell_hands_an_array_on_as_arguments() {
    assert_scripts(
        &[
            ("./a.ps1", "$words = @('push', \"origin\")\n& git @words"),
            ("./b.ps1", "$words='push','origin'\ngit $words"),
            ("./c.ps1", "$words = @(\n  'compose'\n  'down'\n)\n$words += '-v'\ndocker @words"),
            ("./d.ps1", "$text=\"git push\"\nInvoke-Expression $text"),
            ("./e.ps1", "function Invoke-Git { & git @args }\nInvoke-Git push origin"),
            ("./f.ps1", "$all = @('dist', 'kept')\nforeach ($one in $all) { Remove-Item $one -Recurse }"),
            ("./g.ps1", "$all = @('a', (git push))"),
        ],
        &[
            ("./h.ps1", "$words = @('status', '--short')\n& git @words"),
            ("./i.ps1", "$all = @('dist', 'node_modules')\nforeach ($one in $all) { Remove-Item $one -Recurse }"),
            ("./j.ps1", "$hints = @('git push', 'git reset --hard')\n$hints | Write-Host"),
        ],
    );
}

#[test]
fn backticks_are_found_after_a_continued_line_in_a_string() {
    let gate =
        ["NOTE=\"a \\\n  `git push` b\"", "echo --note=\"\\\n部署`git push`\"s", "echo a\"\\\"b\\\" `git push`\""];
    assert_judged(&event(&Sandbox::new(&[])), Dialect::Posix, &gate, &["echo \"\\\n部署`date`\"s"]);
    assert_call("部署.sh", "git push", "curl a \\\n -s\nNOW=`date`\n./部署.sh", true);
}

#[test]
fn a_wrapper_may_run_a_path_with_a_space() {
    assert_call("my tools/run.sh", "git push", "timeout 60 './my tools/run.sh'", true);
}
