//! Builds ICU's data library again without the parts that Node has no way to ask for.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use procstate::internal::cxx_compiler;

/// How the names of those parts start: transliteration, the names of characters, and the largest
/// converters that none of `TextDecoder`'s labels leads to.
const UNREACHABLE: &[&str] = &[
    "translit/",
    "unames.icu",
    "icu-internal-",
    "cns-11643-",
    "euc-tw-",
    "iso-ir-165",
    "ibm-930_",
    "ibm-933_",
    "ibm-935_",
    "ibm-937_",
    "ibm-939_",
    "ibm-964_",
    "ibm-1364_",
    "ibm-1371_",
    "ibm-1388_",
    "ibm-1390_",
    "ibm-1399_",
    "ibm-33722_",
];

/// `library` holds one symbol, whose bytes are an archive.
pub fn trim(library: &Path) -> Result<()> {
    let bytes = fs::read(library)?;
    let file = elf::ElfBytes::<elf::endian::AnyEndian>::minimal_parse(&bytes)?;
    let (symbols, names) = file.dynamic_symbol_table()?.context("it has no symbols")?;
    let symbol = symbols.iter().max_by_key(|symbol| symbol.st_size).context("it has no data")?;
    let section = file.section_headers().context("it has no sections")?.get(symbol.st_shndx.into())?;
    let start = (symbol.st_value - section.sh_addr + section.sh_offset) as usize;
    let archive = bytes.get(start..start + symbol.st_size as usize).and_then(without_unreachable);

    let work = tempfile::tempdir()?;
    fs::write(work.path().join("data"), archive.context("its data has an unknown layout")?)?;
    let name = names.get(symbol.st_name as usize)?;
    let assembly = format!(
        ".section .rodata\n.globl {name}\n.type {name}, %object\n.balign 16\n{name}: .incbin \"data\"\n"
    );
    fs::write(work.path().join("data.s"), assembly)?;
    let library = std::path::absolute(library)?;
    cxx_compiler().run(
        "linking ICU's data",
        "Check that the C++ compiler can link a library.",
        |compiler| {
            compiler.args([
                "-shared",
                "-nostdlib",
                "-s",
                "-Wa,--noexecstack",
                "data.s",
                "-Xlinker",
                "-soname",
                "-Xlinker",
            ]);
            compiler
                .arg(library.file_name().unwrap_or_default())
                .arg("-o")
                .arg(&library)
                .current_dir(work.path())
        },
    )?;
    Ok(())
}

/// An archive is a header that starts with its length, a count, the offsets of each part's name and
/// bytes, the names, and the parts in that order. Offsets start at the count.
fn without_unreachable(archive: &[u8]) -> Option<Vec<u8>> {
    let (header, body) = archive.split_at_checked(u16::from_ne_bytes(*archive.first_chunk()?).into())?;
    let number = |index: usize| Some(u32::from_ne_bytes(*body.get(4 * index..)?.first_chunk()?) as usize);
    let count = number(0)?;
    let mut kept = body.get(..number(2)?)?.to_vec();
    let mut table = Vec::new();
    for part in 0..count {
        let (name_at, start) = (number(1 + 2 * part)?, number(2 + 2 * part)?);
        let end = if part + 1 < count { number(4 + 2 * part)? } else { body.len() };
        let (_, name) = std::ffi::CStr::from_bytes_until_nul(body.get(name_at..)?)
            .ok()?
            .to_str()
            .ok()?
            .split_once('/')?;
        if !UNREACHABLE.iter().any(|unreachable| name.starts_with(unreachable)) {
            table.extend([name_at, kept.len()]);
            kept.extend(body.get(start..end)?);
        }
    }
    let numbers = [table.len() / 2].into_iter().chain(table);
    let table: Vec<u8> = numbers.flat_map(|number| (number as u32).to_ne_bytes()).collect();
    kept[..table.len()].copy_from_slice(&table);
    Some([header, &kept].concat())
}
