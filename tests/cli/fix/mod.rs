//! `fix` and `split`, as their users see them.

mod decrees;
mod entries;
mod prose;
mod runtime;
mod settles;
mod split;
mod writes;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::sandbox::{POLICY, Run, SETTINGS, SKILL, Sandbox};

const DEPLOY: &str = "---
name: demo
description: Rolls the shop out.
---

# Rollout

## 1. Preview

```bash
kubectl apply -f shop.yaml --dry-run=server
```

Confirm with user before proceeding.

## 2. Roll out

```bash
kubectl apply -f shop.yaml
```
";

/// Every file's bytes, and every folder as None.
type Tree = BTreeMap<PathBuf, Option<Vec<u8>>>;

fn tree(folder: &Path) -> Tree {
    let mut found = Tree::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = PathBuf::from(path.file_name().unwrap());
        if path.is_dir() && name != Path::new(".git") {
            found.extend(tree(&path).into_iter().map(|(below, bytes)| (name.join(below), bytes)));
        }
        found.insert(name, fs::read(path).ok());
    }
    found
}

impl Sandbox {
    fn tree(&self) -> Tree {
        tree(&self.project)
    }

    fn succeed(&self, args: &[&str]) -> Run {
        let run = self.run(args);
        assert_eq!(run.code, 0, "{args:?}: {}", run.stderr);
        run
    }

    fn fix(&self, flags: &[&str]) -> Run {
        self.succeed(&[&["fix", "--write"], flags].concat())
    }

    fn json(&self, path: impl AsRef<Path>) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    /// The message of a run that must fail and change nothing.
    fn refusal(&self, args: &[&str]) -> String {
        let before = self.tree();
        let run = self.run(args);
        assert_eq!((run.code, run.stdout.as_str()), (2, ""), "{}", run.stderr);
        assert_eq!(self.tree(), before);
        run.stderr
    }

    /// Gives what a command prints to `git apply`.
    fn apply_patch_of(&self, args: &[&str]) {
        let patch = self.command().args(args).assert().success().get_output().stdout.clone();
        let mut git = assert_cmd::Command::new("git");
        git.current_dir(&self.project).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        git.args(["apply", "--whitespace=nowarn"]).write_stdin(patch).assert().success();
    }

    /// Fixes, and checks that a second run is empty and that undo restores every byte. Returns the fixed tree.
    fn round_trip(&self, flags: &[&str]) -> Tree {
        let before = self.tree();
        self.fix(flags);
        let fixed = self.tree();
        assert_eq!(self.succeed(&[&["fix"], flags].concat()).stdout, "");
        self.fix(&["--undo"]);
        assert_eq!(self.tree(), before);
        fixed
    }
}
