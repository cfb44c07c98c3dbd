//! The keys that say where and for how long a case runs: `timeout`, `within`, ranges of sleeps, `pid1` and `folder`.

use std::fs;

use serde_json::json;

use crate::support::{Run, wrapped};
use crate::{check, folder_of, shell_case};

const TERMINATED: &str = "steps = [{ wait = 'ready' }, { signal = 'SIGTERM' }]";

#[test]
fn a_files_timeout_takes_the_place_of_the_flags() {
    check(&shell_case("sleep 0.2", "timeout = 600\nexpect.status = 0"), &[".", "--timeout=0.01"])
        .run()
        .exits(0);
    let folder = shell_case("exec sleep 600", "timeout = 0.1\nexpect.status = 0");
    check(&folder, &[".", "--timeout=600"]).run().exits(1).stdout_has("timed-out");
}

#[test]
fn a_time_out_gives_what_held_the_program() {
    let program = "process.on('SIGTERM', () => {});\nsetInterval(() => {}, 1000);\nconsole.log('ready')";
    for start in ["program = 'a.cjs'", "command = ['node', 'a.cjs']"] {
        let case = format!("version = 2\n{start}\n{TERMINATED}\nexpect.within = 500");
        let folder = folder_of(&[("a.cjs", program), ("a.case.toml", &case)]);
        let report =
            check(&folder, &[".", "--json"]).env("PATH", crate::path_with_node()).run().exits(1).json();
        let case = &report["cases"][0];
        assert!(
            case["cause"].is_object() && case["details"].as_str().unwrap().contains("a.cjs:2"),
            "{case:#}"
        );
    }
}

#[test]
fn within_counts_from_the_first_signal() {
    let case = |within| format!("{TERMINATED}\nexpect.within = {within}");
    check(&shell_case("echo ready; exec sleep 600", &case(60_000)), &["."]).run().exits(0);
    let ran =
        check(&shell_case("trap '' TERM; sleep 0.3; echo ready; exec sleep 600", &case(100)), &["."]).run();
    ran.exits(1).stdout_has("the command did not end within 100 ms of the first signal").stdout_has("ready");
}

#[test]
fn a_range_of_sleeps_plays_each_and_names_those_that_fail() {
    let case = "steps = [{ sleep = [0, 50] }, { close = 'stdin' }]\nexpect.status = 0";
    let folder = shell_case("cat; printf . >>runs; case $(wc -c <runs) in 3|11) exit 1;; esac", case);
    let ran = check(&folder, &["."]).run().exits(1).stdout_has("9 of 11 runs match");
    ran.stdout_has("it failed with a sleep of 10, 50 ms");
    check(&folder, &["."]).run().exits(0).stdout_has("11 of 11 runs match");

    fs::remove_file(folder.join("runs")).unwrap();
    let report = check(&folder, &[".", "--json"]).run().exits(1).json();
    assert_eq!(report["cases"][0]["failed_sleeps"], json!([10, 50]));
}

#[test]
fn each_sleep_of_a_range_is_as_long_as_its_name() {
    let script = "now() { date +%s%3N; }; start=$(now); echo ready; cat; echo $(($(now) - start)) >>slept";
    let folder = shell_case(script, "steps = [{ wait = 'ready' }, { sleep = [20, 120] }]\nexpect.status = 0");
    check(&folder, &["."]).run().exits(0);
    let slept: Vec<u32> =
        fs::read_to_string(folder.join("slept")).unwrap().lines().flat_map(str::parse).collect();
    assert!(slept.len() == 11 && slept.iter().zip(2..).all(|(&slept, tens)| slept >= tens * 10), "{slept:?}");
}

#[test]
fn node_judges_a_range_of_sleeps() {
    let case = "version = 2\nsteps = [{ sleep = [0, 10] }]";
    check(&folder_of(&[("a.cjs", ""), ("a.case.toml", case)]), &["."]).run().exits(0).stdout_has("11 of 11");
    let last_differs = "const fs = require('fs'); if (HOSTED) fs.appendFileSync('runs', '.');
        console.log(HOSTED && fs.statSync('runs').size === 11)";
    let ran = check(&folder_of(&[("a.cjs", last_differs), ("a.case.toml", case)]), &["."]).run().exits(1);
    ran.stdout_has("it failed with a sleep of 10 ms").stdout_has("+ true");
}

#[test]
fn bless_keeps_a_list_of_statuses_that_holds_and_needs_one_result_for_a_range() {
    let folder = shell_case("echo new", "expect = { status = [0, 143], stdout = '' }");
    check(&folder, &[".", "--bless"]).run().exits(0);
    let case_file = || fs::read_to_string(folder.join("a.case.toml")).unwrap();
    assert!(case_file().contains(r#"{ status = [0, 143], stdout = "new\n" }"#), "{}", case_file());
    let folder = shell_case("echo $$", "steps = [{ sleep = [0, 1] }]");
    check(&folder, &[".", "--bless"]).run().exits(1);
    assert!(!fs::read_to_string(folder.join("a.case.toml")).unwrap().contains("expect"));
}

#[test]
fn pid1_runs_the_program_as_a_container_does() {
    let script =
        "trap 'exit 7' TERM; read -r name </proc/1/comm; echo $$ $name; echo ready; sleep 600 & wait";
    for terminal in [false, true] {
        let expect = "expect = { status = 7, stdout = \"1 sh\\nready\\n\", left_running = 0 }";
        let folder =
            shell_case(script, &format!("pid1 = true\nterminal = {terminal}\n{TERMINATED}\n{expect}"));
        check(&folder, &["."]).run().exits(0);
        // With another id than 0 and no capability, as most users are.
        wrapped(&["unshare", "--map-user=1000", "--map-group=1000"], &check(&folder, &["."])).run().exits(0);
    }
    let folder =
        shell_case("echo ready; exec sleep 600", &format!("pid1 = true\n{TERMINATED}\nexpect.within = 200"));
    check(&folder, &["."]).run().exits(1).stdout_has("did not end within 200 ms");
}

#[test]
fn pid1_is_an_error_where_no_namespace_is_allowed() {
    let folder = shell_case("true", "pid1 = true\nexpect.status = 0");
    let ran = wrapped(&crate::NO_NAMESPACES, &check(&folder, &["."])).run().exits(2);
    ran.stdout_has("`pid1` needs a PID namespace, which this system does not allow: unshare failed");
}

#[test]
fn folder_says_where_the_program_starts() {
    let case = "version = 2\nfolder = '..'\ncommand = ['cat', 'a.cjs']\nexpect.stdout = 'above'";
    let folder = folder_of(&[("in/a.case.toml", case), ("a.cjs", "above"), ("in/a.island.cjs", "")]);
    check(&folder, &["."]).run().exits(0).stdout_has("1 case: 1 match");
}
