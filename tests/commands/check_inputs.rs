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
        (&["a.cjs", "--jobs=0"], "--jobs"),
        (&["a.cjs", "--timeout=NaN"], "number of seconds"),
        (&["a.cjs", "--junit=no/folder.xml"], "cannot write the JUnit report"),
        (&["--junit", "a.cjs", "."], "a.cjs is a case"),
    ] {
        check(&folder, args).run().exits(2).stderr_has(cause);
    }
    assert_eq!(std::fs::read(folder.join("a.cjs")).unwrap(), b"1");
}
