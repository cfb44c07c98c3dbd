//! The layouts of `bridge/scr_node_bridge.h`, which documents them.

use std::ffi::{c_char, c_int, c_void};

pub const ABI: u32 = 4;

pub const UNDEFINED: u32 = 0;
pub const NUMBER: u32 = 1;
pub const TEXT: u32 = 2;
pub const BYTES: u32 = 3;

pub const IO_CORE: u32 = 0;
pub const IO_DESCRIPTOR: u32 = 1;
pub const IO_BEFORE_CHILDREN: u32 = 2;
pub const IO_BEFORE_CHILD: u32 = 3;
pub const IO_AFTER_POLL: u32 = 4;
pub const IO_AFTER_CHECK: u32 = 5;

pub const DONE: u32 = 0;
pub const THREW: u32 = 1;

pub const RUN_TURN: u32 = 0;
pub const RUN_CHECK: u32 = 1;
pub const RUN_TIMERS: u32 = 2;
pub const RUN_BEFORE_EXIT: u32 = 3;

pub const IN_PROGRAM: u32 = 0;
pub const IN_NODE: u32 = 1;
pub const IN_LOADING: u32 = 2;

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ScrValue {
    pub kind: u32,
    pub number: f64,
    pub data: *const u8,
    pub length: usize,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ScrStatus {
    pub exiting: bool,
    pub hooked: bool,
    pub plain: bool,
    pub has_ticks: bool,
    pub immediates: u32,
}

#[repr(C)]
pub struct ScrNodeBridgeHost {
    pub abi: u32,
    pub request: unsafe extern "C" fn(u32, *const ScrValue, usize, &mut ScrValue),
    pub run_microtasks: extern "C" fn(usize),
    pub exit: extern "C" fn(i32),
    pub before_poll: extern "C" fn() -> i64,
    pub dispatch: extern "C" fn(u32, i32, u32) -> bool,
    pub stack_limit: extern "C" fn() -> usize,
}

#[repr(C)]
pub struct ScrScript {
    pub name: *const c_char,
    pub source: *const u8,
    pub length: usize,
}

#[repr(C)]
pub struct ScrNodeStart {
    pub arguments: *const *const c_char,
    pub argument_count: usize,
    pub scripts: *const ScrScript,
    pub script_count: usize,
    pub entries: *const *const c_char,
    pub entry_count: usize,
    pub requests: *const *const c_char,
    pub request_count: usize,
    pub snapshot: *const u8,
    pub snapshot_length: usize,
    pub snapshot_tag: u32,
    pub compile_cache: *const c_char,
    pub core_descriptor: i32,
    pub whole_program: bool,
    pub inspector_signal: bool,
    pub wasm_traps: bool,
    pub loop_has_polled: bool,
    pub modules: *const u8,
    pub modules_length: usize,
}

/// The way into Node-API.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Api {
    /// A `napi_env`.
    pub env: *mut c_void,
    /// A `napi_ref` to the exports of `values.cjs`.
    pub helpers: *mut c_void,
}

pub type Run = unsafe extern "C" fn(*mut c_void);
pub type Free = unsafe extern "C" fn(*mut u8, usize, *mut c_void);

/// The entries that are not marked unsafe take no pointers, and may be called once Node has started.
#[repr(C)]
pub struct ScrNodeBridge {
    pub abi: u32,
    pub node_module_version: u32,
    pub start: unsafe extern "C" fn(&ScrNodeStart, &'static ScrNodeBridgeHost, &mut ScrValue) -> u32,
    pub call: unsafe extern "C" fn(u32, *const ScrValue, usize, &mut ScrValue) -> u32,
    pub callback: unsafe extern "C" fn(u32, *const ScrValue, usize) -> bool,
    pub status: extern "C" fn() -> ScrStatus,
    pub queue_microtasks: extern "C" fn(usize),
    pub api: *const Api,
    pub enter: unsafe extern "C" fn(Run, *mut c_void),
    pub connect_values: unsafe extern "C" fn(*mut c_void, extern "C" fn()) -> *mut c_void,
    pub read_tape: unsafe extern "C" fn() -> *mut c_void,
    pub new_buffer: unsafe extern "C" fn(*mut u8, usize, Free) -> *mut c_void,
    pub set_held: extern "C" fn(bool),
    pub watch: extern "C" fn(i32, u32),
    pub is_watching: extern "C" fn(i32) -> bool,
    pub pin_sigchld: extern "C" fn(bool),
    pub has_child: extern "C" fn(i32) -> bool,
    pub is_alive: extern "C" fn() -> bool,
    pub run_loop: extern "C" fn(u32),
    pub emit_exit: extern "C" fn() -> i32,
    pub run_program: extern "C" fn() -> i32,
    pub stop: extern "C" fn(),
    pub terminate: extern "C" fn(bool),
    pub handle_trap: unsafe extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void) -> bool,
    pub children_descriptor: unsafe extern "C" fn() -> c_int,
    pub inside_libnode: *const c_void,
}

/// Each may be called once Node has started, and all but `ask` only on the owner.
#[repr(C)]
pub struct ScrNodeLooks {
    pub ask: extern "C" fn(extern "C" fn()),
    pub call: extern "C" fn(u32, f64) -> f64,
    pub place: extern "C" fn(bool) -> u32,
    pub save_jobs: extern "C" fn(extern "C" fn()) -> bool,
    pub has_no_microtasks: extern "C" fn() -> bool,
}
