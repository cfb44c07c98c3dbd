//! `--runtime` and `--shard`.

use std::collections::BTreeSet;

use crate::support::{Run, Scratch, installation};
use crate::{check, folder_of};

/// Stock Node as `./node`, and cases that it passes only without `--title`.
fn cases() -> Scratch {
    let folder = folder_of(&[
        ("a.cjs", "// procstate: known-divergence only on procstate\n"),
        ("b.cjs", "console.log(process.title == 'odd one')"),
        ("c.case.toml", "version = 1\ncommand = ['true']\nexpect.status = 0"),
        ("in/d.ts", "const status: number = 3; process.exitCode = status;"),
        ("in/d.case.toml", "version = 1\nexpect.status = 3"),
    ]);
    std::os::unix::fs::symlink(installation().node, folder.join("node")).unwrap();
    folder
}

const ODD: &str = "./node --title 'odd one'";

#[test]
fn another_runtime_takes_procstates_place() {
    let ran = check(&cases(), &["b.cjs", "--runtime", ODD]).run().exits(1);
    ran.stdout_has("(- Node, + ./node --title 'odd one')").stdout_has("+ true");
}

#[test]
fn several_runtimes_give_one_table() {
    let ran = check(&cases(), &[".", "--runtime=./node", "--runtime", ODD]).run().exits(1);
    let expected = "\
case              ./node   ./node --title 'odd one'
./a.cjs           match    match
./b.cjs           match    diverged
./c.case.toml     skipped  skipped
./in/d.case.toml  match    match
total that match  3 of 3   2 of 3
";
    assert!(ran.stdout.starts_with(expected), "{ran}");
    let report = check(&cases(), &["b.cjs", "--runtime=./node", "--runtime", ODD, "--json"]).run().json();
    assert_eq!(report["runtimes"][1], serde_json::json!({ "command": ODD, "summary": { "diverged": 1 } }));
    assert_eq!(report["cases"][1]["runtime"], ODD);
}

#[test]
fn shards_hold_each_case_once_wherever_it_is_and_whatever_else_there_is() {
    let folder = folder_of(&[]);
    let add = |numbers: std::ops::Range<u32>, place: &str| {
        for number in numbers {
            folder.write(
                format!("{place}/{number}.case.toml"),
                "version = 1\ncommand = ['true']\nexpect.status = 0",
            );
        }
    };
    let shard = |place: &str, number: u32| -> BTreeSet<String> {
        let report = check(&folder, &[place, "--json", &format!("--shard={number}/3")]).run().exits(0).json();
        let paths = report["cases"].as_array().unwrap().iter().map(|case| case["path"].as_str().unwrap());
        paths.map(|path| path.replace(place, "")).collect()
    };
    add(0..24, "many");
    add(5..6, "one");
    let [many, one] = ["many", "one"].map(|place| [1, 2, 3].map(|number| shard(place, number)));
    assert_eq!(many.iter().flatten().collect::<BTreeSet<_>>().len(), 24);
    assert_eq!(many.iter().map(BTreeSet::len).sum::<usize>(), 24);
    assert!(many.iter().all(|shard| shard.len() >= 4), "{many:?}");
    assert!(one.iter().zip(&many).all(|(one, many)| one.is_subset(many)), "{one:?}");
}
