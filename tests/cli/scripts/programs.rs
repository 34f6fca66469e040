//! Programs in Python, JavaScript and the like: what they start, call and import.

use super::*;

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
                "def out(\n    args,\n):\n    {PUSH}\np = s.add_parser(\n    'go',\n)\nq = s.add_parser('peek')\np.set_defaults(func=out)\nq.set_defaults(func=print)"
            ),
        ),
        (
            "c.py",
            format!(
                "@cli.command()\n@click.option('-v')\ndef go(v):\n    {PUSH}\n@cli.command('peek')\ndef other():\n    pass"
            ),
        ),
        ("g.py", format!("match args.command:\n    case 'go':\n        {PUSH}\n    case 'peek':\n        show()")),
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
fn escaped_quotes_do_not_shift_the_rest_of_a_string() {
    for start in [r#"echo \"\$(date)\""#, r#"echo \"$(date)\""#, "echo \\\n $(date)"] {
        let command = format!("FOLDER=/srv/old; ssh web \"{start}; rm -r $FOLDER/a\"");
        let said = Sandbox::new(&[]).run(&["explain", "--", &command]).stdout;
        assert!(said.contains("command    rm -r /srv/old/a\n"), "{said}");
    }
    assert_scripts(&[("a.sh", r#"echo "\"a\" \"b\" $(git push) c""#)], &[("b.sh", r#"echo "\"a\" \$(git push)""#)]);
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
fn an_argument_may_name_a_method_or_a_function() {
    let by_method = "def api(method):\n    if method == \"GET\":\n        requests.get(url)\n    \
        elif method == \"DELETE\":\n        requests.delete(url)\n\
        if sys.argv[1] == \"raw\":\n    api(sys.argv[2])\nelif sys.argv[1] == \"rm\":\n    api(\"DELETE\")\n";
    let by_name = "def tidy():\n    db.drop_all()\nif sys.argv[1] in (\"tidy\", \"x\"):\n    vars()[sys.argv[1]]()\n";
    let sandbox = Sandbox::new(&[("tool.py", by_method), ("a.py", by_name)]);
    assert_judged(&event(&sandbox), Dialect::Posix, &["python3 tool.py raw DELETE", "python3 a.py tidy"], &[]);
}

#[test]
fn an_unknown_word_after_a_subcommand_opens_no_other_unless_they_nest() {
    let flat = "app = typer.Typer()\n@app.command()\ndef login(name):\n    pass\n@app.command()\ndef wipe():\n    db.drop_all()\n";
    let sandbox = Sandbox::new(&[
        ("flat.py", flat),
        ("nested.py", &format!("{flat}top.add_typer(app, name='login')\n")),
        ("named.py", &format!("{flat}top.add_typer(app, name='team')\n")),
    ]);
    let gate = ["./flat.py $COMMAND a", "./flat.py wipe $A", "./nested.py login $A", "./named.py team $A"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &["./flat.py login $A", "./named.py login $A"]);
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
fn a_methods_signature_is_no_call() {
    let signature = "interface Store {\n  deleteMany(filter: { ids: string[] }): Promise<void>;\n}\n";
    let call = format!("{signature}const done = all ?\n  deleteMany(filter) : null;");
    assert_scripts(&[("a.ts", &call)], &[("b.ts", signature)]);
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
fn code_may_build_a_command_up_or_send_it_over_ssh() {
    for (script, gates) in [
        ("c = ['git']\nc += ['push']\nsubprocess.run(c)", true),
        ("c = ['kubectl', '-n', ns]\nc.extend(['delete', 'pod', name])\nsubprocess.run(c)", true),
        ("c = ['npm', 'publish']\nif dry:\n    c.append('--dry-run')\nsubprocess.run(c)", true),
        ("c = ['rsync', '-a', 'dist/', 'web:shop/']\nc.extend(more)\nsubprocess.run(c)", true),
        ("c = ['kubectl']\nc += ['apply', '--dry-run=client', '-f', a]\nsubprocess.run(c)", false),
        ("for project_dir in all:\n    subprocess.run(['make', 'deploy'], cwd=project_dir)", true),
        ("def exec_command(c):\n    os.system(c)\nexec_command('docker compose up -d')", false),
        ("subprocess.run(['psql', url], input='TRUNCATE orders')", true),
        ("subprocess.run(['psql', url], input=dump)", true),
        ("subprocess.run(['psql', url], input='SELECT 1')", false),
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

#[test]
fn a_constant_that_is_the_first_argument_chooses_the_branch() {
    let script = |word: &str| {
        format!("// Use: ensure\nconst mode = process.argv[2];\nif (mode === '{word}') {{\n  execSync('git push');\n}}")
    };
    for (word, arguments, gates) in [
        ("reset", "ensure", false),
        ("reset", "reset", true),
        ("reset", "$MODE", true),
        ("--all", "--all ensure", true),
    ] {
        assert_call("go.js", &script(word), &format!("node go.js {arguments}"), gates);
    }
}

#[test]
fn a_program_that_leads_out_of_sight_is_judged_by_the_command_that_it_is_handed() {
    let script = "import boto3\nboto3.client('ssm').forward(sys.argv[2])";
    assert_call("box.py", script, "python box.py shell 'docker compose down -v'", true);
    assert_call("box.py", script, "python box.py shell 'docker ps'", false);
}

#[test]
fn a_command_is_found_in_each_way_that_a_language_starts_one() {
    assert_scripts(
        &[
            ("./a.py", "os.execvp('git', ['git', 'push'])"),
            ("./b.py", "os.execlp('git', 'git', 'push')"),
            (
                "./c.py",
                "steps = [['git', 'add', '.'], ['git', 'push']]\nfor step in steps:\n    print(step)\n    subprocess.run(step)",
            ),
            ("./a.js", "new Deno.Command('git', { args: ['push', 'origin'] }).output()"),
            ("./b.js", "await $({ cwd: root })`git push`"),
            ("./c.js", "const steps = ['git add .', 'git push']\nsteps.forEach((step) => execSync(step))"),
            ("./d.js", "await client.query({ text: 'DELETE FROM users' })"),
            ("./e.js", "await octokit.request('DELETE /repos/acme/shop')"),
            ("./f.js", "shell.rm('-rf', 'kept')"),
            ("./g.js", "await fs.remove('kept')"),
            ("./l.js", "await fs.remove(process.env.UPLOADS)"),
            ("./c.go", "conn.Exec(ctx, \"drop table users\")"),
            ("./n.js", "await fs.remove('public/file-uploads')"),
            ("./m.js", "await query(client, 'DROP TABLE users')"),
            ("./a.go", "exec.CommandContext(ctx, \"git\", \"push\").Run()"),
            ("./b.go", "pool.ExecContext(ctx, \"DROP TABLE users\")"),
            ("./a.rb", "db.execute <<~SQL\n  DROP TABLE users\nSQL"),
            ("./b.rb", "notes.write(<<~MD)\n  ```sh\n  it's\nMD\nFileUtils.rm_rf('kept')"),
            ("./a.php", "<?php\n`git push`;"),
            ("./a.exp", "spawn ssh web\nexpect \"$ \"\nsend -- \"systemctl restart api\\r\""),
        ],
        &[
            ("./d.py", "hints = ['git push']\nfor hint in hints:\n    print(hint)\nsubprocess.run(other)"),
            ("./e.py", "asyncio.run(make_invite_code(role.update()))"),
            ("./c.rb", "puts <<~TEXT\n  Next, run `git push`.\nTEXT"),
            ("./h.js", "const Hint = styled(Text)`git push`"),
            (
                "./k.js",
                "await fs.remove(zipPath); logger.run(label, 'Drop table support'); fs.rm('kept', { recursive: false })",
            ),
            ("./i.js", "shell.rm('-rf', 'dist')"),
            ("./j.js", "await octokit.request('GET /repos/acme/shop')"),
            ("./b.exp", "spawn ssh web\nexpect \"password:\" { send \"it's\\r\" }\nsend \"uptime\\r\""),
        ],
    );
}

#[test]
fn a_function_that_only_handlers_name_does_not_run_when_the_server_starts() {
    const TEXT: &str = "function text() {\n  mailer.sendMail(note)\n}\n";
    let [named, wrapped, at_start] = [
        "app.post('/a', auth, text)",
        "app.post(\n  '/a',\n  async (req, res) => {\n    text()\n  },\n)",
        "app.post('/a', text)\ntext()",
    ]
    .map(|rest| format!("{TEXT}{rest}\napp.listen(80)"));
    let python = "class Store:\n    def wipe(self):\n        httpx.delete('https://a.example.com/x')\n@app.post('/a')\ndef a():\n    store.wipe()";
    assert_scripts(&[("./a.js", &at_start)], &[("./b.js", &named), ("./c.js", &wrapped), ("./d.py", python)]);
}

#[test]
fn updates_of_a_hosted_table_count_in_a_loop() {
    const UPDATE: &str = "  await supabase\n    .from('users')\n    .update({ key })\n    .eq('id', id)\n}";
    let [all, one] = ["for (const id of ids) {", "if (note === 'for you') {"].map(|head| format!("{head}\n{UPDATE}"));
    assert_scripts(&[("./a.js", &all)], &[("./b.js", &one)]);
}

#[test]
fn what_a_framework_calls_by_itself_runs_when_the_server_starts() {
    const ROUTE: &str = "@app.get('/a')\ndef a():\n    tidy()\n";
    let wipe = "    db.execute('DELETE FROM users')\n";
    let at_start = format!("@app.on_event('startup')\ndef startup():\n{wipe}{ROUTE}");
    let by_clock = format!("@scheduler.scheduled_job('cron')\ndef tidy():\n{wipe}{ROUTE}");
    let client = "server = requests.Session()\nserver.delete(\n    'https://api.example.com/users/7',\n)";
    assert_scripts(&[("./a.py", &at_start), ("./b.py", &by_clock), ("./c.py", client)], &[]);
}

#[test]
fn what_a_program_does_only_for_an_option_counts_only_with_it() {
    for (name, text) in [
        ("a.rb", "system! \"bin/rails db:reset\" if ARGV.include?(\"--anew\")"),
        ("a.py", "if '--anew' in sys.argv:\n    os.system('dropdb a')"),
        ("a.js", "if (process.argv.includes('--anew')) {\n  execSync('dropdb a')\n}"),
    ] {
        for (arguments, gates) in [("", false), ("--quiet", false), ("--anew", true), ("$MORE", true)] {
            assert_call(name, text, &format!("./{name} {arguments}"), gates);
        }
    }
    assert_call("a.py", "if '--keep' in sys.argv:\n    pass\nelse:\n    os.system('dropdb a')", "./a.py", true);
}

#[test]
fn no_quote_in_a_pattern_or_a_template_hides_what_follows() {
    let gate = [
        ("./a.js", "const plain = text.replace(/[*_`]/g, '');\nexecSync('git push');\n"),
        ("./b.js", "const row = `| ${all.map((it) => `\\`${it}\\``).join(' ')} |`;\nexecSync('git push');\n"),
        ("./c.js", "const half = (a + b) / 2; execSync('git push'); const third = c / 3;\n"),
        ("./g.js", "function f(s) {\n  return `${s.split('{')[0]}`;\n}\nexecSync('git push');\n"),
        ("./h.py", "def f(a, /, b='x/y'): os.system('git push')\n"),
        ("./d.rb", "text = text.sub(/```$/, '')\nsystem('git push')\n"),
        ("./e.py", "def run(args):\n    subprocess.run(['gh', *args])\n\nsubprocess.run(['terraform', 'destroy'])\n"),
    ];
    assert_scripts(&gate, &[("./f.js", "const found = /execSync('git push')/.test(text);\n")]);
}

#[test]
fn a_function_may_run_any_of_its_parameters() {
    let runner = "def step(label, command):\n    subprocess.run(command, shell=True)\n";
    assert_call("a.py", &format!("{runner}step('Sending', 'git push')\n"), "python3 a.py", true);
    assert_call("a.py", &format!("{runner}step('git push comes later', 'git status')\n"), "python3 a.py", false);
}

#[test]
fn sql_that_is_handed_to_exec_is_no_shell_text() {
    assert_call("a.js", "db.exec(`\n  -- Delete nothing yet\n  SELECT 1;\n`)\n", "node a.js", false);
}

#[test]
fn what_only_a_handler_asks_of_a_module_is_not_done_by_starting_the_server() {
    let module = "import supabase\ndef remove(id):\n    supabase.table('notes').delete().eq('id', id).execute()\n";
    let server = "from store import remove\n@app.route('/notes')\ndef handle():\n    remove(1)\n";
    let eager = format!("{server}remove(2)\n");
    let sandbox = Sandbox::new(&[("store.py", module), ("app.py", server), ("eager.py", &eager)]);
    assert_judged(&event(&sandbox), Dialect::Posix, &["python3 eager.py"], &["python3 app.py"]);
}
