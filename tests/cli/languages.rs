//! Runs the examples of every file under `rules/languages/`.

use std::fs;
use std::path::Path;

use crate::sandbox::Sandbox;

#[test]
fn every_language_reads_its_own_examples() {
    let sandbox = Sandbox::new(&[]);
    let mut examples = Vec::new();
    for language in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("rules/languages")).unwrap() {
        let language = language.unwrap().path();
        let mut kinds = Vec::new();
        for file in fs::read_dir(&language).unwrap() {
            let rules: toml::Table = fs::read_to_string(file.unwrap().path()).unwrap().parse().unwrap();
            for (kind, texts) in rules.get("examples").into_iter().flat_map(|it| it.as_table().unwrap()) {
                for text in texts.as_array().unwrap().iter().map(|text| text.as_str().unwrap()) {
                    sandbox.write(format!("{:04}/SKILL.md", examples.len()), format!("1. {text}\n"));
                    examples.push((kind.clone(), text.to_owned()));
                }
                kinds.push(kind.clone());
            }
        }
        for kind in ["steps", "checkpoints", "neither"] {
            assert!(kinds.contains(&kind.into()), "{} has no examples of {kind}", language.display());
        }
    }
    let report = sandbox.scan();
    let files = report["files"].as_array().unwrap();
    assert_eq!(files.len(), examples.len());
    let is_misread = |(file, (kind, _)): &(&serde_json::Value, &(String, String))| {
        ["steps", "checkpoints"].iter().any(|key| file[key].as_array().unwrap().is_empty() == (key == kind))
    };
    let misread: Vec<_> = files.iter().zip(&examples).filter(is_misread).map(|(_, example)| example).collect();
    assert!(misread.is_empty(), "{misread:#?}");
}

#[test]
fn a_portuguese_description_is_no_ban() {
    let sandbox = Sandbox::new(&[(
        "CLAUDE.md",
        "Veja o bloco que está no `git reset --hard` para isso.\n\nO script não roda `git push`.\n",
    )]);
    assert!(!sandbox.scan().to_string().contains("unenforced-prohibition"));
}
