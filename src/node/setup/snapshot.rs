//! Node's start-up snapshot: its heap after its own bootstrap, and the compiled code of its built-ins.
//!
//! The official Node binaries carry one, and shared builds do not. Stock Node writes the same kind for
//! us, taken before it has read any option, variable or clock. So a program starts from it as usual.
//!
//! The file is one line of JSON, the label, and then what Node wrote. Node crashes on a snapshot that
//! is damaged or from another build, so it only gets one whose label fits.
#![allow(unsafe_code)]

use std::error::Error;
use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use elf::ElfStream;
use elf::endian::NativeEndian;
use serde::{Deserialize, Serialize};

use super::{Installation, SetupError, Tool};

/// The file's name. It lies beside the bridge.
pub const SNAPSHOT_FILE: &str = "startup.snapshot";

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Label {
    version: u32,
    libnode: Vec<u64>,
    v8_tag: u32,
    checksum: u32,
}

/// Tells one build of libnode from another, and stays the same when it is copied or stripped.
fn segment_sizes(libnode: &Path) -> Result<Vec<u64>, Box<dyn Error>> {
    let elf = ElfStream::<NativeEndian, _>::open_stream(File::open(libnode)?)?;
    let loaded = elf.segments().iter().filter(|segment| segment.p_type == elf::abi::PT_LOAD);
    Ok(loaded.map(|segment| segment.p_memsz).collect())
}

/// Writes the snapshot of `node` into `folder`, once that Node has been seen to start from it.
pub(super) fn write(node: &Installation, folder: &Path) -> Result<(), Box<dyn Error>> {
    let raw = tempfile::NamedTempFile::new_in(folder)?;
    let run_node = |arguments: &[&str]| {
        Tool::new("Node", &node.node, "").run("making the start-up snapshot", "", |command| {
            let variables = std::env::vars_os().map(|(name, _)| name);
            for name in variables.filter(|name| name.as_encoded_bytes().starts_with(b"NODE_")) {
                command.env_remove(name);
            }
            command.arg("--snapshot-blob").arg(raw.path()).args(arguments)
        })
    };
    run_node(&["--build-snapshot", "node:generate_default_snapshot"])?;
    let v8_tag = run_node(&["--print", "String(v8.cachedDataVersionTag())"])?.trim().parse()?;
    let (libnode, data) = (segment_sizes(&node.libnode)?, fs::read(raw.path())?);
    let label = Label { version: FORMAT_VERSION, libnode, v8_tag, checksum: crc32fast::hash(&data) };
    Ok(fs::write(folder.join(SNAPSHOT_FILE), [serde_json::to_vec(&label)?, vec![b'\n'], data].concat())?)
}

impl Installation {
    /// The snapshot beside `bridge`.
    ///
    /// # Errors
    /// If Node would start without it.
    pub fn snapshot_of(&self, bridge: &Path) -> Result<PathBuf, SetupError> {
        let path = bridge.with_file_name(SNAPSHOT_FILE);
        if Snapshot::open(&path, &self.libnode).is_some() {
            return Ok(path);
        }
        Err(SetupError::new(
            format!("{} is missing or damaged, so Node starts more slowly", path.display()),
            "Delete its folder to have it made again.",
        ))
    }
}

/// A whole snapshot that was made by the libnode in use.
pub(crate) struct Snapshot {
    file: Mapping,
    data_start: usize,
    /// V8's digest of its version, its flags and the processor's features, when the snapshot was made.
    pub v8_tag: u32,
}

impl Snapshot {
    /// `None` if it is missing, damaged or another Node's.
    pub fn open(path: &Path, libnode: &Path) -> Option<Self> {
        let file = Mapping::of(&File::open(path).ok()?)?;
        let data_start = file.bytes().iter().position(|byte| *byte == b'\n')? + 1;
        let (label, data) = file.bytes().split_at(data_start);
        let label: Label = serde_json::from_slice(label).ok()?;
        let fits = label.version == FORMAT_VERSION
            && label.libnode == segment_sizes(libnode).ok()?
            && label.checksum == crc32fast::hash(data);
        fits.then_some(Self { file, data_start, v8_tag: label.v8_tag })
    }

    pub fn data(&self) -> &[u8] {
        &self.file.bytes()[self.data_start..]
    }
}

/// A file in memory. Reading it instead would add a tenth to the time that Node takes to start.
struct Mapping {
    start: *mut libc::c_void,
    length: usize,
}

impl Mapping {
    fn of(file: &File) -> Option<Self> {
        let length = file.metadata().ok()?.len().try_into().ok()?;
        let (anywhere, flags) = (std::ptr::null_mut(), libc::MAP_PRIVATE | libc::MAP_POPULATE);
        // SAFETY: a new mapping at an address of the kernel's choice disturbs no other memory.
        let start = unsafe { libc::mmap(anywhere, length, libc::PROT_READ, flags, file.as_raw_fd(), 0) };
        (start != libc::MAP_FAILED).then(|| Self { start, length })
    }

    fn bytes(&self) -> &[u8] {
        // SAFETY: it is mapped until the drop. Like the libraries beside it, the file is replaced and
        // never changed in place.
        unsafe { std::slice::from_raw_parts(self.start.cast(), self.length) }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is the whole of our own mapping, and nothing borrows it any more.
        unsafe { libc::munmap(self.start, self.length) };
    }
}
