//! `procstate doctor`: what is in use, and what is missing. It installs nothing.

use std::fs;
use std::path::{Path, PathBuf};

use procstate::internal::{Installation, PINNED_NODE, SetupError, Tool, cache_dir, cxx_compiler, python};
use rustix::process::{PidfdFlags, getpid, pidfd_open};
use serde::Serialize;

use crate::cases::runner::{End, Runner, TimeLimit};
use crate::compile;
use crate::support::status::Status;
use crate::support::terminal;
use crate::support::terminal::{BAD, BOLD, DIM, GOOD, WARN, safe_lines};

/// Say which Node, bridge, compiler and kernel features are in use, and what is missing
#[derive(clap::Args)]
#[command(after_help = "\
Exits 2 if a problem would stop `procstate run`, and 0 otherwise.

Examples:
  procstate doctor
  PROCSTATE_NODE=/opt/node22 procstate doctor --json")]
pub struct Args {
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Ok,
    /// First use will see to it.
    Pending,
    /// Absent, but `run` can do without it.
    Warning,
    Problem,
}

#[derive(Serialize)]
struct Finding {
    name: &'static str,
    state: State,
    detail: String,
}

/// The state and detail of a finding.
type Found = (State, String);

pub fn main(args: Args) -> anyhow::Result<Status> {
    let findings = examine();
    if args.json {
        let document =
            serde_json::json!({ "format": "procstate-doctor", "version": 1, "findings": findings });
        terminal::print_json(&document)?;
    } else {
        findings.iter().for_each(print);
    }
    let healthy = findings.iter().all(|finding| finding.state != State::Problem);
    Ok(if healthy { Status::Success } else { Status::Failed })
}

fn print(finding: &Finding) {
    let (style, state) = match finding.state {
        State::Ok => (GOOD, "ok"),
        State::Pending => (DIM, "pending"),
        State::Warning => (WARN, "warning"),
        State::Problem => (BAD, "problem"),
    };
    let detail = safe_lines(&finding.detail).replace('\n', &format!("\n{:21}", ""));
    anstream::println!("{style}{state:<8}{style:#} {BOLD}{:<11}{BOLD:#} {detail}", finding.name);
}

fn examine() -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut add = |name, (state, detail): Found| findings.push(Finding { name, state, detail });
    add("procstate", (State::Ok, env!("CARGO_PKG_VERSION").to_owned()));
    let (mut will_install, mut will_build) = (false, true);
    match cache_dir() {
        Err(error) => add("cache", problem(&error)),
        Ok(cache) => {
            let node = Installation::find_installed();
            let bridge =
                node.as_ref().ok().and_then(Option::as_ref).map_or(Ok(None), Installation::built_bridge);
            will_install = matches!(node, Ok(None));
            will_build = !matches!(bridge, Ok(Some(_)));
            let snapshot = match (&node, &bridge) {
                (Ok(Some(node)), Ok(Some(bridge))) => Some(node.snapshot_of(bridge)),
                _ => None,
            };
            add("cache", describe_cache(&cache, will_build));
            add("node", describe_node(node));
            add("bridge", describe_bridge(bridge));
            add("snapshot", describe_snapshot(snapshot));
        }
    }
    add("c++", describe_tool(&cxx_compiler(), will_build));
    add("cc", describe_tool(&compile::c_compiler(), false));
    if compile::library::prebuilt().is_none() {
        add("cargo", describe_tool(&compile::library::cargo(), false));
    }
    add("python", describe_tool(&python(), will_install));
    add("kernel", describe_kernel());
    add("pidfd", describe_pidfd());
    findings
}

fn problem(error: &SetupError) -> Found {
    (State::Problem, error.to_string())
}

fn absent(needed: bool) -> State {
    if needed { State::Problem } else { State::Warning }
}

fn describe_cache(cache: &Path, will_write: bool) -> Found {
    match tempfile::tempfile_in(cache).map_err(SetupError::in_cache("write to", cache)) {
        Ok(_) => (State::Ok, cache.display().to_string()),
        Err(error) => (absent(will_write), error.to_string()),
    }
}

fn describe_node(node: Result<Option<Installation>, SetupError>) -> Found {
    let origin = if Installation::chosen_prefix().is_some() { "from PROCSTATE_NODE" } else { "pinned" };
    match node {
        Ok(Some(node)) => (State::Ok, format!("{} ({origin}), {}", node.version, node.libnode.display())),
        Ok(None) => (State::Pending, format!("the next use installs {PINNED_NODE} from conda-forge")),
        Err(error) => problem(&error),
    }
}

fn describe_bridge(bridge: Result<Option<PathBuf>, SetupError>) -> Found {
    match bridge {
        Ok(Some(path)) => match start_node() {
            Ok(()) => (State::Ok, path.display().to_string()),
            Err(error) => (State::Problem, format!("{error:#}")),
        },
        Ok(None) => (State::Pending, "the next use builds it".to_owned()),
        Err(error) => problem(&error),
    }
}

fn describe_snapshot(snapshot: Option<Result<PathBuf, SetupError>>) -> Found {
    match snapshot {
        Some(Ok(path)) => (State::Ok, path.display().to_string()),
        Some(Err(error)) => (State::Warning, error.to_string()),
        None => (State::Pending, "it is made with the bridge".to_owned()),
    }
}

/// Only loading the bridge shows that it fits, and a bad one must not take this process down.
fn start_node() -> anyhow::Result<()> {
    let runner = Runner::new(TimeLimit { timeout: std::time::Duration::from_secs(30) })?;
    let outcome = runner.run(&runner.procstate().arg("run").arg("--eval=0"))?;
    let stderr = String::from_utf8_lossy(&outcome.stderr);
    anyhow::ensure!(
        outcome.end == End::Exited(0),
        "an empty program {}:\n{}",
        outcome.end,
        stderr.trim_end()
    );
    Ok(())
}

fn describe_tool(tool: &Tool, needed: bool) -> Found {
    tool.version().map_or_else(|error| (absent(needed), error.to_string()), |version| (State::Ok, version))
}

fn describe_kernel() -> Found {
    match fs::read_to_string("/proc/sys/kernel/osrelease") {
        Ok(release) => (State::Ok, format!("Linux {}", release.trim_end())),
        Err(error) => (State::Warning, format!("cannot read /proc ({error}), which most commands need")),
    }
}

fn describe_pidfd() -> Found {
    match pidfd_open(getpid(), PidfdFlags::empty()) {
        Ok(_) => (State::Ok, "children are watched through pidfd_open".to_owned()),
        Err(error) => {
            (State::Warning, format!("pidfd_open fails ({error}), so children are watched without it"))
        }
    }
}
