//! The bridge's tables: their layouts, each entry, and what is refused.

use std::fs;
use std::io::Write;
use std::process::Command;
use std::rc::Rc;

use memoffset::span_of;
use procstate::{Function, Interest, Signal, Value};

use crate::harness::{Expect, js, js_with};
use crate::support::{Ran, Run, Scratch, installation, repo};

#[allow(dead_code)]
#[path = "../../src/node/abi.rs"]
mod abi;

/// C assertions that each field has the span that it has in Rust.
macro_rules! layout_assertions {
    ($($name:ident { $($field:ident)* })*) => {{
        let mut checks = String::new();
        $(
            checks += &format!("_Static_assert(sizeof({}) == {}, \"\");\n", stringify!($name), size_of::<abi::$name>());
            $(
                let (name, field, span) = (stringify!($name), stringify!($field), span_of!(abi::$name, $field));
                checks += &format!(
                    "_Static_assert(offsetof({name}, {field}) == {} && sizeof((({name} *)0)->{field}) == {}, \"\");\n",
                    span.start, span.len(),
                );
            )*
        )*
        checks
    }};
}

const AS_BRIDGE: &[&str] = &["-shared", "-fPIC", "-Wl,-soname,libscr_node_bridge.so"];

fn compile_c(scratch: &Scratch, source: &str, flags: &[&str]) -> Ran {
    let source = scratch.write("source.c", format!("#include \"scr_node_bridge.h\"\n{source}"));
    let mut compiler = Command::new("cc");
    compiler.args(flags).arg("-I").arg(repo("src/node/bridge")).arg(source).current_dir(scratch.path());
    compiler.run().exits(0)
}

/// A cache of its own, whose bridge is the scratch folder's `a.out`.
fn run_with_bridge(mut command: Command, scratch: &Scratch) -> Ran {
    let real = installation().bridge().unwrap();
    let entry = scratch.join("procstate").join(real.parent().unwrap().file_name().unwrap());
    let mut private = fs::DirBuilder::new();
    std::os::unix::fs::DirBuilderExt::mode(&mut private, 0o700).recursive(true).create(&entry).unwrap();
    fs::copy(scratch.join("a.out"), entry.join(real.file_name().unwrap())).unwrap();
    _ = std::os::unix::fs::symlink(real.with_file_name("lib"), entry.join("lib"));
    command.env("XDG_CACHE_HOME", scratch.path()).env("PROCSTATE_NODE", installation().prefix).run()
}

/// Runs the command with `bridge_spy.c` between the core and the real bridge.
pub fn run_with_spy(mut command: Command) -> Ran {
    let scratch = Scratch::new();
    compile_c(&scratch, &fs::read_to_string(repo("tests/fixtures/bridge_spy.c")).unwrap(), AS_BRIDGE);
    command.env("REAL_BRIDGE", installation().bridge().unwrap());
    run_with_bridge(command, &scratch)
}

cases! {
    fn a_failure_inside_the_core_is_loud() {
        js("process.on('SIGHUP', () => {}); log('carried on')")?;
    } => |program| {
        let mut command = program.command();
        command.env("LOSE_ARGUMENTS", "1");
        run_with_spy(command).dies_by(Signal::ABRT).stderr_has("made a malformed EventKey request").prints(&[])
    };

    fn a_sigchld_listener_does_not_shut_out_a_libuv_inside_libnode(process) {
        js("globalThis.child = require('child_process').spawn('cat').on('exit', (code) => log('island', code))")?;
        process.on(Signal::CHLD, |_| say!("SIGCHLD"))?;
        js("child.stdin.end()")?;
    } => |program| {
        let mut command = program.command();
        command.env("BUILT_IN_LIBUV", "1");
        run_with_spy(command).exits(0).prints(&["SIGCHLD", "island 0"])
    };

    fn a_wrong_abi_or_node_version_is_refused_by_name(process) {
        say!("{}", process.island().load().unwrap_err());
    } => |program| {
        let table = |numbers| format!("const ScrNodeBridge *scr_node_bridge(void) {{ static const ScrNodeBridge table = {{{numbers}}}; return &table; }}");
        for (source, cause) in [
            (table("2, 137"), "has bridge ABI 2, and ABI 4 is needed"),
            (table("4, 108"), "was built for Node module version 108"),
            ("int unrelated;".to_owned(), "is not procstate's bridge"),
        ] {
            let scratch = Scratch::new();
            compile_c(&scratch, &source, AS_BRIDGE);
            run_with_bridge(program.command(), &scratch).exits(0).stdout_has(cause).stdout_has("Delete ");
        }
    };

    // Through a library that stands between the core and the real bridge, and notes each entry.
    fn a_smoke_test_drives_every_entry(process) {
        process.adopt_node_startup()?;
        process.on(Signal::CHLD, |_| ())?;
        js("const bytes = Buffer.from('0061736d0100000001060160017f017f030201000503010001070801047065656b00000a0901070020002802000b', 'hex');
            try { new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports.peek(1 << 20); } catch (error) { log(error.name); }
            require('child_process').spawnSync('true')")?;
        let (near, mut far) = std::os::unix::net::UnixStream::pair()?;
        far.write_all(b"x")?;
        process.watch(Rc::new(near), Interest::READABLE, |_| ())?.set_ref(false);
        process.set_immediate(move || _ = process.set_immediate(|| say!("second")));
        process.queue_microtask(|| ());
        js_with("args[0]()", [(&Function::new(|_| Ok(().into()))).into()])?;
        Value::from(vec![1]).to_bytes()?;
    } => |program| {
        let mut run = crate::support::procstate();
        run.args(["run", "--eval", "process.on('exit', () => process.exit())"]);
        let mut noted = String::new();
        for (command, lines) in [(program.command(), &["RuntimeError", "second"][..]), (run, &[])] {
            noted += &run_with_spy(command).exits(0).prints(lines).stderr;
        }
        let header = fs::read_to_string(repo("src/node/bridge/scr_node_bridge.h")).unwrap();
        // The tests of orphans and of time limits drive the entries that are left out here.
        let header = header.split_once("} ScrNodeBridge;").unwrap().0;
        let entries: Vec<_> = header.split("(*").skip(1).map(|rest| rest.split(')').next().unwrap()).filter(|name| !name.starts_with("Scr") && !["has_child", "terminate"].contains(name)).collect();
        assert_eq!(entries.len(), 26);
        for entry in entries {
            assert!(noted.lines().any(|line| line == entry), "{entry} was never called");
        }
    };

    fn c_and_rust_agree_on_the_layouts() {} => |_| {
        let checks = layout_assertions! {
            ScrValue { kind number data length }
            ScrStatus { exiting hooked plain has_ticks immediates }
            ScrNodeBridgeHost { abi request run_microtasks exit before_poll dispatch stack_limit }
            ScrNodeLooks { ask call place save_jobs has_no_microtasks }
            ScrScript { name source length }
            ScrNodeStart {
                arguments argument_count scripts script_count entries entry_count requests request_count
                snapshot snapshot_length snapshot_tag compile_cache
                core_descriptor whole_program inspector_signal wasm_traps loop_has_polled modules modules_length
            }
            ScrNodeBridge {
                abi node_module_version start call callback status queue_microtasks api enter connect_values
                read_tape new_buffer set_held watch is_watching pin_sigchld has_child is_alive run_loop emit_exit
                run_program stop terminate handle_trap children_descriptor inside_libnode
            }
        };
        compile_c(&Scratch::new(), &checks, &["-fsyntax-only"])
    };
}
