//! Copies of Node's libraries under names that no other library has, such as `libz.ps.1` for `libz.so.1`.
//!
//! The loader keeps one library of each name. With these, a host keeps its own zlib or OpenSSL,
//! whichever side loads first. libnode keeps its name. Each change is made in place, at the same length.

use std::error::Error;
use std::fs::{self, File};
use std::io::{self, Seek};
use std::os::unix::fs::FileExt;
use std::path::Path;

use elf::endian::NativeEndian;
use elf::{ElfStream, abi};

use super::Installation;
use super::library::is_libnode;

/// The start of the public names of the libraries that any code in C++ needs.
pub const CXX_RUNTIME: [&str; 2] = ["libstdc++.", "libgcc_s."];

/// Where OpenSSL's folder `ssl` is on the machine that runs the program.
const SYSTEM_PREFIX: &[u8] = b"/etc";

/// The relocations that name a symbol and give its address, and the one that needs only the library's.
const BY_SYMBOL: [u32; 2] = match cfg!(target_arch = "aarch64") {
    true => [abi::R_AARCH64_GLOB_DAT, abi::R_AARCH64_ABS64],
    false => [abi::R_X86_64_GLOB_DAT, abi::R_X86_64_64],
};
const RELATIVE: u32 =
    if cfg!(target_arch = "aarch64") { abi::R_AARCH64_RELATIVE } else { abi::R_X86_64_RELATIVE };

fn private_name(name: &str) -> String {
    if is_libnode(name) { name.to_owned() } else { name.replacen(".so", ".ps", 1) }
}

/// The name that a private copy's original has.
pub fn public_name(name: &str) -> String {
    name.replacen(".ps", ".so", 1)
}

/// Makes the C strings that start with the folder `prefix` and then with `rest` start with the system's.
pub fn move_to_system(bytes: &mut [u8], prefix: &Path, rest: &str) {
    let prefix = prefix.as_os_str().as_encoded_bytes();
    let Some(saved) = prefix.len().checked_sub(SYSTEM_PREFIX.len()) else { return };
    for string in bytes.split_mut(|byte| *byte == 0) {
        if let Some(tail) = string.strip_prefix(prefix).filter(|tail| tail.starts_with(rest.as_bytes())) {
            let moved = [SYSTEM_PREFIX, tail, &vec![0; saved]].concat();
            string.copy_from_slice(&moved);
        }
    }
}

impl Installation {
    /// Makes `lib` beside `bridge`, with copies of libnode and what it needs, and has the bridge use those.
    pub(super) fn copy_libraries(&self, bridge: &Path) -> Result<(), Box<dyn Error>> {
        let (folder, names) = (
            bridge.with_file_name("lib"),
            Vec::from_iter(self.libraries.iter().map(|(name, _)| name.clone())),
        );
        fs::create_dir(&folder)?;
        for name in &names {
            let copy = folder.join(private_name(name));
            write(&self.libnode.with_file_name(name), &File::create_new(&copy)?, &names)?;
            if name.starts_with("libcrypto.") {
                // Or `--use-system-ca` would mean the certificates of the prefix.
                let mut bytes = fs::read(&copy)?;
                move_to_system(&mut bytes, &self.prefix, "/ssl/cert");
                fs::write(&copy, bytes)?;
            }
        }
        rename(&File::options().read(true).write(true).open(bridge)?, &names)
    }
}

/// Fills `copy`, which is open for reading too. `names` are the public names of all of Node's libraries.
pub(crate) fn write(original: &Path, mut copy: &File, names: &[String]) -> Result<(), Box<dyn Error>> {
    io::copy(&mut File::open(original)?, &mut copy)?;
    copy.rewind()?;
    rename(copy, names)
}

fn rename(file: &File, names: &[String]) -> Result<(), Box<dyn Error>> {
    let mut elf = ElfStream::<NativeEndian, _>::open_stream(file)?;
    let section = |kind| elf.section_headers().iter().find(|section| section.sh_type == kind).copied();
    let (table, relocations) = (section(abi::SHT_DYNSYM).ok_or("it has no symbols")?, section(abi::SHT_RELA));
    let strings = *elf.section_headers().get(table.sh_link as usize).ok_or("it has no names")?;

    let mut binds_to_itself = false;
    for entry in Vec::from_iter(elf.dynamic()?.into_iter().flatten()) {
        if let abi::DT_SONAME | abi::DT_NEEDED = entry.d_tag {
            let name = elf.section_data_as_strtab(&strings)?.get(entry.d_val() as usize)?.to_owned();
            if names.contains(&name) {
                binds_to_itself |= entry.d_tag == abi::DT_SONAME;
                file.write_all_at(private_name(&name).as_bytes(), strings.sh_offset + entry.d_val())?;
            }
        }
    }

    // A "unique" symbol has one definition in the whole process, whatever the order of libraries.
    let symbols = Vec::from_iter(elf.dynamic_symbol_table()?.into_iter().flat_map(|(symbols, _)| symbols));
    let mut bytes = elf.section_data(&table)?.0.to_vec();
    for (symbol, bytes) in std::iter::zip(&symbols, bytes.chunks_exact_mut(size_of::<libc::Elf64_Sym>())) {
        if symbol.st_bind() == abi::STB_GNU_UNIQUE {
            bytes[std::mem::offset_of!(libc::Elf64_Sym, st_info)] = abi::STB_WEAK << 4 | symbol.st_symtype();
        }
    }
    file.write_all_at(&bytes, table.sh_offset)?;

    // Node's libraries come first in their own search. So what one defines is bound here, and not at each start.
    if let Some(section) = relocations.filter(|_| binds_to_itself) {
        let bound = elf.section_data_as_relas(&section)?.flat_map(|relocation| {
            let own = symbols.get(relocation.r_sym as usize).filter(|symbol| {
                BY_SYMBOL.contains(&relocation.r_type)
                    && [abi::STT_FUNC, abi::STT_OBJECT].contains(&symbol.st_symtype())
                    && ![abi::SHN_UNDEF, abi::SHN_ABS].contains(&symbol.st_shndx)
            });
            let (info, addend) = match own {
                Some(symbol) => (RELATIVE.into(), symbol.st_value.wrapping_add_signed(relocation.r_addend)),
                None => (
                    u64::from(relocation.r_sym) << 32 | u64::from(relocation.r_type),
                    relocation.r_addend as u64,
                ),
            };
            [relocation.r_offset, info, addend].map(u64::to_ne_bytes)
        });
        file.write_all_at(Vec::from_iter(bound).as_flattened(), section.sh_offset)?;
    }
    Ok(())
}
