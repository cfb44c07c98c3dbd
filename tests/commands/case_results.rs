//! How a case file is judged: by its `[expect]`, which `--bless` writes, or by Node.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::support::{Run, Scratch, procstate, repo, saved_on_windows};
use crate::{check, folder_of, path_with_node, shell_case};

fn case_file(folder: &Scratch) -> String {
    fs::read_to_string(folder.join("a.case.toml")).unwrap()
}

#[test]
fn the_stored_files_of_each_version_pass_however_they_are_saved() {
    let folder = Scratch::new();
    for entry in fs::read_dir(repo("tests/fixtures/case-files")).unwrap().map(Result::unwrap) {
        let text = fs::read_to_string(entry.path()).unwrap();
        folder.write(Path::new("windows").join(entry.file_name()), saved_on_windows(&text));
        folder.write(entry.file_name(), text);
    }
    check(&folder, &["."]).env("PATH", path_with_node()).run().exits(0).stdout_has("6 cases: 6 match");
}

#[test]
fn the_readmes_example_matches() {
    procstate().arg("check").arg(repo("examples/shutdown")).run().exits(0).stdout_has("1 case: 1 match");
}

#[test]
fn each_stated_field_passes_only_its_own_result() {
    for (script, right, wrong, complaint) in [
        ("exit 3", "status = 3", "status = 0", "that it exited with 0, but the command exited with 3"),
        ("kill $$", "signal = 'SIGTERM'", "status = 143", "but the command was killed by SIGTERM"),
        ("exit 143", "status = 143", "signal = 'SIGTERM'", "that it was killed by SIGTERM, but"),
        (
            "kill $$",
            "status = [0, 143]",
            "status = [0, 15]",
            "that it ended with 0 or 15, but the command was killed",
        ),
        (
            "exit 143",
            "status = [0, 143]",
            "status = [1]",
            "that it ended with 1, but the command exited with 143",
        ),
        ("printf \"pid $$\"", "stdout = 'pid [..]'", "stdout = 'pid 0'", "stdout differs"),
        ("seq 3 >&2", "stderr = \"...\\n3\\n\"", "stderr = \"...\\n4\\n\"", "  ...\n    - 4\n    + 3\n"),
        ("true", "left_running = 0", "left_running = 1", "but the command left no process running"),
    ] {
        check(&shell_case(script, &format!("expect.{right}")), &["."]).run().exits(0);
        check(&shell_case(script, &format!("expect.{wrong}")), &["."]).run().exits(1).stdout_has(complaint);
    }
}

#[test]
fn the_terminals_state_can_be_stated() {
    let states = [("stty -icanon; stty icanon", "restored"), ("stty raw", "raw"), ("stty -echo", "no-echo")];
    for (script, left) in states {
        for (_, stated) in states {
            let folder = shell_case(script, &format!("terminal = true\nexpect.terminal = '{stated}'"));
            check(&folder, &["."]).run().exits((stated != left).into());
        }
    }
}

#[test]
fn node_gets_the_same_steps_and_judges() {
    let program = "process.on('SIGTERM', () => { console.log(process.argv[2], HOSTED); process.exit() });
        console.log('ready'); setInterval(() => {}, 1000)";
    let case = "version = 1\nargs = ['bye']\nsteps = [{ wait = 'ready' }, { signal = 'SIGTERM' }]";
    let folder = folder_of(&[("a.cjs", program), ("a.case.toml", case)]);
    check(&folder, &["."]).run().exits(1).stdout_has("- bye false\n    + bye true");
    let explained = procstate().current_dir(folder.path()).args(["explain", "a.case.toml"]).run().exits(1);
    explained.stdout_has("emit SIGTERM").stdout_has("> print \"bye true\"");

    folder.write("a.case.toml", format!("{case}\nexpect.stdout = \"ready\\nbye [..]\\n\""));
    check(&folder, &[".", "--repeat=2"]).run().exits(0).stdout_has("2 of 2 runs match");
    procstate().current_dir(folder.path()).args(["explain", "a.case.toml"]).run().exits(0);
}

