//! Tests as a user writes them: plain `cargo test`, side by side, on one Node.

#![cfg(feature = "node")]

mod support;

use procstate::Remote;
use support::Run;

fn join(parts: [&str; 2]) -> String {
    Remote::start().unwrap().call("node:path", "join", parts).wait().unwrap()
}

#[test]
fn a_plain_test_calls_node() {
    assert_eq!(join(["a", "b"]), "a/b");
}

#[tokio::test]
async fn a_tokio_test_calls_the_same_node() {
    let slept: u8 =
        Remote::start().unwrap().call("node:timers/promises", "setTimeout", (1, 7)).await.unwrap();
    assert_eq!(slept, 7);
}

#[test]
#[ignore = "fails on purpose, for the next test"]
fn a_wrong_result() {
    assert_eq!(join(["a", "b"]), "b/a");
}

#[test]
fn a_failing_test_gives_a_failing_status() {
    let mut tests = std::process::Command::new(std::env::current_exe().unwrap());
    tests
        .args(["--include-ignored", "--skip", "a_failing_test"])
        .run()
        .exits(101)
        .stdout_has("2 passed; 1 failed");
}
