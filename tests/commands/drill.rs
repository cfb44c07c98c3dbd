//! `procstate drill`, on sound services and on one with each usual fault.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Run, Scratch, procstate, wrapped};
use crate::{NO_NAMESPACES, path_with_node, services};

fn drill(folder: &Scratch, args: &[&str]) -> Command {
    let mut command = procstate();
    command
        .current_dir(folder.path())
        .env("PATH", path_with_node())
        .env_remove("PORT")
        .arg("drill")
        .args(args);
    command
}

/// Drills a faulty service. Each hang costs the grace period twice, so those that hang get a short one.
#[track_caller]
fn failures(command: &[&str]) -> Value {
    let report = drill(&services(), &["--json"]).args(command).run().exits(1).json();
    let failed = report["drills"].as_array().unwrap().iter().filter(|drill| drill["verdict"] == "failed");
    Value::Object(failed.map(|drill| (drill["name"].as_str().unwrap().to_owned(), drill.clone())).collect())
}

#[track_caller]
fn says(drill: &Value, summary: &str, kind: &str, cause: &str) {
    assert!(drill["summary"].as_str().is_some_and(|text| text.contains(summary)), "{drill:#}");
    assert_eq!(drill["cause"]["kind"], kind, "{drill:#}");
    assert!(drill["cause"].to_string().contains(cause), "{drill:#}");
}

#[test]
fn a_sound_service_passes_and_so_do_its_saved_drills() {
    let folder = services();
    let args = ["--request=GET /slow", "--header=A: \"1\"", "--save=my drills", "--junit=report.xml"];
    let ran =
        drill(&folder, &args).args(["node", "drains.cjs"]).run().exits(0).stdout_has("7 drills: 7 passed");
    let ran = ran.stdout_has("passed  A request in progress: GET /slow got its whole answer, 200");
    assert!(fs::read_to_string(folder.join("report.xml")).unwrap().contains(r#"tests="7" failures="0""#));

    let printed = ran.stdout.lines().last().unwrap().replace("procstate", env!("CARGO_BIN_EXE_procstate"));
    let mut shell = Command::new("sh");
    shell.args(["-c", &printed]).current_dir(folder.path()).env("PATH", path_with_node());
    shell.run().exits(0).stdout_has("8 cases: 8 match");

    folder.write("my drills/drill-at-rest.case.toml", "mine");
    drill(&folder, &args)
        .args(["node", "drains.cjs"])
        .run()
        .exits(2)
        .stderr_has("drill-at-rest.case.toml exists");
    assert_eq!(fs::read(folder.join("my drills/drill-at-rest.case.toml")).unwrap(), b"mine");
}

#[test]
fn a_service_in_another_language_passes() {
    let report = drill(&services(), &["--json", "python3", "drains.py"]).run().exits(0).json();
    assert_eq!(report["summary"], json!({ "passed": 7, "failed": 0, "skipped": 0 }), "{report:#}");
}

#[test]
fn of_several_ports_the_one_that_answers_is_used_and_a_503_is_named() {
    let folder = Scratch::new();
    let service = "let closing = false;
        const other = require('net').createServer((socket) => socket.resume().end('hello'));
        const server = require('http').createServer((_, response) => response.writeHead(closing ? 503 : 200).end());
        for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => process.nextTick(stop));
        const stop = () => { closing = true; server.listening ? server.close(() => process.exit()) : process.exit() };
        other.listen(0, '127.0.0.1', () => server.listen(0, '127.0.0.1'))";
    drill(&folder, &["node", "-e", service])
        .run()
        .exits(0)
        .stdout_has("GET / was turned away with a whole 503");
}

#[test]
fn what_does_not_apply_is_skipped() {
    let ran = wrapped(&NO_NAMESPACES, &drill(&Scratch::new(), &["sleep", "600"])).run().exits(0);
    let ran = ran.stdout_has("skipped A request in progress: it listens on no port");
    ran.stdout_has("skipped As PID 1: `pid1` needs a PID namespace").stdout_has("3 passed, 4 skipped");
}

#[test]
fn a_command_that_does_not_start_exits_2() {
    for (args, cause) in [
        (&["./gone"][..], "cannot start ./gone"),
        (&["sh", "-c", "echo no database >&2; exit 3"], "exited with 3 before it could be drilled"),
        (&["sh", "-c", "echo no database >&2; exit 3"], "  no database"),
        (&["--request=/slow", "true"], "a method and a path"),
        (&["--grace=0", "true"], "number of seconds"),
        (&["--save=drains.cjs", "true"], "drains.cjs is a file"),
    ] {
        drill(&services(), args).run().exits(2).stderr_has(cause);
    }
}

#[test]
fn no_listener_loses_the_request_and_cannot_stop_pid_1() {
    let failed = failures(&["--grace=1.5", "node", "faulty.cjs", "no-listener"]);
    says(&failed["request"], "with no answer", "signal", "listener");
    says(&failed["pid1"], "still running 1.5 s after SIGTERM", "pid1-no-listener", "PID 1");
}

#[test]
fn exiting_straight_after_close_loses_the_request() {
    says(&failures(&["node", "drops.cjs"])["request"], "with no answer", "exit-call", "drops.cjs:5");
}

#[test]
fn a_forgotten_interval_holds_the_service() {
    says(
        &failures(&["--grace=0.3", "node", "faulty.cjs", "interval"])["at-rest"],
        "still running",
        "held",
        "faulty.cjs:6",
    );
}

#[test]
fn a_shell_that_does_not_pass_the_signal_on_leaves_the_service_behind() {
    let failed = failures(&["--grace=1.5", "sh", "-c", "node drains.cjs; true"]);
    says(&failed["at-rest"], "left 1 process running (node)", "signal-not-passed-on", "exec");
}

#[test]
fn a_listener_that_uses_what_is_not_made_yet_crashes_the_start() {
    says(
        &failures(&["node", "faulty.cjs", "early-listener"])["start"],
        "exited with 1",
        "uncaught",
        "faulty.cjs:4",
    );
}
