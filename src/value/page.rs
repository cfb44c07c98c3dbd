//! The memory that both sides see. Tapes go out on it, and JavaScript's values come back on it.

use std::cell::Cell;

use super::codes::Tag;
use super::handle::{Kind, Value};
use super::tape::{self, Operand, Operation, Slot};

/// JavaScript writes the characters of an ASCII string up to this long on the page.
const SHORT_TEXT: usize = 40;

#[derive(Clone, Copy)]
pub(super) struct Page(pub &'static [Cell<f64>]);

impl Page {
    #[inline]
    pub fn write(self, operation: Operation, operands: impl IntoIterator<Item = Operand>) {
        tape::hand_over(self.0, operation, operands.into_iter());
    }

    #[inline]
    pub fn read(self) -> Reader {
        Reader(self.0.iter())
    }
}

/// Reads what `put` in `bootstrap-js/value_tape.cjs` wrote.
pub(super) struct Reader(std::slice::Iter<'static, Cell<f64>>);

impl Reader {
    #[inline]
    pub fn word(&mut self) -> f64 {
        self.0.next().map_or(0.0, Cell::get)
    }

    #[inline(always)]
    pub fn value(&mut self) -> Value {
        let (tag, word) = (self.word(), self.word());
        if tag == Tag::Number.word() { word.into() } else { self.other_value(tag, word) }
    }

    fn other_value(&mut self, tag: f64, word: f64) -> Value {
        let is = |other: Tag| tag == other.word();
        let kind = match () {
            () if is(Tag::HeldObject) => Kind::Object,
            () if is(Tag::Undefined) => return Value::UNDEFINED,
            () if is(Tag::ShortText) => return self.short_text(word as usize),
            () if is(Tag::Boolean) => return (word != 0.0).into(),
            () if is(Tag::HeldFunction) => Kind::Function,
            () if is(Tag::HeldString) => Kind::String,
            () if is(Tag::HeldSymbol) => Kind::Symbol,
            () if is(Tag::HeldBigInt) => Kind::BigInt,
            () => return Value::NULL,
        };
        Value::in_slot(kind, Slot(word as u32))
    }

    fn short_text(&mut self, length: usize) -> Value {
        let mut buffer = [0; SHORT_TEXT];
        let text = &mut buffer[..length];
        text.fill_with(|| self.word() as u8);
        str::from_utf8(text).unwrap_or_default().into()
    }
}
