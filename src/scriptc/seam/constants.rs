//! The strings in a program's own text, such as the names of properties. Each crosses only once.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::c_char;
use std::hash::{BuildHasherDefault, Hasher};
use std::mem::ManuallyDrop;

use crate::Value;

/// Hashes an address with one multiplication, as every property access looks one up.
#[derive(Default)]
struct AddressHasher(u64);

impl Hasher for AddressHasher {
    fn write(&mut self, bytes: &[u8]) {
        let address = bytes.try_into().map_or(0, u64::from_ne_bytes);
        self.0 = address.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(26);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

type ByAddress = HashMap<usize, Value, BuildHasherDefault<AddressHasher>>;

thread_local! {
    // No destructor, as exit listeners run after the thread's destructors.
    static CONSTANTS: ManuallyDrop<RefCell<ByAddress>> =
        const { ManuallyDrop::new(RefCell::new(HashMap::with_hasher(BuildHasherDefault::new()))) };
}

#[inline]
pub(super) fn constant(address: *const c_char, make: impl FnOnce() -> Value) -> Value {
    CONSTANTS.with(|constants| constants.borrow_mut().entry(address.addr()).or_insert_with(make).clone())
}
