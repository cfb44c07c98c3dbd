//! The Rust examples, and the manual's copy of one.

#![cfg(feature = "node")]

mod support;

use std::process::Command;

use support::{Run, installation, repo};

fn output_of(example: &str) -> String {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["run", "--quiet", "--all-features", "--example", example]).current_dir(repo(""));
    cargo.run().exits(0).stdout
}

#[test]
fn the_manual_shows_the_embedding_example_and_what_it_prints() {
    installation().bridge().unwrap();
    let manual = std::fs::read_to_string(repo("docs/rust.md")).unwrap();
    let block = |opening| manual.split_once(opening).unwrap().1.split_once("```").unwrap().0;
    for (opening, file) in [("```rust\n", "examples/embed.rs"), ("```js\n", "examples/embed.cjs")] {
        assert!(std::fs::read_to_string(repo(file)).unwrap().contains(block(opening)), "{file}");
    }
    assert_eq!(output_of("embed"), block("$ cargo run --example embed\n"));
}

#[test]
fn the_supervisor_passes_sigterm_on() {
    let expected = "stopping the worker\nthe worker ended: Signaled(SIGTERM)\nleaving with 0\n";
    assert_eq!(output_of("graceful_shutdown"), expected);
}

#[test]
fn a_loop_of_its_own_hears_each_signal() {
    assert_eq!(output_of("own_loop"), "reload 1\nreload 2\nreload 3\n");
}
