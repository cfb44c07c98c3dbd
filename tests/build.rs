//! `procstate build`, and TypeScript cases in `check`.

#![cfg(feature = "cli")]

mod support;

use std::fs;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use support::{Ran, Run, Scratch, corpus, installation, procstate, wait_for, wrapped};

fn try_build(source: &Path, binary: &Path) -> Ran {
    procstate().args(["build", "--compiled"]).arg(source).arg("-o").arg(binary).run()
}

fn build(scratch: &Scratch, program: &str) -> PathBuf {
    let binary = scratch.join("app");
    try_build(&scratch.write("app.ts", program), &binary).exits(0);
    binary
}

fn has_procstate(binary: &Path) -> bool {
    fs::read(binary).unwrap().windows(14).any(|bytes| bytes == b"procstate_last")
}

/// Has scriptc link the program itself, through gcc in place of clang.
fn link_with_scriptc(scratch: &Scratch) -> PathBuf {
    let linker = scratch.write("linker", "#!/bin/sh\n[ \"$1\" = -target ] && shift 2\nexec cc \"$@\"\n");
    fs::set_permissions(&linker, fs::Permissions::from_mode(0o755)).unwrap();
    let scriptc = procstate::internal::cache_dir().unwrap().join("scriptc-0.1.7/node_modules/.bin/scriptc");
    let binary = scratch.join("by-scriptc/app");
    let mut command = Command::new(installation().node);
    command.arg(scriptc).arg("build").arg(scratch.join("app.ts")).arg("-o").arg(&binary);
    command.env("SCRIPTC_LINKER", linker).env("SCRIPTC_NO_CACHE", "1").run().exits(0);
    binary
}

#[test]
fn a_program_with_no_use_for_procstate_is_what_scriptc_links() {
    for program in [
        "console.log('hello');",
        "// Neither \"#island\" nor process.exit is used here.\nconsole.log(`${/b+/.test('abc')} ${process.pid > 0}`);",
    ] {
        let scratch = Scratch::new();
        let binary = build(&scratch, program);
        assert!(fs::read(&binary).unwrap() == fs::read(link_with_scriptc(&scratch)).unwrap(), "{program}");
        Command::new(binary).stdin(Stdio::null()).run().exits(0);
    }
}

#[test]
fn each_kind_of_use_links_the_core() {
    for program in [
        "process.on('SIGINT', () => {});",
        "process.kill(process.pid, 0);",
        "process.exitCode = 0;",
        "process.exit();",
        "import { execSync } from 'node:child_process';\nexecSync('true');",
        "import { spawnSync } from 'node:child_process';\nspawnSync('true', []);",
        "setTimeout(() => {}, 1);",
        "import { createServer } from 'node:net';\nconst server = createServer(() => {});\n\
         server.listen(0, '127.0.0.1', () => { server.close(); });",
    ] {
        let scratch = Scratch::new();
        let binary = build(&scratch, program);
        assert!(has_procstate(&binary), "{program}");
        Command::new(binary).run().exits(0);
    }
}

#[test]
fn node_is_mapped_by_the_first_call_and_its_absence_is_an_error() {
    let scratch = Scratch::new();
    let program = "import { call, callSync } from '#island';\nimport { readFileSync } from 'node:fs';\n\
        const mapped = () => readFileSync('/proc/self/maps', 'utf8').includes('libnode');\n\
        console.log(mapped());\n\
        try { callSync('node:os', 'type'); } catch (error) { console.log('threw', (error as Error).message); }\n\
        try { await call('node:os', 'type'); } catch (error) { console.log('rejected'); }\n\
        console.log(mapped());";
    let binary = build(&scratch, program);
    assert_eq!(Command::new(&binary).env_clear().run().exits(0).stdout, "false\ntrue\n");
    let mut elsewhere = Command::new(&binary);
    let ran = elsewhere.env("PROCSTATE_NODE", scratch.join("nothing")).run().exits(0);
    ran.stdout_has("false\nthrew ").stdout_has("PROCSTATE_NODE").stdout_has("\nrejected\nfalse\n");
}

#[test]
fn diagnostics_name_the_users_file_and_the_old_binary_stays() {
    let scratch = Scratch::new();
    let source = scratch.write("app.ts", "import { callSync } from '#island';\nconst n: number = 'text';\n");
    let binary = scratch.write("app", "old");
    let place =
        format!("{}:2:7 - error SC0001: Type 'string' is not", source.canonicalize().unwrap().display());
    let ran = try_build(&source, &binary).exits(2);
    assert!(ran.stderr.lines().any(|line| line.starts_with(&place)), "{ran}");
    assert_eq!(fs::read(binary).unwrap(), b"old");
}

