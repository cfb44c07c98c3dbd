//! `procstate build` on the source that `node app.ts` runs, with nothing set up for it.

#![cfg(feature = "cli")]

mod support;

use std::process::Command;

use support::{Ran, Run, Scratch, installation, procstate, saved_on_windows};

fn build(project: &Scratch, out: &Scratch, flags: &[&str]) -> Ran {
    procstate()
        .args(["build", "src/app.ts", "-o"])
        .arg(out.join("app"))
        .args(flags)
        .current_dir(project.path())
        .run()
}

/// Builds the project, which must stay as it is, and returns what the binary and Node both print.
fn output_of_both(project: &Scratch, place: &str) -> String {
    let listing = || Command::new("ls").args(["-lR", "--almost-all"]).arg(project.path()).run().stdout;
    let (before, out) = (listing(), Scratch::new());
    build(project, &out, &[]).exits(0).stderr_has(&format!("app: {place}"));
    assert_eq!(listing(), before);
    let compiled = Command::new(out.join("app")).run().exits(0);
    let stock = Command::new(installation().node).arg(project.join("src/app.ts")).run().exits(0);
    assert_eq!(compiled.stdout, stock.stdout);
    compiled.stdout
}

#[test]
fn listeners_need_no_types_and_do_not_load_node() {
    let project = Scratch::new();
    project.write("package.json", saved_on_windows("{\n\"type\": \"module\"\n}\n"));
    project.write("tsconfig.json", saved_on_windows("{ \"compilerOptions\": { \"strict\": false } }\n"));
    let signals = "import { on as unrelated } from './other.ts';\nimport {\n  kill,\n  pid,\n} from 'node:process';\n\
        export function raise(signal: NodeJS.Signals): void { unrelated('é 😀'); kill(pid, signal); }\n";
    project.write("src/signals.ts", saved_on_windows(signals));
    project.write("src/other.ts", "export function on(text: string): void { console.log(text); }");
    let program = "import { readFileSync } from 'node:fs'\nimport { raise } from './signals.ts'\n\
        const alive = setInterval(() => {}, 1000)\n\
        process\n  .once('SIGUSR2', (signal) => { throw new Error(signal) })\n\
        process.on('uncaughtException', (error) => { console.log(error.message); clearInterval(alive) })\n\
        process.on('beforeExit', () => {\n\
          const maps = readFileSync('/proc/self/maps', 'utf8')\n\
          console.log(process.exitCode, maps.includes('libscr_node_bridge'))\n\
        })\nraise('SIGUSR2')\n";
    project.write("src/app.ts", saved_on_windows(program));
    assert_eq!(output_of_both(&project, "compiled"), "é 😀\nSIGUSR2\nundefined false\n");
}

#[test]
fn a_package_needs_no_types_and_its_values_print_as_in_node() {
    let project = Scratch::new();
    project.write("package.json", r#"{"type":"module"}"#);
    project.write("node_modules/plain/package.json", saved_on_windows(r#"{"name":"plain"}"#));
    project.write(
        "node_modules/plain/index.js",
        "exports.table = new Map([[1, new Date(0)]]);\nexports.each = (call) => call(2);\n\
         exports.bye = (code) => console.log('bye', code);",
    );
    let program = "#!/usr/bin/env node\nimport { bye, each, table } from 'plain';\n\
        each((number) => console.log('%d:',\n  number, table));\n\
        process.on('exit', bye).on('exit', bye).off('exit', bye);\n";
    project.write("src/app.ts", program);
    assert_eq!(
        output_of_both(&project, "runs in Node"),
        "2: Map(1) { 1 => 1970-01-01T00:00:00.000Z }\nbye 0\n"
    );
}

#[test]
fn the_island_is_found_through_a_package_json_with_a_byte_order_mark() {
    let (project, out) = (Scratch::new(), Scratch::new());
    project.write("package.json", saved_on_windows("{\n  \"type\": \"module\"\n}\n"));
    project.write(
        "src/app.ts",
        "import { callSync } from '#island';\nconsole.log(callSync('node:os', 'type') as string);",
    );
    build(&project, &out, &[]).exits(0);
    procstate().arg("init").current_dir(project.path()).run().exits(0);
    assert_eq!(output_of_both(&project, "compiled"), "Linux\n");
}

#[test]
fn a_refusal_shows_the_users_own_line() {
    let (project, out) = (Scratch::new(), Scratch::new());
    let line = "process.once('uncaughtException', (error) => console.log('é', error.stack));";
    let source = project
        .write("src/app.ts", saved_on_windows(&format!("import {{\n  pid,\n}} from 'process';\n{line}\n")));
    let column = line.chars().count() - "error.stack));".len();
    let refused = build(&project, &out, &["--compiled"]).exits(2);
    refused
        .stderr_has(&format!(
            "{}:4:{} - error SC2020: 'Error.stack'",
            source.canonicalize().unwrap().display(),
            column + 1
        ))
        .stderr_has(&format!(
            "3 | }} from 'process';\n  4 | {line}\n    | {}^~~~~~~~~~~\n",
            " ".repeat(column)
        ));
}

#[test]
fn what_is_not_exact_runs_in_node_and_is_a_warning_if_compiling_is_insisted_on() {
    let (project, out) = (Scratch::new(), Scratch::new());
    project.write("package.json", r#"{"type":"module"}"#);
    project.write("src/app.ts", "import { order } from './sort.ts';\nconsole.log(order('a', 'B'));");
    project
        .write("src/sort.ts", "\nexport const order = (a: string, b: string): number => a.localeCompare(b);");
    let reason = "src/sort.ts:2 localeCompare is not exact when compiled";
    assert_eq!(output_of_both(&project, &format!("runs in Node: {reason}")), "-1\n");
    build(&project, &out, &["--compiled"])
        .exits(0)
        .stderr_has(&format!("warning: {reason}"))
        .stderr_has("app: compiled");
}

#[test]
fn a_program_on_which_scriptc_crashes_runs_in_node() {
    let project = Scratch::new();
    project.write("src/app.ts", format!("{}console.log('deep');{}", "{".repeat(1500), "}".repeat(1500)));
    assert_eq!(output_of_both(&project, "runs in Node"), "deep\n");
}
