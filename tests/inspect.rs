//! `procstate inspect`, on processes that are put in a known state.

#![cfg(feature = "cli")]

mod support;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use support::{Ran, Run, installation, procstate, wrapped};

/// A process that has printed a line and now waits for its stdin to close.
struct Waiting {
    child: Child,
    line: String,
}

impl Waiting {
    fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { child, line }
    }

    fn python(setup: &str) -> Self {
        let script =
            format!("import ctypes, os, sys, threading\nfrom signal import *\n{setup}\nsys.stdin.read()");
        Self::start(Command::new("python3").args(["-u", "-c", &script]))
    }

    fn inspect(&self, flags: &[&str]) -> Ran {
        procstate().args(["inspect", &self.child.id().to_string()]).args(flags).run()
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        self.child.wait().unwrap();
    }
}

fn has(set: &Value, name: &str) -> bool {
    set.as_array().unwrap().contains(&json!(name))
}

#[test]
fn signals_are_shown_by_name_and_per_thread_where_threads_differ() {
    let process = Waiting::python(
        "
signal(SIGUSR1, print); signal(SIGRTMIN + 2, print); signal(SIGHUP, SIG_IGN)
pthread_sigmask(SIG_SETMASK, [SIGTERM, SIGUSR2])
thread = threading.Thread(target=threading.Event().wait, daemon=True); thread.start()
pthread_sigmask(SIG_SETMASK, [SIGTERM])
os.kill(os.getpid(), SIGTERM); pthread_kill(thread.ident, SIGUSR2)
print(thread.native_id)",
    );
    let state = process.inspect(&["--json"]).exits(0).json();
    assert!(has(&state["caught"], "SIGUSR1") && has(&state["caught"], "SIGRTMIN+2"), "{state}");
    assert!(has(&state["ignored"], "SIGHUP") && !has(&state["caught"], "SIGHUP"), "{state}");
    assert_eq!(state["pending"], json!(["SIGTERM"]));
    let threads = state["threads"].as_array().unwrap().iter();
    assert_eq!(
        threads.map(|thread| json!([thread["blocked"], thread["pending"]])).collect::<Value>(),
        json!([[["SIGTERM"], []], [["SIGUSR2", "SIGTERM"], ["SIGUSR2"]]])
    );
    assert_eq!(state["libnode"]["mapped"], false);
    process.inspect(&[]).stdout_has("      blocked SIGUSR2 SIGTERM\n      pending SIGUSR2\n");

    let by_thread = procstate().args(["inspect", &process.line, "--json"]).run().exits(0).json();
    assert_eq!(by_thread["pid"], process.child.id());
}

#[test]
fn children_and_zombies_are_listed_and_left_alone() {
    let process = Waiting::python(
        "
dead = os.fork() or os._exit(0)
os.waitid(os.P_PID, dead, os.WEXITED | os.WNOWAIT)
os.fork() or (sys.stdin.read(), os._exit(0))
print(dead)",
    );
    process.inspect(&[]).exits(0).stdout_has("children  2, zombies 1");
    let state = process.inspect(&["--json"]).json();
    let zombies = state["children"].as_array().unwrap().iter().filter(|child| child["zombie"] == true);
    assert_eq!(zombies.map(|child| child["pid"].to_string()).collect::<Vec<_>>(), [&*process.line]);
    procstate().args(["inspect", &process.line]).run().exits(0).stdout_has("zombie");
}

#[test]
fn libnode_is_found_where_it_is_mapped() {
    let script = "console.log('ready'); process.stdin.resume()";
    let process = Waiting::start(Command::new(installation().node).args(["-e", script]));
    process.inspect(&[]).exits(0).stdout_has("libnode   mapped from /").stdout_has("/libnode.so.");
}

#[test]
fn a_name_of_any_bytes_is_shown_harmlessly() {
    let process = Waiting::python(r"open('/proc/self/comm', 'wb', 0).write(b'a) \x1b[2J\xff'); print()");
    process.inspect(&[]).exits(0).stdout_has("a) \\u{1b}[2J\u{fffd}, process");
}

#[test]
fn a_missing_process_is_a_clear_error() {
    procstate()
        .args(["inspect", &i32::MAX.to_string()])
        .run()
        .exits(2)
        .stderr_has("there is no process 2147483647");
    procstate().args(["inspect", "0"]).run().exits(2).stderr_has("invalid value");
}

#[test]
fn a_lack_of_permission_is_a_clear_error_after_all_that_can_be_read() {
    // A process that may not be dumped hides its memory map from its own user.
    let process = Waiting::python("ctypes.CDLL(None).prctl(4, 0); signal(SIGUSR2, print); print()");
    let mut inspect = procstate();
    inspect.args(["inspect", &process.child.id().to_string()]);
    if rustix::process::geteuid().is_root() {
        inspect = wrapped(&["setpriv", "--bounding-set=-all", "--inh-caps=-all"], &inspect);
    }
    inspect.run().exits(2).stdout_has("SIGUSR2").stderr_has("no permission to read the memory map");
}
