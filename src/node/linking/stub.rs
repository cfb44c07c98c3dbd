//! A shared library with no code, made at run time to tell the dynamic loader where symbols are.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use elf::abi;

use crate::node::setup::MACHINE;

const HEADER: u64 = 64;
const SEGMENT: u64 = 56;
const SEGMENTS: u64 = 3;
const SYMBOL: u64 = 24;
const BLOOM_WORDS: usize = 64;
const BLOOM_SHIFT: u32 = 12;

#[derive(Default)]
pub(super) struct Stub<'a> {
    /// The name under which other libraries ask for this one.
    pub name: Option<&'a OsStr>,
    /// Symbols are looked up in the stub, then in these in order, and then in what those need.
    pub needed: Vec<&'a OsStr>,
    /// Functions that it exports, each at an address that is already in use.
    pub functions: Vec<(&'a [u8], usize)>,
}

/// Appends numbers in this machine's byte order.
macro_rules! put {
    ($bytes:expr; $($number:expr),*) => {{ $($bytes.extend($number.to_ne_bytes());)* }};
}

impl Stub<'_> {
    pub fn to_elf(&self) -> Vec<u8> {
        let mut strings = vec![0];
        let mut add_string = |text: &[u8]| {
            strings.extend([text, b"\0"].concat());
            (strings.len() - text.len() - 1) as u64
        };
        let mut tags: Vec<_> =
            self.needed.iter().map(|name| (abi::DT_NEEDED, add_string(name.as_bytes()))).collect();
        tags.extend(self.name.map(|name| (abi::DT_SONAME, add_string(name.as_bytes()))));

        let mut symbols = vec![0; SYMBOL as usize];
        for &(name, address) in &self.functions {
            let kind = abi::STB_GLOBAL << 4 | abi::STT_FUNC;
            put!(symbols; add_string(name) as u32, kind, abi::STV_DEFAULT, abi::SHN_ABS, address, 0_u64);
        }

        let (dynamic_at, dynamic_size) = (HEADER + SEGMENTS * SEGMENT, 16 * (tags.len() as u64 + 6));
        let (symbols_at, hashes) = (dynamic_at + dynamic_size, self.hash_table());
        let hashes_at = symbols_at + symbols.len() as u64;
        let strings_at = hashes_at + hashes.len() as u64;
        let size = strings_at + strings.len() as u64;
        tags.extend([
            (abi::DT_SYMTAB, symbols_at),
            (abi::DT_SYMENT, SYMBOL),
            (abi::DT_GNU_HASH, hashes_at),
            (abi::DT_STRTAB, strings_at),
            (abi::DT_STRSZ, strings.len() as u64),
            (abi::DT_NULL, 0),
        ]);

        let mut file = abi::ELFMAGIC.to_vec();
        put!(file; abi::ELFCLASS64, abi::ELFDATA2LSB, abi::EV_CURRENT, abi::ELFOSABI_NONE, 0_u64);
        put!(file; abi::ET_DYN, MACHINE, u32::from(abi::EV_CURRENT), 0_u64, HEADER, 0_u64, 0_u32);
        put!(file; HEADER as u16, SEGMENT as u16, SEGMENTS as u16, 0_u16, 0_u16, 0_u16);
        // Without the last, the loader would make every stack executable.
        for (kind, at, size, alignment) in [
            (abi::PT_LOAD, 0, size, 1_u64 << 16),
            (abi::PT_DYNAMIC, dynamic_at, dynamic_size, 8),
            (abi::PT_GNU_STACK, 0, 0, 16),
        ] {
            put!(file; kind, abi::PF_R | abi::PF_W, at, at, at, size, size, alignment);
        }
        tags.into_iter().for_each(|(tag, value)| put!(file; tag, value));
        [file, symbols, hashes, strings].concat()
    }

    /// GNU's kind, with one bucket. Its filter turns away nearly every other name.
    fn hash_table(&self) -> Vec<u8> {
        let hashes: Vec<_> = self.functions.iter().map(|(name, _)| elf::hash::gnu_hash(name)).collect();
        let mut filter = [0_u64; BLOOM_WORDS];
        for hash in &hashes {
            filter[(hash / 64) as usize % BLOOM_WORDS] |=
                1 << (hash % 64) | 1 << ((hash >> BLOOM_SHIFT) % 64);
        }
        let mut table = Vec::new();
        put!(table; 1_u32, 1_u32, BLOOM_WORDS as u32, BLOOM_SHIFT);
        filter.into_iter().for_each(|word| put!(table; word));
        put!(table; u32::from(!hashes.is_empty()));
        for (index, hash) in hashes.iter().enumerate() {
            put!(table; hash & !1 | u32::from(index + 1 == hashes.len()));
        }
        table
    }
}
