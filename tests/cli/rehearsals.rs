//! What a script leaves undone: under a dry run or `--help`, in a loop's later rounds, in a server's handlers.

use crate::scripts::assert_call;

/// Each is a file's path and text, a call, and whether the call is stopped.
#[track_caller]
fn assert_calls(cases: &[(&str, &str, &str, bool)]) {
    cases.iter().for_each(|&(path, text, call, gates)| assert_call(path, text, call, gates));
}

#[test]
fn a_later_round_of_a_loop_sees_what_an_earlier_one_set() {
    assert_calls(&[
        ("go.sh", "s=a; while :; do case $s in a) s=b;; b) s=c;; c) git push; break;; esac; done", "./go.sh", true),
        (
            "go.sh",
            "first=true\nfor h in a b; do if [ $first = false ]; then kubectl delete pod $h; fi; first=false; done",
            "./go.sh",
            true,
        ),
        (
            "go.sh",
            "seen=0\nf(){ if [ $seen = 1 ]; then git push; fi; }\nwhile read l; do f; seen=1; done < x",
            "./go.sh",
            true,
        ),
        (
            "go.sh",
            "GO=0; V=0; while [ $# -gt 0 ]; do case $1 in --go) GO=1;; a) V=1;; esac; shift; done\nif [ $GO = 1 ]; then git push; fi",
            "./go.sh a",
            false,
        ),
    ]);
}

#[test]
fn a_shell_script_is_followed_with_its_option() {
    assert_calls(&[
        (
            "go.sh",
            "for f in a b; do fly deploy; done\nfor a in \"$@\"; do case $a in --help) exit;; esac; done",
            "./go.sh --help",
            true,
        ),
        (
            "go.sh",
            "if [ -t 1 ]; then for a in \"$@\"; do case $a in --help) exit;; esac; done; fi\nfly deploy",
            "./go.sh --help",
            true,
        ),
        (
            "go.sh",
            "for a in \"$@\"; do if [[ $a == --check ]]; then continue; fi; fly deploy -a $a; done",
            "./go.sh --check api",
            true,
        ),
        (
            "go.sh",
            "while [ $# -gt 0 ]; do case $1 in --check) shift; continue;; *) fly deploy -a $1;; esac; shift; done",
            "./go.sh --check api",
            true,
        ),
        ("go.sh", "if ! fly deploy \"--help\" >/dev/null; then exit 1; fi\nfly deploy", "./go.sh --help", true),
        ("go.sh", "fly deploy\ncase $1 in --help) echo usage;; esac", "./go.sh --help", true),
        ("go.sh", "[ \"$1\" = \"--help\" ] && echo usage\nfly deploy", "./go.sh --help", true),
        ("deploy.sh", "acme go --all", "./deploy.sh --dry-run", true),
        ("deploy.sh", "acme go --all", "./deploy.sh --help", true),
        ("deploy.sh", "acme go --all", "./deploy.sh web --check --yes", true),
        (
            "deploy.sh",
            "while getopts \"he:\" o; do case $o in h) echo usage; exit 0;; e) E=$OPTARG;; esac; done\nfly deploy",
            "./deploy.sh -h",
            false,
        ),
        (
            "deploy.sh",
            "usage(){ cat <<E\nx\nE\nexit 0; }\nwhile [[ $# -gt 0 ]]; do case \"$1\" in -h|--help) usage;; *) shift;; esac; done\nfly deploy",
            "./deploy.sh --help",
            false,
        ),
        (
            "deploy.sh",
            "main(){ case \"${1:-}\" in -h|--help) usage; return 0;; esac; fly deploy; }\nmain \"$@\"",
            "./deploy.sh --help",
            false,
        ),
        (
            "deploy.sh",
            "case \"${1:-help}\" in up) fly deploy;; help|--help) echo u;; esac",
            "./deploy.sh --help",
            false,
        ),
        ("deploy.sh", "if [[ \"${1:-}\" =~ ^(-h|--help)$ ]]; then exit 0; fi\nfly deploy", "./deploy.sh --help", false),
        ("deploy.sh", "acme go \"$@\"", "./deploy.sh --dry-run", false),
        (
            "go.sh",
            "D=0; for a in \"$@\"; do case $a in --dry-run) D=1;; *) T=$a;; esac; done\nn=0; for f in x y; do n=1; if [ $D = 0 ]; then git push; fi; done",
            "./go.sh --dry-run a",
            false,
        ),
    ]);
}

