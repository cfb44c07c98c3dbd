//! Loading libnode into a program that already has an older OpenSSL.
//!
//! The loader takes one library for each name, and binds a symbol to the first library that has it
//! in the right version. So libnode and its OpenSSL are loaded from copies in memory, in which the
//! libraries and the versions have other names. Each side then keeps its own OpenSSL.

use std::error::Error;
use std::fs::File;
use std::io;
use std::os::fd::IntoRawFd;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use elf::ElfStream;
use elf::endian::AnyEndian;
use rustix::fs::{MemfdFlags, memfd_create};

const OPENSSL: [&str; 2] = ["libcrypto.so.3", "libssl.so.3"];
/// Each new name has the length of the old, and the last pair also has the same ELF hash.
const RENAMED: [(&str, &str); 3] =
    [(OPENSSL[0], "libcrypto.ps.3"), (OPENSSL[1], "libssl.ps.3"), ("OPENSSL_3.", "P@ENSSL_3.")];

/// The files to load, in order, in place of `libnode`.
pub(super) fn libraries(libnode: &Path) -> Result<Vec<PathBuf>, Box<dyn Error>> {
    let mut files = Vec::new();
    for original in [&libnode.with_file_name(OPENSSL[0]), &libnode.with_file_name(OPENSSL[1]), libnode] {
        let mut library = ElfStream::<AnyEndian, _>::open_stream(File::open(original)?)?;
        let table = *library.section_header_by_name(".dynstr")?.ok_or("it has no table of names")?;
        let mut names = library.section_data(&table)?.0.to_vec();

        // A copy has no folder, so it finds only those neighbours that are loaded already.
        let needed =
            library.dynamic()?.into_iter().flatten().filter(|entry| entry.d_tag == elf::abi::DT_NEEDED);
        let strings = elf::string_table::StringTable::new(&names);
        let neighbours = needed
            .flat_map(|entry| strings.get(entry.d_val() as usize))
            .filter(|name| !OPENSSL.contains(name));
        files.extend(neighbours.map(|name| original.with_file_name(name)).filter(|path| path.exists()));

        for name in names.split_mut(|&byte| byte == 0) {
            if let Some((_, new)) = RENAMED.iter().find(|(old, _)| name.starts_with(old.as_bytes())) {
                name[..new.len()].copy_from_slice(new.as_bytes());
            }
        }
        let mut copy =
            File::from(memfd_create(original.file_name().unwrap_or_default(), MemfdFlags::CLOEXEC)?);
        io::copy(&mut File::open(original)?, &mut copy)?;
        copy.write_all_at(&names, table.sh_offset)?;
        // It stays open, as the loader would take a later file of the same number for it.
        files.push(format!("/proc/self/fd/{}", copy.into_raw_fd()).into());
    }
    Ok(files)
}
