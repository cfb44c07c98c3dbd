//! The bridge's C++ under AddressSanitizer and UBSan, through every scenario of the corpus.

#![cfg(feature = "cli")]

mod support;

use std::process::Command;

use support::{Run, Scratch, corpus, installation, procstate};

/// UBSan's library would load the system's libstdc++, which is too old for libnode, so faults trap.
const COMPILER: &str =
    "c++ -fsanitize=address,undefined -fno-sanitize=vptr -fsanitize-undefined-trap-on-error";
/// Node never frees what it needs until the end, and the scenarios own the signals.
const OPTIONS: &str = "detect_leaks=0:handle_segv=0:use_sigaltstack=0";

#[test]
fn the_sanitizers_find_no_fault_in_the_bridge() {
    let (cache, node) = (Scratch::new(), installation());
    let runtime = Command::new("c++").arg("-print-file-name=libasan.so").run().exits(0).stdout;
    let sanitized = || {
        let mut command = procstate();
        command.env("XDG_CACHE_HOME", cache.path()).env("PROCSTATE_NODE", &node.prefix).env("CXX", COMPILER);
        command.env("LD_PRELOAD", runtime.trim()).env("ASAN_OPTIONS", OPTIONS);
        command
    };
    let instrumented = "const maps = fs.readFileSync('/proc/self/maps', 'utf8');
        fs.readFileSync(maps.match(/\\/.*libscr_node_bridge.so/)[0]).includes('__asan_report_load')";
    assert_eq!(sanitized().args(["run", "-p", instrumented]).run().exits(0).stdout, "true\n");
    sanitized().arg("check").arg(corpus("scenarios")).run().exits(0);
}
