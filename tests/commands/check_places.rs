//! Where a TypeScript case runs, and what decides that.

use serde_json::json;

use crate::support::Run;
use crate::{check, folder_of};

/// Left to itself, `build` runs this in Node.
const INEXACT: &str = "console.log('a'.localeCompare('b'));";

#[test]
fn a_mark_or_a_setting_asks_for_compiling_and_a_flag_overrules_both() {
    let folder = folder_of(&[
        ("marked.ts", &format!("// procstate: compiled to test scriptc\n{INEXACT}")),
        ("set/package.json", r#"{ "type": "module", "procstate": { "compiled": true } }"#),
        ("set/a.ts", INEXACT),
    ]);
    let report = check(&folder, &[".", "--json"]).run().exits(0).json();
    assert_eq!(report["places"], json!({ "compiled": 2, "in-node": 0 }));
    assert_eq!(report["cases"][0]["place"], json!({ "kind": "compiled" }));
    check(&folder, &[".", "--in-node"]).run().exits(0).stdout_has("; 0 compiled, 2 in Node");
    check(&folder, &["marked.ts", "--let-build-decide"]).run().exits(0).stdout_has("(in Node: marked.ts:2 ");
}

#[test]
fn a_divergence_of_compiled_code_is_not_expected_in_node() {
    let marks = "// procstate: compiled to test scriptc\n// procstate: known-divergence it sorts by code\n";
    let folder = folder_of(&[("a.ts", &format!("{marks}console.log('a'.localeCompare('B'));"))]);
    for (flags, status) in [(&[][..], "known-divergence"), (&["--let-build-decide"], "match")] {
        let report = check(&folder, &[&["a.ts", "--json"], flags].concat()).run().exits(0).json();
        assert_eq!(report["cases"][0]["verdict"], status);
    }
}
