//! What only one branch sets is no excuse for a command that runs either way.

use skill_audit::classify::command::Dialect;

use super::assert_call;
use crate::commands::{assert_judged, event};
use crate::sandbox::Sandbox;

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

#[test]
fn every_mixture_of_a_commands_values_is_judged() {
    let start = "V=status; F=\ntest -d a && V=push\n";
    for end in ["test -d b || F=--dry-run\ngit $V $F", "F=--dry-run\ntest -d b && F=\ngit $V $F"] {
        assert_call("a.sh", &format!("{start}{end}\n"), "./a.sh", true);
    }
    let gate = [
        "V=status; test -d a && V=push\nkeep() { X=$1; }\nkeep $V\ngit $X\n",
        "V=push; test -d a && V=status\nkeep() { X=$1; }\nkeep $V\ngit $X\n",
        "D=/tmp/a; test -d a && D=/srv/shop\ncd $D\nrm -rf data\n",
        "F=--dry-run\nfor pass in 1 2; do git push $F; F=; done\n",
    ];
    assert_scripts("a.sh", "./a.sh", &gate, &["for d in a b; do cd /tmp/$d; rm -rf data; done\n"]);
}

#[test]
fn a_value_may_come_from_a_default_a_branch_or_a_line() {
    let gate = [
        ": \"${V:=push}\"\ngit $V\n",
        "V=$(if test -d a; then echo status; else echo push; fi)\ngit $V\n",
        "pick() { case $E in a) echo status ;; *) echo push ;; esac; }\npick\ngit $(pick)\n",
        "R=$(test -d a && echo echo)\n$R git push\n",
        "V=$(test -d a && echo status)\ngit ${V:-push}\n",
        "test -d a && set -- status\ngit \"${1:-push}\"\n",
        "V=status\nIFS= read -r V <<< push\ngit $V\n",
        "echo 'a:push' | while IFS=: read -r name verb; do git $verb; done\n",
        "read -ra words <<< 'git push'\n\"${words[@]}\"\n",
        "D=.; test -d a && D=build\ncd $D\nrm -rf *\n",
        "V=status\nunset V\ngit ${V:-push}\n",
        "N=0\n: $((N++))\nif [ $N = 1 ]; then git push; fi\n",
        "F=0; on() { F=1; }\nA=b on\nif [ $F = 1 ]; then git push; fi\n",
        "case a in a) ls ;& b) git push ;; esac\n",
        "echo \"${A:?$(git push)}\"\n",
        "[ -n \"$CHECK\" ] && cd /tmp/a\nrm -rf data\n",
    ];
    let pass = [
        "V=status\n: \"${V:=push}\"\ngit $V\n",
        "echo 'push status' | while read -r name verb; do git $verb; done\n",
        "for it in ls 'git push'; do eval \"echo $(echo $it)\"; done\n",
        "V=status\nV=push ls\ngit $V\n",
        "cd \"$(CDPATH= cd /tmp/a && pwd)\"\nrm -rf data\n",
        "T=$(mktemp -d)\n[ -n \"$T\" ] && cd \"$T\" || exit 1\nrm -rf ./*\n",
        "make() { test -d a && echo making one >&2; mktemp -d; }\nrm -rf \"$(make)\"\n",
        "shift $((OPTIND - 1))\nrm -rf \"${1:-dist}\"\n",
        "[ -d /tmp/a ] && cd /tmp/a && rm -rf data\n",
    ];
    assert_scripts("a.sh", "./a.sh", &gate, &pass);
}

#[test]
fn arguments_outlast_a_loop_or_a_branch_that_shifts() {
    for start in ["while [[ $1 == -* ]]; do shift; done", "test -d a && shift"] {
        let script = format!("{start}\ngit \"$@\"\n");
        assert_call("a.sh", &script, "./a.sh -v push", true);
        assert_call("a.sh", &script, "./a.sh -v status", false);
    }
    let parsed = "parse() { case $1 in --dry-run) F=$1 ;; esac; }\nfor it in \"$@\"; do parse \"$it\"; done\n";
    assert_call("a.sh", &format!("{parsed}git push $F\n"), "./a.sh main", true);
    let late = "while [ $# -gt 0 ]; do shift; done\n[ \"$1\" = --dry-run ] && exit\ngit push\n";
    assert_call("a.sh", late, "./a.sh --dry-run", true);
}

