//! Opening the bridge library, and calling its table.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_void};

use super::abi::{self, ScrNodeBridge, ScrNodeBridgeHost, ScrNodeLooks, ScrNodeStart, ScrScript, ScrValue};
use super::bridge_sources::HOST_SCRIPTS;
use super::linking::Libraries;
use super::protocol::{Entry, MAX_ARGUMENTS, Request, Value};
use super::setup::{Location, Snapshot};
use crate::sys::dispositions::INSIDE_ENGINE;
use crate::sys::handler::{ENGINE_HOOKS, EngineHooks};
use crate::{Error, Result, Thrown};

// With the unwinder linked in, the program does not load libgcc_s, which a bare machine may lack.
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
unsafe extern "C" {}

#[derive(Clone, Copy)]
pub(super) struct Bridge(pub &'static ScrNodeBridge, pub Option<&'static ScrNodeLooks>);

pub(super) struct Launch<'a> {
    pub arguments: &'a [CString],
    pub snapshot: Option<Snapshot>,
    pub compile_cache: Option<CString>,
    pub core_descriptor: i32,
    pub whole_program: bool,
    pub inspector_signal: bool,
    pub wasm_traps: bool,
    pub loop_has_polled: bool,
    pub modules: &'static [u8],
}

/// Why Node did not start.
pub(super) enum Refusal {
    Failed(String),
    /// It has printed its answer, as for `--version`.
    Exit(i32),
}

impl Value<'_> {
    pub(super) fn raw(&self) -> ScrValue {
        let (kind, number, bytes) = match self {
            Self::Undefined => (abi::UNDEFINED, 0.0, &[][..]),
            Self::Number(number) => (abi::NUMBER, *number, &[][..]),
            Self::Text(text) => (abi::TEXT, 0.0, text.as_bytes()),
            Self::Bytes(bytes) => (abi::BYTES, 0.0, *bytes),
        };
        ScrValue { kind, number, data: bytes.as_ptr(), length: bytes.len() }
    }

    /// # Safety
    /// The value's data must be readable for as long as the result is used.
    pub(super) unsafe fn from_raw(raw: &ScrValue) -> Self {
        let bytes = || match raw.length {
            0 => &[][..],
            // SAFETY: the caller vouches for the data.
            length => unsafe { std::slice::from_raw_parts(raw.data, length) },
        };
        match raw.kind {
            abi::NUMBER => Self::Number(raw.number),
            abi::TEXT => Self::Text(String::from_utf8_lossy(bytes())),
            abi::BYTES => Self::Bytes(bytes()),
            _ => Self::Undefined,
        }
    }
}

/// Copies a result out of the bridge's buffer.
fn take_result(raw: &ScrValue) -> Value<'static> {
    // SAFETY: a result is readable until the next call, and is copied before that.
    match unsafe { Value::from_raw(raw) } {
        Value::Number(number) => Value::Number(number),
        Value::Text(text) => text.into_owned().into(),
        _ => Value::Undefined,
    }
}

