//! The start-up snapshot: a program cannot tell that it is used, and one that does not fit is not.

use std::fs;
use std::process::Command;

use procstate::internal::SNAPSHOT_FILE;

use crate::support::{Run, Scratch, installation, procstate};
use crate::{User, answered, cut_in_half};

/// Node names each of its own scripts that it compiles, and a snapshot has the first behind it.
#[track_caller]
fn starts_from_snapshot(command: &mut Command) -> bool {
    let ran =
        answered(command.env("NODE_DEBUG_NATIVE", "CODE_CACHE").run()).stderr_has("Compiling internal/");
    !ran.stderr.contains("internal/bootstrap/realm")
}

#[test]
fn a_damaged_or_foreign_one_means_a_normal_start() {
    let user = User::new();
    assert!(starts_from_snapshot(user.answer().env("NODE_OPTIONS", "--no-warnings")));
    let path = user.bridge().with_file_name(SNAPSHOT_FILE);
    let whole = fs::read(&path).unwrap();
    let (label, data) = whole.split_at(whole.iter().position(|byte| *byte == b'\n').unwrap());
    let relabelled = |field: &str, value: serde_json::Value| {
        let mut label: serde_json::Value = serde_json::from_slice(label).unwrap();
        label[field] = value;
        [label.to_string().as_bytes(), data].concat()
    };
    let mut one_bit_off = whole.clone();
    one_bit_off[whole.len() / 8] ^= 1;
    for (fault, bytes) in [
        ("empty", vec![]),
        ("truncated", whole[..whole.len() / 2].to_vec()),
        ("damaged", one_bit_off),
        ("another Node's", relabelled("libnode", [4096].into())),
        ("a later format", relabelled("version", 2.into())),
    ] {
        fs::write(&path, bytes).unwrap();
        assert!(!starts_from_snapshot(&mut user.answer()), "{fault}");
    }

    fs::write(&path, relabelled("v8_tag", 1.into())).unwrap();
    user.home.write("answer.cjs", "console.log(42)");
    let mut without_options = user.procstate(&["run", "answer.cjs"]);
    assert!(starts_from_snapshot(without_options.env_remove("NODE_OPTIONS")), "another processor's");
    assert!(!starts_from_snapshot(user.answer().env("NODE_OPTIONS", "--no-warnings")));
    fs::remove_file(&path).unwrap();
    assert!(!starts_from_snapshot(&mut user.answer()), "missing");
}

#[test]
fn doctor_and_runtime_tell_of_a_damaged_one() {
    let user = User::new();
    answered(user.answer().run());
    user.procstate(&["doctor"]).run().exits(0).stdout_has("ok       snapshot");
    cut_in_half(&user.bridge().with_file_name(SNAPSHOT_FILE));
    let complaint = "startup.snapshot is missing or damaged";
    user.procstate(&["doctor"]).run().exits(0).stdout_has("warning  snapshot").stdout_has(complaint);
    user.procstate(&["runtime", "shipped"]).env_remove("CXX").run().exits(0).stderr_has(complaint);
    assert!(!user.home.join("shipped").join(SNAPSHOT_FILE).exists());
}

#[test]
fn only_options_that_change_v8_or_refuse_it_mean_a_normal_start() {
    // The suite's own snapshot may date from another processor, where any option counts.
    let user = User::new();
    for (option, is_used) in
        [("--enable-source-maps", true), ("--stack-trace-limit=3", false), ("--no-node-snapshot", false)]
    {
        let as_argument = starts_from_snapshot(&mut user.procstate(&["run", option, "-p", "42"]));
        let as_variable = starts_from_snapshot(user.answer().env("NODE_OPTIONS", option));
        assert_eq!((as_argument, as_variable), (is_used, is_used), "{option}");
    }
}

const OBSERVER: &str = r"
const { Worker, isMainThread } = require('worker_threads');
console.log(require('v8').startupSnapshot.isBuildingSnapshot(), require.main === module, process.env.LATER);
console.log(process.cwd(), process.argv, process.execArgv, process.versions, process.features);
console.log(require('v8').cachedDataVersionTag());
console.log(new Date(0).toString(), (1234.5).toLocaleString(), Object.getOwnPropertyNames(globalThis).sort());
console.log(performance.timeOrigin > Number(process.env.LAUNCHED), require('vm').runInNewContext('6 * 7'));
if (isMainThread) setTimeout(() => new Worker(__filename), 1);
";

#[test]
fn a_program_sees_its_own_start_and_not_the_snapshots() {
    let (scratch, node) = (Scratch::new(), installation());
    node.bridge().unwrap();
    scratch.write("observer.cjs", OBSERVER);
    let launched = std::time::UNIX_EPOCH.elapsed().unwrap().as_millis().to_string();
    let observe = |command: &mut Command| {
        command.args(["--no-deprecation", "observer.cjs", "word"]).current_dir(scratch.path());
        command.envs([("LATER", "set"), ("TZ", "Asia/Tokyo"), ("LC_ALL", "de_DE"), ("LAUNCHED", &launched)]);
        command.run().exits(0).stdout
    };
    assert_eq!(observe(procstate().arg("run")), observe(&mut Command::new(&node.node)));

    let random = || procstate().args(["run", "-p", "Math.random()"]).run().exits(0).stdout;
    assert_ne!(random(), random());
}
