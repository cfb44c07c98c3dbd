//! Imported packages. scriptc reaches its JavaScript engine only through the functions that its header
//! declares under `SCR_DYNAMIC`: the seam. `adapter/seam_*.c` define them on the value layer, and
//! these are the functions that it calls.
//!
//! A result is a new reference, and an argument is borrowed. A null result is a throw, which
//! `procstate_last_error` describes.

mod constants;
mod making;
mod using;
mod word;
