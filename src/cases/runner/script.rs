//! What is done to a program from outside while it runs.

use std::fmt;
use std::time::Duration;

use nix::sys::signal::Signal;

use super::client::Request;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Script {
    /// One pseudo-terminal for all three streams, in place of pipes.
    pub terminal: bool,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// Reads until stdout or stderr, past what earlier waits took of it, holds the text.
    Wait(String),
    Signal(Signal, Recipient),
    /// A signal that a program which has ended may miss.
    OptionalSignal(Signal, Recipient),
    Type(String),
    CloseStdin,
    CloseStdout,
    Stall,
    Resume,
    Sleep(Duration),
    /// The run's [`Moment`] says how long.
    SleepBetween(Duration, Duration),
    /// Waits until the program and its descendants have done next to nothing for this long, or until the limit.
    Idle(Duration, Option<Duration>),
    PortOpen,
    PortClosed,
    /// Whichever comes first. No file can say this: it is how a drill learns whether there is a port.
    PortOpenOrIdle(Duration),
    Request(Request),
    /// Sends the rest of the request of this name.
    Release(String),
    Response(Response),
    Run(Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recipient {
    Program,
    Group,
}

/// What the answer to the request `name` must be. Texts may hold wildcards.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Response {
    pub name: String,
    /// If empty, any.
    pub statuses: Vec<u16>,
    pub headers: Vec<(String, String)>,
    pub body: Option<String>,
}

/// How far into its range a sleep goes, in tenths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Moment(pub u32);

impl Moment {
    const LAST: u32 = 10;

    pub fn between(self, low: Duration, high: Duration) -> Duration {
        low + (high - low) * self.0 / Self::LAST
    }
}

impl Script {
    /// Each moment at which to play it, with the first range's sleep at that moment. None if it has no range.
    pub fn moments(&self) -> Vec<(Moment, Duration)> {
        let spread = |step: &Step| match *step {
            Step::SleepBetween(low, high) => {
                Some((0..=Moment::LAST).map(Moment).map(|at| (at, at.between(low, high))).collect())
            }
            _ => None,
        };
        self.steps.iter().find_map(spread).unwrap_or_default()
    }
}

impl Step {
    /// The signal that it sends, or makes a terminal send.
    pub fn signal(&self, on_terminal: bool) -> Option<Signal> {
        match self {
            Self::Signal(signal, _) | Self::OptionalSignal(signal, _) => Some(*signal),
            Self::Type(text) if on_terminal && text.contains('\x03') => Some(Signal::SIGINT),
            Self::CloseStdout if on_terminal => Some(Signal::SIGHUP),
            _ => None,
        }
    }
}

/// `text` as a TOML string on one line, which is a JSON string but for DEL.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\x7f', r"\u007f")
}

/// `words` as a TOML array on one line.
pub fn quoted_list(words: &[String]) -> String {
    format!("[{}]", words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(", "))
}

/// The step as a case file has it, without the braces.
impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Wait(text) => write!(f, "wait = {}", quoted(text)),
            Self::Signal(signal, Recipient::Program) => write!(f, r#"signal = "{signal}""#),
            Self::Signal(signal, Recipient::Group) => write!(f, r#"signal = "{signal}", to = "group""#),
            Self::OptionalSignal(signal, to) => write!(f, "{}, optional = true", Self::Signal(*signal, *to)),
            Self::Type(text) => write!(f, "type = {}", quoted(text)),
            Self::CloseStdin => write!(f, r#"close = "stdin""#),
            Self::CloseStdout => write!(f, r#"close = "stdout""#),
            Self::Stall => write!(f, r#"stall = "stdout""#),
            Self::Resume => write!(f, r#"resume = "stdout""#),
            Self::Sleep(time) => write!(f, "sleep = {}", time.as_millis()),
            Self::SleepBetween(low, high) => write!(f, "sleep = [{}, {}]", low.as_millis(), high.as_millis()),
            Self::Idle(time, None) => write!(f, "idle = {}", time.as_millis()),
            Self::Idle(time, Some(limit)) => {
                write!(f, "idle = {}, at_most = {}", time.as_millis(), limit.as_millis())
            }
            Self::PortOpen | Self::PortOpenOrIdle(_) => write!(f, r#"port = "open""#),
            Self::PortClosed => write!(f, r#"port = "closed""#),
            Self::Request(request) => {
                write!(f, "request = {}", quoted(&request.line()))?;
                request.name.iter().try_for_each(|name| write!(f, ", name = {}", quoted(name)))?;
                write_message(f, &request.headers, request.body.as_deref())?;
                f.write_str(if request.hold { ", hold = true" } else { "" })?;
                f.write_str(if request.keep_alive { ", keep_alive = true" } else { "" })
            }
            Self::Release(name) => write!(f, "release = {}", quoted(name)),
            Self::Response(response) => {
                write!(f, "response = {}", quoted(&response.name))?;
                match &response.statuses[..] {
                    [] => {}
                    [status] => write!(f, ", status = {status}")?,
                    statuses => write!(f, ", status = {statuses:?}")?,
                }
                write_message(f, &response.headers, response.body.as_deref())
            }
            Self::Run(words) => write!(f, "run = {}", quoted_list(words)),
        }
    }
}

fn write_message(
    f: &mut fmt::Formatter<'_>,
    headers: &[(String, String)],
    body: Option<&str>,
) -> fmt::Result {
    if !headers.is_empty() {
        let pairs = headers.iter().map(|(name, value)| format!("{} = {}", quoted(name), quoted(value)));
        write!(f, ", headers = {{ {} }}", pairs.collect::<Vec<_>>().join(", "))?;
    }
    body.iter().try_for_each(|body| write!(f, ", body = {}", quoted(body)))
}
