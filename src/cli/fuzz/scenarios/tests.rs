//! The generator and the shrinker.

use std::collections::BTreeSet;

use strum::VariantNames;

use super::generate::generate;
use super::shrink::shrink;
use crate::cases::scenario::Scenario;
use crate::cases::scenario::format::Step;

#[test]
fn a_seed_names_the_same_scenarios_on_every_machine() {
    let text: String =
        (0..300).map(|case| serde_json::to_string(&generate(case % 3, case)).unwrap()).collect();
    let digest = text.bytes().fold(0u64, |sum, byte| sum.wrapping_mul(131).wrapping_add(byte.into()));
    assert_eq!((text.len(), digest), (423_519, 14_218_963_155_817_351_442));
}

#[test]
fn generated_scenarios_are_valid_and_use_every_kind_of_step() {
    let mut kinds = BTreeSet::new();
    for case in 0..2000 {
        let mut scenario = generate(u64::MAX, case);
        scenario.validate().unwrap_or_else(|error| panic!("{error:#}\n{scenario}"));
        kinds.extend(scenario.kinds());
    }
    assert_eq!(kinds, Step::VARIANTS.iter().copied().collect());
}

#[test]
fn shrinking_keeps_only_what_the_failure_needs() {
    let fails = |scenario: &Scenario| ["refresh", "once"].iter().all(|kind| scenario.kinds().contains(kind));
    for scenario in (0..).map(|case| generate(1, case)).filter(fails).take(5) {
        let mut kinds = shrink(scenario, |candidate| Ok(fails(candidate))).unwrap().kinds();
        kinds.sort_unstable();
        assert_eq!(kinds, ["once", "refresh", "timeout"]);
    }
}
