//! What is done to a program from outside while it runs.

use std::fmt;
use std::time::Duration;

use nix::sys::signal::Signal;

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
    Type(String),
    CloseStdin,
    CloseStdout,
    Stall,
    Resume,
    Sleep(Duration),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recipient {
    Program,
    Group,
}

/// `text` as a TOML string on one line, which is a JSON string but for DEL.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\x7f', r"\u007f")
}

/// The step as a case file has it, without the braces.
impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Wait(text) => write!(f, "wait = {}", quoted(text)),
            Self::Signal(signal, Recipient::Program) => write!(f, r#"signal = "{signal}""#),
            Self::Signal(signal, Recipient::Group) => write!(f, r#"signal = "{signal}", to = "group""#),
            Self::Type(text) => write!(f, "type = {}", quoted(text)),
            Self::CloseStdin => write!(f, r#"close = "stdin""#),
            Self::CloseStdout => write!(f, r#"close = "stdout""#),
            Self::Stall => write!(f, r#"stall = "stdout""#),
            Self::Resume => write!(f, r#"resume = "stdout""#),
            Self::Sleep(time) => write!(f, "sleep = {}", time.as_millis()),
        }
    }
}
