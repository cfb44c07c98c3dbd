//! Learns how a command starts and answers when nothing disturbs it.

use std::time::Duration;

use anyhow::{Result, bail};
use nix::sys::signal::Signal;

use super::case::{DrillCase, Order};
use crate::cases::diff::latest_output;
use crate::cases::runner::{End, Outcome, PLACEHOLDER, Port, Recipient, Request, Response, Runner, Step};

/// A command that has been idle for this long with no port open is a worker.
const WAIT_FOR_A_PORT: Duration = Duration::from_secs(3);
/// The same, if the user has named a request and so expects a port.
const WAIT_FOR_A_NAMED_PORT: Duration = Duration::from_secs(10);
/// A service that listens is ready once it has been idle for this long.
pub const SETTLING: Duration = Duration::from_millis(100);
/// A worker gives no other sign.
const WORKERS_SETTLING: Duration = Duration::from_millis(500);
/// An answer that keeps the service busy counts as slow from here on. Less could be a cold start.
const SLOW_WORK: Duration = Duration::from_secs(1);
/// How it stops is for the drills to judge.
const TIME_TO_STOP: Duration = Duration::from_secs(1);
pub const REQUEST_NAME: &str = "request";

#[derive(Clone)]
pub struct Service {
    pub order: Order,
    /// `None` for a worker.
    pub port: Option<Port>,
    /// The port that it had when it was surveyed.
    pub number: Option<u16>,
    /// How long it takes to get ready.
    pub start: Duration,
    /// An error says why no drill can send a request.
    pub http: Result<Http, String>,
}

#[derive(Clone)]
pub struct Http {
    pub request: Request,
    pub status: u16,
    /// A signal can reach the service while it is in the request's handler.
    pub is_slow: bool,
}

impl Service {
    /// An error means that the command does not start.
    pub fn survey(order: Order, runner: &Runner) -> Result<Self> {
        let port = order.port.map_or(Port::default(), Port::Fixed);
        let patience = if order.request.is_some() { WAIT_FOR_A_NAMED_PORT } else { WAIT_FOR_A_PORT };
        let opening = if order.port.is_some() { Step::PortOpen } else { Step::PortOpenOrIdle(patience) };
        let first = start(&order, port.clone(), vec![opening, Step::Idle(SETTLING, None)], runner)?;
        let ports = &first.record.ports;
        if ports.is_empty() {
            let again = start(&order, port, vec![Step::Idle(WORKERS_SETTLING, None)], runner)?;
            let start = again.record.steps_done_at[0].saturating_sub(WORKERS_SETTLING / 2);
            let http = Err("it listens on no port that loopback reaches".to_owned());
            return Ok(Self { order, port: None, number: None, start, http });
        }
        let is_chosen = order.port.is_some() || order.command.iter().any(|word| word.contains(PLACEHOLDER));
        let candidates = if is_chosen { vec![port] } else { (0..ports.len()).map(Port::Listener).collect() };
        let mut asked = Vec::new();
        for port in candidates {
            let (outcome, http) = ask(&order, port.clone(), runner)?;
            let rank = http.as_ref().map_or(2, |http| u8::from(http.status >= 400));
            asked.push((rank, port, outcome, http));
            if rank == 0 {
                break;
            }
        }
        let (_, port, outcome, http) =
            asked.into_iter().min_by_key(|asked| asked.0).expect("there is a port");
        if let (Some(_), Err(reason)) = (&order.request, &http) {
            bail!("no drill can use the request, as {reason}");
        }
        // Of several ports, a number that stays the same is a surer name than a place in their order.
        let number = outcome.record.port;
        let port =
            number.filter(|number| ports.len() > 1 && ports.contains(number)).map_or(port, Port::Fixed);
        let start =
            outcome.record.steps_done_at[1].min(first.record.steps_done_at[1]).saturating_sub(SETTLING);
        Ok(Self { order, port: Some(port), number, start, http })
    }

