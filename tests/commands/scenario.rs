//! Scenario files, through `run` and `check`.

use std::fs;

use crate::support::{Run, Scratch, corpus, procstate, repo, saved_on_windows};

#[test]
fn a_stored_version_1_file_runs_as_it_did() {
    let ran = procstate().arg("run").arg(repo("tests/fixtures/version-1.scenario.json")).run().exits(3);
    assert_eq!(ran.stdout, include_str!("../fixtures/version-1.scenario.stdout"));
}

#[test]
fn both_sides_read_a_file_saved_on_windows() {
    let scratch = Scratch::new();
    let text = saved_on_windows(include_str!("../fixtures/version-1.scenario.json"));
    let file = scratch.write("-é 'x'.scenario.json", text);
    assert_eq!(
        procstate().args(["check", "--json"]).arg(file).run().exits(0).json()["cases"][0]["verdict"],
        "match"
    );
}

#[test]
fn a_malformed_file_is_refused_with_its_place() {
    let scratch = Scratch::new();
    let file = scratch
        .write("bad.scenario.json", "{\"version\": 1, \"steps\": [\n{\"log\": \"a\"},\n{\"lgo\": \"b\"}]}");
    let ran =
        procstate().arg("run").arg(&file).run().exits(2).stderr_has("bad.scenario.json").stderr_has("line 3");
    assert_eq!(ran.stdout, "");
    procstate().arg("check").arg(&file).run().exits(2).stdout_has("`lgo`").stdout_has("line 3");
}

#[test]
fn check_learns_of_a_race_and_its_reason() {
    let file = corpus("scenarios/race-timer-and-child.scenario.json");
    let report = procstate().args(["check", "--json"]).arg(file).run().exits(0).json();
    assert!(report["cases"][0]["race"]["reason"].as_str().unwrap().contains("1 ms timer"), "{report}");
}

#[test]
fn a_function_that_calls_itself_across_the_sides_ends() {
    let scratch = Scratch::new();
    let text = r#"{"version": 1, "functions": {"f": {"do": [{"island": [{"emit": "SIGHUP"}]}]}},
        "steps": [{"on": {"event": "SIGHUP", "function": "f"}}, {"emit": "SIGHUP"}]}"#;
    let ran = procstate().arg("run").arg(scratch.write("deep.scenario.json", text)).run().exits(0);
    assert_eq!(ran.stdout.matches("native f(SIGHUP)").count(), 101);
}

/// V8 may add a checkpoint of its own to any run, in Node too, so this case cannot be in the corpus.
#[test]
fn a_late_switch_adds_no_checkpoint_to_the_next_poll() {
    let file = repo("tests/fixtures/checkpoints-after-a-late-switch.scenario.json");
    let verdict =
        || procstate().args(["check", "--json"]).arg(&file).run().json()["cases"][0]["verdict"].take();
    assert!((0..10).any(|_| verdict() == "match"));
}

#[test]
fn the_ending_of_its_name_may_be_in_capitals() {
    let scratch = Scratch::new();
    let file = scratch.write("a.scenario.JSON", r#"{"version": 1, "steps": [{"log": "ran"}]}"#);
    assert_eq!(procstate().arg("run").arg(file).run().exits(0).stdout, "ran\n");
    procstate().arg("check").arg(scratch.path()).run().exits(0).stdout_has("1 match");
}

#[test]
fn the_manual_shows_what_its_example_prints() {
    let manual = fs::read_to_string(repo("docs/scenarios.md")).unwrap();
    let block = |opening| manual.split_once(opening).unwrap().1.split_once("```").unwrap().0;
    let scratch = Scratch::new();
    let file = scratch.write("signal.scenario.json", block("```json\n"));
    let ran = procstate().arg("run").arg(file).run().exits(0);
    assert_eq!(ran.stdout, block("$ procstate run signal.scenario.json\n"));
}

#[test]
fn at_most_a_tenth_of_the_corpus_is_marked_as_a_race() {
    let is_race =
        |text: Vec<u8>| serde_json::from_slice::<serde_json::Value>(&text).unwrap().get("race").is_some();
    let files = fs::read_dir(corpus("scenarios")).unwrap();
    let marks: Vec<_> = files.map(|file| is_race(fs::read(file.unwrap().path()).unwrap())).collect();
    assert!(marks.iter().filter(|&&race| race).count() * 10 <= marks.len());
}

/// It is not in the corpus, as Node 26.10 runs that tick later than Node 24 does.
#[test]
fn a_tick_that_a_throw_left_comes_before_the_immediates_as_node_loads() {
    let case = repo("tests/fixtures/tick-left-by-a-throw-adds-an-immediate-as-node-loads.scenario.json");
    procstate().arg("check").arg(case).run().exits(0).stdout_has("1 match");
}
