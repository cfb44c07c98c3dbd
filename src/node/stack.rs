//! Giving V8 a full-size stack, wherever a call comes from.
//!
//! V8 scans from the stack pointer up to the thread's stack start in a major collection, so it must
//! never run on a fiber. A call from one moves to a part of the thread's own stack that is known to
//! be unused.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::MaybeUninit;

use crate::Thrown;

/// As much as V8 takes in the `node` command.
const JAVASCRIPT: usize = 984 << 10;
/// Left below V8's limit, for V8 itself and for the native code that it calls.
const RESERVE: usize = 128 << 10;
/// Enough for the host script to compile and run the functions that describe an error.
const FOR_ERRORS: usize = 80 << 10;
/// With no hint, at most this much of the stack's far end is checked and used.
const SEARCHED: usize = 2 << 20;
/// V8 scans from the far end to the start in each major collection, so the stack must not be endless.
const LARGEST_SEARCHED: usize = 256 << 20;
/// Below a function's stack pointer, its red zone and the switch's own frame.
const SLACK: usize = 512;
const PAGE: usize = 4096;
const EXHAUSTED: &str = "Maximum call stack size exceeded";
/// The limit is rounded to this, so that V8 is not told a new one for every call site.
const GRAIN: usize = 16 << 10;

struct Stack {
    bounds: Cell<(usize, usize)>,
    /// 0 leaves V8's own.
    limit: Cell<usize>,
    /// Whether a call into JavaScript is in progress.
    entered: Cell<bool>,
    /// Where JavaScript last called native code, or 0.
    position: Cell<usize>,
    hint: Cell<Option<fn() -> usize>>,
}

thread_local! {
    static STACK: Stack = const {
        Stack {
            bounds: Cell::new((0, 0)),
            limit: Cell::new(0),
            entered: Cell::new(false),
            position: Cell::new(0),
            hint: Cell::new(None),
        }
    };
}

pub(crate) fn exhausted() -> Thrown {
    Thrown::new(EXHAUSTED).with_name("RangeError")
}

/// Whether native code that JavaScript called now could not be told of an error, or report its own.
#[inline]
pub(crate) fn is_nearly_full() -> bool {
    (psm::stack_pointer() as usize) < STACK.with(|stack| stack.limit.get()) + FOR_ERRORS
}

pub(super) fn is_exhaustion(thrown: &Thrown) -> bool {
    thrown.message().starts_with(EXHAUSTED)
}

pub(super) fn limit() -> usize {
    STACK.with(|stack| stack.limit.get() & !(GRAIN - 1))
}

/// `hint` returns the stack pointer at which the running fiber's switch left the thread's own
/// stack, or 0 if it does not know. Calls from fibers then need no search.
#[cfg_attr(not(feature = "capi"), allow(dead_code))]
pub(crate) fn set_main_stack_hint(hint: fn() -> usize) {
    STACK.with(|stack| stack.hint.set(Some(hint)));
}

/// For a Node that runs the whole program, and so follows `--stack-size`.
pub(super) fn leave_limit_to_v8() {
    STACK.with(|stack| stack.entered.set(true));
}

#[inline]
pub(super) fn noting_position<T>(run: impl FnOnce() -> T) -> T {
    let outer = STACK.with(|stack| stack.position.replace(psm::stack_pointer() as usize));
    let result = run();
    STACK.with(|stack| stack.position.set(outer));
    result
}

#[cold]
fn thread_bounds() -> (usize, usize) {
    let mut attributes = MaybeUninit::uninit();
    let (mut low, mut size) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only after they were filled in.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) != 0 {
            return (0, usize::MAX);
        }
        libc::pthread_attr_getstack(attributes.as_ptr(), &raw mut low, &raw mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    (low as usize, low as usize + size)
}

/// Runs code that enters V8, and must not unwind. It may go `spare` bytes past JavaScript's limit.
///
/// # Errors
/// A `RangeError` if the thread's stack has no room that is known to be free.
#[inline]
pub(super) fn enter<T>(spare: usize, run: impl FnOnce() -> T) -> Result<T, Thrown> {
    STACK.with(|stack| {
        if stack.bounds.get().1 == 0 {
            stack.bounds.set(thread_bounds());
        }
        let ((low, high), here) = (stack.bounds.get(), psm::stack_pointer() as usize);
        let on_fiber = !(low..high).contains(&here);
        if stack.entered.get() && stack.limit.get() == 0 && !on_fiber {
            return Ok(run());
        }
        let known_top = if on_fiber { stack.hinted_top() } else { Some(here) };
        let top = known_top.map_or_else(|| search_top(low, high), Ok)?;
        if top < low + 2 * RESERVE && (on_fiber || !stack.entered.get()) {
            return Err(exhausted());
        }
        let (entered, limit) = (stack.entered.replace(true), stack.limit.get());
        let lowest = match stack.position.get() {
            // Native frames, and stack that was passed over, are not JavaScript's to pay for.
            position if entered && position > 0 => limit.saturating_sub(position.saturating_sub(top)),
            _ => top.saturating_sub(JAVASCRIPT),
        };
        stack.limit.set(lowest.saturating_sub(spare).max(low + RESERVE));
        let result = if on_fiber {
            // SAFETY: this part of the thread's stack lies below every frame that is in use on it,
            // and the kernel grows the mapping as it is touched. `run` does not unwind.
            unsafe { psm::on_stack(low as *mut u8, (top - low) & !15, run) }
        } else {
            run()
        };
        if known_top.is_none() {
            let used = first_used_page(low, top).min(top);
            // SAFETY: as above. It is cleared so that the next search finds it free.
            unsafe { (used as *mut u8).write_bytes(0, top - used) };
        }
        stack.entered.set(entered);
        if entered {
            stack.limit.set(limit);
        }
        Ok(result)
    })
}

impl Stack {
    fn hinted_top(&self) -> Option<usize> {
        let (low, high) = self.bounds.get();
        let below = Some(self.position.get()).filter(|&position| position > 0).unwrap_or(high);
        self.hint.get().map(|hint| hint()).filter(|at| (low..below).contains(at)).map(|at| at - SLACK)
    }
}

/// The deepest frame in use holds a return address, so no frame reaches into a far end of zeroes.
#[cold]
fn search_top(low: usize, high: usize) -> Result<usize, Thrown> {
    let top =
        (high - low <= LARGEST_SEARCHED).then(|| first_used_page(low, high.min(low + SEARCHED)) - SLACK);
    top.filter(|&top| top >= low + 2 * RESERVE).ok_or_else(|| {
        let why = "no part of the thread's own stack is known to be free for a call from a fiber";
        Thrown::new(format!("{EXHAUSTED}: {why}")).with_name("RangeError")
    })
}

/// Or the end of the last whole page before `end`, if all hold only zeroes.
fn first_used_page(low: usize, end: usize) -> usize {
    let mut page = low.next_multiple_of(PAGE) + PAGE;
    // SAFETY: the pages are this thread's own stack, which is idle while a fiber runs.
    while page + PAGE <= end && unsafe { libc::memcmp(page as _, [0_u8; PAGE].as_ptr().cast(), PAGE) } == 0 {
        page += PAGE;
    }
    page
}
