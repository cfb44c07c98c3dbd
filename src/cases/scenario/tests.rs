//! The reader and the writer.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::Scenario;
use crate::cli::fuzz::scenarios::generate;

fn with_steps(steps: &str) -> String {
    format!("{{\"version\": 1, \"functions\": {{\"f\": {{}}}}, \"steps\": [\n{steps}\n]}}")
}

#[track_caller]
fn refused(text: &str, parts: &[&str]) {
    let message = format!("{:#}", Scenario::parse(text).unwrap_err());
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

fn nested(depth: usize) -> String {
    with_steps(&format!("{}{}", r#"{"immediate": {"do": ["#.repeat(depth), "]}}".repeat(depth)))
}

#[test]
fn a_malformed_step_is_refused_with_its_line() {
    for (step, cause) in [
        (r#"{"lgo": "x"}"#, "`lgo`"),
        (r#"{"log": "x", "exit": 1}"#, "exactly one key"),
        ("{}", "exactly one key"),
        ("7", "exactly one key"),
        (r#"{"timeout": {"do": []}}"#, "missing field `ms`"),
        (r#"{"timeout": {"ms": 1, "dew": true}}"#, "`dew`"),
        (r#"{"wait": -1}"#, "-1"),
        (r#"{"signal": "SIGFOO"}"#, "SIGFOO"),
        (r#"{"count": "SIGRTMIN"}"#, "SIGRTMIN"),
        (r#"{"log": "x"}}"#, "expected `,` or `]`"),
    ] {
        refused(&with_steps(step), &[cause, "line 2"]);
    }
}

#[test]
fn a_step_that_makes_no_sense_is_refused_with_its_path() {
    for (steps, cause) in [
        (r#"{"on": {"event": "exit", "function": "g"}}"#, "has no `g`"),
        (r#"{"clear": "t"}"#, "no step has the name `t`"),
        (
            r#"{"refresh": "i"}, {"immediate": {"name": "i"}}"#,
            "`refresh` does not apply to the immediate `i`",
        ),
        (r#"{"timeout": {"ms": 0}}"#, "`ms` must be"),
        (r#"{"interval": {"ms": 1, "times": 101}}"#, "`times` must be"),
        (r#"{"spawn": {"end": "never", "due": true}}"#, "cannot be due"),
    ] {
        refused(&with_steps(&format!(r#""load", {{"tick": [{steps}]}}"#)), &["steps[1].tick[0]", cause]);
    }
    refused(
        &with_steps(r#"{"immediate": {"name": "x"}}, {"socket": {"name": "x"}}"#),
        &["steps[1]", "already names"],
    );
    refused(r#"{"version": 1, "race": " ", "steps": []}"#, &["race", "reason"]);
}

#[test]
fn forms_that_the_oracle_would_read_differently_are_refused() {
    refused(&with_steps(r#"{"load": null}"#), &["steps[0]"]);
    refused(&with_steps(r#"{"try": [[], []]}"#), &["steps[0].try"]);
    refused(&with_steps(r#"{"timeout": {"ms": 1, "times": null}}"#), &["steps[0].timeout.times"]);
}

#[test]
fn a_newer_version_is_refused_before_its_steps() {
    refused(r#"{"steps": [{"teleport": 1}], "version": 2}"#, &["version 2", "reads version 1"]);
    refused(r#"{"steps": []}"#, &["missing field `version`"]);
}

#[test]
fn the_limits_are_the_stated_ones() {
    Scenario::parse(&nested(32)).unwrap();
    refused(&nested(33), &["at most 32 deep", "steps[0].immediate.do[0]"]);
    refused(&nested(20_000), &["at most 32 deep", "line 2"]);
    refused(&with_steps(&" ".repeat(1 << 20)), &["at most 1048576 bytes"]);
}

fn replace_value(value: &mut Value, remaining: &mut usize, new: &Value) {
    let here = *remaining == 0;
    *remaining = remaining.wrapping_sub(1);
    match value {
        _ if here => *value = new.clone(),
        Value::Array(items) => items.iter_mut().for_each(|item| replace_value(item, remaining, new)),
        Value::Object(fields) => fields.values_mut().for_each(|field| replace_value(field, remaining, new)),
        _ => {}
    }
}

/// Reading never panics, and what it accepts survives being written.
fn read_any(text: &str) {
    if let Ok(scenario) = Scenario::parse(text) {
        assert_eq!(Scenario::parse(&scenario.to_string()).unwrap(), scenario);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_written_scenario_reads_back_equal(seed: u64, about: String) {
        let scenario = Scenario { about: Some(about), ..generate(seed, 0) };
        let text = scenario.to_string();
        prop_assert_eq!(&Scenario::parse(&text).unwrap(), &scenario);
        prop_assert_eq!(Scenario::parse(&format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap(), scenario);
    }

    #[test]
    fn damaged_text_never_panics(seed: u64, at: prop::sample::Index, cut in 0..12usize, patch in r#"[\[\]{}",:0-9a-z\\é-]{0,4}"#) {
        let mut text = generate(seed, 0).to_string();
        let start = at.index(text.len());
        text.replace_range(start..text.len().min(start + cut), &patch);
        read_any(&text);
    }

    #[test]
    fn a_wrong_value_never_panics(seed: u64, mut at in 0..150usize, new in prop::sample::select(vec![
        json!(null), json!(true), json!(-1), json!(0.5), json!(u64::MAX), json!(""), json!("load"), json!([]), json!([[]]), json!({}),
    ])) {
        let mut value = json!(generate(seed, 0));
        replace_value(&mut value, &mut at, &new);
        read_any(&value.to_string());
    }
}
