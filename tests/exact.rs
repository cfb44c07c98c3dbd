//! The list of what is exact: that the corpus tests all of it, and that its proofs refuse what they must.

#![cfg(feature = "cli")]

mod support;

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};
use support::{Run, Scratch, corpus, installation, procstate, repo};

/// Checks the sources of many programs at once, with the compiler that a build has installed.
fn check_sources(files: &[PathBuf]) -> Value {
    let scratch = Scratch::new();
    let source = scratch.write("app.ts", "console.log('hello');");
    procstate().arg("build").arg(&source).arg("-o").arg(scratch.join("app")).run().exits(0);
    let installed = |package: &str| {
        let entries = fs::read_dir(procstate::internal::cache_dir().unwrap()).unwrap();
        let mut copies = entries.map(|entry| entry.unwrap().path().join("node_modules").join(package));
        copies.find(|copy| copy.exists()).unwrap()
    };
    let request = json!({ "compiler": installed("@scriptc/compiler"), "nodeTypes": installed("@types/node"), "entry": source });
    let request = File::open(scratch.write("request.json", request.to_string())).unwrap();
    let mut node = Command::new(installation().node);
    node.arg(repo("tests/fixtures/exact/check.mjs")).args(files).stdin(request).run().exits(0).json()
}

fn programs_in(folders: &[&str]) -> Vec<PathBuf> {
    let files = folders
        .iter()
        .flat_map(|folder| fs::read_dir(corpus(folder)).unwrap())
        .map(|entry| entry.unwrap().path());
    let files = files.map(|file| if file.is_dir() { file.join("main.ts") } else { file });
    files
        .filter(|file| {
            file.is_file() && file.extension().is_some_and(|ending| ending == "ts" || ending == "mts")
        })
        .collect()
}

/// `tests/corpus.rs` compiles these programs, and compares them with Node.
#[test]
fn each_entry_is_used_by_a_compiled_program_of_the_corpus() {
    let folders =
        ["exact", "listeners", "process", "real-use", "scriptc", "two-sided", "with-packages/stays-compiled"];
    assert_eq!(check_sources(&programs_in(&folders))["unused"], json!([]));
}

#[test]
fn most_programs_that_test_the_adapter_are_on_the_list() {
    let programs = programs_in(&["scriptc", "two-sided"]);
    let report = check_sources(&programs);
    let exact =
        report["complaints"].as_object().unwrap().values().filter(|found| **found == json!([])).count();
    assert!(exact * 5 >= programs.len() * 4, "{report:#}");
}

#[test]
fn what_is_exact_only_under_a_condition_is_allowed_only_where_that_is_shown() {
    let file = repo("tests/fixtures/exact/proofs.ts");
    let report = check_sources(std::slice::from_ref(&file));
    let complaints = report["complaints"][file.to_str().unwrap()].as_array().unwrap();
    for (line, number) in fs::read_to_string(&file).unwrap().lines().zip(1..).skip(1) {
        let here: Vec<_> = complaints
            .iter()
            .filter(|each| each["line"] == number)
            .map(|each| each["message"].to_string())
            .collect();
        let is_right = match line.split_once(" // ") {
            Some((_, words)) => here.iter().any(|message| message.contains(words)),
            None => here.is_empty(),
        };
        assert!(is_right, "line {number}: {line}\n{here:#?}");
    }
}
