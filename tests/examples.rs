//! The Rust examples, and the manual's copy of one.

#![cfg(feature = "node")]

mod support;

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use support::{Run, Scratch, installation, repo};

fn built(example: &str) -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(["build", "--quiet", "--all-features", "--example", example])
        .current_dir(repo(""))
        .run()
        .exits(0);
    std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join("examples").join(example)
}

fn output_of(example: &str) -> String {
    Command::new(built(example)).run().exits(0).stdout
}

/// The child, and a function that reads its next line.
fn start(command: &mut Command) -> (Child, impl FnMut() -> String + use<>) {
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    (child, move || lines.next().unwrap().unwrap())
}

fn ask(socket: &mut BufReader<TcpStream>, line: &str) -> String {
    socket.get_mut().write_all(format!("{line}\n").as_bytes()).unwrap();
    socket.lines().next().unwrap().unwrap()
}

#[test]
fn the_tokio_server_answers_eight_threads_reloads_and_drains() {
    const CALLS_EACH: usize = 12_500;
    installation().bridge().unwrap();
    let (scratch, mut command) = (Scratch::new(), Command::new(built("tokio_server")));
    command
        .arg(repo("examples/tokio_server.cjs"))
        .current_dir(scratch.path())
        .env("TOKIO_WORKER_THREADS", "8");
    let (mut server, mut next_line) = start(&mut command);
    assert_eq!(next_line(), "plugin: says hello");
    let address = next_line().replace("listening on ", "");
    let connect = || BufReader::new(TcpStream::connect(&address).unwrap());
    std::thread::scope(|scope| {
        for thread in 0..8 {
            let mut socket = connect();
            let names = (0..CALLS_EACH).map(move |call| format!("{thread} {call}"));
            scope.spawn(move || {
                names.for_each(|name| assert_eq!(ask(&mut socket, &name), format!("hello, {name}")))
            });
        }
    });

    scratch.write("greeting.txt", "hej\n");
    kill_process(Pid::from_child(&server), Signal::HUP).unwrap();
    assert_eq!(next_line(), "plugin: says hej");
    let mut open = connect();
    assert_eq!(ask(&mut open, "before"), "hej, before");
    kill_process(Pid::from_child(&server), Signal::TERM).unwrap();
    let mut heard = [next_line(), next_line()];
    heard.sort();
    assert_eq!(heard, ["draining", "plugin: stopping"]);
    assert_eq!(ask(&mut open, "after"), "hej, after");
    drop(open);
    assert_eq!(next_line(), "plugin: answered 100002");
    assert!(server.wait().unwrap().success());
}

#[test]
fn the_init_passes_signals_on_and_exits_as_its_child_does() {
    let init = built("init");
    for (script, status) in
        [("trap 'exit 7' TERM; echo; while :; do sleep 0.01; done", 7), ("echo; exec sleep 300", 143)]
    {
        let (mut child, mut next_line) =
            start(Command::new(&init).args(["sh", "-c", script]).stdin(Stdio::null()));
        next_line();
        kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(status));
    }
    Command::new(&init).arg("/nowhere").run().exits(127).stderr_has("cannot start /nowhere");
}

#[test]
fn the_init_leaves_no_zombie_as_pid_1() {
    // A zombie still answers `kill -0`.
    let script = "echo $PPID; for pid in $(for i in $(seq 200); do (true & echo $!); done); do
        while kill -0 $pid 2>/dev/null; do sleep 0.01; done; done";
    let mut unshare = Command::new("timeout");
    unshare
        .args(["-s", "KILL", "120", "unshare", "--map-root-user", "--pid", "--kill-child"])
        .arg(built("init"));
    assert_eq!(unshare.args(["sh", "-c", script]).stdin(Stdio::null()).run().exits(0).stdout, "1\n");
}

#[test]
fn the_manual_shows_the_embedding_example_and_what_it_prints() {
    installation().bridge().unwrap();
    let manual = std::fs::read_to_string(repo("docs/rust.md")).unwrap();
    let (threads, rest) = manual.split_once("## On the main thread").unwrap();
    let server = std::fs::read_to_string(repo("examples/tokio_server.rs")).unwrap();
    let excerpt = threads.split_once("```rust\n").unwrap().1.split_once("```").unwrap().0;
    assert!(server.contains(excerpt));
    let block = |opening| rest.split_once(opening).unwrap().1.split_once("```").unwrap().0;
    assert!(std::fs::read_to_string(repo("examples/embed.rs")).unwrap().contains(block("```rust\n")));
    assert_eq!(output_of("embed"), block("$ cargo run --example embed\n"));
}

#[test]
fn the_manuals_recipes_are_from_the_plugin_host() {
    installation().bridge().unwrap();
    let [manual, example] =
        ["docs/rust.md", "examples/plugin_host.rs"].map(|file| std::fs::read_to_string(repo(file)).unwrap());
    let recipes = manual.split_once("## Recipes").unwrap().1.split_once("\n## ").unwrap().0;
    let blocks: Vec<_> =
        recipes.split("```rust\n").skip(1).map(|rest| rest.split_once("```").unwrap().0).collect();
    assert!(blocks.len() == 3 && blocks.iter().all(|block| example.contains(block)));
    assert_eq!(
        output_of("plugin_host"),
        "hello, user 7\nError: thrown by a timer\nError: rejected with no handler\nError: a plugin cannot end the host\n"
    );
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
