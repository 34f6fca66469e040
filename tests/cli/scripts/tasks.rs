//! Task files that include others, and the commands that a project defines for itself.

use super::*;

#[track_caller]
fn assert_in(files: &[(&str, &str)], gate: &[&str], pass: &[&str]) {
    assert_judged(&event(&Sandbox::new(files)), Dialect::Posix, gate, pass);
}

#[test]
fn nx_targets_are_found_however_they_are_called() {
    let project = r#"{"name": "api", "targets": {
        "fill": {"executor": "nx:run-commands", "options": {"commands": ["sh fill.sh"], "cwd": "tools"}},
        "all": {"dependsOn": ["fill"]}, "deploy": {"executor": "acme:run"}, "lint": {"command": "eslint ."}}}"#;
    let files = [
        ("apps/api/project.json", project),
        (
            "apps/web/package.json",
            r#"{"name": "@shop/web", "scripts": {"fill": "echo", "test:live": "git push", "db": "dropdb a", "db:peek": "ls"},
            "nx": {"targets": {"deploy": {"executor": "acme:run"}}}}"#,
        ),
        ("tools/fill.sh", "dropdb shop"),
    ];
    let gate = [
        "nx run api:fill",
        "nx run api:fill:quick",
        "nx fill api",
        "nx all api",
        "nx deploy api",
        "nx deploy web",
        "nx run web:test:live",
        "nx run-many -t lint fill",
        "nx affected --targets=lint,fill",
        "nx run-many -t fill -p web api",
    ];
    assert_in(&files, &gate, &["nx fill web", "nx run web:db:peek", "nx run api:lint", "nx run-many -t fill -p web"]);
}

#[test]
fn included_task_files_are_read() {
    let files = [
        ("Taskfile.yml", "includes:\n  db: ./ops/db.yml\n  web:\n    taskfile: ./web\n"),
        ("ops/db.yml", "tasks:\n  fill: dropdb shop\n  peek: psql -l\n"),
        ("web/Taskfile.yml", "tasks:\n  out: git push\n"),
        ("Makefile", "include mk/*.mk\nvcs-%:\n\tgit $*\n"),
        (
            "mk/env.mk",
            "define with_env\n\t. ./.env; $1\nendef\nrun = cd $(1) && $(2)\na:\n\t@$(call with_env,git push)\nb:\n\t$(call run,$(if $(V),a,b),npm publish)\nc:\n\t$(call run,web,ls)\n",
        ),
        ("mk/db.mk", "fill:\n\tdropdb shop\n"),
        ("Rakefile", ""),
        ("lib/tasks/old/b.rake", "task :look do\nputs 1\nend\ntask :flat do\nif a\nend\nUser.delete_all\nend"),
        (
            "lib/tasks/a.rake",
            "namespace :shop do\n  namespace :db do\n    task :fill do\n      User.delete_all\n    end\n  end\nend",
        ),
    ];
    let gate = [
        "task db:fill",
        "task web:out",
        "make fill",
        "make a",
        "make b",
        "make vcs-push",
        "rake shop:db:fill",
        "rake flat",
        "rails flat",
        "rake shop:db:fill[7]",
        "rails 'shop:db:fill[a b]'",
        "bin/rails shop:db:fill",
    ];
    assert_in(&files, &gate, &["task db:peek", "make vcs-status", "make c", "rails shop:db:peek", "rake look"]);
}

#[test]
fn a_package_script_may_lead_through_another_runner() {
    let manifest = r#"{"scripts": {"a": "concurrently 'npm:out:*' vite", "b": "wireit", "c": "concurrently npm:lint",
        "out:git": "git push", "lint": "eslint ."}, "wireit": {"b": {"dependencies": ["out:git"]}}}"#;
    assert_in(&[("package.json", manifest)], &["npm run a", "npm run b"], &["npm run c"]);
}

#[test]
fn what_is_no_task_is_run_as_a_program() {
    let files = [
        ("pyproject.toml", "[tool.pdm.scripts]\ntest = 'pytest'\n[tool.taskipy.tasks]\nout = 'git push'"),
        ("a.py", "os.system('git push')"),
    ];
    assert_in(
        &files,
        &["uv run task out", "pdm run python a.py", "pixi run rm -rf data"],
        &["pdm run test", "pdm run python -V"],
    );
}

#[test]
fn a_python_task_is_read_with_the_functions_that_it_needs() {
    let tasks = "SITE = 'dist'\n@task(help={'a': 'before out'})\ndef tidy(c):\n    'No out().'\n    shutil.rmtree(SITE)\n\
                 def out(c):\n    c.run('git push')\n@task\ndef to_hub(c):\n    out(c)\n@task(\n    pre=[to_hub],\n)\n\
                 def both(c):\n    pass\n@task\ndef peek(c):\n    c.run('echo out')\nc.run('dropdb x')";
    assert_in(&[("tasks.py", tasks)], &["inv to-hub", "invoke both", "inv peek to_hub"], &["inv peek", "inv tidy"]);
}

