//! How `run` hands its arguments to Node. The corpus covers what programs then see.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use serde_json::json;

use crate::folder_of;
use crate::support::{Ran, Run, Scratch, corpus, installation, procstate, saved_on_windows};

/// Runs `args` on procstate and on Node, which must agree.
#[track_caller]
fn like_node(folder: &Scratch, args: &[&str]) -> Ran {
    let ours = procstate().arg("run").args(args).current_dir(folder.path()).run();
    let nodes = Command::new(installation().node).args(args).current_dir(folder.path()).run();
    assert_eq!((&ours.stdout, ours.status), (&nodes.stdout, nodes.status), "{args:?}: {ours}");
    ours
}

#[test]
fn every_word_reaches_node() {
    let show = "console.log(JSON.stringify([process.execArgv, process.argv.slice(1)]))";
    let folder = folder_of(&[("show.js", show), ("-dash.js", show)]);
    for args in [
        &["show.js", "--help", "--", "-h", "", "a b"][..],
        &["--no-warnings", "--title", "t", "show.js", "--version"],
        &["--", "./-dash.js"],
        &["show"],
        &["-e", show, "--", "--flag"],
        &["--version"],
    ] {
        like_node(&folder, args).exits(0);
    }
    like_node(&folder, &["--no-such-flag", "show.js"]).exits(9).stderr_has("--no-such-flag");
}

#[test]
fn the_wait_status_is_the_programs() {
    let folder = Scratch::new();
    like_node(&folder, &["-e", "process.exitCode = 7"]).exits(7);
    assert_eq!(like_node(&folder, &["-e", "process.kill(process.pid, 'SIGUSR2')"]).status.signal(), Some(12));
}

#[test]
fn files_saved_on_windows_run() {
    let source = saved_on_windows("// A comment.\nconsole.log(`é\nb`);\n");
    let folder = folder_of(&[("it's é.cjs", &source), ("it's é.mjs", &source)]);
    for name in ["it's é.cjs", "it's é.mjs"] {
        assert_eq!(like_node(&folder, &[name]).stdout, "é\nb\n");
    }
}

#[test]
fn a_missing_file_gets_one_message_and_nodes_status() {
    let ran =
        like_node(&Scratch::new(), &["gone.js"]).exits(1).stderr_has("cannot run gone.js: no such file");
    assert_eq!(ran.stderr.lines().count(), 2, "{ran}");
}

#[test]
fn the_program_runs_in_this_process_and_libuv_owns_no_signal() {
    let program = "process.on('SIGUSR2', () => {});
        const handles = process.report.getReport().libuv.filter(({ type }) => type === 'signal');
        const mapped = fs.readFileSync('/proc/self/maps', 'utf8').includes('/libnode.so');
        console.log(JSON.stringify([fs.readlinkSync('/proc/self/exe'), mapped, handles.length]));";
    let ours = procstate().args(["run", "-e", program]).run().exits(0).json();
    assert_eq!(ours, json!([std::fs::canonicalize(procstate().get_program()).unwrap(), true, 0]));
    assert_eq!(Command::new(installation().node).args(["-e", program]).run().exits(0).json()[2], 1);
}

#[test]
fn children_that_cases_start_by_exec_path_also_match_on_procstate() {
    let folder = folder_of(&[
        ("node", "#!/bin/sh\necho >> \"$0.starts\"\nexec \"$PROCSTATE\" run \"$@\"\n"),
        ("redirect.cjs", "process.execPath = `${__dirname}/node`;"),
    ]);
    std::fs::set_permissions(folder.join("node"), PermissionsExt::from_mode(0o755)).unwrap();
    let files = std::fs::read_dir(corpus("js")).unwrap().map(|file| file.unwrap());
    let cases: Vec<_> = files.filter(|file| file.file_name().as_bytes().starts_with(b"execpath-")).collect();
    assert!(cases.len() >= 3);
    for case in cases.iter().map(|file| file.path()) {
        let mut run = procstate();
        run.args(["run", "--require"]).arg(folder.join("redirect.cjs")).arg(&case);
        let ours = run.env("PROCSTATE", procstate().get_program()).run();
        let nodes = Command::new(installation().node).arg(&case).run();
        assert_eq!((&ours.stdout, ours.status), (&nodes.stdout, nodes.status), "{case:?}: {ours}");
        std::fs::remove_file(folder.join("node.starts")).expect("a child ran on procstate");
    }
}

#[test]
fn the_command_loads_no_library_that_node_has_its_own_copy_of() {
    let libraries = Command::new("ldd").arg(procstate().get_program()).run().exits(0).stdout_has("libc.so");
    assert!(!libraries.stdout.contains("libgcc_s") && !libraries.stdout.contains("libstdc++"), "{libraries}");
}