#[test]
fn a_function_hides_a_program_only_in_its_own_shell() {
    for call in ["command git push", "echo a | xargs git push", "sudo git push", "unset -f git; git push"] {
        assert_call("a.sh", &format!("git() {{ echo \"$@\"; }}\n{call}\n"), "./a.sh", true);
    }
    assert_scripts("a.sh", "./a.sh", &["(git() { :; })\ngit push\n"], &["git() { echo \"$@\"; }\ngit push\n"]);
}

#[test]
fn the_functions_of_make_are_read() {
    for (text, call, gates) in [
        ("x:\n\t$(if $(CHECK),@echo skipped,@git push)", "make x", true),
        ("x:\n\t$(if $(CHECK),@echo skipped,@git push)", "make x CHECK=1", false),
        ("x:\n\tgit push $(if $(CHECK),--dry-run)", "make x CHECK=1", false),
        ("V := $(or $(VERB),push)\nx:\n\tgit $(strip $(V))", "make x", true),
        ("x:\n\t$(foreach it,$(REMOTES),git push $(it);)", "make x", true),
        ("GO =\nF = $(if $(GO),,--dry-run)\nx: GO = 1\nx:\n\tgit push $(F)", "make x", true),
        ("F = --dry-run\nC = git push $(F)\nx: F =\nx:\n\t$(C)", "make x", true),
        ("F = --dry-run\nC = git push $(F)\ngo: F =\nx:\n\t$(C)", "make x", false),
        ("V = status\nC = git $(V)\nV = push\nx:\n\t$(C)", "make x", true),
    ] {
        assert_call("Makefile", &format!("{text}\n"), call, gates);
    }
    let nested = format!("x:\n\tgit push {}a{}\n", "$(if $(A),".repeat(5000), ")".repeat(5000));
    assert_call("Makefile", &nested, "make x", true);
    let files = [("Makefile", "include a.mk\nF =\nx:\n\tgit push $(F)\n"), ("a.mk", "F = --dry-run\n")];
    assert_judged(&event(&Sandbox::new(&files)), Dialect::Posix, &["make x"], &[]);
}

#[test]
fn a_task_is_reached_past_its_settings_and_in_each_arm() {
    let justfile = "v := \"status\"\nx:\n  git {{v}}\ngo:\n  git push\n";
    for (call, gates) in [("just --set v push x", true), ("just --set v log go", true), ("just --set v log x", false)] {
        assert_call("justfile", justfile, call, gates);
    }
    let taskfile = "version: 3\ntasks:\n  x: {cmds: ['git {{if .A}}log{{else if .B}}push{{else}}status{{end}}']}\n";
    assert_call("Taskfile.yml", taskfile, "task x", true);
}

#[test]
fn a_programs_command_is_read_however_it_is_put_together() {
    let gate = [
        "verb = 'push'\nos.system(f'git {verb}')\n",
        "verb = 'push'\nos.system('git %s' % verb)\n",
        "verb = 'push'\nos.system('git {} {}'.format(verb, remote))\n",
        "os.system(f'git push{options}')\n",
        "words: list[str] = ['git', 'push']\nsubprocess.run(words)\n",
        "words = ['git', 'push']\nos.system(' '.join(words))\n",
        "verb = chosen or 'push'\nif check:\n    verb = 'status'\nsubprocess.run(['git', verb])\n",
        "verb = chosen or 'push'\nsubprocess.run(['git', verb])\n",
        "for verb in ['status', 'push']:\n    subprocess.run(['git', verb])\n",
        "for end in ['', ' --dry-run']:\n    os.system('git push' + end)\n",
        "flags = []\nif check:\n    flags = ['--dry-run']\nsubprocess.run(['git', 'push', *flags])\n",
    ];
    let pass = [
        "verb = 'status'\nos.system(f'git {verb}')\n",
        "for name in ['dist', 'build']:\n    shutil.rmtree(os.path.join('web', name))\n",
    ];
    assert_scripts("a.py", "python3 a.py", &gate, &pass);
    let gate = [
        "execSync(`npm publish${check ? ' --dry-run' : ''}`)\n",
        "const command: string = process.env.COMMAND || 'git push';\nexecSync(command)\n",
    ];
    assert_scripts("a.ts", "npx tsx a.ts", &gate, &[]);
}