    /// A case whose steps begin once the service is ready.
    pub(super) fn case(&self, steps: impl IntoIterator<Item = Step>) -> DrillCase {
        let ready = match self.port {
            Some(_) => vec![Step::PortOpen, Step::Idle(SETTLING, None)],
            None => vec![Step::Idle(WORKERS_SETTLING, None)],
        };
        DrillCase::new(
            &self.order,
            self.port.clone().unwrap_or_default(),
            ready.into_iter().chain(steps).collect(),
        )
    }
}

/// Sends the request to one port. The inner error says what came in place of an answer.
fn ask(order: &Order, port: Port, runner: &Runner) -> Result<(Outcome, Result<Http, String>)> {
    let plain = || Request { method: "GET".to_owned(), target: "/".to_owned(), ..Request::default() };
    let request =
        Request { name: Some(REQUEST_NAME.to_owned()), ..order.request.clone().unwrap_or_else(plain) };
    let steps = vec![
        Step::PortOpen,
        Step::Idle(SETTLING, None),
        // It changes nothing, and starts the clock: an answer that outlasts the grace period is of no use.
        Step::Signal(Signal::SIGCONT, Recipient::Program),
        Step::Request(request.clone()),
        Step::Idle(SETTLING, Some(order.grace / 2)),
        Step::Response(Response { name: REQUEST_NAME.to_owned(), ..Response::default() }),
    ];
    let outcome = play(order, port, steps, runner)?;
    let (done_at, answers) = (&outcome.record.steps_done_at, &outcome.record.answers);
    let http = match (&done_at[..], &answers[..]) {
        ([_, ready, sent, _, idle, ..], [(_, answer)]) => {
            // A busy machine stretches the start as much as the answer.
            let works_long = answer.at > *sent + SLOW_WORK.max(*ready);
            Ok(Http { request, status: answer.status, is_slow: answer.at > *idle || works_long })
        }
        ([_, _, _, ..], _) => {
            let reason =
                outcome.stuck.as_ref().and_then(|stuck| stuck.reason.as_deref()).unwrap_or("no answer came");
            Err(format!("{} fails when nothing disturbs it: {reason}", request.line()))
        }
        _ => bail!(not_started(order, &outcome)),
    };
    Ok((outcome, http))
}

/// Plays steps that the command must live through.
fn start(order: &Order, port: Port, steps: Vec<Step>, runner: &Runner) -> Result<Outcome> {
    let outcome = play(order, port, steps, runner)?;
    if outcome.record.signals.is_empty() {
        bail!(not_started(order, &outcome));
    }
    Ok(outcome)
}

/// Plays `steps`, and then stops the command without waiting long.
fn play(order: &Order, port: Port, mut steps: Vec<Step>, runner: &Runner) -> Result<Outcome> {
    let stop = |signal| Step::OptionalSignal(signal, Recipient::Group);
    steps.extend([stop(Signal::SIGTERM), Step::Sleep(TIME_TO_STOP), stop(Signal::SIGKILL)]);
    let case = DrillCase { within: order.grace + TIME_TO_STOP, ..DrillCase::new(order, port, steps) };
    let mut invocation = case.invocation()?;
    // The text has no word for `PortOpenOrIdle`.
    invocation.script.iter_mut().for_each(|script| script.steps = case.steps.clone());
    runner.run(&invocation)
}

fn not_started(order: &Order, outcome: &Outcome) -> String {
    let what = match (outcome.end, order.port) {
        (End::TimedOut, Some(port)) => {
            format!("did not open port {port} in {} s", outcome.record.lasted.as_secs())
        }
        (End::TimedOut, None) => format!("did not get ready in {} s", outcome.record.lasted.as_secs()),
        (end, _) if outcome.left_running.is_empty() => format!("{end} before it could be drilled"),
        (end, _) => {
            format!("{end}, and went on in the background: drill a command that stays in the foreground")
        }
    };
    let output = anstream::adapter::strip_str(&latest_output(outcome).join("\n")).to_string();
    format!("`{}` {what}\n{output}", order.name())
}
