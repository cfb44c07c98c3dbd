//! The lines of a trace, as `docs/trace.md` describes them.
//!
//! Under `why` and `explain`, each process and worker writes a trace of its own, in the folder that
//! `PROCSTATE_WHY` names. Only those traces have the kinds that are described here, which are no interface.

use std::collections::HashMap;

use serde::Deserialize;

/// The first line.
#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Header {
    pub pid: u32,
    #[serde(default)]
    pub program: String,
}

/// Every other line.
#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Record {
    /// Microseconds since the trace began.
    pub t: f64,
    #[serde(flatten)]
    pub kind: Kind,
}

/// Sides, reasons and the like stay text, as a later writer of this version may know more of them.
#[derive(Clone, Debug, Deserialize, PartialEq, strum::IntoStaticStr)]
#[serde(tag = "type", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    Add(Registration),
    Remove {
        event: String,
        id: u64,
        reason: String,
        site: Option<String>,
    },
    Disposition {
        signal: String,
        to: String,
    },
    /// A signal that the process sends to itself.
    Raise {
        signal: String,
        site: Option<String>,
    },
    Delivery {
        event: String,
    },
    Drop {
        event: String,
        reason: String,
    },
    Overflow {
        count: u64,
    },
    Emit {
        event: String,
        code: Option<f64>,
    },
    Call {
        event: String,
        id: u64,
    },
    /// The end of an emit.
    Emitted {
        event: String,
    },
    Output {
        bytes: usize,
        site: Option<String>,
    },
    ExitCode {
        value: Option<f64>,
        side: Option<String>,
        site: Option<String>,
    },
    /// A call of `exit` that threw on its code.
    ExitRefused {
        site: Option<String>,
    },
    Spawn {
        pid: u32,
        side: Option<String>,
        program: Option<String>,
        site: Option<String>,
    },
    Reap {
        pid: u32,
        code: Option<i32>,
        signal: Option<String>,
    },
    Switch(Switch),
    Audit {
        event: String,
        problem: String,
        detail: Option<String>,
    },
    Uncaught {
        origin: String,
        message: String,
        site: Option<String>,
    },
    Exit {
        status: i32,
    },
    /// A look at how many listeners a signal has.
    Count {
        event: String,
        site: Option<String>,
    },
    /// A call of `exit`, `reallyExit` or `abort`. `via` is the program's line behind a package's.
    ExitCall {
        function: String,
        side: Option<String>,
        site: Option<String>,
        via: Option<String>,
    },
    Census(Census),
    /// A server's start.
    Listen {
        site: Option<String>,
    },
    /// A synchronous wait for a child. With no site, the wait is over.
    Wait {
        site: Option<String>,
    },
    /// A listener that may be meant for a signal.
    OtherListener {
        name: String,
        site: Option<String>,
    },
    /// The original of each site that has one.
    SourceMap {
        sites: HashMap<String, String>,
    },
    /// Why the observer could not start.
    Unobserved {
        reason: String,
    },
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Registration {
    pub event: String,
    pub id: u64,
    pub side: Option<String>,
    pub position: usize,
    pub once: bool,
    pub function: Option<String>,
    pub site: Option<String>,
    /// The id of the first registration of this same function for this event.
    pub same_as: Option<u64>,
}

/// What moved when Node loaded.
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct Switch {
    pub phase: String,
    pub ticks: u64,
    pub microtasks: u64,
    pub timers: u64,
    pub immediates: u64,
    pub watches: u64,
    pub listeners: u64,
}

/// What holds the loop on one side.
#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Census {
    pub side: String,
    /// The process may be about to end, and only its clean-up is listed.
    pub ending: bool,
    pub holders: Vec<Holder>,
    /// The listeners whose promise has yet to settle.
    #[serde(default)]
    pub unfinished: Vec<u64>,
    #[serde(default)]
    pub clients: Vec<Client>,
    /// Where a server was closed as a part of the clean-up.
    pub closed: Option<String>,
    /// If the thread was interrupted.
    pub stack: Option<Vec<Frame>>,
}

/// A connection that has a request in progress, or that a closing server waits for.
#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Client {
    pub state: String,
    pub method: Option<String>,
    pub path: Option<String>,
    pub peer: Option<String>,
    pub closing: bool,
    /// Its server's.
    pub site: Option<String>,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Frame {
    pub function: Option<String>,
    pub site: String,
}

/// Alike things from one place.
#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Holder {
    pub kind: String,
    pub count: u64,
    pub details: Vec<String>,
    /// Children's pids, workers' threads or pipes' descriptors.
    #[serde(default)]
    pub ids: Vec<u32>,
    pub site: Option<String>,
    pub via: Option<String>,
}

/// Borrows the record's `site` as the record is borrowed.
macro_rules! site_field {
    ($kind:expr) => {
        match $kind {
            Kind::Add(Registration { site, .. })
            | Kind::Remove { site, .. }
            | Kind::Raise { site, .. }
            | Kind::Output { site, .. }
            | Kind::ExitCode { site, .. }
            | Kind::ExitRefused { site }
            | Kind::ExitCall { site, .. }
            | Kind::Count { site, .. }
            | Kind::Listen { site }
            | Kind::Wait { site }
            | Kind::OtherListener { site, .. }
            | Kind::Spawn { site, .. }
            | Kind::Uncaught { site, .. } => Some(site),
            _ => None,
        }
    };
}

impl Kind {
    /// The signal or other event that the record is about.
    pub fn event_name(&self) -> Option<&str> {
        match self {
            Self::Add(added) => Some(&added.event),
            Self::Disposition { signal, .. } | Self::Raise { signal, .. } => Some(signal),
            Self::Remove { event, .. }
            | Self::Delivery { event }
            | Self::Drop { event, .. }
            | Self::Emit { event, .. }
            | Self::Call { event, .. }
            | Self::Emitted { event }
            | Self::Count { event, .. }
            | Self::Audit { event, .. } => Some(event),
            _ => None,
        }
    }

    pub fn site(&self) -> Option<&str> {
        site_field!(self)?.as_deref()
    }

    pub fn site_mut(&mut self) -> Option<&mut Option<String>> {
        site_field!(self)
    }

    /// Its own site, and all others that it holds.
    pub fn sites_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Census(Census { holders, clients, closed, stack, .. }) => {
                let holders = holders.iter_mut().flat_map(|holder| [&mut holder.site, &mut holder.via]);
                let sites = holders.chain(clients.iter_mut().map(|client| &mut client.site)).chain([closed]);
                sites.flatten().chain(stack.iter_mut().flatten().map(|frame| &mut frame.site)).collect()
            }
            Self::ExitCall { site, via, .. } => site.iter_mut().chain(via).collect(),
            _ => self.site_mut().into_iter().flatten().collect(),
        }
    }

    pub fn side(&self) -> Option<&str> {
        match self {
            Self::Add(Registration { side, .. })
            | Self::ExitCode { side, .. }
            | Self::Spawn { side, .. }
            | Self::ExitCall { side, .. } => side.as_deref(),
            Self::Census(census) => Some(&census.side),
            _ => None,
        }
    }
}
