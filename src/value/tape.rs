//! What native code has asked of JavaScript since the last crossing.
//!
//! Making a value and letting one go run none of the program's code, so they wait here and cost no
//! crossing of their own. `bootstrap-js/value_tape.cjs` reads the tape.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

pub(crate) use super::codes::{Definition, Operation};
use super::codes::{Tag, Upkeep};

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
        let (tag, word) = match operand {
            Operand::Undefined => (Tag::Undefined, 0.0),
            Operand::Null => (Tag::Null, 0.0),
            Operand::False => (Tag::Boolean, 0.0),
            Operand::True => (Tag::Boolean, 1.0),
            Operand::Number(bits) => (Tag::Number, f64::from_bits(bits)),
            Operand::Slot(index) => (Tag::Slot, (index as u32).into()),
            Operand::Attached(attachment) => {
                self.attach(attachment);
                (Tag::Attached, 0.0)
            }
        };
        [tag.word(), word]
    }

    #[inline(never)]
    #[allow(clippy::boxed_local, reason = "freeing the box stays out of the callers")]
    fn attach(&mut self, attachment: Box<Attachment>) {
        self.attachments.push_back(*attachment);
    }

    /// A statement is its code, its number of operands, and two words for each.
    #[inline]
    fn write(&mut self, code: f64, operands: impl Iterator<Item = Operand>) {
        let start = self.words.len();
        self.words.extend([code, 0.0]);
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
    fn end_on(&mut self, page: &[Cell<f64>], code: f64, operands: impl Iterator<Item = Operand>) {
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
        last[0].set(code);
        last[1].set(count.into());
    }

    #[cold]
    fn end_as_attachment(&mut self, page: &[Cell<f64>], code: f64, operands: impl Iterator<Item = Operand>) {
        self.write(code, operands);
        let bytes = std::mem::take(&mut self.words).into_iter().flat_map(f64::to_ne_bytes);
        self.attachments.push_front(Attachment::Bytes(bytes.collect()));
        page[0].set(Upkeep::Long.word());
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
        with_tape(|tape| tape.write(definition.word(), target.chain(operands)));
        slot
    }
}

impl Drop for Slot {
    #[inline]
    fn drop(&mut self) {
        with_tape(|tape| {
            tape.words.extend([Upkeep::Release.word(), self.0.into()]);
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
            tape.end_on(page, operation.word(), operands)
        }
        _ => tape.end_as_attachment(page, operation.word(), operands),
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
