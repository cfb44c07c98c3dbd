//! `procstate explain` on TypeScript, with the real scriptc.

#![cfg(feature = "cli")]

mod support;

use serde_json::json;
use support::{Ran, Run, Scratch, corpus, procstate, repo};

fn explain(name: &str, flags: &[&str]) -> Ran {
    procstate().current_dir(corpus("scriptc")).args(["explain", &format!("{name}.ts")]).args(flags).run()
}

#[test]
fn the_once_registration_that_went_wrong_is_named() {
    let name = "signal-on-on-once-same-callback";
    explain(name, &["--stock"]).exits(1).stdout_has(&format!(
        "Cause: At this SIGTERM, the once registration #3 (first, {name}.ts:6:9) should have expired, but stock \
         scriptc kept it and removed the on registration #1 (first, line 4) of the same function."
    ));
    explain(name, &[]).exits(0).stdout_has(&format!("add SIGTERM #3 once(first), place 3  at {name}.ts:6:9"));
}

#[test]
fn each_way_in_which_stock_differs_gets_its_cause_and_a_line() {
    let ways = [
        ("child-batch-is-reported-in-spawn-order", "child-order", 4),
        ("child-spawn-failure-without-listener", "no-exit-event", 3),
        ("exit-fractional-code-is-rejected", "exit-code-not-refused", 4),
        ("exit-listener-edits-list-during-emit", "listener-skipped", 10),
        ("exit-listener-queues-jobs", "jobs-after-exit", 6),
        ("exit-listener-sets-code-after-explicit-exit", "exit-code-lost", 2),
        ("exit-listener-sets-code-after-uncaught", "exit-code-lost", 2),
        ("exit-listener-throws", "throw-in-exit-listener", 2),
        ("module-throw-lets-waiting-promise-jobs-run", "throw-reported-early", 6),
        ("signal-arrival-order-across-signals", "signals-out-of-order", 5),
        ("signal-does-not-keep-process-alive", "extra-delivery", 4),
        ("signal-listener-removes-pending-once", "crash-after-edit-during-emit", 8),
        ("signal-off-removes-latest-duplicate", "wrong-registration-removed", 6),
        ("signal-sigpipe-is-ignored", "signal-killed", 2),
        ("signal-three-deliveries-in-one-turn", "delivery-lost", 4),
        ("uncaught-in-microtask-stops-queue", "throw-passed-over", 3),
    ];
    support::on_every_processor(ways, |(name, kind, line)| {
        // A copy under another name and without its comment, so that only the events can tell.
        let scratch = Scratch::new();
        let source = std::fs::read_to_string(corpus(&format!("scriptc/{name}.ts"))).unwrap();
        let (_, body) = source.split_at(
            source.lines().take_while(|text| text.starts_with("//")).map(|text| text.len() + 1).sum(),
        );
        scratch.write("app.ts", format!("\n{body}"));
        scratch.write("package.json", r#"{ "type": "module" }"#);
        let ran =
            procstate().current_dir(scratch.path()).args(["explain", "--stock", "--json", "app.ts"]).run();
        let report = ran.exits(1).json();
        let cause = &report["cause"];
        assert_eq!((&cause["kind"], &report["warnings"]), (&json!(kind), &json!([])), "{name}: {cause}");
        assert!(cause["sentence"].as_str().unwrap().contains(&format!("app.ts:{line}:")), "{name}: {cause}");
    });
}

#[test]
fn the_manual_shows_what_explain_prints() {
    let manual = std::fs::read_to_string(repo("docs/debugging.md")).unwrap();
    let block = |opening| manual.split_once(opening).unwrap().1.split_once("```").unwrap().0;
    let scratch = Scratch::new();
    scratch.write("stop.ts", block("```ts\n"));
    let run = |words: &[&str]| procstate().current_dir(scratch.path()).args(words).run();
    let stock = run(&["explain", "--stock", "stop.ts"]).exits(1);
    let mut rest = stock.stdout.as_str();
    for shown in block("$ procstate explain --stock stop.ts\n").split("...\n") {
        rest = rest.split_once(shown).unwrap_or_else(|| panic!("{shown}\nis not in\n{}", stock.stdout)).1;
    }
    assert_eq!(rest, "");
    run(&["explain", "stop.ts"]).exits(0).stdout_has("add SIGTERM #3 once(report), place 3  at stop.ts:4:9");
}

#[test]
fn stock_can_agree() {
    explain("child-exit-codes-and-signals", &["--stock"])
        .exits(0)
        .stdout_has("reap child 2: killed by SIGTERM");
}

#[test]
fn rejections_that_stock_handles_as_node_does_are_not_blamed() {
    let program = "async function fail(): Promise<void> { throw new Error('no'); }
process.on('exit', (code: number) => console.log('exit', code));
process.once('unhandledRejection', () => { console.log('heard'); setImmediate(() => { fail(); }); });
fail();";
    let scratch = Scratch::new();
    let ran = procstate().args(["explain", "--stock"]).arg(scratch.write("app.ts", program)).run();
    ran.exits(0).stdout_has("print \"heard\"");

    let late = program.replace("console.log('exit', code)", "{ process.exitCode = code + 4; }");
    let ran = procstate().args(["explain", "--stock", "--json"]).arg(scratch.write("app.ts", late)).run();
    assert_eq!(ran.exits(1).json()["cause"]["kind"], "exit-code-lost");
}

#[test]
fn a_run_that_never_ends_is_explained_from_its_start() {
    explain("module-throw-before-its-await", &["--stock"])
        .exits(1)
        .stderr_has("only the first 500000 events")
        .stdout_has("but stock scriptc went on until it");
}

#[test]
fn an_island_is_explained_on_procstate_and_refused_on_stock() {
    let mut command = procstate();
    command.current_dir(corpus("two-sided")).args(["explain", "signal-order-across-sides.ts"]);
    command.run().exits(0).stdout_has("place 1  at signal-order-across-sides.island.cjs:7:");
    command.arg("--stock").run().exits(2).stderr_has("#island");
}

#[test]
fn a_binary_that_links_none_of_procstate_is_explained_by_its_output() {
    let scratch = Scratch::new();
    let ran = procstate().arg("explain").arg(scratch.write("app.ts", "console.log('plain');\n")).run();
    ran.exits(0).stdout_has("print \"plain\"\n  exited with 0");
}
