//! Databases: their files, seeds, migrations and definitions.

use super::*;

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
fn a_tables_definition_is_no_shell_command() {
    let table = "db.exec(`\n  CREATE TABLE b (a INT REFERENCES a\n  ON DELETE RESTRICT ON UPDATE CASCADE);\n";
    assert_scripts(&[("./a.js", &format!("{table}DROP TABLE a;`)"))], &[("./b.js", &format!("{table}`)"))]);
}

#[test]
fn a_file_among_migrations_migrates() {
    let sandbox = Sandbox::new(&[]);
    let gate = ["APP_ENV=production python db/migrations/add_scope.py", "ssh web node migrations/007.js"];
    let pass = ["python db/migrations/add_scope.py", "APP_ENV=production python db/migrations/check_scope.py"];
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &pass);
}

#[test]
fn a_query_builder_deletes_rows() {
    assert_call("go.js", "for (const { id } of old) await prisma.sale.delete({ where: { id } });", "node go.js", true);
    let script =
        "import { eq } from 'drizzle-orm';\nfor (const id of ids) await db.delete(sales).where(eq(sales.id, id));";
    assert_call("go.ts", script, "npx tsx go.ts", true);
}

#[test]
fn a_sql_file_that_a_program_runs_is_read() {
    let gate = [
        ("./a.py", "file = Path(__file__).parent / 'sql' / 'anew.sql'\nsql = file.read_text()\ncursor.execute(sql)"),
        ("./a.js", "const sql = fs.readFileSync('sql/anew.sql', 'utf8')\nawait client.query(sql)"),
    ];
    let pass = [("./b.py", "print(open('sql/anew.sql').read())\ncursor.execute('SELECT 1')")];
    let sandbox = Sandbox::new(&[&gate[..], &pass, &[("sql/anew.sql", "DROP TABLE users;")]].concat());
    assert_judged(&event(&sandbox), Dialect::Posix, &gate.map(|it| it.0), &pass.map(|it| it.0));
}

#[test]
fn a_backup_that_is_unpacked_onto_a_database_replaces_it() {
    let gate = ["gunzip -c backups/a.sqlite3.gz > storage/shop.sqlite3"];
    assert_judged(&event(&Sandbox::new(&[])), Dialect::Posix, &gate, &["gunzip -c sample.gz > shop.sqlite3"]);
}
