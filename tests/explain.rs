//! `procstate explain` on JavaScript and scenarios.

#![cfg(feature = "cli")]

mod support;

use serde_json::json;
use support::{Ran, Run, Scratch, corpus, procstate, saved_on_windows};

/// One line that lets a program behave otherwise on procstate, where it should not be able to tell.
const TELL_APART: &str = "const ours = !require('fs').readlinkSync('/proc/self/exe').endsWith('node');\n";

fn explain(program: &str, flags: &[&str]) -> Ran {
    let scratch = Scratch::new();
    scratch.write("app.cjs", program);
    let mut command = procstate();
    command
        .current_dir(scratch.path())
        .env("TMPDIR", scratch.path())
        .args(["explain", "app.cjs"])
        .args(flags)
        .run()
}

#[test]
fn a_program_that_agrees_gets_its_timeline() {
    let program = "process.on('SIGHUP', function reload() {\n  console.log('heard');\n  process.exit(3);\n});
process.kill(process.pid, 'SIGHUP');\nsetInterval(() => {}, 1000);";
    let ran = explain(&saved_on_windows(program), &[]).exits(0);
    assert_eq!(
        ran.stdout.replace(":1:10", ":1:9"), // the byte order mark may count as a column
        "procstate and Node agree on app.cjs.

  SIGHUP is now caught
  add SIGHUP #1 on(reload), place 1  at app.cjs:1:9
  emit SIGHUP
    call #1 on(reload)
  print \"heard\"
  set exitCode to 3  at app.cjs:3:11
  emit exit with code 3
  exited with 3
"
    );
}

#[test]
fn a_swallowed_signal_is_traced_to_the_removal_that_did_not_happen() {
    let program = TELL_APART.to_owned()
        + "function guard() { console.log('swallowed'); clearInterval(hold); }
process.on('SIGINT', guard);
if (!ours) process.off('SIGINT', guard);
const hold = setInterval(() => {}, 1000);
process.kill(process.pid, 'SIGINT');";
    explain(&program, &[])
        .exits(1)
        .stdout_has("  procstate:\n    #1 on(guard), registered at app.cjs:3:9\n  Node: none\n")
        .stdout_has(
            "(guard, app.cjs:3:9) of SIGINT was removed at line 4, but procstate left it in the list.",
        );

    let report = explain(&program, &["--json"]).exits(1).json();
    assert_eq!(
        (&report["verdict"], &report["cause"]["kind"]),
        (&json!("diverged"), &json!("registration-left-behind"))
    );
    let node = &report["node"];
    let step = &node["timeline"][node["parts_at"].as_u64().unwrap() as usize];
    assert_eq!(step, &json!({"text": "remove SIGINT #1 on(guard) (off)", "site": "app.cjs:4:20"}));
    assert_eq!(report["subject"]["listeners"]["SIGINT"][0]["site"], "app.cjs:3:9");
}

#[test]
fn a_wrong_status_is_traced_to_its_writer() {
    let lost = TELL_APART.to_owned() + "if (!ours) process.exitCode = 4;";
    explain(&lost, &[]).exits(1).stdout_has("last set to 4 at app.cjs:2:29");
    let extra = TELL_APART.to_owned() + "if (ours) process.exitCode = 4;";
    explain(&extra, &[]).exits(1).stdout_has("set to 4 at app.cjs:2:28");
}

#[test]
fn other_calls_are_a_divergence_even_if_nothing_is_printed() {
    let program = TELL_APART.to_owned()
        + "process[ours ? 'prependListener' : 'on']('exit', () => {}).on('exit', () => {});
process[ours ? 'prependListener' : 'on']('exit', function quiet() {});";
    explain(&program, &[])
        .exits(1)
        .stdout_has("they call different listeners")
        .stdout_has("(quiet, app.cjs:3");
}

#[test]
fn an_unknown_cause_is_called_so_and_the_programs_text_stays_text() {
    let program = TELL_APART.to_owned()
        + "process.on('exit', { '\\x1b]0;\\ud800'() {} }['\\x1b]0;\\ud800']);\nconsole.log('\\x1b[2J\\x9b', ours);";
    let scratch = Scratch::new();
    let ran =
        procstate().arg("explain").arg(scratch.write("\x1b[H.cjs", program)).env("CLICOLOR_FORCE", "1").run();
    let ran =
        ran.exits(1).stdout_has("cannot be derived from the events").stdout_has("\\u{1b}[2J\\u{9b} false");
    for escape in ["\x1b[2J", "\x1b]", "\x1b[H", "\u{9b}"] {
        assert!(!ran.stdout.contains(escape), "{escape:?} in {ran}");
    }
}

#[test]
fn the_observer_of_node_cannot_be_seen() {
    let program = "
const describe = (owner) => Object.entries(Object.getOwnPropertyDescriptors(owner))
  .map(([name, { value, ...flags }]) => [name, typeof value === 'function' && value.name + value.length, flags.enumerable]);
console.log(JSON.stringify([
  process.execArgv, process._preload_modules, process.env.NODE_OPTIONS, Object.keys(require.cache), process.eventNames(),
  process.listeners('newListener').length, describe(require('events').prototype), Object.keys(process).sort(),
  require('child_process').execSync('printenv NODE_OPTIONS || true').toString(), require('inspector').url(),
]));
debugger;";
    let scratch = Scratch::new();
    let file = scratch.write("app.cjs", program);
    for options in [None, Some(""), Some("--no-warnings --title=\"a b\"")] {
        let mut command = procstate();
        command.env_remove("NODE_OPTIONS").envs(options.map(|options| ("NODE_OPTIONS", options)));
        let report =
            command.env("TMPDIR", scratch.path()).arg("explain").arg(&file).arg("--json").run().json();
        assert_eq!(report["warnings"], json!([]), "{options:?}");
    }
}

#[test]
fn a_scenario_has_the_steps_of_both_sides_as_its_sites() {
    let scenario = corpus("scenarios/listeners-one-list-for-both-sides.scenario.json");
    let ran = procstate()
        .arg("explain")
        .arg(scenario)
        .run()
        .exits(0)
        .stdout_has("switch to Node in the main phase");
    let additions: Vec<_> = ran.stdout.lines().filter(|line| line.starts_with("  add ")).collect();
    assert!(
        additions.len() > 2 && additions.iter().all(|line| line.contains(".scenario.json:steps[")),
        "{ran}"
    );
}

#[test]
fn what_cannot_be_compared_exits_2() {
    explain("console.log(Math.random())", &[]).exits(2).stderr_has("Node itself varies");
    explain("setInterval(() => {}, 1000)", &["--timeout", "0.5"]).exits(2).stderr_has("raise --timeout");
    let long = "process.on('SIGHUP', () => {}); for (let i = 0; i < 260_000; i++) process.emit('SIGHUP');";
    explain(long, &[]).exits(2).stderr_has("do not part within the 500000 events");
    explain("", &["--stock"]).exits(2).stderr_has("--stock needs a .ts file");
    procstate().args(["explain", "missing.cjs"]).run().exits(2).stderr_has("cannot read missing.cjs");
}
