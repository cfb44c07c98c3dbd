//! Giving V8 a full-size stack, wherever a call comes from.
//!
//! V8 scans from the stack pointer up to the thread's stack start in a major collection, so it must
//! never run on a fiber. A call from one moves to the unused part of the thread's own stack.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::MaybeUninit;

use crate::Thrown;

/// As much as V8 takes in the `node` command.
const JAVASCRIPT: usize = 984 << 10;
/// Left below V8's limit, for V8 itself and for the native code that it calls.
const RESERVE: usize = 128 << 10;
/// With no hint, the frames that switched to the fiber may be this deep: outside any call...
const OUTERMOST_GAP: usize = 4 << 20;
/// ...and inside a native function that JavaScript called.
const NESTED_GAP: usize = 256 << 10;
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
    Thrown::new("Maximum call stack size exceeded").with_name("RangeError")
}

pub(super) fn limit() -> usize {
    STACK.with(|stack| stack.limit.get() & !(GRAIN - 1))
}

/// `hint` returns the stack pointer at which the running fiber's switch left the thread's own
/// stack, or 0 if it does not know. Calls from fibers then need no gap.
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

/// Runs code that enters V8, and must not unwind.
///
/// # Errors
/// A `RangeError` if the thread's stack has no room left.
#[inline]
pub(super) fn enter<T>(run: impl FnOnce() -> T) -> Result<T, Thrown> {
    STACK.with(|stack| {
        if stack.bounds.get().1 == 0 {
            stack.bounds.set(thread_bounds());
        }
        let ((low, high), here) = (stack.bounds.get(), psm::stack_pointer() as usize);
        let on_fiber = !(low..high).contains(&here);
        if stack.entered.get() && stack.limit.get() == 0 && !on_fiber {
            return Ok(run());
        }
        let top = if on_fiber { stack.unused_top() } else { here };
        if top < low + 2 * RESERVE && (on_fiber || !stack.entered.get()) {
            return Err(exhausted());
        }
        let (entered, limit) = (stack.entered.replace(true), stack.limit.get());
        let lowest = match stack.position.get() {
            // Native frames and the gap are not JavaScript's to pay for.
            position if entered && position > 0 => limit.saturating_sub(position.saturating_sub(top)),
            _ => top.saturating_sub(JAVASCRIPT),
        };
        stack.limit.set(lowest.max(low + RESERVE));
        let result = if on_fiber {
            // SAFETY: this part of the thread's stack lies below every frame that is in use on it,
            // and the kernel grows the mapping as it is touched. `run` does not unwind.
            unsafe { psm::on_stack(low as *mut u8, (top - low) & !15, run) }
        } else {
            run()
        };
        stack.entered.set(entered);
        if entered {
            stack.limit.set(limit);
        }
        Ok(result)
    })
}

impl Stack {
    fn unused_top(&self) -> usize {
        /// Below a function's stack pointer, its red zone and the switch's own frame.
        const SLACK: usize = 512;

        let (low, high) = self.bounds.get();
        let hinted = self.hint.get().map(|hint| hint()).filter(|at| (low..high).contains(at));
        match (hinted, self.position.get()) {
            (Some(at), 0) => at - SLACK,
            (Some(at), position) if at < position => at - SLACK,
            (_, 0) => high - OUTERMOST_GAP.min((high - low) / 2),
            (_, position) => position.saturating_sub(NESTED_GAP),
        }
    }
}
