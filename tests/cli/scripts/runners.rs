//! What make, just and Task would run.

use skill_audit::classify::command::Dialect;

use crate::commands::{assert_judged, event};
use crate::sandbox::Sandbox;

/// Each case is a call, a text of the task file, and whether it pushes. Beside it lie `others` and a script that does.
#[track_caller]
fn assert_runs(file: &str, others: &[(&str, &str)], cases: &[(&str, &str, bool)]) {
    for &(call, text, gates) in cases {
        let text = format!("{}{text}\n", if file.ends_with(".yml") { "version: '3'\n" } else { "" });
        let sandbox = Sandbox::new(&[&[(file, &*text), ("ops/s.sh", "git push\n")], others].concat());
        let calls = [call];
        let (gate, pass) = calls.split_at(usize::from(gates));
        assert_judged(&event(&sandbox), Dialect::Posix, gate, pass);
    }
}

#[test]
fn the_expressions_of_just_are_worked_out() {
    let cases = [
        ("just x", "v := env(\"V\", \"push\")\nx:\n  git {{v}}", true),
        ("just x", "f := env('F', '--dry-run')\nx:\n  git push {{f}}", true),
        ("just x", "a := \"'''\"\nx:\n  git push", true),
        ("just x", "g := 'git'\nc := g + \" push\"\nx:\n  {{c}}", true),
        ("just x", "v := if os() == \"a\" {\n  \"status\"\n} else {\n  \"push\"\n}\nx:\n  git {{v}}", true),
        ("just x", "x f='':\n  {{ if f == '' { 'git push' } else { 'ls' } }}", true),
        ("just x 1", "x f='':\n  {{ if f == '' { 'git push' } else { 'ls' } }}", false),
        ("just x", "x:\n  sh {{justfile_directory() / 'ops'}}/s.sh", true),
        ("just x", "x:\n  {{just_executable()}} y\ny:\n  git push", true),
        ("just x", "[working-directory: 'ops']\nx:\n  sh s.sh", true),
        ("just x", "[script('bash')]\nx:\n  v=push\n  git $v", true),
    ];
    assert_runs("justfile", &[], &cases);
}

#[test]
fn a_recipe_of_just_takes_its_arguments() {
    let cases = [
        ("just x", "x v='push' w='a: b':\n  git {{v}}", true),
        ("just x status", "x v='push':\n  git {{v}}", false),
        ("just x -C . push", "x *all:\n  git {{all}}", true),
        ("just x push --dry-run", "x +all:\n  git {{all}}", false),
        ("just x push", "x v: (y v)\ny w:\n  git {{w}}", true),
        ("just x", "x: (y 'status') (y 'push')\ny w:\n  git {{w}}", true),
        ("just p push", "alias p := x\nx v:\n  git {{v}}", true),
        ("just p x", "alias p := a\na:\n  ls\nx:\n  git push", true),
        ("just x", "v := replace(w, '(', '') # :(\nx:\n  git push", true),
        ("just x", "a:\n  ls\nx v=(env('A', '') || 'b'):\n  git push", true),
        ("just a", "a:\n  ls\nx v=x'~/b':\n  git push", false),
        ("just a 1 x", "a v:\n  ls\nx:\n  git push", true),
        ("just a x", "a v:\n  ls\nx:\n  git push", false),
        ("just", "a:\n  ls\n[default]\nx:\n  git push", true),
        ("just m::y", "mod m", true),
        ("just x", "mod m\nx: m::y", true),
        ("just ops/y", "a:\n  ls", true),
    ];
    assert_runs("justfile", &[("m.just", "y:\n  git push\n"), ("ops/justfile", "y:\n  git push\n")], &cases);
}

#[test]
fn the_variables_and_includes_of_task_are_followed() {
    let cases = [
        ("task x", "env: {V: push}\ntasks: {x: git $V}", true),
        ("task x", "tasks: {x: {cmds: [{for: [status, push], cmd: 'git {{.ITEM}}'}]}}", true),
        ("task x", "tasks: {x: 'git {{default \"push\" .V}}'}", true),
        ("task x V=status", "tasks: {x: {vars: {V: push}, cmds: ['git {{.V}}']}}", true),
        ("task x", "tasks: {x: {deps: [{task: y}]}, y: git push}", true),
        ("task x", "tasks: {x: {vars: {F: --dry-run}, cmds: [{task: y}]}, y: 'git push {{.F}}'}", true),
        ("task x", "tasks: {x: {cmds: [{task: y, vars: {F: --dry-run}}]}, y: 'git push {{.F}}'}", false),
        ("task x", "tasks: {x: 'sh {{.ROOT_DIR}}/ops/s.sh'}", true),
        ("task x", "vars: {D: ops}\ntasks: {x: {dir: '{{.D}}', cmds: [sh s.sh]}}", true),
        ("task x", "env: {V: log}\ntasks: {x: {env: {V: push}, cmds: [git $V]}}", true),
        ("task x V=push", "tasks: {x: {vars: {V: '{{.V | default .W}}'}, cmds: ['git {{.V}}']}}", true),
        ("task x", "tasks: {x: {cmds: [{for: [push], cmd: 'git {{.ITEM}}'}, {for: [a], cmd: ls}]}}", true),
        ("task m", "includes: {m: tasks/m.yml}", true),
        ("task n:default", "includes: {m: {taskfile: tasks/m.yml, aliases: [n]}}", true),
        ("task m:y", "includes: {m: {taskfile: tasks/m.yml, vars: {V: push}}}", true),
        ("task m:y", "includes: {m: {taskfile: tasks/m.yml, vars: {V: status}}}", false),
        ("task y V=push", "includes: {m: {taskfile: tasks/m.yml, flatten: true}}", true),
        ("task m:up", "includes: {m: tasks/m.yml}\ntasks: {x: git push}", true),
    ];
    let included = "version: '3'\ntasks: {default: sh ops/s.sh, y: 'git {{.V}}', up: {cmds: [{task: ':x'}]}}\n";
    assert_runs("Taskfile.yml", &[("tasks/m.yml", included)], &cases);
}

