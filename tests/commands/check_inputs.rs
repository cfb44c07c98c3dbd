//! Which files are cases, and what bad arguments get.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::support::{Run, saved_on_windows};
use crate::{check, folder_of};

#[test]
fn a_folder_gives_each_case_once_and_no_companion() {
    let cases = ["./a.cjs", "./b/c.mjs", "./d.js"];
    let others = ["a.island.cjs", "node_modules/p/index.js", ".hidden/e.js", "types.d.ts", "package.json"];
    let folder =
        folder_of(&[&cases[..], &others].concat().into_iter().map(|name| (name, "{}")).collect::<Vec<_>>());
    let report = check(&folder, &[".", "a.cjs", "a.island.cjs", "--json"]).run().exits(0).json();
    let paths: Vec<_> = report["cases"].as_array().unwrap().iter().map(|case| &case["path"]).collect();
    assert_eq!(paths, cases);
}

#[test]
fn what_a_case_file_runs_is_no_case_by_itself() {
    let folder = folder_of(&[
        ("a.case.toml", "version = 1\nargs = ['plugin.cjs']\nexpect.status = 0"),
        ("b.case.toml", "version = 1\ncommand = ['cat', 'in/b.cjs']\nexpect.status = 0"),
        ("c.case.toml", "version = 1\nprogram = './in/../other.cjs'\nmistake = 0"),
        ("d.case.toml", "version = "),
    ]);
    for name in ["a.cjs", "plugin.cjs", "in/b.cjs", "other.cjs", "c.cjs", "d.cjs"] {
        folder.write(name, "");
    }
    let paths = |args: &[&str]| -> Vec<String> {
        let report = check(&folder, args).arg("--json").run().json();
        report["cases"].as_array().unwrap().iter().map(|case| case["path"].as_str().unwrap().into()).collect()
    };
    assert_eq!(
        paths(&["."]),
        ["./a.case.toml", "./b.case.toml", "./c.case.toml", "./c.cjs", "./d.case.toml"]
    );
    assert_eq!(paths(&["a.cjs"]), ["a.case.toml"]);
}

#[test]
fn packages_are_installed_only_where_the_folder_asks_and_only_once() {
    let lock = r#"{ "lockfileVersion": 3, "packages": { "": {} } }"#;
    let package = |more| format!(r#"{{ "scripts": {{ "preinstall": "printf . >>installs" }} {more} }}"#);
    let folder = folder_of(&[("a.cjs", ""), ("package-lock.json", lock), ("package.json", &package(""))]);
    let installs = || {
        check(&folder, &["."]).env("npm_config_ignore_scripts", "false").run().exits(0);
        std::fs::read(folder.join("installs")).unwrap_or_default().len()
    };
    assert_eq!(installs(), 0);
    folder.write("package.json", package(r#", "procstate": { "install": true }"#));
    assert_eq!([installs(), installs()], [1, 1]);
    folder.write("package-lock.json", format!("{lock}\n"));
    assert_eq!(installs(), 2);
}

#[test]
fn a_folder_with_no_packages_of_its_own_gets_those_further_up() {
    let folder = folder_of(&[
        ("package.json", r#"{ "procstate": { "install": true } }"#),
        ("bare/package.json", r#"{ "type": "commonjs" }"#),
        ("bare/a.js", ""),
        ("own/package.json", r#"{ "dependencies": { "left-pad": "1" } }"#),
        ("own/a.js", ""),
    ]);
    check(&folder, &["bare"]).run().exits(2).stderr_has("cannot read package-lock.json");
    check(&folder, &["own"]).run().exits(0);
}

#[test]
fn with_an_entry_a_folder_is_one_program() {
    let cases = ["./a.cjs", "./b/main.cjs", "./c/src/main.cjs", "./c/tool.cjs"];
    let parts = ["b/part.cjs", "b/lib/main.cjs", "c/src/lib/part.cjs"];
    let folder = folder_of(&Vec::from_iter(cases.into_iter().chain(parts).map(|name| (name, ""))));
    folder.write("b/package.json", "{}");
    folder.write("package.json", r#"{ "procstate": { "entry": "main.cjs" } }"#);
    let report = check(&folder, &[".", "--json"]).run().exits(0).json();
    let paths: Vec<_> = report["cases"].as_array().unwrap().iter().map(|case| &case["path"]).collect();
    assert_eq!(paths, cases);
    folder.write("package.json", r#"{ "procstate": { "entry": true } }"#);
    check(&folder, &["."]).run().exits(2).stderr_has("the setting `entry` in");
}

#[test]
fn odd_names_reach_both_sides() {
    let folder = folder_of(&[]);
    for name in ["-e.cjs", "$(touch x) 'ü\" %41#?.cjs", "two\nlines.cjs"] {
        folder.write(name, "require('fs').appendFileSync('ran', '.')");
        check(&folder, &["--", name]).run().exits(0);
    }
    assert_eq!(std::fs::read(folder.join("ran")).unwrap().len(), 6);
    let ran = check(&folder, &[]).arg(OsStr::from_bytes(b"caf\xe9.cjs")).run();
    ran.exits(2).stderr_has("No such file");
}

#[test]
fn a_directive_saved_on_windows_is_read() {
    let source = saved_on_windows("// procstate: known-divergence on purpose\nconsole.log(HOSTED)\n");
    let report = check(&folder_of(&[("a.cjs", &source)]), &[".", "--json"]).run().exits(0).json();
    assert_eq!(report["cases"][0]["details"], "on purpose");
}

#[test]
fn a_bad_directive_spoils_only_its_case() {
    let folder = folder_of(&[("a.cjs", "// procstate: flaky\n"), ("b.cjs", "")]);
    let ran = check(&folder, &["."]).run().exits(2);
    ran.stdout_has("line 1: unknown directive `flaky`").stdout_has("1 error, 1 match");
}

#[test]
fn bad_arguments_exit_2_with_their_cause() {
    let folder = folder_of(&[("a.cjs", "1"), ("empty/notes.txt", "")]);
    for (args, cause) in [
        (&["a.cjs", "gone.cjs"][..], "cannot read gone.cjs"),
        (&["empty"], "found no case"),
        (&["empty/notes.txt"], "is not a case"),
        (&["a.cjs", "--repeat=0"], "--repeat"),
        (&["a.cjs", "--shard=0/2"], "expected K/N"),
        (&["a.cjs", "--shard=3/2"], "expected K/N"),
        (&["a.cjs", "--runtime=./gone run"], "cannot find a program `./gone`"),
        (&["a.cjs", "--bless", "--runtime=sh", "--runtime=sh"], "only one --runtime"),
        (&["a.cjs", "--jobs=0"], "--jobs"),
        (&["a.cjs", "--timeout=NaN"], "number of seconds"),
        (&["a.cjs", "--junit=no/folder.xml"], "cannot write the JUnit report"),
        (&["--junit", "a.cjs", "."], "a.cjs is a case"),
    ] {
        check(&folder, args).run().exits(2).stderr_has(cause);
    }
    assert_eq!(std::fs::read(folder.join("a.cjs")).unwrap(), b"1");
}
