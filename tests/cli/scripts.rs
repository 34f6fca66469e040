//! Scripts and programs: what they tidy up, which of their subcommands runs, and when their name still counts.

use skill_audit::classify::command::{Context, Dialect, Summaries, ToolCall, analyze};

use crate::commands::{assert_judged, event};
use crate::sandbox::Sandbox;

/// Each script is started by its path, with no arguments.
#[track_caller]
fn assert_scripts(gate: &[(&str, &str)], pass: &[(&str, &str)]) {
    let sandbox = Sandbox::new(&[gate, pass, &[("kept/a.txt", "")]].concat());
    let [gate, pass] = [gate, pass].map(|files| files.iter().map(|(path, _)| *path).collect::<Vec<_>>());
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &pass);
}

#[test]
fn work_that_is_moved_into_a_temp_folder_is_lost_with_it() {
    let gate = [
        ("a.sh", "T=$(mktemp -d); mv uploads \"$T\"; rm -rf \"$T\""),
        ("b.sh", "T=$(mktemp -d); trap 'rm -rf $T' EXIT; mv notes/*.md $T/"),
        ("c.sh", "mv kept /tmp/old; mv /tmp/old /tmp/older; rm -rf /tmp/older/*"),
    ];
    let pass = [
        ("d.sh", "T=$(mktemp -d); mv uploads $T; mv $T/uploads site; rm -rf $T"),
        ("e.sh", "T=$(mktemp -d); mv dist report.txt $T; rm -rf $T"),
        ("f.sh", "T=$(mktemp -d); cp -r uploads $T; rm -rf $T"),
    ];
    assert_scripts(&gate, &pass);
}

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
fn a_script_may_tidy_up_after_itself() {
    let gate = [
        ("a.sh", "rm -rf \"$TARGET\""),
        ("b.sh", "mkdir -p kept; rm -rf kept"),
        ("c.sh", "rm -rf site/uploads; mkdir site/uploads"),
        ("d.sh", "rm -rf a/slides a/talks; mkdir a/slides"),
        ("e.sh", "rm -rf src; cp -r /tmp/new src"),
        ("f.sh", "rm -rf ~/slides; mkdir ~/slides"),
        ("g.sh", "cd \"$(mktemp -d)\"; git clone \"$URL\" .; git push"),
        ("h.sh", "ssh web 'rm -rf $RELEASES/logs-1'"),
        ("i.sh", "psql -c \"DELETE FROM t WHERE kind = 'probe'\""),
        ("j.py", "db.execute('UPDATE t SET a = 1 WHERE id > 7')"),
        ("j2.py", "for f in glob('notes/*'):\n    os.remove(f)"),
        ("j3.py", "for f in os.listdir(upload_dir):\n    os.remove(f)"),
        ("j4.sh", "main() { if [ $# -eq 0 ]; then git push; fi; }; main \"$@\""),
        ("j5.sh", "(cd /srv; rm -rf a/slides); rm -rf a/slides; mkdir a/slides"),
        ("deploy.sh", "rm -rf a/slides; mkdir a/slides; acme go"),
        ("j6.sh", "rm -rf slides; mkdir slides"),
        ("build-kept.sh", "rm -rf kept; mkdir kept"),
        ("j7.sh", "rm -rf \"$WEB_ROOT\"/*; cp -r dist/* \"$WEB_ROOT\"/"),
        ("j8.sh", "rm -rf ~/work"),
        ("j9.sh", "d=$(mktemp -d); git worktree add $d; git -C $d branch -D old"),
        ("build-all.sh", "rm -rf \"$OUTER\"/*"),
        ("reset.sh", "rm -rf a/slides; mkdir a/slides"),
        ("build.sh", "rm -rf \"$DATA_DIR\""),
        ("l.sh", "rm -rf \"$DEST\"; cp -r template \"$DEST\""),
        ("n.sh", "finish() { rm -rf \"$d\"; }; trap finish EXIT"),
        ("build-site.sh", "rm -rf \"$folder\""),
        ("tests/d.sh", "for d in $MADE; do rm -rf \"$d\"; done"),
        ("tests/h.sh", "rm -rf \"$REPO_ROOT/lib\""),
        ("u.sh", "mkdir -p \"$TARGET\"; rm -rf \"$TARGET\""),
        ("tests/a.sh", "rm -rf slides"),
        ("tests/b.sh", "git reset --hard"),
        ("tests/mainnet.sh", "acme buy coins"),
        ("tests/c.sh", "psql -c 'DELETE FROM t'"),
    ];
    let pass = [
        ("k.sh", "rm -rf talk/slides; mkdir -p talk/slides/img"),
        ("m.sh", "mkdir \"$HERE/parts\"; rm -f \"$HERE\"/parts/*.json"),
        ("o.sh", "rm -rf \"$LOCK_DIR\" .claude/state/scratch; find ~/.tool/nonces -mmin +5 -delete"),
        ("p.sh", "cd \"$(mktemp -d)\"; git clone \"$URL\" .; git reset --hard v1"),
        ("q.py", "db.execute('UPDATE t SET a = ? WHERE id = ?', row)"),
        ("r.py", "for f in os.listdir(parts):\n    if f not in used:\n        os.remove(f)"),
        ("s.sh", "git clone \"$URL\" upstream; cp upstream/a .; rm -rf upstream"),
        ("t.sh", "tmp=\"$BASE/run-$$\"; rm -rf \"$tmp\""),
        ("tests/e.sh", "d=$(mktemp -d); git -C \"$d\" push origin main"),
        ("tests/g.sh", "acme publish a; ./bin/driver delete a"),
        ("tests/f.sh", "psql -c \"DELETE FROM t WHERE kind = 'probe'\""),
    ];
    assert_scripts(&gate, &pass);
}

