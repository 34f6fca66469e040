//! `cargo bench` times the release build beside an empty program, and beside each peer that is on PATH.

mod race;

use std::fs;
use std::io::Result;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Parser;
use serde_json::json;

use race::{Runner, race};

const BINARY: &str = env!("CARGO_BIN_EXE_skill-audit");
const DEMO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/demo");
const POLICY: &str =
    "[[gate]]\noperation = \"git.push.force\"\ndecision = \"deny\"\n\n[[gate]]\ncommand = \"./ops/rollout.sh\"\n";
const GUARD_PEERS: [(&str, &[&str]); 3] =
    [("cc-toolgate", &[]), ("rippy", &["--mode", "claude"]), ("cc-safety-net", &["hook", "--coding-cli"])];

#[derive(Parser)]
struct Options {
    /// Many projects to scan [default: 500 copies of the demo]
    #[arg(long)]
    corpus: Option<PathBuf>,
    /// One project to scan [default: the demo]
    #[arg(long)]
    project: Option<PathBuf>,
    /// Run only these parts
    #[arg(value_parser = ["guard", "project", "corpus", "growth"])]
    parts: Vec<String>,
    /// Cargo passes this to every benchmark.
    #[arg(long, hide = true)]
    bench: bool,
}

struct Bench {
    scratch: PathBuf,
    home: PathBuf,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let scratch = tempfile::tempdir()?;
    let bench = Bench { scratch: scratch.path().into(), home: scratch.path().join("home") };
    fs::create_dir(&bench.home)?;
    let wanted = |part: &str| options.parts.is_empty() || options.parts.iter().any(|it| it == part);

    if wanted("guard") {
        bench.guard()?;
    }
    if wanted("project") {
        bench.project(&bench.copies(options.project.as_deref().unwrap_or(DEMO.as_ref()), "project", 1)?.join("0"))?;
    }
    if wanted("corpus") || wanted("growth") {
        let corpus = options.corpus.map_or_else(|| bench.copies(DEMO.as_ref(), "corpus", 500), Ok)?;
        if wanted("corpus") {
            bench.corpus(&corpus)?;
        }
        if wanted("growth") {
            let tenfold = bench.copies(&corpus, "tenfold", 10)?;
            let scan = |name, folder| bench.ours(name, &["--format", "json"], folder);
            race("Growth", 3, [scan("on the corpus", &corpus), scan("on ten copies", &tenfold)])?;
        }
    }
    Ok(())
}

impl Bench {
    fn ours(&self, name: &str, args: &[&str], folder: &Path) -> Runner {
        Runner::new(&format!("skill-audit {name}"), BINARY, args, folder, &self.home)
    }

    fn plainly(&self, args: &[&str], folder: &Path) -> Runner {
        self.ours(&args.join(" "), args, folder)
    }

    fn peer(&self, name: &str, args: &[&str], folder: &Path) -> Option<Runner> {
        let program = which::which(name).inspect_err(|_| println!("({name} is not on PATH)")).ok()?;
        Some(Runner::new(name, program, args, folder, &self.home))
    }

    fn agnix(&self, folder: &Path) -> Option<Runner> {
        self.peer("agnix", &["--target", "claude-code", "--format", "json", "."], folder)
    }

    fn guard(&self) -> Result<()> {
        let project = self.scratch.join("guarded");
        fs::create_dir_all(project.join(".claude"))?;
        fs::create_dir(project.join(".git"))?;
        fs::write(project.join(".claude/skill-audit.toml"), POLICY)?;
        fs::write(project.join("sync.sh"), "#!/bin/sh\nset -eu\nnpm run build\naws s3 sync dist s3://site --delete\n")?;
        fs::write(self.scratch.join("empty.rs"), "fn main() {}")?;
        let flags = ["-O", "-C", "strip=symbols", "empty.rs"];
        Command::new("rustc").args(flags).current_dir(&self.scratch).status()?;

        let event = self.scratch.join("event.json");
        for command in ["cargo test 2>&1 | tail -20", "git add -A && git push origin main", "bash sync.sh"] {
            let call = json!({
                "session_id": "bench", "cwd": project, "permission_mode": "default", "hook_event_name": "PreToolUse",
                "tool_name": "Bash", "tool_input": {"command": command},
            });
            fs::write(&event, call.to_string())?;
            let empty = Runner::new("an empty Rust program", self.scratch.join("empty"), &[], &project, &self.home);
            let peers = GUARD_PEERS.iter().filter_map(|(name, args)| self.peer(name, args, &project));
            let runners = [empty, self.plainly(&["guard"], &project)].into_iter().chain(peers);
            race(&format!("Guard, on `{command}`"), 200, runners.map(|runner| runner.reading(&event)))?;
        }
        Ok(())
    }

    fn project(&self, project: &Path) -> Result<()> {
        let jobs: [&[&str]; 4] = [&["--format", "json"], &["scan"], &["fix"], &["explain", "--", "git push"]];
        race("One project", 100, jobs.map(|args| self.plainly(args, project)).into_iter().chain(self.agnix(project)))
    }

    fn corpus(&self, corpus: &Path) -> Result<()> {
        let baseline = self.scratch.join("baseline.json").display().to_string();
        let formats = ["json", "text", "sarif", "html"].map(|format| self.plainly(&["--format", format], corpus));
        let others = [
            self.plainly(&["fix"], corpus),
            self.ours("--write-baseline", &["--write-baseline", &baseline], corpus),
            self.ours("--format json --baseline", &["--format", "json", "--baseline", &baseline], corpus),
        ];
        race("Many projects", 7, formats.into_iter().chain(others).chain(self.agnix(corpus)))
    }

    /// `count` copies of a folder, each a repository of its own.
    fn copies(&self, original: &Path, name: &str, count: usize) -> Result<PathBuf> {
        let all = self.scratch.join(name);
        for copy in (0..count).map(|index| all.join(index.to_string())) {
            copy_tree(original, &copy)?;
            fs::create_dir_all(copy.join(".git"))?;
        }
        Ok(all)
    }
}

fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            copy_tree(&entry.path(), &to.join(entry.file_name()))?;
        } else if entry.file_type()?.is_file() {
            fs::copy(entry.path(), to.join(entry.file_name()))?;
        }
    }
    Ok(())
}
