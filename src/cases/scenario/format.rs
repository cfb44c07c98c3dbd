//! What a scenario file holds. `docs/scenarios.md` says what each step does.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;

use procstate::{Event, Signal};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

pub const VERSION: u64 = 1;
/// How often a function or a timer runs its steps at most, which ends every cycle.
pub const MAX_TIMES: u32 = 100;

pub type Steps = Vec<Step>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    pub version: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub about: Option<String>,
    /// Why the order of the lines is open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub race: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub functions: BTreeMap<String, Function>,
    pub steps: Steps,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Function {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub times: Option<u32>,
    #[serde(rename = "do", default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Steps,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr, strum::VariantNames)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase")]
pub enum Step {
    Native(Steps),
    Island(Steps),
    Load,
    Log(String),
    Show(Fact),
    Wait(u32),
    Chdir(String),
    Context(Context),
    Tick(Steps),
    Microtask(Steps),
    Then(Reaction),
    Await(Reaction),
    Resolve(String),
    Reject(String),
    Immediate(Immediate),
    Timeout(Timer),
    Interval(Timer),
    Defer(Steps),
    Spawn(Spawn),
    Socket(Socket),
    Ref(String),
    Unref(String),
    HasRef(String),
    Refresh(String),
    Clear(String),
    Send(String),
    On(Listen),
    Once(Listen),
    Off(Unlisten),
    OffAt(Position),
    RemoveAll(Named<Event>),
    Count(Named<Event>),
    Emit(Named<Event>),
    Signal(Named<Signal>),
    Throw(String),
    Try(Attempt),
    ExitCode(Option<i32>),
    Exit(Option<i32>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Fact {
    Context,
    Cwd,
    ExitCode,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Context {
    pub store: String,
    #[serde(rename = "do", default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Steps,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reaction {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub promise: Option<String>,
    #[serde(rename = "do", default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Steps,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub catch: Option<Steps>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Immediate {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(rename = "do", default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Steps,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Timer {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub ms: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub times: Option<u32>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub due: bool,
    #[serde(rename = "do", default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Steps,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spawn {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub end: End,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub due: bool,
    #[serde(rename = "do", default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Steps,
}

/// How a child ends.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum End {
    Code(u8),
    Signal(Named<Signal>),
    Never,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Socket {
    pub name: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub open: Steps,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub data: Steps,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Listen {
    pub event: Named<Event>,
    pub function: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub prepend: bool,
    /// The place that a trace gives for the registration.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub site: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Unlisten {
    pub event: Named<Event>,
    pub function: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Position {
    pub event: Named<Event>,
    pub index: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Attempt {
    #[serde(rename = "do", default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Steps,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub catch: Steps,
}

/// An event or a signal, stored as its name in Node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Named<T>(pub T);

impl<T: Display> Serialize for Named<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

impl<'de, T: Display + FromStr<Err: Display>> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        let value: T = name.parse().map_err(de::Error::custom)?;
        // The oracle passes the name on as it is, so it must be one that means the same to Node.
        if value.to_string() != name || name.starts_with("SIGRT") {
            return Err(de::Error::custom(format_args!("a scenario cannot use the name `{name}`")));
        }
        Ok(Self(value))
    }
}
