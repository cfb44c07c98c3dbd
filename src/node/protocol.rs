//! What the core and the host script say to each other: the names of the calls, and their values.

use std::borrow::Cow;
use std::ffi::CStr;
use std::sync::Arc;

use crate::process::held::Held;
use crate::{Emitted, Origin, Thrown};

macro_rules! named_calls {
    ($(#[$doc:meta])* $kind:ident { $($variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub enum $kind { $($variant,)* }

        impl $kind {
            pub const ALL: &[(Self, &CStr)] = &[$((Self::$variant, $name),)*];
        }
    };
}

named_calls! {
    /// The functions that `scr_node_island_host.cjs` exports.
    Entry {
        AddListener = c"addListener", RemoveListener = c"removeListener", RemoveAll = c"removeAll",
        AdoptRegistration = c"adoptRegistration", ExpireRegistration = c"expireRegistration",
        HasFired = c"hasFired",
        Reconcile = c"reconcile", Emit = c"emit", Deliver = c"deliver",
        ExitCode = c"exitCode", SetExitCode = c"setExitCode", MarkExiting = c"markExiting",
        Exit = c"exit", Abandon = c"abandon", ReportUncaught = c"reportUncaught",
        MirrorRejection = c"mirrorRejection", RejectionHandled = c"rejectionHandled",
        ReportRejection = c"reportRejection",
        StreamIsNeeded = c"streamIsNeeded", WriteToStream = c"writeToStream",
        StreamDrained = c"streamDrained", HandOverBacklog = c"handOverBacklog",
        ShareJobs = c"shareJobs", Checkpoint = c"checkpoint", SetRef = c"setRef",
        ShareImmediate = c"shareImmediate", ClearImmediate = c"clearImmediate",
        RunImmediates = c"runImmediates", ImmediatesRemain = c"immediatesRemain",
        StartTimer = c"startTimer", ClearTimer = c"clearTimer", RefreshTimer = c"refreshTimer",
        CaptureContext = c"captureContext", RunInContext = c"runInContext", RunAsCallback = c"runAsCallback",
        AllowInterrupts = c"allowInterrupts", RecoverFromInterrupt = c"recoverFromInterrupt",
        EnterRequest = c"enterRequest", RequestInContext = c"requestInContext", PrepareToStop = c"prepareToStop",
        Release = c"release", OpenNodeApi = c"openNodeApi", TakeCensus = c"takeCensus",
    }
}

named_calls! {
    /// The functions of `Native` in `internals.cjs`, which gives their signatures.
    Request {
        Ready = c"ready", IsTracing = c"isTracing",
        EventKey = c"eventKey", Add = c"add", Remove = c"remove",
        Arm = c"arm", Disarm = c"disarm", KillIfArmed = c"killIfArmed",
        CallListener = c"callListener", Forget = c"forget",
        RunTick = c"runTick", RunMicrotask = c"runMicrotask", RunImmediate = c"runImmediate",
        RunTimer = c"runTimer", RunParked = c"runParked",
        OpenStream = c"openStream", Write = c"write",
        TraceEmit = c"traceEmit", TraceCall = c"traceCall",
        TraceExitCode = c"traceExitCode", TraceSpawn = c"traceSpawn", TraceReap = c"traceReap",
        TraceOutput = c"traceOutput", TraceUncaught = c"traceUncaught",
        IsDetailed = c"isDetailed", TraceDetail = c"traceDetail", TraceEnding = c"traceEnding",
    }
}

/// Builds the argument list of a call.
macro_rules! values {
    ($($value:expr),* $(,)?) => { &[$($crate::node::protocol::Value::from($value)),*] };
}
pub(super) use values;

/// The most arguments that a call in either direction has.
pub const MAX_ARGUMENTS: usize = 6;

#[derive(Clone, Default)]
pub enum Value<'a> {
    #[default]
    Undefined,
    Number(f64),
    Text(Cow<'a, str>),
    Bytes(&'a [u8]),
}

impl Value<'_> {
    pub fn number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub fn int(&self) -> Option<i32> {
        self.number().map(|number| number as i32)
    }

    pub fn id(&self) -> Option<u64> {
        self.number().map(|number| number as u64)
    }

    pub fn held(&self) -> Option<Held> {
        self.id().map(Held)
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        if let Self::Bytes(bytes) = self { Some(bytes) } else { None }
    }

    pub fn is_true(&self) -> bool {
        self.number() == Some(1.0)
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn into_string(self) -> String {
        if let Self::Text(text) = self { text.into_owned() } else { String::new() }
    }

    /// The error that the host script's `describe` wrote.
    pub fn thrown(&self) -> Thrown {
        let details = self.text().and_then(|text| serde_json::from_str(text).ok());
        Thrown(Arc::new(details.expect("procstate's host script describes an error as JSON")))
    }
}

macro_rules! from_numbers {
    ($($number:ty),*) => {$(
        impl From<$number> for Value<'_> {
            fn from(number: $number) -> Self {
                Self::Number(number as f64)
            }
        }
    )*};
}

from_numbers!(u8, i32, u32, i64, u64, usize);

impl From<bool> for Value<'_> {
    fn from(flag: bool) -> Self {
        u8::from(flag).into()
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<crate::Event> for Value<'_> {
    fn from(event: crate::Event) -> Self {
        event.to_string().into()
    }
}

impl From<&Thrown> for Value<'_> {
    fn from(thrown: &Thrown) -> Self {
        serde_json::to_string(&*thrown.0).unwrap_or_default().into()
    }
}

impl<T: Into<Self>> From<Option<T>> for Value<'_> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Undefined, Into::into)
    }
}

pub fn origin(from_promise: &Value<'_>) -> Origin {
    if from_promise.is_true() { Origin::UnhandledRejection } else { Origin::UncaughtException }
}

/// A kind, and up to two values.
pub fn encode_emitted(emitted: &Emitted) -> (u8, Value<'static>, bool) {
    match emitted {
        Emitted::Nothing => (0, Value::Undefined, false),
        Emitted::Signal(signal) => (1, signal.to_string().into(), false),
        Emitted::Code(code) => (2, (*code).into(), false),
        Emitted::Exception(thrown, origin) => (3, thrown.into(), *origin == Origin::UnhandledRejection),
        Emitted::Rejection(thrown) => (4, thrown.into(), false),
    }
}

pub fn decode_emitted(kind: &Value<'_>, first: &Value<'_>, second: &Value<'_>) -> Emitted {
    let decoded = match kind.id().unwrap_or(0) {
        1 => first.text().and_then(|name| name.parse().ok()).map(Emitted::Signal),
        2 => first.int().map(Emitted::Code),
        3 => Some(Emitted::Exception(first.thrown(), origin(second))),
        4 => Some(Emitted::Rejection(first.thrown())),
        _ => None,
    };
    decoded.unwrap_or(Emitted::Nothing)
}
