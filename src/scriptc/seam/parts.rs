//! The memory of compiled closures, for the search for cycles in `value::cycles`.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr;

use super::word::{Word, scriptc_core_value};
use crate::value::cycles::{Contents, Part};

/// A closure, or something that one holds.
#[repr(C)]
pub struct scriptc_core_part {
    /// Null for none. Unless it is a value, it starts with its count of references, as a `size_t`.
    pub address: *mut c_void,
    /// 0 for a value. The others are the adapter's.
    pub kind: u32,
}

/// Sets `held` to what `part` holds at `index`, or returns false if that is past the last.
pub type scriptc_core_open =
    unsafe extern "C" fn(part: scriptc_core_part, index: usize, held: &mut scriptc_core_part) -> bool;

thread_local! {
    static OPEN: Cell<Option<scriptc_core_open>> = const { Cell::new(None) };
}

#[unsafe(no_mangle)]
pub extern "C" fn scriptc_core_open_parts_with(open: scriptc_core_open) {
    OPEN.set(Some(open));
}

impl scriptc_core_part {
    pub(super) fn known(self) -> Option<Part> {
        let open = if self.kind == 0 { open_value } else { open_other };
        (!self.address.is_null()).then(|| Part {
            address: self.address.expose_provenance(),
            kind: self.kind,
            open,
        })
    }
}

fn open_value(part: Part, _: &mut Vec<Part>) -> Contents {
    let word: scriptc_core_value = ptr::with_exposed_provenance_mut(part.address);
    let (references, slot) = Word::from(word).value().object_handle().unzip();
    Contents { references: references.unwrap_or(usize::MAX), slot }
}

fn open_other(Part { address, kind, .. }: Part, parts: &mut Vec<Part>) -> Contents {
    let address = ptr::with_exposed_provenance_mut::<c_void>(address);
    let held = (0..).map_while(|index| {
        let mut held = scriptc_core_part { address: ptr::null_mut(), kind: 0 };
        // SAFETY: the adapter named this part, and a closure that is lent keeps its parts alive.
        unsafe { OPEN.get()?(scriptc_core_part { address, kind }, index, &mut held) }.then(|| held.known())
    });
    parts.extend(held.flatten());
    // SAFETY: as above.
    Contents { references: unsafe { address.cast::<usize>().read() }, slot: None }
}
