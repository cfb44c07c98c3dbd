//! `procstate init`.

#![cfg(feature = "cli")]

mod support;

use std::fs;
use std::process::Command;

use support::{Ran, Run, Scratch, installation, procstate, saved_on_windows};

fn init(scratch: &Scratch) -> Ran {
    procstate().arg("init").current_dir(scratch.path()).run()
}

fn package(scratch: &Scratch) -> String {
    fs::read_to_string(scratch.join("package.json")).unwrap()
}

#[test]
fn one_file_runs_in_node_and_as_a_binary() {
    let scratch = Scratch::new();
    init(&scratch).exits(0).stdout_has("is set up");
    scratch.write("src/it's é.cjs", "exports.twice = async (list) => [...list, ...list];");
    let program = "import { call } from '#island';\n\
                   console.log(JSON.stringify(await call(\"./it's é.cjs\", 'twice', [1, 'a'])));\n";
    let program = scratch.write("src/app.ts", saved_on_windows(program));
    procstate().arg("build").arg(&program).arg("-o").arg(scratch.join("out/app")).run().exits(0);
    for command in
        [Command::new(installation().node).arg(&program), &mut Command::new(scratch.join("out/app"))]
    {
        let ran = command.current_dir("/").run().exits(0);
        assert_eq!((ran.stdout.as_str(), ran.stderr.as_str()), ("[1,\"a\",1,\"a\"]\n", ""));
    }
}

#[test]
fn keeps_all_else_and_changes_nothing_the_second_time() {
    let scratch = Scratch::new();
    let start =
        "{\n\t\"name\": \"é\",\n\t\"type\": \"module\",\n\t\"imports\": {\n\t\t\"#own\": \"./own.ts\"";
    let end = "\n\t},\n\t\"files\": [\n\t\t\"a\"\n\t]\n}\n";
    scratch.write("package.json", saved_on_windows(&format!("{start}{end}")));
    init(&scratch).exits(0);
    let first = package(&scratch);
    assert!(first.starts_with(&saved_on_windows(&format!("{start},\n\t\t\"#island\""))), "{first}");
    assert!(first.ends_with(&end.replace('\n', "\r\n")), "{first}");

    let stamps = || {
        ["package.json", ".procstate/island.ts"]
            .map(|name| scratch.join(name).metadata().unwrap().modified().unwrap())
    };
    let before = stamps();
    init(&scratch).exits(0).stdout_has("already");
    assert_eq!((package(&scratch), stamps()), (first, before));
}

#[test]
fn does_not_change_how_node_reads_existing_scripts() {
    for (text, script) in [(r#"{"type":"commonjs"}"#, "notes.txt"), ("{}", "lib/old.js")] {
        let scratch = Scratch::new();
        scratch.write("package.json", text);
        scratch.write(script, "");
        init(&scratch).exits(0).stderr_has("may run a .ts file as CommonJS");
        assert!(package(&scratch).contains("#island") && !package(&scratch).contains("module"));
    }
}

#[test]
fn leaves_a_package_that_it_cannot_extend() {
    for (text, error) in [
        ("{\n  \"name\": ", "line 2"),
        ("[]", "not a JSON object"),
        (r#"{"imports":[]}"#, "not an object"),
        (r##"{"imports":{"#island":"./mine.js"}}"##, "already maps #island"),
    ] {
        let scratch = Scratch::new();
        scratch.write("package.json", text);
        init(&scratch).exits(2).stderr_has(error);
        assert_eq!(package(&scratch), text);
        assert!(!scratch.join(".procstate").exists());
    }
}
