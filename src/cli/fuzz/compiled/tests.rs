//! The generator and the shrinker, with no compiler.

use std::collections::BTreeSet;

use super::generate::generate;
use super::program::Program;
use super::shrink::shrink;
use super::statements::{Effect, FORMS, Side};
use super::waits::WAITS;

#[test]
fn generated_programs_use_every_wait_and_statement() {
    let mut used = BTreeSet::new();
    for program in (0..1000).map(|case| generate(u64::MAX, case)) {
        used.extend(program.stages[1..].iter().map(|stage| (stage.wait.kind, stage.wait.code)));
        used.extend(
            program.statements().iter().map(|(statement, _)| (statement.form.kind, statement.form.code)),
        );
    }
    let waits = WAITS.iter().map(|wait| (wait.kind, wait.code));
    assert_eq!(used, waits.chain(FORMS.iter().map(|form| (form.kind, form.code))).collect());
}

#[test]
fn a_statement_can_stand_in_the_template_string_of_an_island_call() {
    for form in FORMS.iter().filter(|form| form.suits(Side::Island)) {
        assert!(form.effect != Effect::Crosses && !form.code.contains(['`', '\\', '$']), "{}", form.code);
    }
}

#[test]
fn shrinking_keeps_only_what_the_failure_needs_in_few_builds() {
    let fails = |program: &Program| ["signal", "tick"].iter().all(|kind| program.kinds().contains(kind));
    for program in (0..).map(|case| generate(1, case)).filter(fails).take(20) {
        let mut builds = 0;
        let prepare = |candidates: &[Program]| {
            builds += 1;
            let verdicts: Vec<_> = candidates.iter().map(fails).collect();
            Ok(move |index: usize| Ok(verdicts[index]))
        };
        let small = shrink(program, prepare).unwrap();
        // No statement moves to another stage, so a stage that holds a needed one stays too.
        let mut kinds = small.kinds();
        for stage in small.stages[1..].iter().filter(|stage| !stage.body.is_empty()) {
            let place =
                kinds.iter().position(|&kind| kind == stage.wait.kind && !["signal", "tick"].contains(&kind));
            place.map(|place| kinds.remove(place));
        }
        kinds.sort_unstable();
        assert_eq!((kinds, small.terminal), (vec!["signal", "tick"], false));
        assert!(builds <= 12, "{builds} builds");
    }
}
