//! Checks a shared library before the loader sees it.
//!
//! `dlopen` maps a file without comparing its segments with its length, so a truncated library
//! kills the process with SIGBUS.

use std::error::Error;
use std::ffi::CStr;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use elf::endian::NativeEndian;
use elf::{ElfStream, abi};

/// Set-up supports the architectures that conda-forge builds Node for.
pub(crate) const MACHINE: u16 = if cfg!(target_arch = "aarch64") { abi::EM_AARCH64 } else { abi::EM_X86_64 };

/// A process has one C library, even if the prefix is the system's own.
const GLIBC: [&str; 7] =
    ["libc.so", "libm.so", "libdl.so", "libpthread.so", "librt.so", "libutil.so", "ld-linux"];

pub(super) const BRIDGE: &str = "libscr_node_bridge.so";

const NAME_MAX: usize = 255;

#[derive(Default)]
struct Names {
    size: u64,
    own: Option<String>,
    needed: Vec<String>,
}

/// Checks that `path` is a whole library for this machine whose soname is its file name, and that
/// the libraries it needs from its own folder are whole too. The error is a clause that names the file.
pub fn check_library(path: &Path) -> Result<(), String> {
    with_all_it_needs(path).map(drop)
}

/// As `check_library`, and gives each library's name and size. A bridge has its own in `lib` beside it.
pub(super) fn with_all_it_needs(path: &Path) -> Result<Vec<(String, u64)>, String> {
    let Names { size, own, needed: mut pending } = read(path)?;
    if own.as_deref() != path.file_name().and_then(|name| name.to_str()) {
        let own = own.as_deref().unwrap_or("unnamed");
        return Err(format!("{} is the wrong library ({own})", path.display()));
    }
    let folder = path.with_file_name(if path.ends_with(BRIDGE) { "lib" } else { "" });
    let mut names = Vec::from_iter(own.map(|own| (own, size)));
    while let Some(name) = pending.pop() {
        let is_new =
            names.iter().all(|(known, _)| *known != name) && !GLIBC.iter().any(|part| name.starts_with(part));
        let (file, is_ours) = (folder.join(&name), is_libnode(&name) || is_private(&name));
        // The rest are the system's.
        if is_new && (is_ours || file.exists()) {
            let Names { size, needed, .. } = read(&file)?;
            pending.extend(needed);
            names.push((name, size));
        }
    }
    Ok(names)
}

pub(super) fn is_libnode(name: &str) -> bool {
    name.starts_with("libnode.")
}

/// Whether this is the name of one of the copies that `private_copy.rs` makes.
pub(crate) fn is_private(name: &str) -> bool {
    name.split('.').any(|part| part == "ps")
}

/// How many dynamic symbols a library has, which the loader does not tell.
pub(crate) fn symbol_count(path: &Path) -> Result<usize, Box<dyn Error>> {
    let elf = ElfStream::<NativeEndian, _>::open_stream(File::open(path)?)?;
    let table = elf.section_headers().iter().find(|section| section.sh_type == abi::SHT_DYNSYM);
    Ok(table.map_or(0, |table| table.sh_size as usize / size_of::<libc::Elf64_Sym>()))
}

fn read(path: &Path) -> Result<Names, String> {
    let file = File::open(path).map_err(|error| format!("cannot open {}: {error}", path.display()))?;
    names(&file).map_err(|error| format!("{} is truncated or damaged ({error})", path.display()))
}

fn names(file: &File) -> Result<Names, Box<dyn Error>> {
    let length = file.metadata()?.len();
    let mut elf =
        ElfStream::<NativeEndian, _>::open_stream(file).map_err(|_| "its ELF tables are unreadable")?;
    if elf.ehdr.e_type != abi::ET_DYN || elf.ehdr.e_machine != MACHINE {
        return Err("it is not a shared library for this machine".into());
    }
    if elf.segments().iter().any(|segment| segment.p_offset.saturating_add(segment.p_filesz) > length) {
        return Err("a segment lies past its end".into());
    }
    let sections = elf.section_headers();
    let strings = sections
        .iter()
        .find(|section| section.sh_type == abi::SHT_DYNAMIC)
        .and_then(|dynamic| sections.get(dynamic.sh_link as usize))
        .ok_or("it has no dynamic section")?
        .sh_offset;
    // libnode's string table has megabytes, so read only the few names.
    let name_at = |offset: u64| -> Result<String, Box<dyn Error>> {
        let mut bytes = [0; NAME_MAX + 1];
        file.read_at(&mut bytes, strings.saturating_add(offset))?;
        Ok(CStr::from_bytes_until_nul(&bytes)?.to_str()?.to_owned())
    };
    let mut names = Names { size: length, ..Names::default() };
    for entry in elf.dynamic()?.into_iter().flatten() {
        match entry.d_tag {
            abi::DT_SONAME => names.own = Some(name_at(entry.d_val())?),
            abi::DT_NEEDED => names.needed.push(name_at(entry.d_val())?),
            _ => {}
        }
    }
    Ok(names)
}
