//! The library's and the adapter's sources, which travel inside this command.

pub type File = (&'static str, &'static [u8]);

/// The files of the library and of `src/compile`, by their paths in the package.
static FILES: &[File] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

pub const C_HEADER: &str = "src/capi/procstate.h";

pub fn file(path: &str) -> &'static [u8] {
    FILES.iter().find(|(name, _)| *name == path).expect("the file is a part of the package").1
}

/// The files in a folder, by their paths from `prefix`.
pub fn under(prefix: &str) -> Vec<File> {
    FILES.iter().filter_map(|(path, contents)| Some((path.strip_prefix(prefix)?, *contents))).collect()
}

/// The adapter's C sources and the headers that they include.
pub fn adapter() -> Vec<File> {
    let wanted = |path: &str| path.starts_with("src/scriptc/adapter/") || path == C_HEADER;
    FILES.iter().copied().filter(|(path, _)| wanted(path)).collect()
}

/// What Cargo needs to build the library.
pub fn library() -> Vec<File> {
    let wanted = |path: &str| {
        (!path.starts_with("src/compile/") || path.starts_with("src/compile/in_binary/"))
            && (!path.starts_with("src/scriptc/") || path.ends_with(".rs"))
    };
    FILES.iter().copied().filter(|(path, _)| wanted(path)).collect()
}
