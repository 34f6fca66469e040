//! What only one branch sets is no excuse for a command that runs either way.

use super::assert_call;

fn assert_scripts(path: &str, call: &str, gate: &[&str], pass: &[&str]) {
    gate.iter().for_each(|text| assert_call(path, text, call, true));
    pass.iter().for_each(|text| assert_call(path, text, call, false));
}

#[test]
fn a_variable_that_one_branch_sets_may_be_unset() {
    let gate = [
        "[ -n \"$CHECK\" ] && F=--dry-run\ngit push $F\n",
        "if test -d a; then SKIP=true; fi\nif [ \"$SKIP\" != true ]; then git push; fi\n",
        "[ -n \"$CHECK\" ] && RUN=echo\n$RUN git push\n",
        "git push $([ -n \"$CHECK\" ] && echo --dry-run)\n",
        "[ -n \"$CHECK\" ] && set -- status\ncase $1 in status) ls ;; *) git push ;; esac\n",
        "[ -n \"$CI\" ] && set -- git push\n\"$@\"\n",
        "cmd=(git push)\n[ -n \"$CHECK\" ] && cmd+=(--dry-run)\ncmd+=(origin)\n\"${cmd[@]}\"\n",
        "[ -n \"$CHECK\" ] && D=/tmp/a\nrm -rf \"${D:-/srv/data}\"\n",
    ];
    let pass = ["F=--dry-run\ngit push $F\n", "if test -d a; then D=build; else D=dist; fi\nrm -rf $D/*\n"];
    assert_scripts("a.sh", "./a.sh", &gate, &pass);
    let script = "for it in \"$@\"; do case $it in --dry-run) F=--dry-run ;; esac; done\ngit push $F\n";
    assert_call("a.sh", script, "./a.sh --dry-run", false);
    assert_call("a.sh", script, "./a.sh main", true);
}

#[test]
fn a_function_or_a_folder_that_one_branch_chooses_is_not_sure() {
    let gate = [
        "if [ -n \"$GO\" ]; then run() { \"$@\"; }; else run() { echo \"$@\"; }; fi\nrun git push\n",
        "if [ -n \"$CHECK\" ]; then git() { echo git \"$@\"; }; fi\ngit push\n",
        "if [ -n \"$CHECK\" ]; then cd /tmp/a; fi\nrm -rf data\n",
    ];
    let pass = [
        "run() { \"$@\"; }\nrun() { echo \"$@\"; }\nrun git push\n",
        "if test -d a; then deploy() { ls; }; fi\ndeploy\n",
        "mkdir /tmp/a && cd /tmp/a && rm -rf data\n",
    ];
    assert_scripts("a.sh", "./a.sh", &gate, &pass);
}

#[test]
fn a_function_that_a_branch_calls_shifts_its_own_arguments() {
    let retry = "retry() { tries=$1; shift; \"$@\"; }";
    for (call, gates) in [
        ("make && retry 3 git push", true),
        ("for it in a b; do retry 3 git push; done", true),
        ("test -d a && retry() { shift; echo \"$@\"; }\nretry 3 git push", true),
        ("make && retry 3 git status", false),
    ] {
        assert_call("a.sh", &format!("{retry}\n{call}\n"), "./a.sh", gates);
    }
    let optional = "f() { test -d a && shift; case $1 in go) git push ;; esac; }\nmake && f go status\n";
    assert_call("a.sh", optional, "./a.sh", true);
}

#[test]
fn a_flag_may_change_out_of_sight() {
    let script = |start: &str| format!("{start}\nif [ \"$F\" = 1 ]; then git push; fi\n");
    for start in [
        "F=0; export $(xargs < .env)",
        "F=0; eval \"$(python3 options.py)\"",
        "F=0; trap 'F=1' ERR; make",
        "F=0; printf -v F 1",
        "F=1; f() { local F=0; }; f",
        "F=0; f() { declare -g F=1; }; f",
    ] {
        assert_call("a.sh", &script(start), "./a.sh", true);
    }
    assert_call("a.sh", &script("F=0; export A=b; f() { local F=1; }; f"), "./a.sh", false);
    let trap = "undo() { if [ \"$F\" = 1 ]; then git reset --hard; fi; }\ntrap undo EXIT\nF=1\nmake\nF=0\n";
    assert_call("a.sh", trap, "./a.sh", true);
    let rehearsed = "source venv/bin/activate\ntrap 'echo failed' ERR\n[ \"$DRY_RUN\" = 1 ] || git push\n";
    assert_call("a.sh", rehearsed, "DRY_RUN=1 ./a.sh", false);
    assert_call("a.sh", "f() { local d; d=$(mktemp -d); trap 'rm -rf \"$d\"' EXIT; }\nf\n", "./a.sh", false);
}

