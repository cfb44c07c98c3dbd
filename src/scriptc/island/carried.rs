//! The start of a built binary that has Node: it hands over its modules, and may run them whole.

use std::ffi::{OsString, c_char};
use std::path::Path;

use super::{BUILT, Places, locate_node, placed};
use crate::Process;
use crate::node::start::{Carried, carry, run_whole_program};
use crate::scriptc::restart;

/// What `src/compile/link.rs` writes into the binary.
/// cbindgen:ignore
#[repr(C)]
struct Program {
    places: Places,
    main_file: *const c_char,
    modules: *const u8,
    modules_length: usize,
    is_compiled: bool,
}

/// Runs before `main`. It returns only for a compiled program, whose `main` is then to run.
/// cbindgen:ignore
#[unsafe(no_mangle)]
unsafe extern "C" fn scriptc_core_start_built_program(program: &'static Program) {
    BUILT.set(Some(&program.places));
    let main_file: &'static Path = Box::leak(placed(program.main_file).into_boxed_path());
    // SAFETY: the build put that many bytes there, which nothing changes.
    let modules = unsafe { std::slice::from_raw_parts(program.modules, program.modules_length) };
    carry(Carried { modules, main_file: Some(main_file) });

    // SAFETY: no thread has been started before `main`.
    let arguments = match unsafe { restart::arguments_as_node() } {
        Some(arguments) if program.is_compiled => match restart::become_compiled(main_file, &arguments) {
            Ok(()) => arguments,
            Err(error) => fail(&error),
        },
        Some(arguments) => arguments,
        None if program.is_compiled => return,
        None => std::iter::once(OsString::from(main_file)).chain(std::env::args_os().skip(1)).collect(),
    };
    // As a container's first process, it is handed every orphan.
    if std::process::id() == 1
        && let Err(error) = Process::current().and_then(Process::reap_orphans)
    {
        fail(&error);
    }
    fail(&run_whole_program(locate_node, arguments))
}

fn fail(error: &dyn std::fmt::Display) -> ! {
    let _ = rustix::io::write(rustix::stdio::stderr(), format!("procstate: {error}\n").as_bytes());
    std::process::exit(1)
}
