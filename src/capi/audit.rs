//! The audit, on request.

use std::ffi::{c_char, c_void};

use super::callback::catching;
use super::status::{Failure, entry, procstate_status};
use super::text::c_string;

/// Gets an event's name and a sentence on what is wrong with it. Both last until it returns.
pub type procstate_finding =
    Option<unsafe extern "C" fn(data: *mut c_void, event: *const c_char, problem: *const c_char)>;

/// Compares the core's lists, the island's and the kernel's dispositions, and calls `report` for
/// each disagreement. The findings also go into the trace.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn procstate_audit(report: procstate_finding, data: *mut c_void) -> procstate_status {
    entry(|process| {
        let report = report.ok_or_else(|| Failure::null("report"))?;
        for finding in process.audit() {
            let [event, problem] =
                [finding.event.to_string(), finding.problem.to_string()].map(|text| c_string(&text));
            // SAFETY: the caller gave this function for this pointer.
            catching(|| unsafe { report(data, event.as_ptr(), problem.as_ptr()) })?;
        }
        Ok(())
    })
}
