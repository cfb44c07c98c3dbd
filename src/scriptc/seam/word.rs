//! A value in the one pointer that compiled code has for it. Compiled code never looks behind that
//! pointer, so a number can be in it and need no memory.

use std::mem::ManuallyDrop;
use std::ptr;
use std::rc::Rc;

use crate::Value;
use crate::value::handle::{Form, Shared};
use crate::value::tape::Operand;

/// The runtime's name for the type.
pub struct ScrJsval(());

pub type scriptc_core_value = *mut ScrJsval;

/// A value that is alive, or null, which counts as `undefined`.
#[repr(transparent)]
pub struct Word(scriptc_core_value);

const UNDEFINED: usize = 1;
const NULL: usize = 2;
const FALSE: usize = 3;
const TRUE: usize = 4;
/// Added to a number's bits. No address is this high, and only a NaN could overflow.
const NUMBERS: usize = 1 << 49;

impl From<scriptc_core_value> for Word {
    fn from(pointer: scriptc_core_value) -> Self {
        Self(pointer)
    }
}

impl Word {
    #[inline]
    fn lend(value: &Value) -> scriptc_core_value {
        ptr::without_provenance_mut(match &value.0 {
            Form::Shared(shared) => return Rc::as_ptr(shared).cast_mut().cast(),
            Form::Undefined => UNDEFINED,
            Form::Null => NULL,
            Form::False => FALSE,
            Form::True => TRUE,
            Form::Number(bits) if f64::from_bits(*bits).is_nan() => f64::NAN.to_bits() as usize + NUMBERS,
            Form::Number(bits) => *bits as usize + NUMBERS,
        })
    }

    #[inline]
    pub(super) fn give(value: Value) -> scriptc_core_value {
        Self::lend(&ManuallyDrop::new(value))
    }

    #[inline]
    pub(super) fn lending<T>(values: &[Value], run: impl FnOnce(&[scriptc_core_value]) -> T) -> T {
        let (mut few, many): (_, Vec<_>);
        few = [ptr::null_mut(); 4];
        run(if let Some(few) = few.get_mut(..values.len()) {
            few.iter_mut().zip(values).for_each(|(word, value)| *word = Self::lend(value));
            few
        } else {
            many = values.iter().map(Self::lend).collect();
            &many
        })
    }

    /// # Safety
    /// The result takes over one reference, unless it is never dropped.
    #[inline(always)]
    pub(super) unsafe fn take(&self) -> Value {
        match self.0.addr() {
            0 | UNDEFINED => Value::UNDEFINED,
            NULL => Value::NULL,
            flag @ (FALSE | TRUE) => (flag == TRUE).into(),
            bits @ NUMBERS.. => f64::from_bits((bits - NUMBERS) as u64).into(),
            // SAFETY: it came from `lend`, and is alive.
            _ => Value(Form::Shared(unsafe { Rc::from_raw(self.0.cast::<Shared>()) })),
        }
    }

    #[inline]
    pub(super) fn value(&self) -> ManuallyDrop<Value> {
        // SAFETY: it is never dropped.
        ManuallyDrop::new(unsafe { self.take() })
    }

    #[inline(always)]
    pub(super) fn operand(&self) -> Operand {
        self.value().operand()
    }
}

/// # Safety
/// `items` is null, or points to `count` items that last for `'a`.
#[inline]
pub(super) unsafe fn slice<'a, T>(items: *const T, count: usize) -> &'a [T] {
    // SAFETY: as the caller promises.
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(items, count) } }
}

#[inline]
pub(super) fn operands(words: &[Word]) -> impl Iterator<Item = Operand> {
    words.iter().map(Word::operand)
}
