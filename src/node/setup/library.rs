//! Checks a shared library before the loader sees it.
//!
//! `dlopen` maps a file without comparing its segments with its length, so a truncated library
//! kills the process with SIGBUS.

use std::collections::HashSet;
use std::error::Error;
use std::ffi::CStr;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use elf::endian::NativeEndian;
use elf::{ElfStream, abi};

/// Set-up supports the architectures that conda-forge builds Node for.
const MACHINE: u16 = if cfg!(target_arch = "aarch64") { abi::EM_AARCH64 } else { abi::EM_X86_64 };

const NAME_MAX: usize = 255;

#[derive(Default)]
struct Names {
    own: Option<String>,
    needed: Vec<String>,
}

/// Checks that `path` is a whole library for this machine whose soname is its file name, and that
/// the libraries it needs from its own folder are whole too. The error is a clause that names the file.
pub fn check_library(path: &Path) -> Result<(), String> {
    let Names { own, needed: mut pending } = read(path)?;
    if own.as_deref() != path.file_name().and_then(|name| name.to_str()) {
        let own = own.as_deref().unwrap_or("unnamed");
        return Err(format!("{} is the wrong library ({own})", path.display()));
    }
    let mut seen = HashSet::new();
    while let Some(name) = pending.pop() {
        let sibling = path.with_file_name(&name);
        if seen.insert(name) && sibling.exists() {
            pending.extend(read(&sibling)?.needed);
        }
    }
    Ok(())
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
    let mut names = Names::default();
    for entry in elf.dynamic()?.into_iter().flatten() {
        match entry.d_tag {
            abi::DT_SONAME => names.own = Some(name_at(entry.d_val())?),
            abi::DT_NEEDED => names.needed.push(name_at(entry.d_val())?),
            _ => {}
        }
    }
    Ok(names)
}
