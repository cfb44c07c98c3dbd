//! Compiled programs that import packages, in the ways that comparing their output with Node's cannot show.

#![cfg(feature = "cli")]

mod support;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;

use support::{Ran, Run, Scratch, corpus, procstate, repo};

fn link_package(scratch: &Scratch) {
    fs::create_dir(scratch.join("node_modules")).unwrap();
    symlink(corpus("with-packages/kit"), scratch.join("node_modules/kit")).unwrap();
}

/// Builds `program` in a folder that has the corpus's small package, and nothing else.
fn try_build(scratch: &Scratch, program: &str, flags: &[&str]) -> Ran {
    link_package(scratch);
    let source = scratch.write("app.ts", program);
    procstate().arg("build").args(flags).arg(source).arg("-o").arg(scratch.join("app")).run()
}

fn compile(scratch: &Scratch, program: &str, flags: &[&str]) -> PathBuf {
    try_build(scratch, program, flags).exits(0).stderr_has("app: compiled");
    scratch.join("app")
}

#[test]
fn node_is_mapped_and_the_package_found_only_when_an_import_is_reached() {
    let scratch = Scratch::new();
    let binary = compile(
        &scratch,
        "import { readFileSync } from 'node:fs';
         const mapped = (): boolean => readFileSync('/proc/self/maps', 'utf8').includes('libnode');
         console.log(mapped());
         try {
           const kit = await import('kit');
           console.log(mapped(), `${kit.loadedAs}`);
         } catch (error) {
           console.log((error as NodeJS.ErrnoException).code);
         }",
        &[],
    );
    let mut run = Command::new(binary);
    run.current_dir("/").env("PROCSTATE_TRACE", scratch.join("trace"));
    assert_eq!(run.run().exits(0).stdout, "false\ntrue import\n");
    procstate().arg("trace").arg(scratch.join("trace")).run().exits(0).stdout_has("Node");

    fs::remove_file(scratch.join("node_modules/kit")).unwrap();
    assert_eq!(run.run().exits(0).stdout, "false\nERR_MODULE_NOT_FOUND\n");
}

#[test]
fn a_package_that_awaits_where_the_program_cannot_is_an_error_with_a_cure() {
    let scratch = Scratch::new();
    let binary = compile(
        &scratch,
        "import { awaited } from 'kit/awaiting';\nconsole.log(`${awaited}`);",
        &["--compiled"],
    );
    Command::new(binary).run().exits(1).stderr_has("Write `await import(\"kit/awaiting\")`");
}

#[test]
fn a_crossing_that_would_be_a_copy_runs_in_node_and_cannot_be_insisted_on() {
    let program = "const { js } = await import('kit');\nconst list = [1];\njs('(list) => list.push(2)')(list);\nconsole.log(list.length);";
    let scratch = Scratch::new();
    try_build(&scratch, program, &[]).exits(0).stderr_has("app: runs in Node: ").stderr_has("app.ts:3 ");
    assert_eq!(Command::new(scratch.join("app")).run().exits(0).stdout, "2\n");
    try_build(&Scratch::new(), program, &["--compiled"])
        .exits(2)
        .stderr_has("app.ts:3:")
        .stderr_has("it would be a copy");
}

/// Keeping some fifty bytes of each round would show.
#[test]
fn objects_closures_promises_and_errors_leave_no_growth() {
    let scratch = Scratch::new();
    let binary =
        compile(&scratch, &fs::read_to_string(repo("tests/fixtures/churn.ts")).unwrap(), &["--compiled"]);
    // With room to spare, V8 lets its heap grow for a long time before it collects.
    let small_heap = "--max-semi-space-size=1 --max-old-space-size=24";
    let ran = Command::new(binary).arg("200000").env("NODE_OPTIONS", small_heap).run().exits(0);
    assert!(ran.stdout.trim().parse::<i32>().unwrap() < 5, "{ran}");
}