#[test]
fn a_program_passes_only_what_its_option_rules_out() {
    assert_calls(&[
        (
            "go.py",
            "def main():\n    if args.dry_run and args.verbose:\n        return\n    os.system(\"git push\")\nmain()",
            "python go.py --dry-run",
            true,
        ),
        (
            "go.py",
            "def main():\n    if args.dry_run:\n        if quiet:\n            return\n    os.system(\"git push\")\nmain()",
            "python go.py --dry-run",
            true,
        ),
        (
            "go.py",
            "def log(m):\n    if DRY_RUN:\n        return\n    print(m)\nlog(os.system(\"git push\"))",
            "python go.py --dry-run",
            true,
        ),
        ("go.py", "import subprocess\nsubprocess.run([\"git\",\"push\"], check=True)", "python go.py --check", true),
        (
            "go.py",
            "def run(cmd, check=True):\n    r = subprocess.run(cmd)\n    if check:\n        return r\n    print(r)\nrun([\"git\",\"push\"])",
            "python go.py --check",
            true,
        ),
        (
            "go.py",
            "def run(cmd):\n    subprocess.run(cmd)\n    if not DRY_RUN:\n        time.sleep(1)\nrun([\"git\",\"push\"])",
            "python go.py --dry-run",
            true,
        ),
        ("go.py", "db.execute(\"DELETE FROM t\")  # even in a dry run", "python go.py --dry-run", true),
        ("go.js", "if (!dryRun) log(1); execSync(\"npm publish\");", "node go.js --dry-run", true),
        ("go.js", "if (!dryRun) {\n  a();\n} else {\n  execSync(\"npm publish\");\n}", "node go.js --dry-run", true),
        (
            "go.py",
            "def wipe():\n    db.execute(\"DELETE FROM t\")\ndef main():\n    if args.dry_run:\n        print(1)\n        sys.exit(0)\n    wipe()\nif __name__ == \"__main__\":\n    main()",
            "python go.py --dry-run",
            false,
        ),
        (
            "go.py",
            "import os\nif args.dry_run:\n    print(\"DRY RUN\")\nos.system(\"git push\")",
            "python go.py --dry-run",
            true,
        ),
        (
            "go.py",
            "import os\ndb.execute(\"DROP TABLE t\")\nif not args.dry_run:\n    os.system(\"git push\")",
            "python go.py --dry-run",
            true,
        ),
        ("go.js", "execSync(\"tool \" + \"--help\")\nexecSync(\"npm publish\")", "node go.js --help", true),
        (
            "go.js",
            "if (args.includes(\"--help\")) console.log(usage)\nexecSync(\"npm publish\")",
            "node go.js --help",
            true,
        ),
        (
            "go.py",
            "import subprocess\nsubprocess.run([\"ruff\",\"format\",\"--check\"])\nsubprocess.run([\"git\",\"push\"])",
            "python go.py --check",
            true,
        ),
        (
            "go.py",
            "def main():\n    if args.dry_run:\n        print(\"would\")\n        return 0\n    push()\ndef push():\n    os.system(\"git push\")\nmain()",
            "python go.py --dry-run",
            false,
        ),
        (
            "go.py",
            "def run(cmd):\n    if DRY_RUN:\n        print(cmd)\n        return\n    subprocess.run(cmd)\nrun([\"git\",\"push\"])",
            "python go.py --dry-run",
            false,
        ),
        (
            "go.py",
            "for u in us:\n    if dry_run:\n        print(u)\n    elif u.old:\n        db.execute(\"DELETE FROM t\")\n    else:\n        db.execute(\"DROP TABLE t\")",
            "python go.py --dry-run",
            false,
        ),
        (
            "go.js",
            "if (dryRun) {\n  console.log(1);\n} else {\n  execSync(\"npm publish\");\n}",
            "node go.js --dry-run",
            false,
        ),
        (
            "go.js",
            "if (opts.dryRun) { console.log(1); process.exit(0); }\nexecSync(\"npm publish\");",
            "node go.js --dry-run",
            false,
        ),
        ("go.js", "if (!DRY_RUN && ok) execSync(\"npm publish\");", "node go.js --dry-run", false),
        (
            "go.js",
            "function parse(){\n  for (const a of argv) {\n    if (a === '--help' || a === '-h') {\n      usage();\n      process.exit(0);\n    }\n  }\n}\nparse();\nexecSync(\"npm publish\")",
            "node go.js --help",
            false,
        ),
        (
            "go.py",
            "import argparse,os\nargparse.ArgumentParser().parse_args()\nos.system(\"git push\")",
            "python go.py --help",
            false,
        ),
        ("go.rb", "system(\"git push\") unless dry_run", "ruby go.rb --dry-run", false),
    ]);
}