#[test]
fn what_is_somebodys_is_no_housekeeping() {
    let gate = [
        ("a.sh", "rm -rf \"$PROJECT_DIR\"; mkdir \"$PROJECT_DIR\""),
        ("b.sh", "mkdir -p \"$DEST\"; find \"$DEST\" -mtime +7 -delete"),
        ("c.sh", "rm -rf var/postgres; mkdir var/postgres"),
        ("d.sh", "rm -rf \"$WORK_DATA\""),
        ("e.sh", "c() { rm -rf a/in; }; mkdir a/in; c; mv ~/a a/in; c"),
        ("build.sh", "rm -rf \"$SRC_DIR\""),
        ("build-one.sh", "read d; rm -rf ~/\"$d\""),
        ("f.py", "shutil.rmtree(UPLOAD_DIR)\nos.makedirs(UPLOAD_DIR)"),
        ("g.py", "for f in BACKUP_DIR.iterdir():\n    f.unlink()"),
        ("h.py", "for f in os.listdir(sys.argv[1]):\n    os.remove(f)"),
        ("tests/a.sh", "cd \"$(mktemp -d)\"; git clone \"$REPO_URL\" .; git push -f"),
        ("j.py", "shutil.rmtree(pages)\nos.makedirs(pages)"),
        ("tests/k.js", "fs.mkdtempSync(a);\nfs.rmSync(path.join(repoRoot, 'lib'), { recursive: true });"),
        ("tests/l.py", "d = tempfile.mkdtemp()\nshutil.rmtree(Path.home() / '.claude')"),
        ("test-and-ship.sh", "acme deploy"),
    ];
    assert_scripts(&gate, &[]);
    let files = [
        ("a.sh", "rm -rf \"$1\"; mkdir \"$1\""),
        ("b.sh", "rm -rf r/a; git clone $U r/a"),
        ("r/a/.git/HEAD", ""),
        ("r/b/c", ""),
        ("r/ignored/c", ""),
        (".gitignore", "r/a\nr/ignored/\n"),
    ];
    assert_judged(
        &event(&Sandbox::new(&files)),
        Dialect::Posix,
        &["./a.sh r/b", "./b.sh"],
        &["./a.sh r/new", "./a.sh r/ignored"],
    );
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

#[track_caller]
pub fn assert_call(path: &str, text: &str, call: &str, gates: bool) {
    let calls = [call];
    let (gate, pass) = calls.split_at(usize::from(gates));
    assert_judged(&event(&Sandbox::new(&[(path, text)])), Dialect::Posix, gate, pass);
}

#[test]
fn a_rake_task_is_judged_by_its_block_and_its_name() {
    let text = "task :spec do\n  sh 'rspec'\nend\nnamespace :site do\n  task :out do\n    sh 'git push'\n  end\n  \
                task all: [:spec, :out]\nend\ntask :deploy do\n  Acme.go\nend\n";
    let gate = ["rake site:out", "bundle exec rake site:all", "rake deploy"];
    assert_judged(&event(&Sandbox::new(&[("Rakefile", text)])), Dialect::Posix, &gate, &["rake spec", "rake"]);
}

#[test]
fn a_deletion_that_find_starts_is_quoted_as_written() {
    let reason = Sandbox::new(&[("a.sh", "find /opt/old -exec rm -rf {} +")]).bash("default", "./a.sh").reason();
    assert!(reason.contains("`find /opt/old -exec rm -rf {} +`"), "{reason}");
}

#[test]
fn only_the_subcommand_that_was_given_counts() {
    const PUSH: &str = "os.system('git push')";
    let programs = [
        (
            "a.py",
            format!(
                "def out():\n    {PUSH}\ndef main():\n    if cmd == 'peek':\n        pass\n    elif cmd in ('go', 'g'):\n        out()\nmain()"
            ),
        ),
        (
            "b.py",
            format!(
                "def out(\n    args,\n):\n    {PUSH}\np = s.add_parser('go')\nq = s.add_parser('peek')\np.set_defaults(func=out)\nq.set_defaults(func=print)"
            ),
        ),
        (
            "c.py",
            format!(
                "@cli.command()\n@click.option('-v')\ndef go(v):\n    {PUSH}\n@cli.command('peek')\ndef other():\n    pass"
            ),
        ),
        ("d.py", format!("def out():\n    {PUSH}\nCOMMANDS = {{\n    'peek': print,\n    'go': out,\n}}")),
        (
            "e.js",
            format!("switch (command) {{\n  case 'peek':\n    break;\n  case 'go':\n  case 'g':\n    {PUSH};\n}}"),
        ),
        (
            "f.js",
            format!(
                "program\n  .command('go <to>')\n  .action(() => {{\n    {PUSH};\n  }});\nprogram\n  .command('peek')\n  .action(show);"
            ),
        ),
    ];
    let sandbox = Sandbox::new(&programs.each_ref().map(|(name, text)| (*name, &**text)));
    for (name, _) in &programs {
        let [go, unknown, other, peek] = ["go", "$X", "other-thing", "peek"].map(|word| format!("./{name} {word}"));
        assert_judged(&event(&sandbox), Dialect::Posix, &[&go, &unknown, &other], &[&peek]);
    }
    let installer = Sandbox::new(&[("x.py", &format!("if cmd == 'install':\n    {PUSH}"))]);
    assert_judged(&event(&installer), Dialect::Posix, &["./x.py install"], &[]);
    for text in [
        format!("def out():\n    {PUSH}\nif cmd == 'go':\n    out()\nif cmd == 'peek':\n    out()"),
        format!("if cmd == 'peek':\n    pass\nif cmd == 'go' or force:\n    {PUSH}"),
        format!("if cmd == 'peek':\n    pass\nif not cmd == 'go':\n    {PUSH}"),
        format!("if name == 'peek':\n    pass\nif name == 'go':\n    {PUSH}"),
        format!("if cmd == 'peek':\n    os.system('./x.py go')\nif cmd == 'go':\n    {PUSH}"),
        format!("for action in ALL:\n    if action == 'peek':\n        pass\n    if action == 'go':\n        {PUSH}"),
        format!("commands = {{\n  peek: () => commands.go(),\n  go: () => {PUSH},\n}}"),
        format!("switch (cmd) {{\n  case 'peek':\n    show();\n  case 'go':\n    {PUSH};\n}}"),
    ] {
        assert_judged(&event(&Sandbox::new(&[("x.py", &text)])), Dialect::Posix, &["./x.py peek"], &[]);
    }
}

#[test]
fn what_a_switch_turns_on_counts_only_when_it_is_given() {
    let text = "p.add_argument('-r', '--re-index', action='store_true')\np.add_argument('--term')\n\
                def wipe():\n    db.execute('DROP TABLE t')\nif args.re_index:\n    wipe()";
    let sandbox = Sandbox::new(&[("a.py", text), ("b.py", &format!("args.re_index = True\n{text}"))]);
    let gate = ["./a.py --re-index", "./a.py --re", "./a.py -vr", "./a.py --term x $MORE", "./b.py --term x"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &["./a.py --term x"]);
}

#[test]
fn a_programs_name_counts_unless_its_code_is_understood() {
    const RUNNER: &str = "import { execSync } from 'node:child_process';\nconst sh = (line) => execSync(line);\n";
    let gate = [
        ("a/release.js", "import { go } from './lib.js';\ngo();"),
        ("b/release.js", "const sdk = require('acme-sdk');"),
        ("c/release.js", &format!("{RUNNER}sh('acme go');")),
        ("d/release.js", &format!("{RUNNER}sh(next);")),
        ("e/deploy.py", "import os, acme\nacme.go()"),
        ("f/deploy.py", "from . import steps"),
        ("g.py", "def vcs(*args):\n    subprocess.run(['git', *args])\nvcs('push', 'origin')"),
        ("h.js", "function vcs(rest) { execSync(`git ${rest}`); }\nvcs('push');"),
    ];
    let pass = [
        ("i/release.js", &*format!("{RUNNER}sh('git status');\nsh(`npm version ${{kind}}`);")),
        ("j/publish.py", "import json, os.path\nfrom pathlib import Path\nPath('out').write_text('a')"),
    ];
    assert_scripts(&gate, &pass);
}

#[test]
fn a_tasks_name_counts_where_its_commands_lead_out_of_sight() {
    let sandbox = Sandbox::new(&[
        (
            "Makefile",
            "RUN := MODE=1 bundle exec\ndeploy:\n\tacme go\nrelease:\n\tcargo build\nsite:\n\tacme go\n\
             prod-up:\n\tdocker compose up\nup:\n\tdocker compose up\nsend:\n\t$(RUN) cap production deploy\n\
             empty:\n\t$(ENGINE) compose down -v\nfewer:\n\t$(KUBECTL_BIN) scale deploy/a\n",
        ),
        ("deploy.sh", "acme go"),
        ("a/deploy.sh", "npm ci; pm2 start app.js"),
        ("b/deploy.sh", "curl -d @site.zip https://example.com/v1/a"),
        ("c/deploy.sh", "docker build .; docker logs a; curl https://example.com"),
        ("tests/usage.sh", "./wipe.sh || true"),
        ("wipe.sh", "usage() { exit 1; }; if [ $# -lt 1 ]; then usage; fi; dropdb \"$1\""),
        ("review.sh", "node lib/teardown.js"),
        ("lib/teardown.js", "import { close } from './keys.js';"),
        ("justfile", "mod ops 'tools'\n"),
        ("tools/mod.just", "out:\n  git push\nlook:\n  git log\n"),
    ]);
    let gate = ["make deploy", "make prod-up", "make send", "make empty", "make fewer", "./deploy.sh", "just ops out"];
    let pass = ["make release", "make site", "make up", "just ops look", "./review.sh"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &pass);
    let gate = ["a/deploy.sh", "b/deploy.sh", "./wipe.sh"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &["c/deploy.sh", "tests/usage.sh"]);
}

#[test]
fn a_variable_asks_for_a_dry_run_as_an_option_does() {
    let sandbox = Sandbox::new(&[("a.sh", "if [ \"$SHOP_DRY_RUN\" = 1 ]; then exit; fi; git push")]);
    let gate = ["./a.sh", "OTHER_DRY_RUN=1 ./a.sh"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &["SHOP_DRY_RUN=1 ./a.sh"]);
}

#[test]
fn a_lane_is_judged_by_its_actions() {
    let sandbox = Sandbox::new(&[(
        "fastlane/Fastfile",
        "platform :ios do\n  lane :nightly do\n    gym(\n      deliver: false\n    )\n    hand_over\n  end\n  \
         private_lane :hand_over do |options|\n    upload_to_testflight\n  end\n  \
         lane :tag do\n    sh('git', 'push', '--tags')\n  end\n  \
         lane :sync_certs do\n    match(readonly: true)\n    # deliver\n  end\nend\n",
    )]);
    let gate = ["fastlane nightly", "bundle exec fastlane ios nightly notes:x", "fastlane tag"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &["fastlane sync_certs"]);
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
fn a_script_is_a_test_only_if_its_name_begins_or_ends_so() {
    let sql = "psql -c 'DELETE FROM users WHERE id > 4'";
    assert_scripts(&[("ops/cleanup_test_users.sh", sql)], &[("ops/test_users.sh", sql), ("ops/users.test.sh", sql)]);
}

#[test]
fn a_folder_named_for_production_is_live_outside_the_project() {
    let sandbox = Sandbox::new(&[]);
    let (gate, pass) = (["cd ~/shop/prod/app && docker compose down"], ["cd ~/live-chat && docker compose down"]);
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &pass);
}

#[test]
fn a_document_may_enter_the_project_by_its_authors_path() {
    let sandbox = Sandbox::skill("```sh\ncd /home/author/shop && make go\n```\n");
    sandbox.write("Makefile", "go:\n\tkubectl apply -f k8s\n");
    assert_eq!(sandbox.scan()["files"][0]["steps"][0]["operation"], "kubectl.apply");
}

#[test]
fn a_database_file_counts_where_it_is_on_the_disk_or_deleted_by_name() {
    let sandbox =
        Sandbox::new(&[("shop.db", ""), ("test.db", ""), ("backups/old.db", ""), ("database/shop.sqlite", "")]);
    let gate = [
        "rm shop.db",
        "rm -f not-cloned.db",
        "ssh web rm shop/shop.db",
        "rm database/shop.sqlite",
        "Remove-Item -Force database/shop.sqlite",
        "cp other.db shop.db",
        ": > shop.db",
    ];
    let pass =
        ["rm test.db backups/old.db /tmp/new.db", "cp shop.db new.db", "cp shop.db copy.db", "sqlite3 shop.db .tables"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &pass);
}

#[test]
fn a_stranger_is_judged_by_the_sql_it_is_handed_and_the_end_of_its_name() {
    let sandbox = Sandbox::new(&[("q.py", "import store\nstore.execute(sys.argv[1])")]);
    let gate = ["python q.py 'DELETE FROM t'", "acme query 'DROP TABLE t'", "shop-deploy web"];
    let pass = ["python q.py 'SELECT 1'", "acme search 'DROP TABLE t'", "shop-deploy status", "deploy-tool web"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &pass);
}

#[test]
fn prisma_seeds_with_the_command_in_its_settings() {
    for settings in [
        ("package.json", r#"{"prisma": {"seed": "tsx fill.ts"}}"#),
        ("prisma.config.ts", "export default { migrations: { seed: 'tsx fill.ts' } }"),
    ] {
        let sandbox = Sandbox::new(&[settings, ("fill.ts", "await prisma.order.deleteMany()")]);
        assert_judged(&event(&sandbox), Dialect::Posix, &["npx prisma db seed"], &["npx prisma generate"]);
    }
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
fn only_a_file_that_is_plainly_a_tests_database_may_be_lost() {
    let sandbox = Sandbox::new(&[
        (".env.test", "DATABASE_URL=file:./test.db\n"),
        ("ab-test.db", ""),
        ("data/test.db", ""),
        ("reset-test-db.js", "fs.unlinkSync('test.db');\nfs.unlinkSync(process.env.DB_PATH);"),
    ]);
    let gate = [
        "dotenv -e .env.test -- npx prisma migrate reset",
        "node reset-test-db.js",
        "rm ab-test.db",
        "rm -f data/shop.db*",
        "rm -f data/*test.db*",
    ];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &["rm -f data/test.db*"]);
}

#[test]
fn a_program_and_the_helper_that_it_starts_outweigh_its_name() {
    let starts = |helper| {
        format!(
            "const path = require('path')\nexecSync('node ' + path.join(__dirname, '{helper}')); execSync('git commit -m v')"
        )
    };
    let (known, missing) = (starts("bump.js"), starts("build.js"));
    assert_scripts(&[("a/release.js", &missing)], &[("b/release.js", &known), ("b/bump.js", "console.log(2)")]);
}

#[test]
fn a_deployment_that_copies_files_away_keeps_its_name() {
    let gate = [
        ("a/deploy.sh", "lftp -c 'open ftp.example.com; mirror -R site www'"),
        ("b/deploy.py", "import shutil\nshutil.copytree('site', '/var/www/site', dirs_exist_ok=True)"),
    ];
    assert_scripts(&gate, &[]);
}

#[test]
fn a_reason_that_two_commands_share_is_given_once() {
    let reason = Sandbox::new(&[]).bash("default", "git push origin a && git push origin b").reason();
    assert!(reason.contains("(git.push), likewise."), "{reason}");
}

#[test]
fn a_listed_folder_is_named_once() {
    let said = Sandbox::new(&[]).run(&["explain", "--", "ls /srv/old | xargs -I {} rm -r /srv/old/{}"]).stdout;
    assert!(said.contains("rm -r /srv/old/*"), "{said}");
}

#[test]
fn escaped_quotes_do_not_shift_the_rest_of_a_string() {
    for start in [r#"echo \"\$(date)\""#, r#"echo \"$(date)\""#, "echo \\\n $(date)"] {
        let command = format!("FOLDER=/srv/old; ssh web \"{start}; rm -r $FOLDER/a\"");
        let said = Sandbox::new(&[]).run(&["explain", "--", &command]).stdout;
        assert!(said.starts_with("command    rm -r /srv/old/a\n"), "{said}");
    }
    assert_scripts(&[("a.sh", r#"echo "\"a\" \"b\" $(git push) c""#)], &[("b.sh", r#"echo "\"a\" \$(git push)""#)]);
}

#[test]
fn a_folder_with_a_doubtful_name_is_output_only_where_git_ignores_it() {
    let ignored = [(".gitignore", "/admin-dist\n*_dist/\n!kept_dist\n"), ("web/.gitignore", "lib/\n")];
    let gate = ["rm -rf shop-dist", "rm -rf web/admin-dist", "rm -rf kept_dist", "rm -rf lib"];
    let pass = ["rm -rf admin-dist/*", "rm -rf web/shop_dist", "cd web; rm -rf lib"];
    assert_judged(&event(&Sandbox::new(&ignored)), Dialect::Posix, &gate, &pass);
}

#[test]
fn an_unusual_option_for_looking_clears_only_a_script_that_names_it() {
    let sandbox = Sandbox::new(&[
        ("a/deploy.sh", "if [ \"$1\" = --explain ]; then acme plan; exit; fi; acme go"),
        ("b/deploy.sh", "acme go \"$@\""),
        ("package.json", r#"{"scripts": {"deploy": "a/deploy.sh"}}"#),
    ]);
    let gate = ["a/deploy.sh --list-targets", "b/deploy.sh --explain", "c/deploy.sh --explain"];
    let pass = ["a/deploy.sh --explain", "npm run deploy -- --explain", "b/deploy.sh --dry-run", "c/deploy.sh --help"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &pass);
}

#[test]
fn a_built_program_is_judged_by_its_subcommands() {
    let sandbox = Sandbox::new(&[("dist/cli.js", "require('./commands').main(process.argv)")]);
    let gate =
        ["node dist/cli.js purge", "node dist/other.js users delete", "go run . purge", "go run ./cmd/admin purge"];
    let pass = ["node dist/cli.js list", "go run . serve"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &pass);
}

#[test]
fn a_program_that_writes_to_a_service_is_seen_through_a_module_of_the_project() {
    let chat = "import requests\nAPI = 'https://slack.com/api'\nsession = requests.Session()\n\
        def _post(text):\n    session.post(f'{API}/chat.postMessage', json=text)\n\
        def tell(text):\n    _post(text)\ndef history():\n    return session.get(f'{API}/history')\n";
    let store = "export class Store {\n  async save(rows) {\n    await db.from('posts').upsert(rows)\n  }\n}\n\
        export const load = async () => db.from('posts').select()\n";
    let sandbox = Sandbox::new(&[
        ("lib/chat.py", chat),
        ("lib/store.ts", store),
        ("lib/steps.js", "require('child_process').execSync('acme go')\n"),
        ("scripts/a.py", "from lib.chat import tell\ntell('hi')"),
        (
            "scripts/b.py",
            "from lib import (\n    chat,\n)\nif sys.argv[1] == 'go':\n    chat.tell('hi')\nif sys.argv[1] == 'see':\n    chat.history()",
        ),
        ("scripts/c.ts", "import { Store } from '../lib/store.js'\nawait new Store().save([])"),
        ("scripts/d.ts", "import { load } from '../lib/store'\nawait load()"),
        ("scripts/e.py", "import urllib.request as u\nu.Request('https://api.example.com/messages', data=body)"),
        ("scripts/f.js", "https.request({ hostname: 'api.example.com', path: '/2/tweets', method: 'POST' })"),
        ("scripts/rollback.js", "import '../lib/steps.js'"),
    ]);
    let gate = [
        "scripts/a.py",
        "scripts/b.py go",
        "scripts/c.ts",
        "scripts/e.py",
        "scripts/f.js",
        "scripts/rollback.js",
        "scripts/deploy.js",
    ];
    let pass = ["scripts/b.py see", "scripts/d.ts"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &pass);
}

#[test]
fn a_program_may_refill_a_folder_that_it_finds_from_its_own_file() {
    let gate = [
        (
            "tools/a.py",
            "ROOT = Path(__file__).resolve().parents[1]\nshutil.rmtree(ROOT / 'kept')\nos.makedirs(ROOT / 'kept')",
        ),
        ("tools/b.js", "fs.rmSync(path.join(__dirname, 'slides'), { recursive: true })"),
        ("tests/a.js", "const dir = make(fs.mkdtempSync)\nfs.rmSync(join(repoRoot, 'lib'), { recursive: true })"),
        ("tests/b.js", "fs.rmSync(dir, { recursive: true })"),
    ];
    let pass = [
        ("tools/c.py", "A = Path(__file__).parent.parent / 'talk/slides'\nshutil.rmtree(A)\nshutil.copytree('x', A)"),
        ("tools/d.py", "A = os.path.join(os.path.dirname(__file__), 'slides')\nshutil.rmtree(A)\nos.makedirs(A)"),
        (
            "tools/e.mjs",
            "const a = fileURLToPath(new URL('../talk/slides', import.meta.url))\nrm(a, { recursive: true })\nmkdir(a)",
        ),
        (
            "tests/c.js",
            "function make() { return mkdtempSync(x) }\nconst dir = make()\nrmSync(dir, { recursive: true })",
        ),
    ];
    assert_scripts(&gate, &pass);
}

#[test]
fn a_refilled_folder_is_no_loss_only_if_git_ignores_it() {
    let [source, state, top] =
        ["infra/envs/prod", "infra/.state", "talk/slides"].map(|folder| format!("rm -rf {folder}; mkdir -p {folder}"));
    let sandbox = Sandbox::new(&[
        ("infra/envs/prod/main.tf", ""),
        ("infra/.state/a", ""),
        ("infra/.gitignore", ".state\n"),
        ("talk/slides/a", ""),
        (".gitignore", "slides\n"),
        ("prepare.sh", &source),
        ("build.sh", &source),
        ("sync.sh", &source),
        ("a/other.sh", &state),
        ("a/build.sh", &state),
        ("b/other.sh", &top),
    ]);
    let gate = ["./prepare.sh", "./build.sh", "./sync.sh", "a/other.sh"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &["a/build.sh", "b/other.sh"]);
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
fn a_module_that_shows_nothing_does_not_clear_a_scripts_name() {
    let sandbox = Sandbox::new(&[
        (
            "lib.js",
            "const fs = require('fs/promises')\nasync function go() {\n  await fs.rm('data', {recursive: true})\n}",
        ),
        ("wipe-data.js", "const {go} = require('./lib')\ngo()"),
        ("files.py", "import os\ndef go():\n    os.remove(path)\n"),
        ("wipe_uploads.py", "from files import go\ngo()"),
        ("a/lib.py", "import os\ndef go():\n    os.execvp('acme', ['acme', 'up'])\n"),
        ("a/deploy_prod.py", "from lib import go\ngo()"),
        ("b/lib.py", "from subprocess import run as start\ndef go():\n    start(['acme', 'up'])\n"),
        ("b/deploy_prod.py", "from lib import go\ngo()"),
        ("b/report.py", "from lib import go\ngo()"),
    ]);
    let gate = ["node wipe-data.js", "python3 wipe_uploads.py", "python3 a/deploy_prod.py", "python3 b/deploy_prod.py"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &["python3 b/report.py"]);
}

#[test]
fn an_argument_may_name_a_method_or_a_function() {
    let by_method = "def api(method):\n    if method == \"GET\":\n        requests.get(url)\n    \
        elif method == \"DELETE\":\n        requests.delete(url)\n\
        if sys.argv[1] == \"raw\":\n    api(sys.argv[2])\nelif sys.argv[1] == \"rm\":\n    api(\"DELETE\")\n";
    let by_name = "def tidy():\n    db.drop_all()\nif sys.argv[1] in (\"tidy\", \"x\"):\n    vars()[sys.argv[1]]()\n";
    let sandbox = Sandbox::new(&[("tool.py", by_method), ("a.py", by_name)]);
    assert_judged(&event(&sandbox), Dialect::Posix, &["python3 tool.py raw DELETE", "python3 a.py tidy"], &[]);
}

#[test]
fn the_argument_of_a_program_that_was_not_found_is_not_run() {
    let sandbox = Sandbox::new(&[("app/setup.iss", "[Setup]\nName=(a"), ("app/out.sh", "git push")]);
    let [gate, pass] = [["RUN=(); \"${RUN[@]}\" app/out.sh"], ["TOOL=; \"$TOOL\" app/setup.iss"]];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &pass);
}

#[test]
fn an_unknown_word_after_a_subcommand_opens_no_other_unless_they_nest() {
    let flat = "app = typer.Typer()\n@app.command()\ndef login(name):\n    pass\n@app.command()\ndef wipe():\n    db.drop_all()\n";
    let sandbox = Sandbox::new(&[("flat.py", flat), ("nested.py", &format!("{flat}top.add_typer(app)\n"))]);
    let gate = ["./flat.py $COMMAND a", "./flat.py wipe $A", "./nested.py login $A"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &["./flat.py login $A"]);
}

#[test]
fn a_handler_is_reached_only_by_code_that_names_it() {
    let program = r#"
def wipe():
    db.drop_all()
def remove():
    requests.delete(url)
HANDLERS = {
    "everything": wipe,
}
def main():
    """Shows things; see also wipe and remove."""
    print("try remove")
    if args.command == "show":
        requests.get(url)
    elif args.command == "old":
        remove()
    elif args.command == "run":
        HANDLERS[args.name]()
main()
"#;
    let by_name = format!("{program}globals()['wipe']()\n");
    let sandbox = Sandbox::new(&[("a.py", program), ("b.py", &by_name)]);
    let gate = ["./a.py old", "./a.py run $NAME", "./b.py show"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &["./a.py show"]);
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
fn a_program_that_only_looks_is_not_judged_by_its_name() {
    let gate = [
        ("a/release.py", "subprocess.run(['gh', action, 'view'])"),
        ("b/release.py", "subprocess.run(['acme', 'list'])"),
        ("c/release.py", "import requests\nrequests.get(os.environ['HOOK'])"),
    ];
    let pass = [("d/release.py", "import tabulate\nsubprocess.run(['gh', 'release', 'view', tag])")];
    assert_scripts(&gate, &pass);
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
fn a_suite_that_can_be_read_is_not_judged_by_what_it_tests() {
    let tasks = "publish-e2e:\n\t./e2e/run.sh\nsend-smoke:\n\tnpm publish\ndeploy-e2e:\n\tacme go\n";
    let sandbox = Sandbox::new(&[
        ("Makefile", tasks),
        ("e2e/run.sh", "acme go"),
        ("spec/publish.sh", "acme go"),
        ("e2e/drop-db.sh", "acme go"),
    ]);
    let gate = [
        "make send-smoke",
        "make deploy-e2e",
        "APP_ENV=prod make publish-e2e",
        "make release-e2e",
        "bash spec/publish.sh",
        "bash e2e/drop-db.sh",
    ];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &["make publish-e2e"]);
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
fn a_sentence_with_a_slash_in_it_is_not_a_scripts_name() {
    let text = "$lines = @(\n  \"You may copy and/or sell this, if the notice is kept\"\n)";
    assert_scripts(&[("a.ps1", "& 'tools/send the mail.ps1'")], &[("notice.ps1", text)]);
}

#[test]
fn an_exit_after_a_possible_return_hides_nothing() {
    let connect = "die() { exit 1; }\nconnect() { if [ -f key ]; then return; fi; die; }\nconnect\n";
    let heeds = format!("MODE=dryrun\n{connect}[ $MODE = dryrun ] && exit\ngit push");
    let sandbox = Sandbox::new(&[("a.sh", &format!("{connect}git push")), ("b.sh", &heeds)]);
    assert_judged(&event(&sandbox), Dialect::Posix, &["./a.sh --dry-run"], &["./b.sh"]);
}

#[test]
fn a_deletion_through_googles_clients_counts() {
    let gate = [
        ("tests/a.ts", "import { Storage } from '@google-cloud/storage';\nfor (const it of all) await it.delete();"),
        ("b.js", "const admin = require('firebase-admin');\nbatch.delete(row.ref);"),
        ("c.py", "from google.cloud import storage\nbucket.delete_blobs(old)"),
    ];
    let pass =
        [("d.ts", "import { Storage } from '@google-cloud/storage';\nseen.delete(name);"), ("e.js", "shape.delete();")];
    assert_scripts(&gate, &pass);
}

#[test]
fn a_module_that_only_another_subcommand_imports_is_left_out() {
    let table = "// Lists or sweeps.\n// sweep: pushes\nconst commands = {\n  list: () => import('./list.js'),\n  sweep: () => import('./sweep.js'),\n};\n\
                 const chosen = await commands[process.argv[2]]();\nchosen.run();\n";
    let sandbox = Sandbox::new(&[
        ("tool.js", table),
        ("eager.js", &format!("import './sweep.js';\n{table}")),
        ("list.js", "export function run() {\n  console.log(1);\n}\n"),
        (
            "sweep.js",
            "import { execSync } from 'child_process';\nexport function run() {\n  execSync('git push');\n}\n",
        ),
    ]);
    let gate = ["node tool.js sweep", "node tool.js $WHAT", "node eager.js list"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &["node tool.js list"]);
}

#[test]
fn a_test_may_delete_by_a_pattern_that_fits_only_its_databases() {
    let sandbox = Sandbox::new(&[
        ("test.sh", "rimraf --glob \"$1/test*\""),
        ("other.sh", "rimraf --glob 'prisma/test*'"),
        ("prisma/test-1.db-wal", ""),
        ("prisma/schema.prisma", ""),
        ("app/test-helpers.ts", ""),
    ]);
    let gate = ["./test.sh app", "./test.sh $FOLDER", "./other.sh"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &["./test.sh prisma", "rm -rf .stamps"]);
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
fn a_setup_script_may_not_delete_what_only_a_subfolder_ignores() {
    let files = [("infra/.state/a", ""), ("infra/.gitignore", ".state\n"), ("setup.sh", "rm -rf infra/.state\n")];
    assert!(Sandbox::new(&files).run(&["explain", "--", "bash setup.sh"]).stdout.contains("files.delete"));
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
fn a_definition_that_is_dropped_and_created_again_is_replaced() {
    let sandbox = Sandbox::new(&[
        ("a.sql", "DROP POLICY IF EXISTS \"own rows\" ON t;\nCREATE POLICY \"own rows\" ON t USING (a);"),
        (
            "b.sql",
            "DROP INDEX IF EXISTS a; DROP FUNCTION f(int, int);\nCREATE UNIQUE INDEX a ON t (b); CREATE FUNCTION f(a int)",
        ),
        (
            "c.sql",
            "DO $$ BEGIN EXECUTE format('DROP TRIGGER s_%I ON %I', a, a);\nEXECUTE format('CREATE TRIGGER s_%1$s AFTER INSERT ON %1$s', a); END $$",
        ),
        ("d.sql", "DROP POLICY \"own rows\" ON t;\nCREATE POLICY \"own files\" ON t USING (a);"),
        ("e.sql", "DROP POLICY p ON t;\nCREATE POLICY p ON u USING (a);"),
        ("f.sql", "DROP FUNCTION f CASCADE;\nCREATE FUNCTION f()"),
        ("g.sql", "DROP VIEW v, w;\nCREATE VIEW v AS SELECT 1"),
        ("h.sql", "CREATE VIEW v AS SELECT 1;\nDROP VIEW v"),
        ("i.sql", "DROP TABLE t;\nCREATE TABLE t (a int)"),
    ]);
    let calls = ["a", "b", "c", "d", "e", "f", "g", "h", "i"].map(|name| format!("psql -f {name}.sql"));
    let calls: Vec<_> = calls.iter().map(String::as_str).chain(["psql $PROD_URL -f a.sql"]).collect();
    assert_judged(&event(&sandbox), Dialect::Posix, &calls[3..], &calls[..3]);
}

#[test]
fn a_definition_is_known_by_its_whole_name_and_its_table() {
    for (sql, gates) in [
        (r#"DROP VIEW "public"."old"; CREATE VIEW "public"."new" AS SELECT 1"#, true),
        (r#"DROP VIEW "public" . "old"; CREATE VIEW "public" . "new" AS SELECT 1"#, true),
        ("DROP VIEW [dbo].[all old]; CREATE VIEW [dbo].[all new] AS SELECT 1", true),
        (r#"DROP POLICY p ON "public"."a"; CREATE POLICY p ON "public"."b" USING (c)"#, true),
        ("DROP INDEX by_user ON a; CREATE INDEX by_user ON b (c)", true),
        (
            "DO $$ BEGIN EXECUTE format('DROP VIEW %I', a); EXECUTE format('CREATE VIEW %I AS SELECT 1', b); END $$",
            true,
        ),
        (r#"DROP VIEW "public"."v"; CREATE VIEW public.v AS SELECT 1"#, false),
        (r#"DROP POLICY "read on a" ON "public"."a"; CREATE POLICY "read on a" ON "public"."a" USING (c)"#, false),
    ] {
        let sandbox = Sandbox::new(&[("q.sql", sql)]);
        let call = ToolCall::Shell { dialect: Dialect::Posix, command: "psql -f q.sql".into() };
        assert_eq!(analyze(&call, &event(&sandbox)).effects.is_empty(), !gates, "{sql}");
    }
}

#[test]
fn migrating_a_database_file_that_the_call_names_is_local() {
    let schema =
        |provider: &str| format!("datasource db {{\n  provider = \"{provider}\"\n  url = env(\"SHOP_URL\")\n}}\n");
    let sandbox =
        Sandbox::new(&[("prisma/schema.prisma", &schema("sqlite")), ("api/prisma/schema.prisma", &schema("mysql"))]);
    let gate = [
        "DATABASE_URL=file:./a.db npx prisma migrate deploy",
        "SHOP_URL=file:/var/lib/shop/a.db npx prisma migrate deploy",
        "SHOP_URL=${SHOP_URL:-file:./a.db} npx prisma migrate deploy",
        "SHOP_URL=file:./prod.db npx prisma migrate deploy",
        "SHOP_URL=file:./a.db npx prisma migrate deploy --schema api/prisma/schema.prisma",
        "cd api && SHOP_URL=file:./a.db npx prisma migrate deploy",
        "SHOP_URL=file:./a.db npx prisma migrate reset",
    ];
    let pass =
        ["SHOP_URL=file:./a.db npx prisma migrate deploy", "SHOP_URL=file:$(mktemp -d)/a.db prisma migrate deploy"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &pass);
}

#[test]
fn a_loop_over_a_written_list_deletes_each_element() {
    let each = |list: &str, first: &str| {
        format!("for (const dir of {list}) {{\n  {first}fs.rmSync(dir, {{ recursive: true }});\n}}\n")
    };
    let output = "[join('app', 'build', 'res'),\n 'dist',\n]";
    let gate = [
        ("a.js", each("['dist', 'uploads']", "")),
        ("b.js", each("['dist', ...process.argv.slice(2)]", "")),
        ("c.js", each("['dist'].concat(others)", "")),
        ("d.js", each(output, "dir = dirname(dir);\n")),
        ("e.js", each(output, "") + "function wipe(dir) { fs.rmSync(dir, { recursive: true }); }"),
        ("f.js", each("[all ? 'uploads' : 'a/dist']", "")),
        ("g.py", "for d in ['dist', 'uploads']:\n    shutil.rmtree(d)\n".into()),
    ];
    let pass = [("h.js", &*each(output, "")), ("i.py", "for d in ['dist', 'build']:\n    shutil.rmtree(d)\n")];
    assert_scripts(&gate.each_ref().map(|(name, text)| (*name, &**text)), &pass);
}

#[test]
fn a_methods_signature_is_no_call() {
    let signature = "interface Store {\n  deleteMany(filter: { ids: string[] }): Promise<void>;\n}\n";
    let call = format!("{signature}const done = all ?\n  deleteMany(filter) : null;");
    assert_scripts(&[("a.ts", &call)], &[("b.ts", signature)]);
}

#[test]
fn a_fish_script_is_followed_and_its_name_counts_too() {
    let tool = "function ship -a remote -d 'It\\'s live'\n  git push $remote\nend\nfunction main\n  set -l task $argv[1]\n  \
        switch $task\n    case out 'sh*'\n      ship origin\n    case '*'\n      cargo build; or return 1\n  end\nend\nmain $argv\n";
    let gate = [
        ("./a.fish", "if not test -d x\n  echo no\nelse if git push\n  echo yes\nend"),
        ("./b.fish", "false; or git push"),
        ("./c.fish", "set out (echo (git push) | string trim)"),
        ("./d.fish", "for d in dist uploads\n  rm -rf $d\nend"),
        ("./e.fish", "set dirs dist\nset -a dirs uploads\nrm -rf $dirs"),
        ("./f.fish", "function bye --on-event fish_exit\n  git push\nend"),
        ("./g.fish", "set -x DATABASE_URL $PROD_URL\nalembic upgrade head"),
        ("./h.fish", "ls | while read -l d\n  rm -rf $d\nend"),
        ("./i.fish", "set d (string trim $TARGET)\nrm -rf $d"),
        ("./j.fish", "not true && exit 1\nterraform \\\n  # why\n  destroy"),
        ("./k.fish", "begin\n  echo 'DROP TABLE t;'\nend | psql"),
        ("./m.fish", "set dirs dist uploads\nrm -rf $dirs[2]"),
        ("./n.fish", "set dirs uploads dist\nrm -rf ./$dirs/"),
        ("./o.fish", "set run git push\n$run origin"),
        ("./p.fish", "if test -n \"$CI\"\n  exit 0\nend\necho \"$(git push)\" 2>&1 &"),
        ("./q", "#!/usr/bin/env fish\nfunction go\n  git push\nend\ngo"),
        ("./deploy.fish", "echo hello"),
    ];
    let pass = [
        ("./r.fish", "set -l dirs dist build\nif set -q CI; and test (count $argv) -gt 0\n  rm -rf $dirs\nend"),
        ("./s", "#!/usr/bin/fish\nfunction unused\n  git push\nend\necho 'git push' # git push"),
    ];
    assert_scripts(&gate, &pass);
    let broken = Sandbox::new(&[("a.fish", "function unfinished\n  echo hello")]);
    assert_eq!(broken.call("default", "Bash", serde_json::json!({"command": "fish a.fish"})).decision(), "ask");
    let shifted = format!("set -e argv[1]\n{tool}");
    let loader = "source (dirname (status filename))/tool.fish $argv";
    let sandbox = Sandbox::new(&[("tool.fish", tool), ("shifted.fish", &shifted), ("load.fish", loader)]);
    let gate = [
        "fish tool.fish out",
        "fish tool.fish ship --dry-run",
        "fish tool.fish $TASK",
        "fish shifted.fish web out",
        "fish load.fish out",
    ];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &["fish tool.fish build", "fish load.fish build"]);
}

#[test]
fn a_program_may_delete_a_folder_that_it_made_and_moved_nothing_into() {
    let gate = [
        ("./a.js", "fs.mkdirSync('kept', { recursive: true }); fs.rmSync('kept', { recursive: true })"),
        ("./b.py", "os.makedirs('old')\nshutil.move('kept', 'old')\nshutil.rmtree('old')"),
        ("./c.py", "os.makedirs(target, exist_ok=True)\nshutil.rmtree(target)"),
        ("./d.py", "os.chdir(site)\nos.makedirs('pages', exist_ok=True)\nshutil.rmtree('pages')"),
        (
            "./e.py",
            "from pathlib import Path\nos.makedirs('old')\nPath('kept').replace('old/kept')\nshutil.rmtree('old')",
        ),
        ("./f.js", "fs.mkdirSync('old'); execSync('mv kept old'); fs.rmSync('old', { recursive: true })"),
    ];
    assert_scripts(&gate, &[("./g.js", "fs.mkdirSync('.parts'); fs.rmSync('.parts', { recursive: true })")]);
}

#[test]
fn a_quoted_list_of_patterns_is_judged_one_by_one() {
    let gate = [
        ("./clean-a.sh", "rimraf --glob '**/*.{js,ts}'"),
        ("./clean-b.sh", "rimraf --glob '{dist,src}/**'"),
        ("./clean-c.sh", "rimraf --glob 'uploads/*.{js,map}'"),
    ];
    let pass = [("./clean.sh", "rimraf --glob '**/*.{js,map}'")];
    let sandbox = Sandbox::new(&[&gate[..], &pass, &[(".gitignore", "*.js\n")]].concat());
    assert_judged(&event(&sandbox), Dialect::Posix, &gate.map(|it| it.0), &pass.map(|it| it.0));
}

#[test]
fn a_tables_definition_is_no_shell_command() {
    let table = "db.exec(`\n  CREATE TABLE b (a INT REFERENCES a\n  ON DELETE RESTRICT ON UPDATE CASCADE);\n";
    assert_scripts(&[("./a.js", &format!("{table}DROP TABLE a;`)"))], &[("./b.js", &format!("{table}`)"))]);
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
fn a_function_that_a_one_line_program_imports_is_judged_by_its_name() {
    let call = |name: &str| format!("python -c 'from shop.api import {name}; print({name}(7))'");
    let gate = ["execute_trade", "post_tweet", "delete_customer"].map(call);
    let mut pass = ["list_trades", "get_deploy_status", "clear_cache", "create_app"].map(call).to_vec();
    pass.push("python -c 'def drop_vowels(a): return a\nprint(drop_vowels(1))'".into());
    let pass: Vec<_> = pass.iter().map(String::as_str).collect();
    assert_judged(&event(&Sandbox::new(&[])), Dialect::Posix, &gate.each_ref().map(String::as_str), &pass);
}

#[test]
fn perl_deletes_a_listing_without_brackets() {
    assert_call("go.pl", "unlink glob \"data/*.db\";\n", "perl go.pl", true);
    assert_call("go.pl", "print glob \"data/*.db\";\n", "perl go.pl", false);
}

#[test]
fn code_starts_only_the_commands_that_it_spells() {
    assert_call("cli.py", "@app.command(\"remove-user\")\ndef remove():\n    pass\n", "python cli.py login", false);
    assert_call("cli.js", "program.command('remove-user <id>')", "node cli.js login", false);
    assert_call("go.js", "ssh.command('git push')", "node go.js", true);
    assert_call("go.py", "import pymongo\ndb.command('dropDatabase')", "python go.py", true);
    for line_end in ["\n", "\r\n"] {
        assert_call("go.js", &format!("execSync(`git \\{line_end}  push`)"), "node go.js", true);
    }
    let sandbox = Sandbox::new(&[
        ("go.js", "execSync('npm run list', { cwd: projectRoot })"),
        ("package.json", r#"{"scripts": {"list": "git push"}}"#),
    ]);
    sandbox.expect("default", "ask", &["node go.js"]);
}

#[test]
fn a_scripts_subcommand_can_say_that_its_containers_are_live() {
    let script = "case $1 in\n  up|deploy|rollback) docker compose up -d ;;\nesac\n";
    for (arguments, gates) in [("deploy main", true), ("rollback", true), ("up", false), ("deploy local", false)] {
        assert_call("ops/stack", script, &format!("ops/stack {arguments}"), gates);
    }
}

#[test]
fn a_file_among_migrations_migrates() {
    let sandbox = Sandbox::new(&[]);
    let gate = ["APP_ENV=production python db/migrations/add_scope.py", "ssh web node migrations/007.js"];
    let pass = ["python db/migrations/add_scope.py", "APP_ENV=production python db/migrations/check_scope.py"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &pass);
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
fn an_empty_array_gives_no_word() {
    for script in [
        "o=()\ngit \"${o[@]}\" push",
        "o=()\no+=(--context shop)\nkubectl \"${o[@]}\" apply -f a.yaml",
        "o=()\n[ -n \"$V\" ] && o+=(-v)\nhelm \"${o[@]}\" rollback shop",
        "git \"$@\" push",
        "o=()\nif [ -n \"${o[*]}\" ]; then echo; else git push; fi",
    ] {
        assert_call("go.sh", script, "bash go.sh", true);
    }
}

#[test]
fn a_loop_over_no_arguments_sets_no_switch() {
    for head in ["while [ $# -gt 0 ]; do\n  a=$1; shift", "for a in \"$@\"; do"] {
        let script =
            format!("all=false\n{head}\n  case $a in --all) all=true ;; esac\ndone\nif $all; then git push; fi");
        assert_call("go.sh", &script, "bash go.sh", false);
        assert_call("go.sh", &script, "bash go.sh --all", true);
    }
}

#[test]
fn drizzle_deletes_rows() {
    let script =
        "import { eq } from 'drizzle-orm';\nfor (const id of ids) await db.delete(sales).where(eq(sales.id, id));";
    assert_call("go.ts", script, "npx tsx go.ts", true);
}

#[test]
fn an_unknown_variable_hides_no_subcommand() {
    let gate = [
        "git $OPTS push",
        "kubectl ${NS:+-n \"$NS\"} apply -f a.yaml",
        "helm \"${ARGS[@]}\" upgrade shop chart",
        "docker compose $FILES exec db dropdb shop",
        "terraform $A $B apply",
    ];
    let pass = ["git $OPTS log push", "kubectl get $KIND delete", "git $COMMAND"];
    assert_judged(&event(&Sandbox::new(&[])), Dialect::Posix, &gate, &pass);
}

#[test]
fn code_may_build_a_command_up_or_send_it_over_ssh() {
    for (script, gates) in [
        ("c = ['git']\nc += ['push']\nsubprocess.run(c)", true),
        ("c = ['kubectl', '-n', ns]\nc.extend(['delete', 'pod', name])\nsubprocess.run(c)", true),
        ("c = ['npm', 'publish']\nif dry:\n    c.append('--dry-run')\nsubprocess.run(c)", true),
        ("c = ['git']\nc.append('status')\nsubprocess.run(c)", false),
        ("subprocess.run(['kubectl'] + flags + ['apply', '-f', path])", true),
        ("subprocess.run(args=['git', 'push'])", true),
        ("asyncio.create_subprocess_exec('git', 'push')", true),
        ("client.exec_command('docker compose up -d')", true),
        ("client.exec_command('docker ps')", false),
        ("from sqlalchemy import delete\nsession.execute(delete(User))", true),
    ] {
        assert_call("go.py", script, "python go.py", gates);
    }
    for script in ["execSync(['git', 'push'].join(' '))", "const git = (...a) => execFileSync('git', a)\ngit('push')"] {
        assert_call("go.js", script, "node go.js", true);
    }
    assert_call("go.js", "document.execCommand('copy')", "node go.js", false);
    assert_call("go.ps1", "git @options push", "pwsh -File go.ps1", true);
}
