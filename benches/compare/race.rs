//! Times programs in turn, round after round, so that a busy moment falls on all of them alike.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Result;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use wait4::Wait4;

pub struct Runner {
    name: String,
    command: Command,
    stdin: Option<PathBuf>,
}

impl Runner {
    /// The program sees a throwaway home, so that it reads nobody's settings.
    pub fn new(name: &str, program: impl AsRef<OsStr>, args: &[&str], project: &Path, home: &Path) -> Self {
        let mut command = Command::new(program);
        command.args(args).current_dir(project).env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("HOME", home).env("SKILL_AUDIT_MANAGED_DIR", home).env("CLAUDE_PROJECT_DIR", project);
        command.stdout(Stdio::null()).stderr(Stdio::null());
        Self { name: name.into(), command, stdin: None }
    }

    pub fn reading(self, stdin: &Path) -> Self {
        Self { stdin: Some(stdin.into()), ..self }
    }

    fn run(&mut self) -> Result<(Duration, u64)> {
        self.command.stdin(self.stdin.as_ref().map(File::open).transpose()?.map_or_else(Stdio::null, Stdio::from));
        let start = Instant::now();
        let used = self.command.spawn()?.wait4()?;
        let elapsed = start.elapsed();
        if !matches!(used.status.code(), Some(0 | 1)) && self.name.starts_with("skill-audit") {
            return Err(std::io::Error::other(format!("{} ended with {}", self.name, used.status)));
        }
        Ok((elapsed, used.rusage.maxrss))
    }
}

/// Prints each runner's median time, its ratio to the first one's, and its peak memory.
pub fn race(title: &str, rounds: usize, runners: impl IntoIterator<Item = Runner>) -> Result<()> {
    let mut runners: Vec<_> = runners.into_iter().map(|runner| (runner, Vec::new())).collect();
    for round in 0..=rounds {
        for (runner, runs) in &mut runners {
            let run = runner.run()?;
            // The first round fills the caches.
            runs.extend((round > 0).then_some(run));
        }
    }
    println!("\n{title} (median of {rounds})");
    let mut first = None;
    for (runner, mut runs) in runners {
        runs.sort();
        let milliseconds = runs[runs.len() / 2].0.as_secs_f64() * 1e3;
        let ratio = milliseconds / *first.get_or_insert(milliseconds);
        let megabytes = runs.iter().map(|run| run.1).max().unwrap_or(0) as f64 / 1e6;
        println!("  {:<44}{milliseconds:>10.2} ms{ratio:>9.2}x{megabytes:>8.0} MB", runner.name);
    }
    Ok(())
}