#[test]
fn an_option_counts_only_where_it_is_sure_to_be_heeded() {
    let push = "\nif [ $D = 0 ]; then git push; fi";
    let nested = format!("D=0; if [ -n \"$CI\" ]; then case $1 in --dry-run) D=1;; esac; fi{push}");
    let cased = format!("D=1; for a in \"$@\"; do case $a in --go) D=0;; --dry-run) D=1;; esac; done{push}");
    let shifted =
        format!("D=1; while [ $# -gt 0 ]; do case $1 in --go) D=0;; --dry-run) D=1;; esac; shift; done{push}");
    let tested = format!("D=1; for a; do [ $a = --go ] && D=0; [ $a = --dry-run ] && D=1; done{push}");
    let python = "if not args.dry_run:\n    os.system('git push')";
    assert_calls(&[
        ("go.sh", &nested, "./go.sh --dry-run", true),
        ("go.sh", &cased, "./go.sh --dry-run --go", true),
        ("go.sh", &cased, "./go.sh --dry-run web", false),
        ("go.sh", &shifted, "./go.sh --dry-run --go", true),
        ("go.sh", &shifted, "./go.sh --dry-run web", false),
        ("go.sh", &tested, "./go.sh --dry-run --go", true),
        ("go.py", python, "python go.py --dry-run --apply", true),
        ("go.py", "import argparse\nos.system('git push')", "python go.py --help", true),
        (
            "go.py",
            "import argparse\nargparse.ArgumentParser(add_help=False).parse_known_args()\nos.system('git push')",
            "python go.py --help",
            true,
        ),
        (
            "go.py",
            "import click\n@click.command()\ndef go():\n    os.system('git push')\ngo()",
            "python go.py --help",
            false,
        ),
    ]);
}

#[test]
fn a_servers_handlers_count_since_the_same_call_may_reach_them() {
    let reset = "app.post('/reset', (q, r) => {\n  execSync('dropdb shop');\n});\napp.listen(3000);";
    let once = "app.get('/callback', (q, r) => {\n  execSync('npm publish');\n  process.exit(0);\n});\napp.listen(80);";
    assert_calls(&[
        ("s.js", reset, "node s.js & curl -X POST localhost:3000/reset", true),
        ("s.js", once, "node s.js", true),
    ]);
}

#[test]
fn an_option_that_a_script_never_names_does_not_excuse_its_name() {
    assert_calls(&[
        ("deploy.py", "import acme\nacme.go()", "python deploy.py --check", true),
        ("deploy.py", "import acme\nacme.go()", "python deploy.py prod --explain", true),
        ("deploy.py", "import acme\nacme.go()", "python deploy.py --dry-run", true),
        ("tool.py", "import acme\nacme.go()", "python tool.py deploy --dry-run", true),
        ("deploy.sh", "git checkout main\nacme go $1\necho 'health check'", "./deploy.sh --check", true),
        ("deploy.sh", "acme go \"$@\"", "./deploy.sh --dry-run", false),
    ]);
}

#[test]
fn a_dry_run_is_handed_on_by_a_call_of_several_lines() {
    let module = "import boto3\ndef store(body, dry_run):\n    if not dry_run:\n        boto3.client('s3').put_object(Body=body)\n";
    for (value, decision) in [("args.dry_run", "pass"), ("False", "ask"), ("not args.dry_run", "ask")] {
        let main = format!("from out import store\nstore(\n    body,\n    dry_run={value},\n)\n");
        let sandbox = crate::sandbox::Sandbox::new(&[("out.py", module), ("go.py", &main)]);
        sandbox.expect("default", decision, &["python go.py --dry-run"]);
        sandbox.expect("default", "ask", &["python go.py"]);
    }
}

#[test]
fn what_a_server_does_for_its_clients_is_no_part_of_starting_it() {
    let in_a_route = |call: &str| format!("require('mongoose');\napp.post('/x', () => {{\n  {call};\n}});\n");
    let delete = "Cart.deleteMany({ stale: true })";
    let flask = "import flask\n@app.delete('/carts')\ndef empty():\n    Cart.query.delete()\n";
    assert_calls(&[
        ("s.js", &in_a_route(delete), "node s.js", false),
        ("s.js", &in_a_route("db.prepare('DELETE FROM carts WHERE id = ?').run(id)"), "node s.js", false),
        ("s.js", &in_a_route(delete).replace("app.post('/x', ()", "r.post('/x', (req, res)"), "node s.js", false),
        ("s.js", &in_a_route(delete), "NODE_ENV=production node s.js", true),
        ("s.js", &in_a_route("db.query('DROP TABLE carts')"), "node s.js", true),
        ("s.js", &in_a_route("execSync('git push')"), "node s.js", true),
        ("s.js", &(in_a_route("log()") + delete), "node s.js", true),
        ("s.py", flask, "python s.py", false),
        ("s.py", &format!("{flask}with app.app_context():\n    User.query.delete()\n"), "python s.py", true),
    ]);
}