fn raw_arguments(arguments: &[Value<'_>]) -> [ScrValue; MAX_ARGUMENTS] {
    std::array::from_fn(|index| arguments.get(index).map_or_else(ScrValue::default, Value::raw))
}

const OLD_LIBRARY_CURE: &str = "Node takes that library from the system, whose copy is too old. Update it, or use a \
                                Node prefix that has its own.";

impl Bridge {
    /// Refuses a wrong ABI or Node before it calls any entry.
    pub fn open(location: &Location, whole_program: bool) -> Result<Self> {
        let cure = &location.cure;
        let libraries = Libraries::open(location, whole_program).map_err(|error| {
            let cure = if error.to_string().contains("version `") { OLD_LIBRARY_CURE } else { cure };
            Error::Node(format!("cannot load Node: {error}\n{cure}"))
        })?;
        let refuse = |why: String| Error::Node(format!("{} {why}\n{cure}", location.bridge.display()));

        type Export = unsafe extern "C" fn() -> *const ScrNodeBridge;
        // SAFETY: every version of the bridge exports this function, and its table starts with the
        // two numbers. The rest is read only once they are known to be right.
        let table = unsafe {
            let export = libraries.symbol(c"scr_node_bridge");
            let export = export.ok_or_else(|| refuse("is not procstate's bridge to Node".to_owned()))?;
            let table = std::mem::transmute::<*mut c_void, Export>(export)();
            let [version, module_version] = table.cast::<[u32; 2]>().read();
            if version != abi::ABI {
                return Err(refuse(format!("has bridge ABI {version}, and ABI {} is needed", abi::ABI)));
            }
            if module_version != location.module_version {
                return Err(refuse(format!(
                    "was built for Node module version {module_version}, and {} has version {}",
                    location.libnode.display(),
                    location.module_version
                )));
            }
            &*table
        };
        _ = INSIDE_ENGINE.set(table.inside_libnode as usize);
        let (handle_trap, children_descriptor) = (table.handle_trap, table.children_descriptor);
        _ = ENGINE_HOOKS.set(EngineHooks { handle_trap, children_descriptor });
        type Looks = extern "C" fn() -> &'static ScrNodeLooks;
        // SAFETY: a bridge that exports this name gives it this signature.
        let looks = |export| unsafe { std::mem::transmute::<*mut c_void, Looks>(export)() };
        Ok(Self(table, libraries.symbol(c"scr_node_looks").map(looks)))
    }

    pub fn start(self, launch: &Launch<'_>, host: &'static ScrNodeBridgeHost) -> Result<(), Refusal> {
        fn pointers<'a>(strings: impl Iterator<Item = &'a CStr>) -> Vec<*const c_char> {
            strings.map(CStr::as_ptr).collect()
        }
        let arguments = pointers(launch.arguments.iter().map(CString::as_c_str));
        let entries = pointers(Entry::ALL.iter().map(|(_, name)| *name));
        let requests = pointers(Request::ALL.iter().map(|(_, name)| *name));
        let names: Vec<_> = HOST_SCRIPTS.iter().flat_map(|(name, _)| CString::new(*name)).collect();
        let scripts: Vec<_> = std::iter::zip(&names, HOST_SCRIPTS)
            .map(|(name, (_, text))| ScrScript {
                name: name.as_ptr(),
                source: text.as_ptr(),
                length: text.len(),
            })
            .collect();
        let snapshot = launch.snapshot.as_ref().map_or(&[][..], Snapshot::data);
        let options = ScrNodeStart {
            arguments: arguments.as_ptr(),
            argument_count: arguments.len(),
            scripts: scripts.as_ptr(),
            script_count: scripts.len(),
            entries: entries.as_ptr(),
            entry_count: entries.len(),
            requests: requests.as_ptr(),
            request_count: requests.len(),
            snapshot: snapshot.as_ptr(),
            snapshot_length: snapshot.len(),
            snapshot_tag: launch.snapshot.as_ref().map_or(0, |snapshot| snapshot.v8_tag),
            compile_cache: launch.compile_cache.as_deref().unwrap_or_default().as_ptr(),
            core_descriptor: launch.core_descriptor,
            whole_program: launch.whole_program,
            inspector_signal: launch.inspector_signal,
            wasm_traps: launch.wasm_traps,
            loop_has_polled: launch.loop_has_polled,
            modules: launch.modules.as_ptr(),
            modules_length: launch.modules.len(),
        };
        let mut result = ScrValue::default();
        // SAFETY: all that `options` points to outlives the call, and the bridge keeps only the scripts' static text.
        match unsafe { (self.0.start)(&options, host, &mut result) } {
            abi::DONE => Ok(()),
            abi::THREW => Err(Refusal::Failed(take_result(&result).into_string())),
            _ => Err(Refusal::Exit(result.number as i32)),
        }
    }

    pub fn call(self, entry: Entry, arguments: &[Value<'_>]) -> Result<Value<'static>, Thrown> {
        let (raw, mut result) = (raw_arguments(arguments), ScrValue::default());
        let count = arguments.len().min(raw.len());
        // SAFETY: `raw` holds `count` values, which borrow from `arguments`.
        match unsafe { (self.0.call)(entry as u32, raw.as_ptr(), count, &mut result) } {
            abi::DONE => Ok(take_result(&result)),
            abi::THREW => Err(take_result(&result).thrown()),
            _ => Err(super::stack::exhausted()),
        }
    }

    pub fn callback(self, entry: Entry, arguments: &[Value<'_>]) -> bool {
        let raw = raw_arguments(arguments);
        // SAFETY: `raw` holds that many values, which borrow from `arguments`.
        unsafe { (self.0.callback)(entry as u32, raw.as_ptr(), arguments.len().min(raw.len())) }
    }
}
