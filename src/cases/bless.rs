//! Writes a run's result into its case file.

use anyhow::Result;

use super::definition::{Definition, Oracle, Plan};
use super::discover::Case;
use super::expect::Expectation;
use super::file;
use super::judge::judge;
use super::runtime::OtherRuntime;
use super::uncaught;
use super::verdict::{Expected, Judgement, Verdict};
use crate::cases::runner::Runner;

/// Runs a case file once. The fields that it states are brought up to date, and if it states none it gets
/// them all. A run that does not finish its steps and end changes nothing.
pub fn bless(
    case: &Case,
    definition: &Definition,
    runner: &Runner,
    runtime: Option<&OtherRuntime>,
) -> Result<Judgement> {
    let stated = definition.expect.clone().unwrap_or_default();
    let needs_no_node = definition.program().is_none().then(|| stated.clone());
    let definition = Definition { expect: definition.expect.clone().or(needs_no_node), ..definition.clone() };
    let plan = definition.plan(runner, runtime)?;
    let outcome = runner.run(&plan.subject)?;
    let mut judgement = Judgement { runs: 1, ..Judgement::new(&plan, Expected::Stated(stated.clone())) };
    if !outcome.is_complete() {
        return Ok(Judgement {
            verdict: Verdict::of_failed(&outcome),
            differing: Some(outcome),
            ..judgement
        });
    }
    judgement.matching = 1;
    let blessed = if stated.states_nothing() { Expectation::of(&outcome) } else { stated.updated(&outcome) };
    if !plan.subject.moments().is_empty() {
        // One result has to hold for each sleep of the range.
        let (subject, oracle) = (plan.subject.clone(), Oracle::Stated(blessed.clone()));
        let spread = judge(&Plan { subject, oracle, marks: plan.marks.clone(), _scratch: None }, runner, 1)?;
        if spread.verdict != Verdict::Match {
            return Ok(spread);
        }
    }
    if blessed == stated {
        return Ok(judgement);
    }
    if let Some(error) = uncaught::error_of(&outcome) {
        judgement.warnings.push(format!("what is now stated is death by an uncaught error: {error}"));
    }
    if matches!(plan.oracle, Oracle::Node(_)) && judge(&plan, runner, 1)?.verdict == Verdict::Diverged {
        judgement.warnings.push("Node judged this case until now, and gives another result".to_owned());
    }
    file::write_expectation(&case.path, &blessed)?;
    Ok(Judgement { verdict: Verdict::Blessed, differing: Some(outcome), ..judgement })
}