#[test]
fn a_makefile_may_give_a_variable_another_value() {
    for (start, call, gates) in [
        ("ifdef CHECK\nF = --dry-run\nendif", "make x", true),
        ("a:\n\tls\nifeq ($(GO),1)\n  F :=\nelse\n  F := --dry-run\nendif", "make x", true),
        ("ifdef CHECK\nF = --dry-run\nendif", "make x CHECK=1", false),
        ("ifeq ($(E),a)\nF =\nelse ifeq ($(E),b)\nF = --dry-run\nelse\nF =\nendif", "make x E=b", false),
        ("ifeq ($(E),a)\nF = --dry-run\nelse ifeq ($(E),b)\nF = --dry-run\nendif", "make x E=c", true),
        ("ifdef CHECK\nF = --dry-run\nendif\nF ?= --tags", "make x", true),
        ("F ?= --dry-run", "make x", false),
        ("F ?= --dry-run", "F= make x", true),
        ("F = --dry-run\ngo: F =\ngo: x", "make go", true),
        ("plan: F = --dry-run\nplan: x", "make plan", false),
        ("plan: F = --dry-run\nplan: x", "make x", true),
        ("F = --dry-run\ngo:\n\t$(MAKE) x", "make go F=", true),
    ] {
        assert_call("Makefile", &format!("{start}\nx:\n\tgit push $(F)\n"), call, gates);
    }
}

#[test]
fn a_task_has_its_own_variables_and_conditions() {
    let taskfile = r#"
version: 3
vars: {F: --dry-run}
tasks:
  go: {vars: {F: --tags}, cmds: ["git push {{.F}}"]}
  plan: {cmds: ["git push {{.F}}"]}
  call: {cmds: [{task: plan, vars: {F: --tags}}]}
  either: {cmds: ["git push {{if .CHECK}} --dry-run {{end}}"]}
  other: {cmds: ["{{if .CHECK}}ls{{else}}git push{{end}}"]}
  default: {cmds: ['git {{.VERB | default "push"}}']}
  chosen: {vars: {V: "{{if .CHECK}}status{{else}}push{{end}}"}, cmds: ["git {{.V}}"]}
"#;
    for task in ["go", "call", "either", "other", "default", "chosen"] {
        assert_call("Taskfile.yml", taskfile, &format!("task {task}"), true);
    }
    assert_call("Taskfile.yml", taskfile, "task plan", false);
    assert_call("justfile", "x f=\"--dry-run\":\n  git push {{f}}\ngo: (x \"\")\n", "just go", true);
    assert_call("justfile", "f := \"--dry-run\"\nx f=\"--tags\":\n  git push {{f}}\n", "just x", true);
}

#[test]
fn a_program_may_hand_a_call_either_value() {
    let gate = [
        "import os\nif go:\n    cmd = 'git push'\nelse:\n    cmd = 'git status'\nos.system(cmd)\n",
        "import shutil\nd = '/tmp/a' if check else '/srv/data'\nshutil.rmtree(d)\n",
        "import os\nos.system('git status' if check else 'git push')\n",
        "import subprocess\nverb = 'push' if go else 'status'\ncmd = ['git', verb]\nsubprocess.run(\n    cmd,\n)\n",
    ];
    let pass = [
        "import os\ncmd = 'git push'\ncmd = 'git status'\nos.system(cmd)\n",
        "import os\ncmd = 'git push'\nif check:\n    cmd = 'git status'\n    os.system(cmd)\n",
    ];
    assert_scripts("a.py", "python3 a.py", &gate, &pass);
    let gate = [
        "execSync('npm publish' + (check ? ' --dry-run' : ''))\n",
        "execSync(check ? 'git status' : 'git push')\n",
        "const cmd = check\n  ? 'npm publish --dry-run'\n  : 'npm publish';\nexecSync(cmd)\n",
        "const d = check ? '/tmp/a' : '/srv/data';\nfs.rmSync(d, { recursive: true })\n",
    ];
    assert_scripts("a.js", "node a.js", &gate, &["execSync(a?.b ? 'git status' : 'git log')\n"]);
}
