//! What native code has asked of JavaScript since the last crossing.
//!
//! Making a value and letting one go run none of the program's code, so they wait here and cost no
//! crossing of their own. `bootstrap-js/value_tape.cjs` reads the tape, and has the same numbers.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

/// A statement that waits for the next crossing. Its first operand is the slot that it fills.
#[derive(Clone, Copy)]
pub(super) enum Definition {
    Same = 1,
    Json,
    Object,
    Array,
    Function,
    /// Also fills its second operand's slot, with the function that settles the promise.
    Promise,
}

/// The statement that ends a tape, and whose result goes back.
#[derive(Clone, Copy)]
pub(crate) enum Operation {
    Return = 8,
    Throw,
    Get,
    Set,
    /// The function, `this`, and the arguments.
    Call,
    /// The object, the key, and the arguments.
    CallMethod,
    Construct,
    Text,
    Bytes,
    /// The exports of one of the host's scripts.
    Script,
    /// Returns the error that a description stands for.
    Revive,
    /// Throws it.
    Rethrow,
    /// Pairs of a slot and the id of a closure. See `cycles.rs`.
    Entrust,
}

const RELEASE: f64 = 0.0;
/// Stands for a tape that does not fit the page. The first attachment has its words.
const LONG: f64 = 7.0;

/// As in a value, each payload is one integer word, so that it travels in registers.
pub(crate) enum Operand {
    Undefined,
    Null,
    False,
    True,
    /// The bits of an `f64`.
    Number(u64),
    Slot(u64),
    Attached(Box<Attachment>),
}

impl Operand {
    #[inline]
    pub fn number(number: impl Into<f64>) -> Self {
        Self::Number(number.into().to_bits())
    }
}

impl From<Attachment> for Operand {
    #[inline(never)]
    fn from(attachment: Attachment) -> Self {
        Self::Attached(Box::new(attachment))
    }
}

/// An operand that is not a number. JavaScript asks for each when it reaches it.
pub(crate) enum Attachment {
    Text(Rc<str>),
    Bytes(Vec<u8>),
}

/// A place in the table on Node's side, emptied when this is dropped. Each side hands out its own
/// places: JavaScript the even ones, and native code the odd ones.
pub(super) struct Slot(pub u32);

#[derive(Default)]
struct Tape {
    words: Vec<f64>,
    attachments: VecDeque<Attachment>,
    /// Those of the tape that JavaScript is reading.
    handed_over: VecDeque<Attachment>,
    free_slots: Vec<u32>,
    slots_made: u32,
}

thread_local! {
    // It is never freed, as exit listeners run after the thread's destructors.
    static TAPE: &'static RefCell<Tape> = Box::leak(Box::default());
}

/// Nothing may drop a value while this is borrowed, as that would come back here.
#[inline(always)]
fn tape() -> &'static RefCell<Tape> {
    TAPE.with(|tape| *tape)
}

#[inline(always)]
fn with_tape<T>(edit: impl FnOnce(&mut Tape) -> T) -> T {
    edit(&mut tape().borrow_mut())
}

impl Tape {
    #[inline(always)]
    fn words_of(&mut self, operand: Operand) -> [f64; 2] {
        match operand {
            Operand::Undefined => [0.0, 0.0],
            Operand::Null => [1.0, 0.0],
            Operand::False => [2.0, 0.0],
            Operand::True => [2.0, 1.0],
            Operand::Number(bits) => [3.0, f64::from_bits(bits)],
            Operand::Slot(index) => [4.0, (index as u32).into()],
            Operand::Attached(attachment) => {
                self.attach(attachment);
                [5.0, 0.0]
            }
        }
    }

    #[inline(never)]
    #[allow(clippy::boxed_local, reason = "freeing the box stays out of the callers")]
    fn attach(&mut self, attachment: Box<Attachment>) {
        self.attachments.push_back(*attachment);
    }

    /// A statement is its code, its number of operands, and two words for each.
    #[inline]
    fn write(&mut self, code: u8, operands: impl Iterator<Item = Operand>) {
        let start = self.words.len();
        self.words.extend([code.into(), 0.0]);
        let mut count = 0u32;
        operands.for_each(|operand| {
            let [tag, word] = self.words_of(operand);
            self.words.push(tag);
            self.words.push(word);
            count += 1;
        });
        self.words[start + 1] = count.into();
    }

    /// Moves the words to `page`, and writes the last statement straight after them.
    #[inline(always)]
    fn end_on(&mut self, page: &[Cell<f64>], code: u8, operands: impl Iterator<Item = Operand>) {
        let (earlier, last) = page.split_at(self.words.len());
        if !earlier.is_empty() {
            earlier.iter().zip(self.words.drain(..)).for_each(|(cell, word)| cell.set(word));
        }
        let mut count = 0u32;
        operands.for_each(|operand| {
            count += 1;
            let [tag, word] = self.words_of(operand);
            last[2 * count as usize].set(tag);
            last[2 * count as usize + 1].set(word);
        });
        last[0].set(code.into());
        last[1].set(count.into());
    }

    #[cold]
    fn end_as_attachment(&mut self, page: &[Cell<f64>], code: u8, operands: impl Iterator<Item = Operand>) {
        self.write(code, operands);
        let bytes = std::mem::take(&mut self.words).into_iter().flat_map(f64::to_ne_bytes);
        self.attachments.push_front(Attachment::Bytes(bytes.collect()));
        page[0].set(LONG);
    }
}

impl Slot {
    pub fn new() -> Self {
        Self(with_tape(|tape| {
            tape.free_slots.pop().unwrap_or_else(|| {
                tape.slots_made += 1;
                tape.slots_made * 2 - 1
            })
        }))
    }

    /// A new slot, which `definition` will fill from `operands`.
    #[inline]
    pub fn define(definition: Definition, operands: impl IntoIterator<Item = Operand>) -> Self {
        let slot = Self::new();
        let target = std::iter::once(Operand::number(slot.0));
        with_tape(|tape| tape.write(definition as u8, target.chain(operands)));
        slot
    }
}

impl Drop for Slot {
    #[inline]
    fn drop(&mut self) {
        with_tape(|tape| {
            tape.words.extend([RELEASE, self.0.into()]);
            if self.0 % 2 == 1 {
                tape.free_slots.push(self.0);
            }
        });
    }
}

/// Ends the tape with `operation`, and puts it on `page`. JavaScript must read it next.
#[inline]
pub(super) fn hand_over(page: &[Cell<f64>], operation: Operation, operands: impl Iterator<Item = Operand>) {
    let mut tape = tape().borrow_mut();
    let tape = &mut *tape;
    match operands.size_hint().1 {
        Some(count) if tape.words.len() + 2 + 2 * count <= page.len() => {
            tape.end_on(page, operation as u8, operands)
        }
        _ => tape.end_as_attachment(page, operation as u8, operands),
    }
    if !tape.attachments.is_empty() {
        // A full stack can stop JavaScript in the middle of a tape.
        tape.handed_over.clear();
        std::mem::swap(&mut tape.attachments, &mut tape.handed_over);
    }
}

#[inline]
pub(super) fn next_attachment() -> Option<Attachment> {
    with_tape(|tape| tape.handed_over.pop_front())
}

/// Whether so much is waiting that code which only makes values should cross anyway.
#[inline]
#[cfg_attr(not(feature = "capi"), allow(dead_code))]
pub(crate) fn is_overdue() -> bool {
    with_tape(|tape| tape.words.len() > 1 << 14)
}
