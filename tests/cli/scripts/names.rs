//! When the name of a script or task still counts, and what it says.

use super::*;

#[test]
fn a_rake_task_is_judged_by_its_block_and_its_name() {
    let text = "task :spec do\n  sh 'rspec'\nend\nnamespace :site do\n  task :out do\n    sh 'git push'\n  end\n  \
                task all: [:spec, :out]\nend\ntask :deploy do\n  Acme.go\nend\n";
    let gate = ["rake site:out", "bundle exec rake site:all", "rake deploy"];
    assert_judged(&event(&Sandbox::new(&[("Rakefile", text)])), Dialect::Posix, &gate, &["rake spec", "rake"]);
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
fn a_stranger_is_judged_by_the_sql_it_is_handed_and_the_end_of_its_name() {
    let sandbox = Sandbox::new(&[("q.py", "import store\nstore.execute(sys.argv[1])")]);
    let gate = ["python q.py 'DELETE FROM t'", "acme query 'DROP TABLE t'", "shop-deploy web"];
    let pass = ["python q.py 'SELECT 1'", "acme search 'DROP TABLE t'", "shop-deploy status", "deploy-tool web"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &pass);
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
fn a_sentence_with_a_slash_in_it_is_not_a_scripts_name() {
    let text = "$lines = @(\n  \"You may copy and/or sell this, if the notice is kept\"\n)";
    assert_scripts(&[("a.ps1", "& 'tools/send the mail.ps1'")], &[("notice.ps1", text)]);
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
fn a_function_that_a_one_line_program_imports_is_judged_by_its_name() {
    let call = |name: &str| format!("python -c 'from shop.api import {name}; print({name}(7))'");
    let gate = ["execute_trade", "post_tweet", "delete_customer"].map(call);
    let mut pass = ["list_trades", "get_deploy_status", "clear_cache", "create_app"].map(call).to_vec();
    pass.push("python -c 'def drop_vowels(a): return a\nprint(drop_vowels(1))'".into());
    let pass: Vec<_> = pass.iter().map(String::as_str).collect();
    assert_judged(&event(&Sandbox::new(&[])), Dialect::Posix, &gate.each_ref().map(String::as_str), &pass);
}

#[test]
fn a_scripts_subcommand_can_say_that_its_containers_are_live() {
    let script = "case $1 in\n  up|deploy|rollback) docker compose up -d ;;\nesac\n";
    for (arguments, gates) in [
        ("deploy main", true),
        ("deploy --skip-tests", true),
        ("rollback", true),
        ("up", false),
        ("deploy local", false),
    ] {
        assert_call("ops/stack", script, &format!("ops/stack {arguments}"), gates);
    }
}

#[test]
fn the_folder_of_a_compiled_program_excuses_none_of_its_subcommands() {
    let gate = ["node dist/index.js delete user", "node build/index.js deploy", "node dist/index.js cleanup a --force"];
    assert_judged(
        &event(&Sandbox::new(&[])),
        Dialect::Posix,
        &gate,
        &["node dist/index.js", "node dist/index.js list"],
    );
}

#[test]
fn a_drill_is_live_only_where_its_name_says_so() {
    assert_scripts(&[("./rollback-drill-prod.sh", "docker rm -f db")], &[("./rollback-drill.sh", "docker rm -f db")]);
}