#[test]
fn the_targets_and_files_that_make_works_out_are_followed() {
    let cases = [
        ("make x", "T = x y\n$(T):\n\tgit push", true),
        ("make x", "S = a b\nx: $(addprefix to-,$(S))\nto-%:\n\tgit push", true),
        ("make x", "S = a b\nx: $(S:%=to-%)\nto-b:\n\tgit push", true),
        ("make x", "x: ops/s.sh\n\tsh $<", true),
        ("make x", ".ONESHELL:\nx:\n\tcd ops\n\tsh s.sh", true),
        ("make x", ".RECIPEPREFIX = >\nx:\n> git push", true),
        ("make x", "R := $(dir $(abspath $(lastword $(MAKEFILE_LIST))))\nx:\n\tsh $(R)ops/s.sh", true),
        ("make x", "R := $(shell pwd)\nx:\n\tsh $(R)/ops/s.sh", true),
        ("make x E=b", "E = a\nC_a = ls\nC_b = git push\nx:\n\t$(C_$(E))", true),
        ("make x", "E = a\nC_a = ls\nC_b = git push\nx:\n\t$(C_$(E))", false),
        ("make x", "run = $(if $(1),git $(1),ls)\nx:\n\t$(call run,push)", true),
        ("make x", "DIRTY != git status -s\nx:\n\t$(if $(DIRTY),ls,git push)", true),
        ("make y", "include $(wildcard mk/*.mk)\nV := push", true),
        ("make y", "D = mk\ninclude $(D)/a.mk\nV := status", false),
        ("make x", "V = log\nx:\n\t$(foreach V,status push,git $(V);)", true),
        ("make x", "W = push\nexport V = $(W)\nx:\n\tgit $$V", true),
        ("make x", "-include .env\nC ?= kind-a\nx:\n\tkubectl --context $(C) apply -f k8s", true),
        ("make x", "x: y db\\:seed\ny:\n\tgit push", true),
        ("make x", "define a\nls\nendef # a\nx:\n\tgit push", true),
        ("make y", "include outer.mk\nV := push", true),
        ("make y", "include mk/a.mk\nV := status\n-include push.mk", true),
    ];
    let others = [
        ("mk/a.mk", "V ?= log\nC = git $(V)\ny:\n\t$(C)\n"),
        ("outer.mk", "include mk/a.mk\n"),
        ("push.mk", "V := push\n"),
    ];
    assert_runs("Makefile", &others, &cases);
}

#[test]
fn the_rules_that_make_writes_for_itself_are_followed() {
    let each =
        "define rule\nto-$(1):\n\tgit $(1) $$@\nendef\nV = log push\n$(foreach v,$(V),$(eval $(call rule,$(v))))";
    let cases = [
        ("make to-push", each, true),
        ("make to-log", each, false),
        ("make x", "define rule\n$(1):\n\tgit $(2)\nendef\n$(eval $(call rule, x, push))", true),
        ("make a", "define rule\n$(v):\n\tgit push\nendef\n$(foreach v,a b,$(eval $(rule)))", true),
        ("make push", "%:\n\tgit $@", true),
        ("make x", ".DEFAULT:\n\tgit push", true),
        ("make x", "x: ops/s.sh\n\tls\n%:\n\tgit push", false),
        ("make x web", "x:\n\tls\n%:\n\t@:", false),
        ("make deploy", "%:\n\t@:", true),
    ];
    assert_runs("Makefile", &[], &cases);
}

#[test]
fn a_command_that_gives_a_variable_its_value_runs_for_every_task() {
    let cases = [
        ("make x", "V := v$(shell git push)\nx:\n\tls", true),
        ("make x", "V != git push\nx:\n\tls", true),
        ("make x", "$(shell git push)\nx:\n\tls", true),
        ("make x", "V = $(shell git push)\nx:\n\tls", false),
        ("make release-notes", "V := $(shell versioner show)\nrelease-notes:\n\tls", false),
    ];
    assert_runs("Makefile", &[], &cases);
    assert_runs("justfile", &[], &[("just x", "v := `git push`\nx:\n  ls", true)]);
    assert_runs("Taskfile.yml", &[], &[("task x", "vars: {V: {sh: git push}}\ntasks: {x: ls}", true)]);
}

#[test]
fn a_session_of_nox_is_read() {
    let sessions =
        "@nox.session\ndef x(session):\n    session.run('git', 'push')\ndef y(session):\n    session.run('ls')";
    assert_runs("noxfile.py", &[], &[("nox -s x", sessions, true), ("nox -s y", sessions, false)]);
}
