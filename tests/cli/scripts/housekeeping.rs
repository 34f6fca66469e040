//! What a script may delete because it is its own.

use super::*;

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
fn a_deletion_that_find_starts_is_quoted_as_written() {
    let reason = Sandbox::new(&[("a.sh", "find /opt/old -exec rm -rf {} +")]).bash("default", "./a.sh").reason();
    assert!(reason.contains("`find /opt/old -exec rm -rf {} +`"), "{reason}");
}

#[test]
fn a_listed_folder_is_named_once() {
    let said = Sandbox::new(&[]).run(&["explain", "--", "ls /srv/old | xargs -I {} rm -r /srv/old/{}"]).stdout;
    assert!(said.contains("rm -r /srv/old/*"), "{said}");
}

#[test]
fn a_folder_with_a_doubtful_name_is_output_only_where_git_ignores_it() {
    let ignored = [(".gitignore", "/admin-dist\n*_dist/\n!kept_dist\n"), ("web/.gitignore", "lib/\n")];
    let gate = ["rm -rf shop-dist", "rm -rf web/admin-dist", "rm -rf kept_dist", "rm -rf lib"];
    let pass = ["rm -rf admin-dist/*", "rm -rf web/shop_dist", "cd web; rm -rf lib"];
    assert_judged(&event(&Sandbox::new(&ignored)), Dialect::Posix, &gate, &pass);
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
fn a_setup_script_may_not_delete_what_only_a_subfolder_ignores() {
    let files = [("infra/.state/a", ""), ("infra/.gitignore", ".state\n"), ("setup.sh", "rm -rf infra/.state\n")];
    assert!(Sandbox::new(&files).run(&["explain", "--", "bash setup.sh"]).stdout.contains("files.delete"));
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
fn an_ignored_folder_among_source_may_be_generated_again() {
    for (ignored, decision) in [("src/content/api/\n", "pass"), ("", "ask")] {
        let script = "rm -rf web/src/content/api && mkdir web/src/content/api";
        let files = [("sync.sh", script), ("web/.gitignore", ignored), ("web/src/content/api/a.md", "")];
        Sandbox::new(&files).expect("default", decision, &["sh sync.sh"]);
    }
}

#[test]
fn a_dotnet_projects_output_is_no_source() {
    let sandbox = Sandbox::new(&[("src/Shop/Shop.csproj", "")]);
    assert_judged(&event(&sandbox), Dialect::Posix, &["rm -rf src/bin"], &["rm -rf src/Shop/bin src/Shop/obj"]);
}

#[test]
fn a_build_may_empty_a_folder_that_ignores_all_that_is_in_it() {
    let makefile = ("Makefile", "build:\n\trm -rf web/embedded/*\n");
    for (ignores, gates) in [("*\n!.gitignore\n", false), ("*.log\n", true), ("*\n!*.md\n", true)] {
        let sandbox = Sandbox::new(&[makefile, ("web/embedded/.gitignore", ignores)]);
        let (gate, pass) = ["make build"].split_at(usize::from(gates));
        assert_judged(&event(&sandbox), Dialect::Posix, gate, pass);
    }
}

#[test]
fn find_is_not_given_the_root_by_an_empty_variable() {
    let reason = Sandbox::new(&[]).bash("default", "D=; find \"$D\" -mindepth 1 -delete").reason();
    assert!(reason.contains("files.delete") && !reason.contains("the gate itself"), "{reason}");
}

#[test]
fn a_variable_with_an_empty_default_may_name_a_folder() {
    assert_scripts(&[("./a.sh", "DIR=\"${DATA_DIR:-}\"\nrm -rf \"$DIR\"\n")], &[("./b.sh", "DIR=\nrm -rf \"$DIR\"\n")]);
}

#[test]
fn generated_code_is_output_only_to_a_script_that_builds_or_cleans() {
    let clear = "rm -rf ui/src/gen/api\n";
    let gate = [("tools/tidy.sh", clear), ("tools/build-db.sh", "rm -rf src/gen/migrations\n")];
    assert_scripts(&gate, &[("tools/generate-api.sh", clear), ("tools/clean.sh", clear)]);
}

#[test]
fn a_builds_helper_deletes_the_folders_that_it_is_handed() {
    let helper = "#!/usr/bin/env node\nfor (const it of process.argv.slice(2)) {\n  const p = path.resolve(process.cwd(), it.trim());\n  \
        rmSync(p, { recursive: true });\n}\n";
    let tasks = r#"{"scripts": {"build": "node drop.mjs dist", "build:all": "node drop.mjs dist uploads"}}"#;
    let sandbox = Sandbox::new(&[("drop.mjs", helper), ("package.json", tasks), ("uploads/a.png", "")]);
    assert_judged(&event(&sandbox), Dialect::Posix, &["npm run build:all"], &["npm run build"]);
}
