//! The usual ways in which a script comes to its command.

use skill_audit::classify::command::Dialect;

use crate::commands::{assert_judged, event};
use crate::sandbox::Sandbox;

const PUSHING: [(&str, &str); 4] = [
    ("ops/s.sh", "git push\n"),
    ("ops/lib.sh", "send() { git push; }\n"),
    ("ops/s.py", "os.system('git push')\n"),
    ("ops/s.js", "execSync('git push')\n"),
];

#[track_caller]
fn assert_texts(call: &str, gate: &[&str], pass: &[&str]) {
    let path = call.split(' ').find(|word| word.starts_with("ops/")).unwrap();
    for (text, gates) in gate.iter().map(|it| (it, true)).chain(pass.iter().map(|it| (it, false))) {
        let sandbox = Sandbox::new(&[&PUSHING[..], &[(path, &format!("{text}\n"))]].concat());
        let calls = [call];
        let (gate, pass) = calls.split_at(usize::from(gates));
        assert_judged(&event(&sandbox), Dialect::Posix, gate, pass);
    }
}

#[test]
fn a_shell_trims_slices_and_joins_its_values() {
    let gate = [
        r#""${0%/*}/s.sh""#,
        r#"source "${BASH_SOURCE[0]%/*}/lib.sh"; send"#,
        r#"for it in ops/lib*.sh; do source "$it"; done; send"#,
        r#"V=a/b/PUSH; V=${V##*/}; git ${V,,}"#,
        r#"C="git VERB"; ${C/VERB/push}"#,
        r#"A=(git push); "${A[0]}" "${A[1]}""#,
        r#"declare -A C; C[a]="git push"; C[b]=ls; eval "${C[$KEY]}""#,
        r#"step() { echo "$1"; "${@:2}"; }; step Sending git push"#,
        r#"inside() { bash -c "$*"; }; inside git push"#,
        r#"go() { git push; }; export -f go; bash -c go"#,
        r#"D=data.d/build; rm -rf "${D%%/*}""#,
    ];
    assert_texts("ops/a.sh", &gate, &[r#"D=build/; rm -rf "${D%/}""#, r#"V=push.status; git ${V#*.}"#]);
}

#[test]
fn an_options_value_is_followed_through_the_loop_that_reads_it() {
    let long = "while [ $# -gt 0 ]; do case $1 in -v) V=$2; shift 2 ;; *) shift ;; esac; done; git $V";
    let texts = [long, "while getopts v:m: it; do case $it in v) V=$OPTARG ;; esac; done; git $V"];
    assert_texts("ops/a.sh -m status -v push", &texts, &[]);
    assert_texts("ops/a.sh -m push -v status", &[], &texts);
}

#[test]
fn python_starts_commands_from_helpers_tables_and_growing_lists() {
    let gate = [
        "from subprocess import run as start\nstart(['git', 'push'])",
        "subprocess.run([sys.executable, str(Path(__file__).parent / 's.py')])",
        "def remote(command):\n    subprocess.run(['ssh', HOST, command])\nremote('rm -rf /srv/shop')",
        "def remote(command):\n    os.system(f\"ssh {HOST} '{command}'\")\nremote('systemctl restart shop')",
        "def tool(verb, name):\n    subprocess.run(['docker', verb, name])\ntool('push', 'shop')",
        "def go(text, name):\n    os.system(text)\n    subprocess.run(['docker', 'logs', name])\ngo('git push', 'a')",
        "words = ['kubectl']\nwords += ['delete', 'ns', 'a'] + (['--dry-run'] if check else [])\nsubprocess.run(words)",
        "for path in Path('data').iterdir():\n    shutil.rmtree(path)",
        "from helpers import git\ngit('push')",
        "STEPS = [('send', ['git', 'push'])]\nfor name, words in STEPS:\n    subprocess.run(words)",
        "TEXTS = {'send': 'git push'}\nos.system(TEXTS[key])",
        "text = 'ls'\ntext += ' && git push'\nos.system(text)",
        "words = ['git', 'reset']\nif hard:\n    words.append('--hard')\nsubprocess.run(words)",
        "words = ['git', 'push']\nif check:\n    words.append('--dry-run')\nsubprocess.run(words)",
    ];
    let pass = [
        "BANNED = ['git push', 'npm publish']\nfor text in BANNED:\n    print(text)\nos.system(other)",
        "ALL = {'look': ['git', 'status'], 'send': ['git', 'push']}\nsubprocess.run(ALL['look'])",
        "for it in [{'text': 'git status', 'hint': 'git reset --hard to clean'}]:\n    os.system(it['text'])",
        "words = ['echo', 'git push']\nsubprocess.run(words)",
    ];
    assert_texts("python3 ops/a.py", &gate, &pass);
}

#[test]
fn javascript_starts_commands_from_aliases_methods_and_imports() {
    let gate = [
        "const start = promisify(exec);\nawait start('git push')",
        "spawnSync(process.execPath, ['ops/s.js'])",
        "execFileSync('node', ['node_modules/wrangler/bin/wrangler.js', 'deploy'])",
        "function query(url, sql) {\n  execFileSync('psql', [url], { input: sql })\n}\nquery(url, 'DROP TABLE a')",
        "fork('ops/s.js')",
        "import './s.js'",
        "execSync(['ls', 'git push'].join(' && '))",
        "const steps = [{ name: 'a', text: 'git push' }];\nfor (const step of steps) execSync(step.text)",
        "class Job {\n  start(line) {\n    execSync(line)\n  }\n}\nnew Job().start('git push')",
    ];
    assert_texts("node ops/a.mjs", &gate, &["import { send } from './s.js'"]);
}

#[test]
fn a_workspaces_task_is_found_however_its_package_is_chosen() {
    let sandbox = Sandbox::new(&[
        ("package.json", "{}"),
        ("apps/web/package.json", r#"{"name": "web", "scripts": {"go": "git push", "on": "$npm_execpath run go"}}"#),
        ("apps/web/s.sh", "git push\n"),
        ("deno.jsonc", "// Tasks\n{\"tasks\": {\"go\": \"git push\",}}"),
    ]);
    let gate = [
        "pnpm --filter '[main]' run go",
        "yarn workspaces foreach -A run go",
        "turbo run web#go",
        "pnpm --filter web exec sh s.sh",
        "cd apps/web && node --run on",
        "deno task go",
    ];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &["turbo run api#go", "pnpm --filter api exec sh s.sh"]);
}

#[test]
fn a_functions_variable_is_not_that_of_the_next_function() {
    let first = "def look():\n    words = ['git', 'status']\n";
    let runner = format!("{first}def start(words):\n    subprocess.run(words)\nstart(['git', 'push'])");
    let global = format!("words = ['git', 'push']\n{first}def send():\n    subprocess.run(words)");
    let other = "def show():\n    words = ['git', 'push']\ndef look():\n    if all:\n        words = ['ls']\n    subprocess.run(words)";
    assert_texts("python3 ops/a.py", &[&runner, &global], &[other]);
}

#[test]
fn a_build_refills_a_part_of_an_ignored_folder() {
    let build = "const out = resolve(new URL('..', import.meta.url).pathname, 'src/vendor/a');\n\
                 await rm(out, { recursive: true });\nawait mkdir(out);\n";
    let files = [("ops/a.mjs", build), ("src/vendor/a/b.js", ""), (".gitignore", "src/vendor/\n")];
    assert_judged(&event(&Sandbox::new(&files)), Dialect::Posix, &[], &["node ops/a.mjs"]);
    assert_judged(&event(&Sandbox::new(&files[..2])), Dialect::Posix, &["node ops/a.mjs"], &[]);
}

#[test]
fn a_bracket_in_a_batch_files_message_opens_no_command() {
    assert_texts(
        "ops/a.bat",
        &["echo (done) & git push", "if exist a (git push)"],
        &["echo Next (then git push) and (git push)"],
    );
}

#[test]
fn an_action_option_chooses_a_programs_branch() {
    let text = "switch (action) {\n  case 'read':\n    break;\n  case 'send':\n    execSync('git push');\n}";
    assert_texts("node ops/a.js --action read", &[], &[text]);
    assert_texts("node ops/a.js --action send --to read", &[text], &[]);
}

#[test]
fn sql_that_goes_through_a_remote_procedure_is_judged() {
    let gate = ["db.rpc('exec_sql', {'sql': migration})", "db.rpc('exec_sql', {'query': 'DROP TABLE a'})"];
    assert_texts("python3 ops/a.py", &gate, &["db.rpc('exec_sql', {'sql': 'SELECT 1'})", "db.rpc('count_rows')"]);
}

#[test]
fn a_shell_comes_to_its_command_indirectly() {
    let gate = [
        r#"C_a="git push"; n=C_a; ${!n}"#,
        r#"printf -v C "git %s" push; $C"#,
        r"find ops -name 's*.sh' -exec bash {} \;",
        "pushd /tmp/a; cd b; popd; rm -rf ops",
        "pushd ops; pushd /tmp; popd; popd; ops/s.sh",
    ];
    assert_texts("ops/a.sh", &gate, &["cd /tmp/a; pushd ~; pushd /; popd; popd; rm -rf ops"]);
}

#[test]
fn powershell_gives_its_arguments_to_its_parameters() {
    let script = "[CmdletBinding()]\nparam(\n  [switch]$Loud, # it's, say, $true\n  [ValidateSet('log', 'push')]\n  \
                  [string]$Verb = 'log',\n  $Other = @(1, $Loud)\n)\ngit $Verb";
    for arguments in ["push", "-Verb push", "-v:push", "-Other 1 push", "-Loud push 1"] {
        assert_texts(&format!("pwsh -File ops/a.ps1 {arguments}"), &[script], &[]);
    }
    assert_texts("pwsh -File ops/a.ps1 -Other push", &["param($Other, $Verb = \"push\")\ngit $Verb"], &[script]);
}

#[test]
fn a_dry_run_of_powershell_excuses_only_what_it_leaves_out() {
    let gate = [
        "if ($DryRun) { Write-Host 'Trying' }\ngit push",
        "if (-not $DryRun) {\n  git commit\n}\ngit push",
        "if ($DryRun -and $Quiet) {\n  return\n}\ngit push",
        "function Send-All {\n  git push\n}\nif (-not $DryRun) {\n  Send-All\n}\nSend-All",
        "function Test-It {\n  if ($DryRun) { return }\n}\ngit push",
    ];
    let pass = [
        "if (-not $DryRun -and $Ready) {\n  git push\n}",
        "if (!$DryRun) { git push }",
        "if ($DryRun.IsPresent) {\n  'Trying'\n}\nelseif ($Ready) {\n  git push\n} else {\n  git push -f\n}",
        "if ($DryRun) { Write-Host 'Trying'; exit 0 }\ngit push",
        "function Send-All {\n  git push\n}\nif (-not $DryRun) {\n  Send-All\n}",
    ];
    assert_texts("pwsh -File ops/a.ps1 -DryRun", &gate, &pass);
    let [pushes, asks, removes] =
        ["git push", "if ($PSCmdlet.ShouldProcess($it, 'Send')) {\n  git push\n}", "Remove-Item ops -Recurse"]
            .map(|body| format!("[CmdletBinding(SupportsShouldProcess)]\nparam()\n{body}"));
    assert_texts("pwsh -File ops/a.ps1 -WhatIf", &[&pushes], &[&asks, &removes]);
}

#[test]
fn a_request_through_a_helper_is_judged_by_its_method() {
    let [hosted, local] = ["process.env.API", "'http://localhost:3000'"].map(|base| {
        format!("const api = (path, it) => fetch({base} + path, it)\nawait api('/users/7', {{ method: 'DELETE' }})")
    });
    assert_texts("node ops/a.js", &[&hosted], &[&local, &hosted.replace("DELETE", "GET")]);
}

#[test]
fn a_scripts_own_tmp_is_not_the_systems() {
    let fetches = r#"if [ ! -x tool ]; then tmp="$(mktemp -d)"; trap 'rm -rf "$tmp"' EXIT; fi"#;
    assert_texts("ops/a.sh", &[r#"if [ -x tool ]; then tmp=ops; fi; rm -rf "$tmp""#], &[fetches]);
}

#[test]
fn a_loop_over_a_written_list_sees_only_its_elements() {
    let remove = "fs.rmSync(p, { recursive: true })";
    let loops = |list: &str| {
        [
            format!("{list}.forEach(p => {{ try {{ {remove} }} catch {{}} }})"),
            format!("for (const p of {list}) {{\n  if (fs.existsSync(p)) {remove}\n}}"),
        ]
    };
    let others = [
        format!("for (const p of ['dist']) {{ log(p) }}\n{remove}"),
        format!("for (let p of ['dist']) {{ p = other(); {remove} }}"),
        format!("['dist'].forEach(p => {{ all.forEach(p => {remove}) }})"),
    ];
    let ([gate, also], [pass, too]) = (loops("['.next', 'ops']"), loops("['.next', 'dist']"));
    assert_texts("node ops/a.js", &[&gate, &also, &others[0], &others[1], &others[2]], &[&pass, &too]);
    assert_texts("node ops/a.js", &["['ls', 'git push'].forEach(c => execSync(c))"], &[]);
}

#[test]
fn a_table_of_the_projects_schema_is_drizzles() {
    let empties = "import { db } from './db'\nimport { styles } from './schema.js'\nawait db.delete(styles)";
    assert_texts("node ops/a.js", &[empties], &["const db = new Map()\ndb.delete(styles)"]);
}

#[test]
fn a_librarys_function_is_not_a_modules_of_the_same_name() {
    let module = "import redis\ndef clear():\n    redis.Redis().flushdb()\n";
    let [ours, theirs] = ["store", "schedule"].map(|owner| format!("import schedule\nimport store\n{owner}.clear()\n"));
    let sandbox = Sandbox::new(&[("store.py", module), ("a.py", &ours), ("b.py", &theirs)]);
    assert_judged(&event(&sandbox), Dialect::Posix, &["python a.py"], &["python b.py"]);
}
