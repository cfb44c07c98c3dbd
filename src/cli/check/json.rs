//! The results as JSON.

use serde_json::{Value, json};

use super::report::{Report, places, tally};
use crate::cases::Verdict;
use crate::cases::runner::Runner;

/// `columns` holds the reports of procstate, or of each runtime in its place.
pub fn document(columns: &[Vec<Report<'_>>], runner: &Runner, repeat: u32) -> Value {
    let runtime = |column: &Vec<Report<'_>>| {
        Some(json!({ "command": column.first()?.runtime?.name, "summary": tally(column) }))
    };
    let (compiled, in_node) = places(columns.iter().flatten());
    json!({
        "format": "procstate-check",
        "version": 1,
        "node": runner.node_version(),
        "repeat": repeat,
        "summary": tally(columns.iter().flatten()),
        "places": { "compiled": compiled, "in-node": in_node },
        "runtimes": columns.iter().filter_map(runtime).collect::<Value>(),
        "cases": columns.iter().flatten().map(case).collect::<Value>(),
    })
}

fn case(report: &Report<'_>) -> Value {
    let mut case = json!({
        "path": report.case.name.to_string_lossy(),
        "verdict": report.verdict(),
        "seconds": report.time.as_secs_f64(),
        "details": report.plain_details(),
        "warnings": report.warnings().collect::<Value>(),
    });
    if let Some(runtime) = report.runtime {
        case["runtime"] = runtime.name.as_str().into();
    }
    let Some(judgement) = report.judged() else { return case };
    if !judgement.failed_at.is_empty() {
        case["failed_sleeps"] =
            judgement.failed_at.iter().map(|(_, sleep)| json!(sleep.as_millis())).collect();
    }
    if let Some(diagnosis) = &report.diagnosis {
        case["cause"] = diagnosis.document();
    }
    if let Some(place) = report.place() {
        case["place"] = json!(place);
    }
    case["runs"] = judgement.runs.into();
    case["matching_runs"] = judgement.matching.into();
    if let Some(reason) = &report.marks.race {
        case["race"] = json!({ "reason": reason, "runs_in_node_order": judgement.in_node_order });
    }
    if let Some(other) = &judgement.differing {
        if let Some(node) = judgement.on_node() {
            case["node"] = node.document();
        }
        let side = if judgement.verdict == Verdict::NodeVaries { "node_again" } else { "procstate" };
        case[side] = other.document();
    }
    case
}
