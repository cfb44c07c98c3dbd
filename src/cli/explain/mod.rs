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
use crate::cases::runner::{End, Invocation, Outcome, Runner, TimeLimit};
use crate::cases::{self, Case, Definition, Kind, Marks, Oracle, Plan, Program, Verdict};
use crate::compile::Placement;
use crate::support::status::Status;
use crate::support::terminal;

const AFTER_HELP: &str = "\
Exits 0 when both agree, 1 when they part, and 2 on a usage or set-up error or when Node itself varies.

Examples:
  procstate explain shutdown.cjs
  procstate explain ctrl-c.case.toml
  procstate explain --stock shutdown.ts
  procstate explain mismatch.scenario.json --json";

/// Show the first point where a program parts from stock Node, and why
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// A .js, .cjs, .mjs, .ts, .scenario.json or .case.toml file; it runs several times
    case: PathBuf,
    /// Compare a stock scriptc binary with Node, in place of procstate
    #[arg(long, conflicts_with_all = ["in_node", "compiled"])]
    stock: bool,
    #[command(flatten)]
    placement: Placement,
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
    let mut definition = case.read()?;
    definition.overruling_placement = (args.placement != Placement::default()).then_some(args.placement);
    let Some(program) = definition.program() else {
        bail!("{} runs a `command`, which Node cannot run for comparison; use `check`", case.name.display());
    };
    let flag = args.placement.flags().next().or(args.stock.then_some("--stock"));
    if let Some(flag) = flag.filter(|_| program.kind != Kind::TypeScript) {
        bail!("{flag} needs a .ts file to build, and {} is not one", case.name.display());
    }
    let runner = Runner::new(args.limit)?;
    let explanation = explain(&case, &definition, program, args.stock, &runner)
        .with_context(|| format!("cannot explain {}", case.name.display()))?;
    explanation.warnings.iter().for_each(terminal::warning);
    if args.json {
        terminal::print_json(&explanation.json())?;
    } else {
        explanation.print();
    }
    Ok(if explanation.cause.is_some() { Status::Diverged } else { Status::Success })
}

fn explain(
    case: &Case,
    definition: &Definition,
    program: &Program,
    stock: bool,
    runner: &Runner,
) -> Result<Explanation> {
    let scratch = runner.scratch()?;
    let mut marks = program.marks()?;
    marks.known_divergence.take_if(|_| stock);
    let (plain, subject) = prepare(definition, program, stock, runner, scratch.path())?;
    let on_node = definition.on_node(runner, scratch.path())?;
    let stated = definition.expect.as_ref();
    let outcomes =
        run_unobserved(Both { subject: &plain, node: &on_node }, &marks, stated.is_some(), runner)?;
    let is_as_stated = |outcome: &Outcome| stated.is_some_and(|stated| stated.is_met_by(outcome));
    let same = |one: &Outcome, other: &Outcome| {
        marks.agree(one, other) || (is_as_stated(one) && is_as_stated(other))
    };
    let mut runs = Both {
        subject: subject.run(runner, |outcome| same(outcome, &outcomes.subject))?,
        node: Observed::node(&on_node, scratch.path())?
            .run(runner, |outcome| same(outcome, &outcomes.node))?,
    };
    if stock {
        runs.node.forget_list("unhandledRejection");
    }

    let subject_name = if stock { "stock scriptc" } else { "procstate" };
    let warnings = [(subject_name, &runs.subject), ("Node", &runs.node)]
        .into_iter()
        .filter_map(|(name, run)| caveat(name, run))
        .chain(marks.known_divergence.iter().map(|reason| format!("this is a known divergence: {reason}")))
        .chain(stated.filter(|_| !is_as_stated(&outcomes.node)).map(|_| {
            "Node itself does not give the stated result; `check` shows how a run falls short of it"
                .to_owned()
        }))
        .collect();
    let locate = sites::locator(program, &on_node);
    let file = locate(&program.path.canonicalize()?.to_string_lossy()).unwrap_or_default();
    let mut timelines = timelines(runs.as_ref(), locate);
    if program.kind == Kind::Scenario {
        sites::locate_in_scenario(&program.path, [&mut timelines.subject, &mut timelines.node])?;
    }
    let agree = same(&outcomes.subject, &outcomes.node)
        && (marks.race.is_some() || !parting::calls_differ(timelines.as_ref(), stock));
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

/// The subject as it is, and as it is observed.
fn prepare(
    definition: &Definition,
    program: &Program,
    stock: bool,
    runner: &Runner,
    scratch: &Path,
) -> Result<(Invocation, Observed)> {
    if stock {
        definition.install_packages(runner)?;
        let observer = crate::observe::STOCK_SCRIPTC;
        let (plain, observed) = crate::compile::observed::binaries(&program.path, observer, scratch)?;
        let driving = |binary| definition.driving(Invocation::new(binary));
        return Ok((driving(plain), Observed::stock(driving(observed))));
    }
    definition.set_up(runner)?;
    let plain = definition.subject(runner, scratch)?;
    let observed = Observed::procstate(&plain, scratch);
    Ok((plain, observed))
}

/// With a stated result, Node may vary in what is not stated, so one run of each side has to do.
fn run_unobserved(
    sides: Both<&Invocation>,
    marks: &Marks,
    is_stated: bool,
    runner: &Runner,
) -> Result<Both<Outcome>> {
    let plain = |lines: Vec<String>| anstream::adapter::strip_str(&lines.join("\n")).to_string();
    let outcomes = if is_stated {
        Both { node: runner.run(sides.node)?, subject: runner.run(sides.subject)? }
    } else {
        let oracle = Oracle::Node(sides.node.clone());
        let plan = Plan { subject: sides.subject.clone(), oracle, marks: marks.clone(), _scratch: None };
        let judgement = cases::judge(&plan, runner, 1)?;
        let node = judgement.on_node().context("Node did not run")?.clone();
        let other = judgement.differing.unwrap_or_else(|| node.clone());
        if judgement.verdict == Verdict::NodeVaries {
            let difference = cases::describe_difference(("one run", &node), ("another", &other));
            bail!("Node itself varies on it:\n{}", plain(difference));
        }
        Both { subject: other, node }
    };
    ensure!(outcomes.node.stuck.is_none(), "{}", plain(cases::describe_unfinished("Node", &outcomes.node)));
    ensure!(
        outcomes.node.end != End::TimedOut,
        "on Node it does not end within {:?}; make it end by itself, or raise --timeout",
        runner.time_limit
    );
    Ok(outcomes)
}

fn timelines(runs: Both<&Observation>, locate: impl Fn(&str) -> Option<String>) -> Both<Timeline> {
    let place_lines = runs.subject.accounts_for_output() && runs.node.accounts_for_output();
    let Both { mut subject, mut node } = runs.map(|run| Timeline::new(run, place_lines, &locate));
    subject.learn_from(&node);
    node.learn_from(&subject);
    Both { subject, node }
}
