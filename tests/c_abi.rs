//! The C library as `procstate install-lib` writes it, from real C programs.

#![cfg(feature = "cli")]

mod support;

use std::path::{Path, PathBuf};
use std::process::Command;

use support::{Run, Scratch, procstate, repo, wrapped};

const STRICT: [&str; 6] = ["-std=c11", "-g", "-Wall", "-Wextra", "-Werror", "-pthread"];
const VALGRIND: [&str; 5] =
    ["valgrind", "-q", "--error-exitcode=97", "--leak-check=full", "--errors-for-leak-kinds=definite"];

fn install(scratch: &Scratch) -> PathBuf {
    let prefix = scratch.join("prefix");
    procstate().arg("install-lib").arg(&prefix).run().exits(0);
    prefix
}

fn link_statically(source: &str, scratch: &Scratch) -> PathBuf {
    let (prefix, binary) = (install(scratch), scratch.join("program"));
    let mut cc = Command::new("cc");
    cc.args(STRICT).arg(repo(source)).arg("-I").arg(prefix.join("include"));
    cc.arg(prefix.join("lib/libprocstate.a"))
        .args(["-static-libgcc", "-lm", "-o"])
        .arg(&binary)
        .run()
        .exits(0);
    binary
}

fn check(binary: &Path, name: &str) -> Command {
    let mut command = Command::new(binary);
    command.arg(name).env("ISLAND", repo("tests/c"));
    command
}

/// Each check of `abi.c` that needs no Node, with its status and output.
const NATIVE_CHECKS: [(&str, i32, &str); 4] = [
    ("bad_arguments", 0, "refused\n"),
    (
        "listeners",
        300 % 256,
        "first: SIGUSR2 12 0 -\ntwice: SIGUSR2 12 0 -\ntwice: SIGUSR2 12 0 -\n\
         first: SIGUSR2 12 0 -\ntwice: SIGUSR2 12 0 -\n\
         handler: uncaughtException 0 0 from C\nlast: exit 0 300 -\n",
    ),
    ("jobs", 5, "tick\nmicrotask\ntimer\ntimer\n"),
    ("children", 0, "a=b /\nkilled\n"),
];

#[test]
fn the_functions_keep_their_word() {
    let scratch = Scratch::new();
    let binary = link_statically("tests/c/abi.c", &scratch);
    for (name, status, output) in NATIVE_CHECKS {
        assert_eq!(check(&binary, name).run().exits(status).stdout, output, "{name}");
    }
    assert_eq!(check(&binary, "no_program").run().exits(0).stdout, "refused\n");
    let calls = check(&binary, "calls").run().exits(0);
    assert_eq!(calls.stdout, "3\n42\nnative: unhandledRejection 0 0 stray\n{\"text\":\"é\"}\n");
    let no_node = check(&binary, "no_node").env("PROCSTATE_NODE", scratch.join("nothing")).run();
    assert_eq!(no_node.exits(0).stdout, "goes on\n");
}

#[test]
fn the_audit_reports_a_replaced_handler_and_traces_it() {
    let scratch = Scratch::new();
    let binary = link_statically("tests/c/abi.c", &scratch);
    let mut audit = check(&binary, "audit");
    let ran = audit.env("PROCSTATE_TRACE", scratch.join("trace")).run().exits(0);
    assert_eq!(ran.stdout, "SIGHUP\nsomeone else replaced its handler\n");
    let timeline = procstate().arg("trace").arg(scratch.join("trace")).run().exits(0);
    let timeline = timeline.stdout_has("audit of SIGHUP: handler-replaced").stdout;
    let offset = timeline.split_once("program+").unwrap().1.split(',').next().unwrap();
    let resolved = Command::new("addr2line").arg("-fe").arg(binary).arg(offset).run().exits(0);
    resolved.stdout_has("tell\n").stdout_has("tests/c/abi.c:");
}

#[test]
fn valgrind_finds_no_fault_or_leak() {
    let scratch = Scratch::new();
    let binary = link_statically("tests/c/abi.c", &scratch);
    for (name, status, output) in NATIVE_CHECKS {
        assert_eq!(wrapped(&VALGRIND, &check(&binary, name)).run().exits(status).stdout, output, "{name}");
    }
}

#[test]
fn the_example_runs_with_either_library() {
    const OUTPUT: &str = "child: exited with 3\nsignal: SIGTERM\ncall: \"42 from Node\"\n\
                          timer: set before Node loaded\npipe: goodbye\nexit: 0\n";
    let scratch = Scratch::new();
    let binary = link_statically("examples/c/own_loop.c", &scratch);
    assert_eq!(Command::new(binary).run().exits(0).stdout, OUTPUT);

    // pkg-config's output goes through a shell, so it is given a path that needs no quoting.
    std::fs::rename(scratch.join("prefix"), scratch.join("moved")).unwrap();
    let script = r#"cc "$0" $(pkg-config --cflags --libs procstate) -o shared && ldd shared && ./shared"#;
    let mut shell = Command::new("sh");
    shell.args(["-c", script]).arg(repo("examples/c/own_loop.c")).current_dir(scratch.path());
    shell.env("PKG_CONFIG_PATH", "moved/lib/pkgconfig").env("LD_LIBRARY_PATH", "moved/lib");
    shell.run().exits(0).stdout_has("libprocstate.so.1 => moved/lib").stdout_has(OUTPUT);
}

#[test]
fn the_shared_library_exports_the_header_and_no_more() {
    let scratch = Scratch::new();
    let prefix = install(&scratch);
    let mut nm = Command::new("nm");
    nm.args(["--dynamic", "--defined-only", "--format=just-symbols"]).arg(prefix.join("lib/libprocstate.so"));
    let listed = nm.run().exits(0).stdout;
    let header = std::fs::read_to_string(prefix.join("include/procstate.h")).unwrap();
    let code = header.lines().filter(|line| !line.starts_with("//") && !line.starts_with("typedef"));
    let names = code.flat_map(|line| line.split([' ', '*'])).filter_map(|word| Some(word.split_once('(')?.0));
    let mut declared: Vec<_> = names.filter(|name| name.starts_with("procstate_")).collect();
    let mut exported: Vec<_> = listed.lines().collect();
    declared.sort_unstable();
    exported.sort_unstable();
    assert_eq!(exported, declared);
}

#[test]
fn values_and_functions_cross_by_handle() {
    let scratch = Scratch::new();
    let ran = Command::new(link_statically("tests/c/values.c", &scratch)).run().exits(0);
    assert_eq!(
        ran.stdout,
        "{\"list\":[true],\"number\":2.5}\nTypeError\ntrue\ntrue\ntrue from C\nlater!\n\
         import: ERR_UNKNOWN_BUILTIN_MODULE\n"
    );
}

#[test]
fn the_example_of_a_callback_and_bytes_is_clean_under_valgrind() {
    let scratch = Scratch::new();
    let example = Command::new(link_statically("examples/c/values.c", &scratch));
    let mut checked = wrapped(&VALGRIND, &example);
    checked.current_dir(repo("examples/c")).env("VALGRIND_OPTS", "--suppressions=valgrind.supp");
    assert_eq!(checked.run().exits(0).stdout, "4096 bytes came back the same\n");
}
