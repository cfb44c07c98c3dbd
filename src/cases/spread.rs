//! Judges a case with a range of sleeps, at each of its moments.

use anyhow::Result;

use super::definition::{Oracle, Plan};
use super::verdict::{CONFIRMING_RUNS, Expected, Judgement, Verdict};
use crate::cases::runner::{Moment, Outcome, Runner};

pub fn judge(plan: &Plan, runner: &Runner, repeat: u32) -> Result<Judgement> {
    let moments = plan.subject.moments();
    let mut on_node = Vec::new();
    if let Oracle::Node(node) = &plan.oracle {
        for &(moment, sleep) in &moments {
            let outcome = runner.run(&node.at(moment))?;
            if !outcome.is_complete() {
                let (verdict, failed_at) = (Verdict::of_failed(&outcome), vec![(moment, sleep)]);
                return Ok(Judgement { verdict, failed_at, ..Judgement::new(plan, Expected::Node(outcome)) });
            }
            on_node.push(outcome);
        }
    }
    let expected_at = |on_node: &[Outcome], index: usize| match &plan.oracle {
        Oracle::Node(_) => Expected::Node(on_node[index].clone()),
        Oracle::Stated(stated) => Expected::Stated(stated.clone()),
    };
    let mut result = Judgement::new(plan, expected_at(&on_node, 0));
    let mut doubt = None;
    for _ in 0..repeat {
        for (index, &(moment, sleep)) in moments.iter().enumerate() {
            let outcome = runner.run(&plan.subject.at(moment))?;
            result.runs += 1;
            if matches(&outcome, moment, plan, &mut on_node, runner)? {
                result.matching += 1;
                doubt = doubt.or_else(|| expected_at(&on_node, index).doubt(&outcome, &plan.marks));
                continue;
            }
            if result.differing.is_none() {
                (result.verdict, result.expected) =
                    (Verdict::of_failed(&outcome), expected_at(&on_node, index));
                result.differing = Some(outcome);
            }
            if !result.failed_at.contains(&(moment, sleep)) {
                result.failed_at.push((moment, sleep));
            }
        }
        if result.verdict == Verdict::TimedOut {
            return Ok(result);
        }
    }
    match (result.verdict, plan.marks.known_divergence.is_some()) {
        (Verdict::Match, false) => result.warnings.extend(doubt),
        (Verdict::Match, true) => result.verdict = Verdict::NoLongerDiverges,
        (_, true) => result.verdict = Verdict::KnownDivergence,
        (_, false) => {}
    }
    Ok(result)
}

/// The two sides do not start equally fast, so what Node gives at any moment is right at each.
fn matches(
    outcome: &Outcome,
    moment: Moment,
    plan: &Plan,
    on_node: &mut Vec<Outcome>,
    runner: &Runner,
) -> Result<bool> {
    let node = match &plan.oracle {
        Oracle::Stated(stated) => return Ok(stated.is_met_by(outcome)),
        Oracle::Node(node) => node.at(moment),
    };
    let is_known = |on_node: &[Outcome]| on_node.iter().any(|known| plan.marks.agree(outcome, known));
    for _ in 1..CONFIRMING_RUNS {
        if outcome.is_complete() && !is_known(on_node) {
            on_node.push(runner.run(&node)?);
        }
    }
    Ok(outcome.is_complete() && is_known(on_node))
}