#[test]
fn bad_paths_are_refused() {
    let scratch = Scratch::new();
    let source = scratch.write("app.ts", "console.log(1);");
    try_build(&scratch.join("absent.ts"), &scratch.join("app")).exits(2).stderr_has("absent.ts");
    try_build(scratch.path(), &scratch.join("app")).exits(2).stderr_has("is not a file");
    try_build(&source, scratch.path()).exits(2).stderr_has("is a folder");
    try_build(&source, &source).exits(2).stderr_has("is a source file");
    assert_eq!(fs::read(source).unwrap(), b"console.log(1);");
}

/// A C compiler that makes a temporary file, starts a child and waits for ever, when it is asked to link.
const STUCK_LINKER: &str = r#"#!/bin/sh
case "$*" in *--gc-sections*) mktemp; sleep 600 & echo $! > "$0.child"; wait;; esac
exec cc "$@"
"#;

#[test]
fn a_signal_leaves_no_tool_and_no_temporary_file() {
    let (tools, project, temporary) = (Scratch::new(), Scratch::new(), Scratch::new());
    let (source, binary) = (project.write("app.ts", "console.log(1);"), project.write("app", "old"));
    let mut build = procstate();
    build.args(["build", "--in-node"]).arg(source).arg("-o");
    // The cache is filled by the real compiler.
    wrapped(&["env"], &build).arg(tools.join("first")).run().exits(0);
    let (linker, pid_file) = (tools.write("cc", STUCK_LINKER), tools.join("cc.child"));
    fs::set_permissions(&linker, fs::Permissions::from_mode(0o755)).unwrap();
    build.arg(&binary).env("CC", linker).env("TMPDIR", temporary.path());
    for signal in [Signal::INT, Signal::TERM] {
        let mut building = wrapped(&["env", "--default-signal"], &build).spawn().unwrap();
        let tool: u32 = wait_for("the linker", || fs::read_to_string(&pid_file).ok()?.trim().parse().ok());
        fs::remove_file(&pid_file).unwrap();
        kill_process(Pid::from_child(&building), signal).unwrap();
        assert_eq!(building.wait().unwrap().signal(), Some(signal.as_raw()));
        assert!(!Path::new(&format!("/proc/{tool}")).exists());
        let count = |folder: &Scratch| fs::read_dir(folder.path()).unwrap().count();
        assert_eq!((count(&temporary), count(&project), fs::read(&binary).unwrap()), (0, 2, b"old".into()));
    }
}

#[test]
fn a_full_disk_is_called_so() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.join("small")).unwrap();
    let mut build = procstate();
    build.args(["build", "--in-node", "-o", "small/app"]).arg(scratch.write("app.ts", "console.log(1);"));
    let script = r#"mount -t tmpfs -o size=64k none small && exec "$@""#;
    let in_namespace = ["unshare", "-Um", "--map-current-user", "--keep-caps", "sh", "-c", script, "sh"];
    let ran = wrapped(&in_namespace, &build)
        .current_dir(scratch.path())
        .run()
        .exits(2)
        .stderr_has("the disk is full");
    assert!(!ran.stderr.contains("Install"), "{ran}");
}

#[test]
fn tools_are_installed_whatever_npm_passes_on_and_again_if_they_are_broken() {
    let (scratch, shared) = (Scratch::new(), procstate::internal::cache_dir().unwrap());
    let mut build = procstate();
    build
        .args(["build", "--in-node"])
        .arg(scratch.write("app.ts", "console.log(1);"))
        .arg("-o")
        .arg(scratch.join("app"));
    build.run().exits(0);
    // A cache with all but the tools, of which it has an empty folder.
    let cache = scratch.join("cache/procstate");
    fs::create_dir_all(&cache).unwrap();
    fs::set_permissions(&cache, fs::Permissions::from_mode(0o700)).unwrap();
    for name in fs::read_dir(&shared).unwrap().map(|item| item.unwrap().file_name().into_string().unwrap()) {
        if name.starts_with("module-tools-") {
            fs::DirBuilder::new().mode(0o700).create(cache.join(name)).unwrap();
        } else if !name.starts_with('.') {
            symlink(shared.join(&name), cache.join(name)).unwrap();
        }
    }
    build
        .env("XDG_CACHE_HOME", scratch.join("cache"))
        .env("npm_config_dry_run", "true")
        .env("npm_config_global", "true");
    build.run().exits(0).stderr_has("installing oxc-parser");
    assert_eq!(Command::new(scratch.join("app")).run().exits(0).stdout, "1\n");
}

