//! Node's side of the trace: the records that the host script makes.

use super::gate::Node;
use super::protocol::{Entry, MAX_ARGUMENTS, Request, Value, origin, values};
use crate::Event;
use crate::process::holders::{self, NodeHolders};
use crate::process::trace::{self, Record, Side};

impl NodeHolders for Node {
    fn take_census(&self, is_ending: bool) {
        self.tell(Entry::TakeCensus, values![is_ending]);
    }
}

/// `None` if the request is no record, or the arguments do not fit it.
pub(super) fn record(
    request: Request,
    [first, second, third, ..]: &[Value<'_>; MAX_ARGUMENTS],
) -> Option<()> {
    let (side, event) = (Side::Island, || Event::from_key(first.id()? as u8));
    let site = |site: &Value<'_>| site.text().map(Into::into);
    let record = match request {
        Request::TraceEmit => Record::Emit { event: event()?, code: second.int() },
        Request::TraceCall => Record::Call { event: event()?, id: second.id()? },
        Request::TraceExitCode => Record::ExitCode { value: first.int(), side, site: site(second) },
        Request::TraceSpawn => Record::Spawn {
            pid: first.id()? as u32,
            side,
            program: second.text().unwrap_or(""),
            site: site(third),
        },
        Request::TraceReap => Record::Reap {
            pid: first.id()? as u32,
            side,
            code: second.int(),
            signal: third.text().map(Into::into),
        },
        Request::TraceOutput => Record::Output { bytes: first.id()? as usize },
        Request::TraceUncaught => {
            Record::Uncaught { origin: origin(first), message: second.text()?, site: site(third) }
        }
        Request::TraceDetail => Record::Detail(serde_json::from_str(first.text()?).ok()?),
        Request::TraceEnding => {
            holders::record_ending();
            return Some(());
        }
        _ => return None,
    };
    trace::record(|| record);
    Some(())
}
