//! The ordered writers.

use std::io::Write;
use std::process::Stdio;

use procstate::{Event, Signal};
use rustix::fs::{OFlags, fcntl_getfl, fcntl_setfl};

use crate::harness::{Expect, js, load_if_asked, variant};
use crate::support::{Ran, Run};
use crate::system;

const SIZE: usize = 200_000;

fn make_stdout_non_blocking() {
    fcntl_setfl(rustix::stdio::stdout(), OFlags::NONBLOCK).unwrap();
}

/// Each line's letter, if all are whole.
fn letters(ran: &Ran) -> String {
    let whole = |line: &str| line.len() == SIZE && line.bytes().all(|byte| byte == line.as_bytes()[0]);
    ran.stdout.lines().map(|line| if whole(line) { &line[..1] } else { "?" }).collect()
}

cases! {
    fn large_writes_of_both_sides_reach_a_slow_pipe_whole_and_in_order(process) {
        js("process.stdout")?;
        for [native, island] in [["a", "b"], ["c", "d"], ["e", "f"]] {
            say!("{}", native.repeat(SIZE));
            js(&format!("log('{island}'.repeat({SIZE}))"))?;
        }
        eprintln!("full");
        match &*variant() {
            "native exit" => process.exit(Some(0))?,
            "island exit" => _ = js("process.exit()")?,
            "crash" => process.next_tick(|| Err("crash")),
            _ => {}
        }
    } => |program| for ending in ["natural", "native exit", "island exit", "crash"] {
        assert_eq!(letters(&program.with(ending).run_with_slow_reader()), "abcdef", "{ending}");
    };

    fn a_non_blocking_pipe_is_queued_across_the_switch_and_at_exit(process) {
        make_stdout_non_blocking();
        say!("{}", "a".repeat(SIZE));
        if variant() == "loaded" {
            js(&format!("log('b'.repeat({SIZE}))"))?;
        }
        // Reached while the reader still waits, so the loop is not blocked.
        process.set_immediate(|| {
            say!("{}", "c".repeat(SIZE));
            eprintln!("full");
            if variant() == "C exit" {
                std::process::exit(0);
            }
        });
    } => |program| for (variant, expected) in [("", "ac"), ("loaded", "abc"), ("C exit", "ac")] {
        assert_eq!(letters(&program.with(variant).run_with_slow_reader().exits(0)), expected);
    };

    fn interrupted_writes_lose_nothing(process) {
        system::interrupt_constantly();
        if variant() == "non-blocking" {
            make_stdout_non_blocking();
        }
        std::thread::spawn(|| {
            while system::foreign_calls() < 20 {
                std::thread::yield_now();
            }
            eprintln!("full");
        });
        say!("{}", "a".repeat(SIZE));
        process.stdout().flush()?;
    } => |program| for variant in ["blocking", "non-blocking"] {
        assert_eq!(letters(&program.with(variant).run_with_slow_reader().exits(0)), "a");
    };

    fn a_caught_sigterm_ends_the_wait_for_a_reader_that_never_reads(process) {
        make_stdout_non_blocking();
        process.on(Signal::TERM, |_| ())?;
        process.on(Event::Exit, |_| eprintln!("exiting"))?;
        say!("{}", "a".repeat(SIZE));
        process.exit(Some(4))?;
    } => |program| {
        let mut child = program.command().stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        std::io::Read::read_exact(child.stderr.as_mut().unwrap(), &mut [0; 8]).unwrap();
        let pid = rustix::process::Pid::from_child(&child);
        let status = crate::support::wait_for("the program to give up", || {
            rustix::process::kill_process(pid, rustix::process::Signal::TERM).unwrap();
            child.try_wait().unwrap()
        });
        assert_eq!(status.code(), Some(4));
    };

    fn a_closed_full_or_broken_stdout_is_an_error(process) {
        load_if_asked(process)?;
        let (_, broken) = std::io::pipe()?;
        let full = std::fs::File::create("/dev/full")?;
        let attempt = || eprintln!("{:?}", writeln!(process.stdout(), "lost").unwrap_err().raw_os_error());
        rustix::stdio::dup2_stdout(full).unwrap();
        attempt();
        rustix::stdio::dup2_stdout(broken).unwrap();
        attempt();
        system::close(1);
        attempt();
    } => |program| program.with_and_without_node(|program| {
        assert_eq!(program.run().exits(0).stderr, "Some(28)\nSome(32)\nSome(9)\n");
    });

    fn a_reader_that_leaves_frees_the_loop(process) {
        let (reader, writer) = std::io::pipe()?;
        rustix::stdio::dup2_stdout(writer).unwrap();
        make_stdout_non_blocking();
        say!("{}", "a".repeat(SIZE));
        process.set_immediate(move || drop(reader));
        process.on(Event::BeforeExit, |_| eprintln!("free"))?;
    } => |program| program.run().exits(0).stderr_has("free");

    fn the_cores_descriptors_never_stand_in_for_a_closed_stdout() {
        system::close(1);
        let process = procstate::Process::current()?;
        eprintln!("{:?}", process.stdout().write(b"8 bytes.").unwrap_err().raw_os_error());
        process.adopt_node_startup()?;
        eprintln!("{:?}", std::fs::read_link("/proc/self/fd/1")?);
    } => |program| assert_eq!(program.run().exits(0).stderr, "Some(9)\n\"/dev/null\"\n");

    fn the_terminal_is_restored_at_exit_and_at_sigterm(process) {
        use nix::sys::termios::{SetArg, cfmakeraw, tcgetattr, tcsetattr};
        process.adopt_node_startup()?;
        let terminal = rustix::stdio::stdin();
        let mut mode = tcgetattr(terminal).unwrap();
        cfmakeraw(&mut mode);
        tcsetattr(terminal, SetArg::TCSANOW, &mode).unwrap();
        fcntl_setfl(terminal, OFlags::NONBLOCK).unwrap();
        match variant().parse() {
            Ok(signal) => process.raise(signal)?,
            Err(_) => process.exit(None)?,
        }
    } => |program| for (ending, restored) in [("exit", true), ("SIGTERM", true), ("SIGHUP", false)] {
        use nix::sys::termios::{LocalFlags, tcgetattr};
        let terminal = nix::pty::openpty(None, None).unwrap();
        let ran = program.with(ending).command().stdin(terminal.slave.try_clone().unwrap()).run();
        match ending.parse() {
            Ok(signal) => ran.dies_by(signal),
            Err(_) => ran.exits(0),
        };
        assert_eq!(tcgetattr(&terminal.slave).unwrap().local_flags.contains(LocalFlags::ECHO), restored);
        assert_eq!(!fcntl_getfl(&terminal.slave).unwrap().contains(OFlags::NONBLOCK), restored);
    };

    fn a_stalled_reader_stops_neither_the_loop_nor_an_exit_that_a_signal_asks_for(process) {
        load_if_asked(process)?;
        process.on(Signal::TERM, move |_| process.exit(Some(5)))?;
        say!("{}", "a".repeat(SIZE));
        process.raise(Signal::TERM)?;
    } => |program| program.with_and_without_node(|program| {
        let mut child = program.command().stdout(Stdio::piped()).spawn().unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(5));
    });

    fn the_islands_stream_leaves_stdout_blocking_for_the_host() {
        js("log('a'.repeat(200000))")?;
        eprintln!("full");
        assert!(!fcntl_getfl(rustix::stdio::stdout()).unwrap().contains(OFlags::NONBLOCK));
    } => |program| assert_eq!(letters(&program.run_with_slow_reader().exits(0)), "a");
}
