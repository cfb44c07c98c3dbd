//! Each key and step of a case file, on pipes and on a terminal.

use std::path::Path;

use crate::support::{Run, wrapped};
use crate::{check, folder_of, shell_case};

/// Runs until its stdin ends.
const IDLE: &str = "echo ready; while read -r line; do :; done";

/// Runs a script under the rest of a case file, which must pass.
#[track_caller]
fn passes(script: &str, rest: &str) {
    check(&shell_case(script, rest), &["."]).run().exits(0).stdout_has("1 match");
}

#[test]
fn arguments_variables_and_paths_reach_the_program_as_they_are() {
    let case = r#"version = 1
        command = ["sh", "show.sh", "$HOME"]
        args = ["two words", "; ls"]
        env = { GREETING = "$(hi)" }
        expect.stdout = "$HOME|two words|; ls|$(hi)|beside""#;
    let script = r#"printf '%s|' "$@" "$GREETING"; cat data"#;
    let folder = folder_of(&[("in/a.case.toml", case), ("in/show.sh", script), ("in/data", "beside")]);
    check(&folder, &["."]).run().exits(0);
}

#[test]
fn each_wait_starts_where_the_last_one_ended() {
    let steps = r#"steps = [{ wait = "tick" }, { wait = "tick" }, { wait = "on stderr" }]
        expect.status = 0"#;
    passes("echo tick tick; echo on stderr >&2", steps);
    let ran = check(&shell_case("echo tick; echo on stderr >&2", steps), &["."]).run().exits(1);
    let expected = "wait-failed ./a.case.toml
    step 2, wait = \"tick\", never finished: the command exited with 0
    stdout so far:
      tick
    stderr so far:
      on stderr
";
    assert!(ran.stdout.starts_with(expected), "{ran}");
}