#[test]
fn the_terminal_and_descendants_are_compared_with_node() {
    let spawn = "const { spawn } = require('child_process');";
    // Node restores the terminal as it ends, unless it is killed.
    let raw = "process.stdin.setRawMode(HOSTED); process.kill(process.pid, 'SIGKILL')";
    let orphan = format!("{spawn} if (HOSTED) spawn('sleep', ['600'], {{ stdio: 'ignore' }}).unref()");
    let folder = folder_of(&[
        ("a.cjs", raw),
        ("a.case.toml", "version = 1\nterminal = true"),
        ("b.cjs", &orphan),
        ("b.case.toml", "version = 1"),
    ]);
    let report = check(&folder, &[".", "--json"]).run().exits(1).json();
    let [raw, orphan] = [0, 1].map(|index| &report["cases"][index]);
    assert_eq!(raw["details"], "Node left the terminal in order, but procstate left the terminal raw");
    assert_eq!(orphan["procstate"]["left_running"], json!(["sleep"]));
}

#[test]
fn dying_of_an_uncaught_error_draws_a_warning_unless_it_is_stated() {
    let crash = "require('no-such-module')";
    let stating = |field| format!("version = 1\nprogram = 'crash.cjs'\nexpect.{field}");
    let folder = folder_of(&[
        ("a.cjs", crash),
        ("b.cjs", &format!("// procstate: uncaught on purpose\n{crash}")),
        ("c.case.toml", &stating("stdout = ''")),
        ("crash.cjs", crash),
        ("d.case.toml", &stating("status = 1")),
        ("e.cjs", "console.error('Error: handled'); process.exitCode = 1"),
    ]);
    let report = check(&folder, &[".", "--json"]).run().exits(0).json();
    let warnings: Vec<_> = (0..5).map(|index| &report["cases"][index]["warnings"]).collect();
    let error = "an uncaught error: Error: Cannot find module 'no-such-module'";
    let (both, alone) = (format!("both sides die of {error}"), format!("it dies of {error}"));
    assert_eq!(json!(warnings), json!([[both], [], [alone], [], []]));
    check(&folder, &["a.cjs"]).run().exits(0).stdout_has(&format!("warning: {both}"));
}

#[test]
fn an_empty_expect_draws_a_warning() {
    check(&shell_case("true", "[expect]"), &["."]).run().exits(0).stdout_has("[expect] states nothing");
}

#[test]
fn bless_adds_a_result_that_then_passes() {
    let folder = shell_case(r#"printf 'a "b"\\\r\n\377'; echo oops >&2; exit 4"#, "# The end.");
    let before = case_file(&folder);
    check(&folder, &[".", "--bless"]).run().exits(0).stdout_has("1 blessed");
    let added = r#"

[expect]
status = 4
stdout = """
a "b"\\\r
[..]"""
stderr = """
oops
"""
left_running = 0
"#;
    assert_eq!(case_file(&folder), before + added);
    check(&folder, &[".", "--bless"]).run().exits(0).stdout_has("1 match");
}

#[test]
fn bless_keeps_comments_layout_and_the_wildcards_that_still_match() {
    let stating = |end: &str, last: &str, stderr: &str| {
        saved_on_windows(&format!(
            "version = 1 # one\ncommand = [ 'sh',\n  'run.sh' ]\n\n[expect]\n  # How it ends.\n  {end} # so\n\
             stdout = \"\"\"\npid [..]\n...\n{last}\n\"\"\"\nstderr   = {stderr}\nleft_running = 0x0\n"
        ))
    };
    let folder = folder_of(&[
        ("a.case.toml", &stating("status = 0", "old [..]", "''")),
        ("run.sh", "echo pid $$; seq 3; echo new; echo oops >&2; kill $$"),
    ]);
    check(&folder, &[".", "--bless"]).run().exits(0).stdout_has("+ new");
    assert_eq!(case_file(&folder), stating("signal = \"SIGTERM\"", "new", r#""oops\n""#));
    check(&folder, &["."]).run().exits(0);
}

#[test]
fn bless_writes_nothing_for_a_run_that_did_not_finish() {
    let folder = shell_case("exit 3", "steps = [{ wait = 'never' }]\nexpect.status = 0");
    let before = case_file(&folder);
    check(&folder, &[".", "--bless"]).run().exits(1).stdout_has("wait-failed");
    assert_eq!(case_file(&folder), before);
}

#[test]
fn bless_warns_when_it_overrules_node() {
    let folder = folder_of(&[("a.cjs", "process.exitCode = Number(HOSTED)"), ("a.case.toml", "version = 1")]);
    check(&folder, &[".", "--bless"]).run().exits(0).stdout_has("warning: Node judged this case until now");
}