#[test]
fn a_frameworks_subcommand_is_read_where_the_project_defines_it() {
    let files = [
        ("api/shop/management/commands/tidy.py", "def handle(self):\n    User.objects.all().delete()"),
        ("api/shop/management/commands/anew.py", "def handle(self):\n    call_command('flush')"),
        ("api/shop/management/commands/purge.py", "pass"),
        ("api/shop/management/commands/peek.py", "print(User.objects.count())"),
        (
            "app/Console/Commands/Tidy.php",
            "<?php\nprotected $signature   = 'app:tidy {--all}';\n$mode === 'app:peek';\nUser::truncate();",
        ),
        ("mise-tasks/deploy/web", "#!/bin/sh\n./bin/tool"),
        ("mise-tasks/db/fill", "#!/bin/sh\ndropdb shop"),
    ];
    let gate = [
        "python api/manage.py tidy",
        "cd api && ./manage.py anew",
        "python api/manage.py purge",
        "docker compose exec api python manage.py tidy",
        "php artisan app:tidy --all",
        "sail artisan app:tidy",
        "mise run db:fill",
        "mise run deploy:web",
    ];
    assert_in(
        &files,
        &gate,
        &["python api/manage.py peek", "python api/manage.py tidy --help", "php artisan app:peek"],
    );
}

#[test]
fn a_program_that_the_project_installs_is_read() {
    let program = "if cmd == 'peek':\n    pass\nelif cmd == 'out':\n    os.system('git push')";
    let files = [("pyproject.toml", "[project.scripts]\nshop = 'shop.cli:main'"), ("src/shop/cli.py", program)];
    assert_in(&files, &["shop out", "uv run shop out", "shop users delete 7"], &["shop peek", "other out"]);
}

#[test]
fn a_container_runs_the_projects_copy_of_a_script() {
    let files = [("scripts/fill.py", "db.execute('DROP TABLE users')"), ("scripts/peek.py", "print(1)")];
    let gate = ["docker compose exec api python scripts/fill.py", "docker exec api python /app/scripts/fill.py"];
    assert_in(&files, &gate, &["docker compose exec api python scripts/peek.py", "ssh web python scripts/peek.py"]);
}

#[test]
fn a_task_with_a_wildcard_in_its_name_is_read() {
    let taskfile =
        "version: '3'\ntasks:\n  sync-*:\n    cmds: [terraform apply]\n  show-*:\n    cmds: [terraform plan]\n";
    assert_in(&[("Taskfile.yml", taskfile)], &["task sync-dev"], &["task show-dev"]);
    let taskfile = "version: '3'\ntasks:\n  'db:*':\n    cmds: ['bin/rails db:{{index .MATCH 0}}']\n";
    assert_in(&[("Taskfile.yml", taskfile)], &["task db:drop"], &["task db:version"]);
}

#[test]
fn a_database_that_a_task_is_there_to_delete_need_not_exist() {
    let makefile = "clean:\n\trm -f shop.db\nreset:\n\trm -f shop.db\nindex:\n\trm -f index.db\n";
    assert_in(&[("Makefile", makefile)], &["make clean", "make reset"], &["make index"]);
}

#[test]
fn a_django_command_does_only_what_its_switches_turn_on() {
    let command = "class Command:\n    def add_arguments(self, parser):\n        \
        parser.add_argument('--rebuild', action='store_true')\n\n    def handle(self, **options):\n        \
        if options['rebuild']:\n            Entry.objects.all().delete()\n";
    let files = [("app/management/commands/index.py", command)];
    assert_in(&files, &["python manage.py index --rebuild"], &["python manage.py index"]);
    for change in ["options['rebuild'] |= full", "options.update(saved)", "if full: options['rebuild']=True"] {
        let command = command.replace("        if options", &format!("        {change}\n        if options"));
        assert_in(&[(files[0].0, &command)], &["python manage.py index"], &[]);
    }
}

#[test]
fn a_prompt_quotes_the_line_that_does_the_harm() {
    let taskfile =
        "version: '3'\ntasks:\n  tell:\n    desc: Tells\n    cmds:\n      - ls\n      - go run . mail send\n";
    let program = "await $`helm uninstall ${this.release.name}`.quiet();\n";
    let sandbox = Sandbox::new(&[("Taskfile.yml", taskfile), ("down.ts", program)]);
    for (call, quoted) in
        [("task tell", "Taskfile.yml:7 runs `go run . mail send`"), ("bun down.ts", "${this.release.name}")]
    {
        let reason = sandbox.bash("default", call).reason();
        assert!(reason.contains(quoted), "{reason}");
    }
}
