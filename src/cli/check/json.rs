//! The results as JSON.

use serde_json::{Value, json};

use super::report::{Report, tally};
use crate::case::Verdict;
use crate::runner::Runner;

pub fn document(reports: &[Report<'_>], runner: &Runner, repeat: u32) -> Value {
    json!({
        "format": "procstate-check",
        "version": 1,
        "node": runner.node.version,
        "repeat": repeat,
        "summary": tally(reports),
        "cases": reports.iter().map(case).collect::<Value>(),
    })
}

fn case(report: &Report<'_>) -> Value {
    let mut case = json!({
        "path": report.case.name.to_string_lossy(),
        "verdict": report.verdict(),
        "seconds": report.time.as_secs_f64(),
        "details": report.plain_details(),
    });
    let Ok(judgement) = &report.judgement else { return case };
    case["runs"] = judgement.runs.into();
    case["matching_runs"] = judgement.matching.into();
    if let Some(reason) = &report.marks.race {
        case["race"] = json!({ "reason": reason, "runs_in_node_order": judgement.in_node_order });
    }
    if let Some(other) = &judgement.differing {
        let side = if judgement.verdict == Verdict::NodeVaries { "node_again" } else { "procstate" };
        case["node"] = judgement.expected.document();
        case[side] = other.document();
    }
    case
}
