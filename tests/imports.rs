//! Built programs that import packages, in the ways that comparing their output with Node's cannot show.

#![cfg(feature = "cli")]

mod support;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;

use support::{Run, Scratch, corpus, procstate, repo};

fn link_package(scratch: &Scratch) {
    fs::create_dir(scratch.join("node_modules")).unwrap();
    symlink(corpus("imports/kit"), scratch.join("node_modules/kit")).unwrap();
}

/// Builds `program` in a folder that has the corpus's small package, and nothing else.
fn build(scratch: &Scratch, program: &str) -> PathBuf {
    link_package(scratch);
    let (source, binary) = (scratch.write("app.ts", program), scratch.join("app"));
    procstate().arg("build").arg(source).arg("-o").arg(&binary).run().exits(0);
    binary
}

#[test]
fn node_is_mapped_and_the_package_found_only_when_an_import_is_reached() {
    let scratch = Scratch::new();
    let binary = build(
        &scratch,
        "import { readFileSync } from 'node:fs';
         const mapped = (): boolean => readFileSync('/proc/self/maps', 'utf8').includes('libnode');
         console.log(mapped());
         try {
           const kit = await import('kit');
           console.log(mapped(), `${kit.loadedAs}`);
         } catch (error: any) {
           console.log(`${error.code}`);
         }",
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
    let binary = build(&scratch, "import { awaited } from 'kit/awaiting';\nconsole.log(`${awaited}`);");
    Command::new(binary).run().exits(1).stderr_has("Write `await import(\"kit/awaiting\")`");
}

/// Node has no `__island_eval`, and checks no cast.
#[test]
fn scriptcs_own_evaluation_runs_on_node_and_an_impossible_cast_throws() {
    let scratch = Scratch::new();
    let binary = build(
        &scratch,
        "import { js, later } from 'kit';
         console.log(__island_eval('process.release.name'));
         try {
           const numbers = later(js('new Map')) as Promise<Map<string, number>>;
           console.log((await numbers).size);
         } catch (error) {
           if (error instanceof TypeError) console.log(error.message);
         }",
    );
    Command::new(binary).run().exits(0).stdout_has("node\na package's object cannot be cast to Promise<");
}

/// It would never end if each link were tried in two ways for every link after it.
#[test]
fn a_refusal_at_the_start_of_a_long_chain_is_reported() {
    let scratch = Scratch::new();
    link_package(&scratch);
    let chain = ".next(1)".repeat(40);
    let source =
        scratch.write("app.ts", format!("import {{ js }} from 'kit';\njs('f')(Symbol('a')){chain};"));
    let ran = procstate().arg("build").arg(source).arg("-o").arg(scratch.join("app")).run();
    ran.exits(2).stderr_has("passing a value of type");
}

#[track_caller]
fn leaves_no_growth(fixture: &str, rounds: &str) {
    let scratch = Scratch::new();
    let binary = build(&scratch, &fs::read_to_string(repo(fixture)).unwrap());
    // With room to spare, V8 lets its heap grow for a long time before it collects.
    let small_heap = "--max-semi-space-size=1 --max-old-space-size=24";
    let ran = Command::new(binary).arg(rounds).env("NODE_OPTIONS", small_heap).run().exits(0);
    assert!(ran.stdout.trim().parse::<i32>().unwrap() < 5, "{ran}");
}

/// Keeping some fifty bytes of each round would show.
#[test]
fn objects_closures_promises_and_errors_leave_no_growth() {
    leaves_no_growth("tests/fixtures/churn.ts", "200000");
}

#[test]
fn a_listener_that_uses_its_own_emitter_is_freed_with_it() {
    leaves_no_growth("tests/fixtures/cycles.ts", "100000");
}
