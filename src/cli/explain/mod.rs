//! `procstate explain`: the first point where a program parts from stock Node, and why.

mod cause;
mod observe;
mod parting;
mod report;
mod sites;
mod timeline;
mod words;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use self::cause::Cause;
use self::observe::{MAX_EVENTS, Observation, Observed};
use self::parting::{Both, Parting};
use self::timeline::Timeline;
use crate::case::{self, Case, Kind, Plan, Verdict};
use crate::runner::{End, Outcome, Runner, TimeLimit};
use crate::{Status, terminal};

const AFTER_HELP: &str = "\
Exits 0 when both agree, 1 when they part, and 2 on a usage or set-up error or when Node itself varies.

Examples:
  procstate explain shutdown.cjs
  procstate explain --stock shutdown.ts
  procstate explain mismatch.scenario.json --json";

/// Show the first point where a program parts from stock Node, and why
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// A .js, .cjs, .mjs, .ts or .scenario.json file; it runs several times
    case: PathBuf,
    /// Compare a stock scriptc binary with Node, in place of procstate
    #[arg(long)]
    stock: bool,
    #[command(flatten)]
    limit: TimeLimit,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

struct Explanation {
    case: PathBuf,
    stock: bool,
    subject_name: &'static str,
    /// Of the unobserved runs, which alone decide the verdict on output and status.
    outcomes: Both<Outcome>,
    timelines: Both<Timeline>,
    parting: Option<Parting>,
    /// `None` when both agree.
    cause: Option<Cause>,
    warnings: Vec<String>,
}

pub fn main(args: Args) -> Result<Status> {
    let case = Case::at(&args.case)?;
    ensure!(
        !args.stock || case.kind == Kind::TypeScript,
        "--stock needs a .ts file for scriptc to compile, and {} is not one",
        case.name.display()
    );
    let runner = Runner::new(args.limit)?;
    let explanation = explain(&case, args.stock, &runner)
        .with_context(|| format!("cannot explain {}", case.name.display()))?;
    explanation.warnings.iter().for_each(terminal::warning);
    if args.json {
        terminal::print_json(&explanation.json())?;
    } else {
        explanation.print();
    }
    Ok(if explanation.cause.is_some() { Status::Diverged } else { Status::Success })
}

fn explain(case: &Case, stock: bool, runner: &Runner) -> Result<Explanation> {
    let scratch = runner.scratch()?;
    let (plan, subject) = prepare(case, stock, runner, scratch.path())?;
    let outcomes = run_unobserved(&plan, runner)?;
    let same = if plan.marks.race.is_some() { Outcome::same_in_any_order } else { Outcome::same_as };
    let mut runs = Both {
        subject: subject.run(runner, |outcome| same(outcome, &outcomes.subject))?,
        node: Observed::node(&plan.oracle, scratch.path())?
            .run(runner, |outcome| same(outcome, &outcomes.node))?,
    };
    if stock {
        runs.node.forget_list("unhandledRejection");
    }

    let subject_name = if stock { "stock scriptc" } else { "procstate" };
    let warnings = [(subject_name, &runs.subject), ("Node", &runs.node)]
        .into_iter()
        .filter_map(|(name, run)| caveat(name, run))
        .chain(
            plan.marks.known_divergence.iter().map(|reason| format!("this is a known divergence: {reason}")),
        )
        .collect();
    let locate = sites::locator(case, &plan);
    let file = locate(&case.path.canonicalize()?.to_string_lossy()).unwrap_or_default();
    let mut timelines = timelines(runs.as_ref(), locate);
    if case.kind == Kind::Scenario {
        sites::locate_in_scenario(&case.path, [&mut timelines.subject, &mut timelines.node])?;
    }
    let agree = same(&outcomes.subject, &outcomes.node)
        && (plan.marks.race.is_some() || !parting::calls_differ(timelines.as_ref(), stock));
    let parting = parting::find(timelines.as_ref()).filter(|_| !agree);
    let reaches_parting = |run: &Observation, timeline: &Timeline, at: Option<usize>| {
        !run.cut_short || at.is_some_and(|at| at + 1 < timeline.steps.len())
    };
    ensure!(
        reaches_parting(&runs.subject, &timelines.subject, parting.map(|parting| parting.symptom.subject))
            && reaches_parting(&runs.node, &timelines.node, parting.map(|parting| parting.symptom.node)),
        "the runs do not part within the {MAX_EVENTS} events that explain compares; make the case smaller"
    );
    let cause = (!agree).then(|| match parting {
        Some(parting) => cause::derive(subject_name, timelines.as_ref(), parting).naming_once(&file),
        None => Cause {
            kind: cause::UNKNOWN,
            sentence: "The cause cannot be derived from the events: the observed runs did not part."
                .to_owned(),
        },
    });
    Ok(Explanation {
        case: case.name.clone(),
        stock,
        subject_name,
        outcomes,
        timelines,
        parting,
        cause,
        warnings,
    })
}

fn caveat(name: &str, run: &Observation) -> Option<String> {
    if run.cut_short {
        return Some(format!("on {name} only the first {MAX_EVENTS} events are compared"));
    }
    (!run.faithful).then(|| {
        format!("on {name} the observed run printed or ended otherwise than the plain one, so its timeline may mislead")
    })
}

fn prepare(case: &Case, stock: bool, runner: &Runner, scratch: &Path) -> Result<(Plan, Observed)> {
    if stock {
        let observer = include_str!("observers/stock_scriptc.c");
        let (plan, binary) = crate::build::observed::plan(&case.path, observer, runner, scratch)?;
        return Ok((plan, Observed::stock(binary)));
    }
    case.kind.set_up()?;
    let plan = case.plan(runner)?;
    let observed = Observed::procstate(&plan.procstate, scratch);
    Ok((plan, observed))
}

fn run_unobserved(plan: &Plan, runner: &Runner) -> Result<Both<Outcome>> {
    let case::Judgement { verdict, expected, differing, .. } = case::judge(plan, runner, 1)?;
    ensure!(
        expected.end != End::TimedOut,
        "on Node it does not end within {:?}; make it end by itself, or raise --timeout",
        runner.time_limit
    );
    let other = differing.unwrap_or_else(|| expected.clone());
    if verdict == Verdict::NodeVaries {
        let difference = case::describe_difference(("one run", &expected), ("another", &other)).join("\n");
        bail!("Node itself varies on it:\n{}", anstream::adapter::strip_str(&difference));
    }
    Ok(Both { subject: other, node: expected })
}

fn timelines(runs: Both<&Observation>, locate: impl Fn(&str) -> Option<String>) -> Both<Timeline> {
    let place_lines = runs.subject.accounts_for_output() && runs.node.accounts_for_output();
    let Both { mut subject, mut node } = runs.map(|run| Timeline::new(run, place_lines, &locate));
    subject.learn_from(&node);
    node.learn_from(&subject);
    Both { subject, node }
}
