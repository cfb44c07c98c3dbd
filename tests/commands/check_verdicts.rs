//! Each verdict, and the exit status that it gives.

use serde_json::{Value, json};

use crate::support::Run;
use crate::{check, folder_of};

/// Checks one program, and returns its entry in the JSON report.
#[track_caller]
fn judged(source: &str, flags: &[&str], verdict: &str, status: i32) -> Value {
    let folder = folder_of(&[("case.cjs", source)]);
    let ran = check(&folder, &["case.cjs", "--json"]).args(flags).run().exits(status);
    let case = ran.json()["cases"][0].clone();
    assert_eq!(case["verdict"], verdict, "{ran}");
    case
}

/// Defines `run`: how often the case has run before on this side.
const COUNT_RUNS: &str = "const fs = require('fs'), log = String(HOSTED);
    fs.appendFileSync(log, '.'); const run = fs.statSync(log).size - 1;";

#[test]
fn equal_stdout_and_status_match_whatever_stderr_says() {
    let case =
        judged("console.log(1); console.error(HOSTED); process.exitCode = 3", &["--repeat=3"], "match", 0);
    assert_eq!((&case["runs"], &case["matching_runs"]), (&json!(3), &json!(3)));
}

#[test]
fn bytes_that_are_not_text_are_compared() {
    judged("process.stdout.write(Buffer.from([HOSTED ? 0xfe : 0xff]))", &[], "diverged", 1);
}

#[test]
fn death_by_a_signal_is_not_an_exit_with_its_shell_status() {
    let case =
        judged("HOSTED ? process.exit(143) : process.kill(process.pid, 'SIGTERM')", &[], "diverged", 1);
    assert_eq!(case["node"]["end"], json!({"kind": "signaled", "value": 15}));
    assert_eq!(case["procstate"]["end"], json!({"kind": "exited", "value": 143}));
    assert_eq!(case["details"], "Node was killed by SIGTERM, but procstate exited with 143");
}

#[test]
fn one_bad_run_among_the_repeats_diverges() {
    let case =
        judged(&format!("{COUNT_RUNS} console.log(HOSTED && run == 1)"), &["--repeat=3"], "diverged", 1);
    assert_eq!(case["matching_runs"], 2);
}

#[test]
fn a_case_on_which_node_varies_is_not_blamed_on_procstate() {
    let varying = "console.log(require('crypto').randomUUID())";
    let case = judged(varying, &[], "node-varies", 2);
    assert_ne!(case["node"]["stdout"], case["node_again"]["stdout"]);
    let folder = folder_of(&[("varying.cjs", varying), ("steady.cjs", "")]);
    check(&folder, &["."]).run().exits(0).stdout_has("2 cases: 1 match, 1 node-varies");
}

#[test]
fn a_hang_on_node_times_out() {
    let case = judged("setInterval(() => {}, 1000)", &["--timeout=0.2"], "timed-out", 1);
    assert_eq!(case["runs"], 0);
}

#[test]
fn a_hang_on_procstate_times_out_once() {
    let case =
        judged("if (HOSTED) setInterval(() => {}, 1000)", &["--timeout=8", "--repeat=2"], "timed-out", 1);
    assert_eq!((&case["runs"], &case["procstate"]["end"]), (&json!(1), &json!({"kind": "timed-out"})));
}

#[test]
fn a_known_divergence_fails_once_it_stops_diverging() {
    let mark = "// procstate: known-divergence it looks at /proc\n";
    let case = judged(&format!("{mark}console.log(HOSTED)"), &[], "known-divergence", 0);
    assert_eq!(case["details"], "it looks at /proc");
    judged(mark, &[], "no-longer-diverges", 1);
}

#[test]
fn a_race_matches_in_any_order_and_counts_nodes_orders() {
    let mark = "// procstate: race two timers\n";
    let source = format!(r"{mark}{COUNT_RUNS} console.log(HOSTED && run == 0 ? 'b\na' : 'a\nb')");
    let case = judged(&source, &["--repeat=3"], "match", 0);
    assert_eq!(case["race"], json!({"reason": "two timers", "runs_in_node_order": 2}));
    judged(&format!(r"{mark}console.log(HOSTED ? 'a\nb\nb' : 'a\na\nb')"), &[], "diverged", 1);
}

#[test]
fn endless_output_is_cut_off() {
    let flood = "const line = 'x'.repeat(1 << 16); (function more() { process.stdout.write(line, more) })()";
    assert_eq!(judged(flood, &[], "error", 2)["details"], "on Node it printed more than 16 MiB");
}

#[test]
fn a_childs_output_after_the_cases_end_is_compared() {
    let source = "require('child_process').spawn('sh', ['-c', `read _; echo ${HOSTED}`],
        { stdio: ['pipe', 'inherit', 'inherit'] }); process.exit()";
    assert_eq!(judged(source, &[], "diverged", 1)["procstate"]["stdout"], "true\n");
}