#[test]
fn another_scriptc_is_refused_by_name() {
    let scratch = Scratch::new();
    scratch.write("node_modules/scriptc/package.json", r#"{"name":"scriptc","version":"0.2.0"}"#);
    let ran = try_build(&scratch.write("app.ts", "process.exit(0);"), &scratch.join("app"));
    ran.exits(2).stderr_has("scriptc 0.2.0").stderr_has("made for scriptc 0.1.7 only");
}

#[test]
fn check_needs_no_init_and_leaves_the_folder_as_it_was() {
    let scratch = Scratch::new();
    scratch.write("package.json", r#"{"type":"module"}"#);
    scratch.write("shared/calls.ts", "import { callSync } from '#island';\n\
        export function ask(name: string): string { return callSync('./' + name + '.island.cjs', 'ask') as string; }");
    scratch.write("cases/a.island.cjs", "exports.ask = () => require('answer');");
    scratch.write("node_modules/answer/index.js", "module.exports = 'yes';");
    scratch.write(
        "cases/a.ts",
        "import { ask } from '../shared/calls.ts';\nprocess.exitCode = ask('a').length;",
    );
    scratch.write(
        "cases/b.ts",
        "process.nextTick(() => { console.log('tick'); });\n\
        queueMicrotask(() => { console.log('job'); });",
    );
    let listing = || Command::new("ls").args(["-lAR", "--full-time"]).arg(scratch.path()).run().stdout;
    let before = listing();
    procstate().args(["check", "cases"]).current_dir(scratch.path()).run().exits(0).stdout_has("2 match");
    assert_eq!(listing(), before);
    try_build(&scratch.join("cases/a.ts"), &scratch.join("a")).exits(0);
    Command::new(scratch.join("a")).run().exits(3);
}

#[test]
fn a_compiled_program_passes_nodes_options_when_it_starts_itself() {
    let scratch = Scratch::new();
    let again = "(name) => require('child_process').execFileSync(process.execPath, ['--disable-warning', name, process.argv[1], 'child'], { encoding: 'utf8' })";
    scratch.write(
        "island.cjs",
        format!("exports.again = {again};\nexports.options = () => process.env.NODE_OPTIONS;"),
    );
    let program = "import { callSync } from '#island';\nimport { execFileSync } from 'node:child_process';\n\
        if (process.argv[2] === 'child') console.log(callSync('./island.cjs', 'options') as string);\n\
        else console.log(execFileSync(process.execPath, ['--disable-warning', 'A', process.argv[1], 'child'], { encoding: 'utf8' })\n\
        + (callSync('./island.cjs', 'again', 'B') as string));";
    let ran = Command::new(build(&scratch, program)).env("NODE_OPTIONS", "--no-warnings").run().exits(0);
    assert_eq!(
        ran.stdout,
        "--no-warnings \"--disable-warning\" \"A\"\n--no-warnings \"--disable-warning\" \"B\"\n\n"
    );
}

#[test]
fn a_reader_that_leaves_ends_the_program_as_in_node() {
    let scratch = Scratch::new();
    let program = "process.on('exit', (code: number) => { console.error('exit', code); });\n\
                   setInterval(() => { console.log('line'); }, 1);";
    let binary = build(&scratch, program);
    let pipeline = wrapped(&["sh", "-c", r#""$0" | head -1"#], &Command::new(binary)).run();
    pipeline.exits(0).stderr_has("exit 1").stderr_has("EPIPE");
}

#[test]
fn stdin_may_be_a_pipe_or_a_file() {
    let scratch = Scratch::new();
    let program = "let bytes = 0;\nprocess.stdin.on('data', (chunk: Uint8Array) => { bytes += chunk.length; });\n\
                   process.stdin.on('end', () => { console.log(bytes); process.exitCode = 4; });";
    let mut command = Command::new(build(&scratch, program));
    command.arg(scratch.write("input", vec![b'x'; 300_000]));
    for script in [r#""$0" < "$1""#, r#"cat "$1" | "$0""#] {
        assert_eq!(wrapped(&["sh", "-c", script], &command).run().exits(4).stdout, "300000\n");
    }
}

#[test]
fn valgrind_finds_no_fault_in_the_adapter() {
    // A fiber's stack is 256 KiB, so a longer jump of the stack pointer is a switch.
    let valgrind = ["valgrind", "-q", "--error-exitcode=97", "--max-stackframe=131072", "--leak-check=no"];
    let scratch = Scratch::new();
    for case in [
        "signal-listener-removes-pending-once",
        "signal-awaited-by-async-main",
        "exit-listener-edits-list-during-emit",
        "rejection-listeners-and-late-handler",
        "timers-ref-refresh-and-clear",
        "generators-run-beside-jobs",
        "child-pipes-carry-more-than-a-buffer",
        "server-drains-on-sigterm",
        "socket-error-without-listener",
    ] {
        let binary = scratch.join(case);
        try_build(&corpus(&format!("scriptc/{case}.ts")), &binary).exits(0);
        let (plain, watched) =
            (Command::new(&binary).run(), wrapped(&valgrind, &Command::new(&binary)).run());
        assert_eq!((watched.status, &watched.stdout), (plain.status, &plain.stdout), "{case}: {watched}");
    }
}