#[test]
fn a_wait_that_outlasts_the_time_limit_is_named() {
    let folder = shell_case(IDLE, "steps = [{ wait = 'never' }]\nexpect.status = 0");
    let ran = check(&folder, &[".", "--timeout=0.3"]).run().exits(1).stdout_has("timed-out");
    ran.stdout_has(r#"step 1, wait = "never", never finished: the command timed out"#);
}

#[test]
fn a_wait_that_fails_on_node_too_is_no_match() {
    let folder = folder_of(&[("a.cjs", ""), ("a.case.toml", "version = 1\nsteps = [{ wait = 'x' }]")]);
    check(&folder, &["."]).run().exits(1).stdout_has("never finished: Node exited with 0");
}

#[test]
fn a_signal_goes_to_the_program_or_to_its_group() {
    let family = "trap 'echo parent' USR1; sh -c 'echo ready; read -r line; echo child survived'; true";
    let case = |to: &str, stdout: &str| {
        format!("steps = [{{ wait = 'ready' }}, {{ signal = 'SIGUSR1'{to} }}]\nexpect.stdout = {stdout:?}")
    };
    passes(family, &case("", "ready\nchild survived\nparent\n"));
    passes(family, &case(", to = 'group'", "ready\nparent\n"));
}

#[test]
fn a_signal_that_check_ignores_still_reaches_the_program() {
    let folder =
        shell_case(IDLE, "steps = [{ wait = 'ready' }, { signal = 'SIGINT' }]\nexpect.signal = 'SIGINT'");
    wrapped(&["env", "--ignore-signal=INT", "--block-signal=INT"], &check(&folder, &["."])).run().exits(0);
}

#[test]
fn typed_text_arrives_whole_and_stdin_closes_after_the_last_step() {
    let text = "0123456789".repeat(30_000);
    passes("cat", &format!("steps = [{{ type = '{text}' }}, {{ type = '!' }}]\nexpect.stdout = '{text}!'"));
    passes(
        "exec <&- sleep 600",
        &format!("steps = [{{ type = '{text}' }}, {{ signal = 'SIGINT' }}]\nexpect.status = [130]"),
    );
}

#[test]
fn a_step_that_comes_after_the_programs_end_fails_the_case() {
    for step in [r#"signal = "SIGTERM""#, r#"signal = "SIGINT", to = "group""#, r#"type = "a""#] {
        for terminal in [false, true] {
            let case = format!(
                "version = 1\ncommand = ['true']\nterminal = {terminal}\nsteps = [{{ sleep = 600000 }}, {{ {step} }}]
                expect.status = 0"
            );
            let ran =
                check(&folder_of(&[("a.case.toml", &case)]), &["."]).run().exits(1).stdout_has("step-failed");
            ran.stdout_has(&format!("step 2, {step}, failed: the program had ended before this step"));
        }
    }
    let late = "version = 1\nsteps = [{ sleep = 600000 }, { signal = 'SIGTERM' }]";
    check(&folder_of(&[("a.cjs", ""), ("a.case.toml", late)]), &["."])
        .run()
        .exits(1)
        .stdout_has("Node exited with 0");
}

#[test]
fn an_optional_signal_is_sent_only_to_a_program_that_runs() {
    let steps = "steps = [{ wait = 'ready' }, { sleep = SLEEP }, { signal = 'SIGTERM', optional = true }]";
    passes("echo ready", &(steps.replace("SLEEP", "600000") + "\nexpect.status = 0"));
    passes(IDLE, &(steps.replace("SLEEP", "0") + "\nexpect.signal = 'SIGTERM'"));
    let unharmed = shell_case(IDLE, &(steps.replace("SLEEP", "0") + "\nexpect.status = 0"));
    check(&unharmed, &["."]).run().exits(1).stdout_has("killed by SIGTERM");
}

#[test]
fn idle_waits_until_the_work_is_done() {
    let script = "i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done; trap 'exit 7' TERM; read -r line";
    passes(
        script,
        "steps = [{ idle = 200, at_most = 600000 }, { signal = 'SIGTERM' }, { sleep = 600000 }]\nexpect.status = 7",
    );
    passes(
        "while :; do :; done",
        "steps = [{ idle = 10 }, { signal = 'SIGTERM' }]\nexpect.signal = 'SIGTERM'",
    );
    let never = "timeout = 1\nsteps = [{ idle = 600000 }]\nexpect.status = 0";
    check(&shell_case(IDLE, never), &["."]).run().exits(1).stdout_has("step 1, idle = 600000");
}

#[test]
fn closing_stdin_ends_the_input() {
    let steps = "steps = [{ close = 'stdin' }, { wait = 'done' }]\nexpect.status = 0";
    passes("cat; echo done", steps);
    passes("cat; echo done", &format!("terminal = true\n{steps}"));
}

#[test]
fn closing_stdout_breaks_the_pipe_after_the_awaited_line() {
    let expect = "expect = { signal = 'SIGPIPE', stdout = \"yes\\n\" }";
    passes("exec yes yes", &format!("steps = [{{ wait = 'y' }}, {{ close = 'stdout' }}]\n{expect}"));
    passes("echo lost", "steps = [{ close = 'stdout' }]\nexpect.signal = 'SIGPIPE'");
}

#[test]
fn a_stalled_reader_holds_the_program_up_until_it_resumes() {
    let flood = "echo started >&2; seq 50000; echo through >&2";
    let stall = "{ stall = 'stdout' }, { wait = 'started' }, { sleep = 300 }";
    let expect = "expect = { signal = 'SIGKILL', stderr = \"started\\n\" }";
    passes(flood, &format!("steps = [{stall}, {{ signal = 'SIGKILL', to = 'group' }}]\n{expect}"));
    passes(
        flood,
        &format!("steps = [{stall}, {{ resume = 'stdout' }}]\nexpect.stdout = \"1\\n...\\n50000\\n\""),
    );
}

#[test]
fn what_a_stalled_pipe_holds_is_read_once_the_program_has_ended() {
    passes("printf kept", "steps = [{ stall = 'stdout' }]\nexpect.stdout = 'kept'");
}

#[test]
fn a_sleep_puts_off_the_next_step() {
    let script =
        "now() { date +%s%3N; }; start=$(now); echo ready; read -r line; test $(($(now) - start)) -ge 300";
    passes(script, "steps = [{ wait = 'ready' }, { sleep = 300 }]\nexpect.status = 0");
}

#[test]
fn a_terminal_serves_all_three_streams_and_echoes() {
    let script = r#"test -t 0 -a -t 1 -a -t 2 && echo $TERM $(stty size) >/dev/tty
        read -r name; stty sane; echo "hello $name" >&2"#;
    let case = r#"terminal = true
        steps = [{ wait = "80\r\n" }, { type = "you\n" }]
        expect.stdout = "xterm 24 80\nyou\nhello you\r\n""#;
    passes(script, case);
    passes("test -t 0 -o -t 1 -o -t 2", "expect.status = 1");
}

#[test]
fn ctrl_c_on_a_terminal_gives_one_result_in_every_run() {
    let case = r#"terminal = true
        steps = [{ wait = "ready" }, { type = "\u0003" }]
        expect = { status = 7, stdout = "ready\n^Cbye\n" }"#;
    let folder = shell_case("trap 'echo bye; exit 7' INT; echo ready; while :; do :; done", case);
    check(&folder, &[".", "--repeat=50"]).run().exits(0).stdout_has("50 of 50 runs match");
}

#[test]
fn closing_a_terminal_hangs_up() {
    let case =
        "terminal = true\nsteps = [{ wait = 'ready' }, { close = 'stdout' }]\nexpect.signal = 'SIGHUP'";
    passes("echo ready; exec sleep 600", case);
}

#[test]
fn descendants_are_counted_and_then_killed() {
    let script = "setsid sleep 600 >/dev/null 2>&1 & echo $! >pid";
    let folder = shell_case(script, "expect.left_running = 0");
    let ran = check(&folder, &["."]).run().exits(1);
    ran.stdout_has("that it left no process running, but the command left 1 process running (sleep)");
    let pid = std::fs::read_to_string(folder.join("pid")).unwrap();
    assert!(!Path::new("/proc").join(pid.trim()).exists());
}

#[test]
fn a_command_needs_no_node() {
    let folder = shell_case("true", "expect.status = 0");
    check(&folder, &["."]).env("PROCSTATE_NODE", folder.join("absent")).run().exits(0);
}

#[test]
fn the_summary_names_node_only_if_node_judged() {
    let folder = folder_of(&[("a.cjs", ""), ("a.case.toml", "version = 1\nexpect.status = 0")]);
    check(&folder, &["."]).run().exits(0).stdout_has("1 case: 1 match\n");
}