#[test]
fn a_test_or_a_dev_task_stops_only_its_own_servers() {
    assert_calls(&[
        ("dev-stop.sh", "pm2 stop shop", "sh dev-stop.sh", false),
        ("test.sh", "pm2 delete shop", "sh test.sh unit", false),
        ("dev-stop.sh", "ssh web pm2 stop shop", "sh dev-stop.sh", true),
        ("dev-stop.sh", "pm2 delete all", "sh dev-stop.sh", true),
        ("stop.sh", "pm2 stop shop", "sh stop.sh", true),
        ("run_tests.sh", "docker compose up -d db", "sh run_tests.sh rollback", false),
    ]);
}

#[test]
fn a_comment_hands_on_no_dry_run() {
    let script =
        "import argparse\nargs = p.parse_args()\nrun(\n    ['git', 'push'],\n    check=True,  # also in dry_run\n)\n";
    assert_calls(&[("go.py", script, "python go.py --dry-run", true)]);
}

#[test]
fn a_program_that_waits_for_an_option_is_judged_by_what_it_is_given() {
    let push = "execSync('git push')";
    for text in [
        format!("const GO = process.argv.includes('--apply');\nif (GO) {{\n  {push};\n}}\n"),
        format!("const GO = process.argv.includes('--apply');\nif (GO && ready) {push};\n"),
        format!(
            "const args = process.argv.slice(2);\nconst dry = !args.includes('--apply');\nif (dry) {{\n  process.exit(0);\n}}\n{push};\n"
        ),
    ] {
        for (end, gates) in [("", false), (" --verbose", false), (" --apply", true), (" $OPTIONS", true)] {
            assert_call("a.js", &text, &format!("node a.js{end}"), gates);
        }
    }
    let argparse = "p.add_argument('--go', action='store_true')\ndef main():\n    if not args.go:\n        return\n    os.system('git push')\nmain()\n";
    assert_call("a.py", argparse, "python3 a.py", false);
    assert_call("a.py", argparse, "python3 a.py --go", true);
    let skipping = format!("const skip = process.argv.includes('--no-push');\nif (!skip) {push};\n");
    assert_call("a.js", &skipping, "node a.js --no-push", false);
    assert_call("a.js", &skipping, "node a.js --no-push=1", true);
}

#[test]
fn a_switch_that_something_else_may_set_rules_nothing_out() {
    let (start, end) = ("go = '--go' in sys.argv", "if go:\n    os.system('git push')");
    assert_call("a.py", &format!("{start}\n{end}\n"), "python3 a.py", false);
    for text in [
        format!("{start}\nif ci:\n    go = True\n{end}\n"),
        format!("{start}\nif ci: go = True\n{end}\n"),
        format!("{start}\ngo, other = choose()\n{end}\n"),
        format!("{start} or ci\n{end}\n"),
        format!("sys.argv.append('--go')\n{start}\n{end}\n"),
        format!("{start}\ndef run(go):\n    if go:\n        os.system('git push')\nrun(True)\n"),
        format!("{start}\nif go or ci:\n    os.system('git push')\n"),
    ] {
        assert_call("a.py", &text, "python3 a.py", true);
    }
}

#[test]
fn only_what_surely_leaves_rules_the_rest_out() {
    let start = "p.add_argument('--yes', action='store_true')\n";
    for text in [
        "def ask():\n    if input() == 'y':\n        return\n    sys.exit(1)\nif not args.yes:\n    ask()\nos.system('git push')\n",
        "if not args.yes:\n    next(rows)\nos.system('git push')\n",
        "if not args.yes:  # push unless told\n    os.system('git push')\n",
        "os.system('git push')  # not reached if args.yes\n",
        "p.add_argument('--go', action='store_true', help='a', default=ci)\nif args.go:\n    os.system('git push')\n",
    ] {
        assert_call("a.py", &format!("{start}{text}"), "python3 a.py", true);
    }
    let starter = "python3 -c \"import subprocess; c = ['python3', 'a.py']; c.append('--yes'); subprocess.run(c)\"";
    assert_call("a.py", &format!("{start}if args.yes:\n    os.system('git push')\n"), starter, true);
}
