//! SQL, MongoDB and Redis text, and the clients that are handed it.

use std::collections::{BTreeMap, BTreeSet};

use super::expand::UNKNOWN;
use super::walker::{Machine, Provenance};
use super::{Stream, Walker, paths, words};
use crate::catalog::{Args, Fit, Runs, Wrapper, lists, name_tokens};
use crate::parse::sql;

/// How much of a statement is shown.
const SHOWN_WORDS: usize = 24;

impl Walker<'_> {
    pub fn database_client(&mut self, fit: &Fit<Wrapper>, words: &[String], input: &Stream) {
        let (wrapper, args) = (fit.entry, &fit.args);
        self.shell.live |= args.words.iter().any(|word| words::names_live_system(word));
        self.shell.live |= args.values("-h --host -S").any(|host| host.contains('.') && !super::http::is_local(host));
        let database = args.operand(fit.taken).unwrap_or_default();
        let is_file = wrapper.skip > 0;
        if is_file && (database == ":memory:" || (!database.is_empty() && self.is_disposable(database))) {
            return;
        }
        self.doubts += 1;
        if wrapper.runs == Runs::Redis && !database.is_empty() {
            let command: Vec<_> = args.operands_from(fit.taken).map(str::to_owned).collect();
            self.judge_as("redis:", &command, words);
            return;
        }
        // An operand with a space in it is a statement, as in `sqlite3 app.db "DROP TABLE t"`.
        let operands = || args.operands_from(fit.taken);
        let texts = args.values(wrapper.inline.get()).chain(operands().filter(|word| word.contains(' ')));
        let files = args.values(wrapper.file.get()).filter(|path| *path != "-");
        let files = files.chain(
            operands().filter(|word| matches!(paths::extension(word), "sql" | "js" | "cql") && !word.contains(' ')),
        );
        let texts = texts.map(|text| Stream::Text(text.into()));
        for source in
            texts.chain(files.map(|path| Stream::File(path.trim_start_matches('@').to_owned()))).chain([input.clone()])
        {
            self.feed(wrapper.runs, &source, words);
        }
    }

    pub fn feed(&mut self, runs: Runs, source: &Stream, words: &[String]) {
        match source {
            Stream::Empty => {}
            Stream::Text(text) => {
                let before = self.found.effects.len();
                self.statements(runs, text, Provenance::Argument);
                // A filter such as awk has put its own words around lines that are not known.
                if self.found.effects.len() == before && text.contains(&format!("{UNKNOWN}*")) {
                    self.feed(runs, &Stream::Unknown, words);
                }
            }
            Stream::File(spelt) => match self.read_here(spelt) {
                Some((path, text)) => {
                    self.follow(path.clone(), &path, |walker, provenance| {
                        walker.statements(runs, &text, provenance);
                        Stream::Empty
                    });
                }
                None if runs == Runs::Transfer => self.judge_word("transfer:", "unread", words),
                None => {
                    let terms: Vec<_> = std::iter::once("file").chain(name_tokens(spelt)).map(str::to_owned).collect();
                    // A migration is named for its tables: `004_create_orders.up.sql` places no order.
                    let is_numbered = paths::file_name(spelt).starts_with(|first: char| first.is_ascii_digit());
                    let is_only_made = is_numbered && name_tokens(spelt).any(|token| token == "create");
                    if !self.judge_as("load:", &terms, words) && !is_only_made {
                        self.judge_name(spelt, &Args::unlisted(&[]), words);
                    }
                }
            },
            _ if runs == Runs::Transfer => self.judge_word("transfer:", "unread", words),
            Stream::Unknown | Stream::Decoded => self.judge_word("load:", "pipe", words),
        }
    }

    /// Reads a file that is handed over from this machine, wherever it is then run.
    pub fn read_here(&mut self, spelt: &str) -> Option<(String, std::rc::Rc<str>)> {
        self.in_subshell(|walker| {
            if std::mem::replace(&mut walker.shell.machine, Machine::Local) != Machine::Local {
                walker.shell.cwd = paths::text_of(walker.context.cwd).into();
            }
            walker.read(spelt)
        })
    }

    fn statements(&mut self, runs: Runs, text: &str, provenance: Provenance) {
        match runs {
            Runs::Mongo => self.code(text, false, provenance),
            Runs::Transfer => self.transfer_commands(text, provenance),
            Runs::Redis => text.lines().for_each(|line| {
                let command: Vec<_> = line.split_whitespace().map(str::to_owned).collect();
                self.judge_as("redis:", &command, &command);
            }),
            _ => self.sql(text, provenance),
        }
    }

    /// A script makes a database such as `shop_test` for itself.
    fn drops_scratch_database(&self, statement: &sql::Statement) -> bool {
        let is_scratch = |name: &str| lists::SCRATCH_DATABASES.has_word_of(name);
        !self.chain.is_empty()
            && !self.shell.live
            && matches!(&statement.words[..], [verb, kind, .., name] if verb == "drop" && kind == "database" && is_scratch(name))
    }

    /// A script that updates one record is doing its work, and a test that deletes some is removing its fixtures.
    fn is_routine(&self, statement: &sql::Statement, text: &str) -> bool {
        let condition = statement.words.iter().rposition(|word| word == "where").map(|at| &statement.words[at + 1..]);
        let Some(condition) = condition.filter(|_| !self.chain.is_empty() && !self.shell.live) else { return false };
        let is_one_record = condition.first().is_some_and(|column| column == "id")
            && !statement.words.iter().any(|word| matches!(&**word, "select" | "in" | "or" | "any" | "between"))
            && !text[statement.span.clone()].contains(['<', '>', '!'])
            && !text[statement.span.end..].trim_start().starts_with(['<', '>', '!']);
        match &*statement.words[0] {
            "update" => is_one_record || self.is_testing(),
            verb => verb == "delete" && self.is_testing(),
        }
    }

    pub fn sql(&mut self, text: &str, provenance: Provenance) {
        let statements = if self.spend(text.len()) { sql::statements(text) } else { Vec::new() };
        let is = |statement: &sql::Statement, verbs: &[&str]| verbs.contains(&&*statement.words[0]);
        let is_rolled_back = statements.first().is_some_and(|first| is(first, &["begin", "start"]))
            && statements.last().is_some_and(|last| last.words == ["rollback"])
            && !statements.iter().any(|statement| is(statement, &["commit", "end"]));
        let mut temporary = BTreeSet::new();
        // A file drops a trigger or the like so as to create it again.
        let may_replace = !self.chain.is_empty() && !self.shell.live;
        let created = statements.iter().filter(|statement| may_replace && is(statement, &["create"]));
        let created: BTreeMap<_, _> = created.filter_map(|it| Some((it.definition(text)?, it.span.start))).collect();
        let is_replaced = |statement: &sql::Statement| {
            let creation = || created.get(&statement.definition(text)?);
            is(statement, &["drop"]) && creation().is_some_and(|&start| start > statement.span.start)
        };
        let (mut line, mut counted) = (1, 0);
        for statement in statements.iter().filter(|_| !is_rolled_back) {
            line += text[counted..statement.span.start].matches('\n').count();
            counted = statement.span.start;
            self.locate(provenance, statement.span.clone(), line);
            let source = &text[statement.span.clone()];
            let table = statement.words.iter().skip(1).find(|word| !lists::SQL_FILLER.has(word));
            if is(statement, &["create"]) && statement.words.get(1).is_some_and(|word| word.starts_with("temp")) {
                temporary.extend(table);
            } else if is(statement, &["\\i", "\\ir", "\\include", ".read", "source"]) {
                let path = source.split_whitespace().nth(1).unwrap_or_default();
                self.feed(Runs::Sql, &Stream::File(path.to_owned()), &statement.words);
            } else if !table.is_some_and(|table| temporary.contains(table))
                && !self.drops_scratch_database(statement)
                && !is_replaced(statement)
                && !self.is_routine(statement, text)
            {
                // A statement's span ends with its last word, and so before a last name in quotes or a parameter.
                let end = text[statement.span.end..].split([';', '\n']).next().unwrap_or_default().len();
                let source = &text[statement.span.start..statement.span.end + end];
                let shown: Vec<_> = source.split_whitespace().take(SHOWN_WORDS).map(str::to_owned).collect();
                self.judge_as("sql:", &statement.words, &shown);
            }
        }
    }
}
