//! Finding Node and starting it: as an island at the first call, or for a whole program.

use std::cell::Cell;
use std::ffi::{CString, OsString};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::OnceLock;

use nix::sys::signal::Signal;

use super::bridge::{Bridge, Launch, Refusal};
use super::setup::{Installation, SetupError};
use super::{NODE, Node, stack};
use crate::sys::dispositions::{self, Disposition};
use crate::sys::{lifetime, startup};
use crate::{Error, Process, Result};

/// The files of one Node, ready to load.
pub(crate) struct Location {
    /// Becomes `process.execPath`.
    pub node: PathBuf,
    pub libnode: PathBuf,
    pub module_version: u32,
    pub bridge: PathBuf,
    /// What to do if they turn out to be wrong.
    pub cure: String,
}

impl From<SetupError> for Error {
    fn from(error: SetupError) -> Self {
        Self::Node(error.to_string())
    }
}

/// Says where Node is. `install` is the default, and a program that has a locator of its own does
/// not link it.
pub(crate) type Locator = fn() -> Result<Location>;

/// Installs Node and builds the bridge, if that is not done yet.
pub(crate) fn install() -> Result<Location> {
    let installation = Installation::find()?;
    let bridge = installation.bridge()?;
    let folder = bridge.parent().unwrap_or(&bridge).display();
    let cure = format!("Delete {folder}, and the bridge is built again at its next use.");
    let Installation { node, libnode, module_version, .. } = installation;
    Ok(Location { node, libnode, module_version, bridge, cure })
}

/// Node can be initialised only once, even if that failed.
static FAILURE: OnceLock<String> = OnceLock::new();

thread_local! {
    static SWITCHING: Cell<bool> = const { Cell::new(false) };
}

/// V8 must be told before Node has parsed its options.
fn wasm_traps_are_disabled(arguments: &[CString]) -> bool {
    const FLAG: &str = "--disable-wasm-trap-handler";
    arguments.iter().any(|argument| argument.as_bytes() == FLAG.as_bytes())
        || std::env::var("NODE_OPTIONS").is_ok_and(|options| options.contains(FLAG))
}

fn start(
    process: Process,
    location: &Location,
    bridge: Bridge,
    arguments: Vec<OsString>,
    whole_program: bool,
) -> Result<&'static Node> {
    let command_line = std::iter::once(location.node.clone().into()).chain(arguments);
    let arguments: Vec<_> =
        command_line.flat_map(|argument: OsString| CString::new(argument.into_vec())).collect();
    let node = &*Box::leak(Box::new(Node {
        core: process.0,
        bridge,
        whole_program,
        lent: Default::default(),
        last_thrown: Default::default(),
        listeners: Default::default(),
        passes: Default::default(),
    }));
    NODE.set(Some(node));
    if wasm_traps_are_disabled(&arguments) {
        startup::give_up(Signal::SIGSEGV);
    }
    let launch = Launch {
        arguments: &arguments,
        core_descriptor: process.descriptor().as_raw_fd(),
        whole_program,
        inspector_signal: startup::give_up(Signal::SIGUSR1),
        wasm_traps: dispositions::current(libc::SIGSEGV) == Disposition::Startup,
        loop_has_polled: process.0.has_polled(),
    };
    let why = match stack::enter(|| bridge.start(&launch))? {
        Ok(()) if whole_program || process.0.engine().is_some() => return Ok(node),
        Ok(()) => "procstate's host script did not load".to_owned(),
        Err(Refusal::Failed(why)) => why,
        Err(Refusal::Exit(status)) => lifetime::exit(status),
    };
    NODE.set(None);
    let why = FAILURE.get_or_init(|| format!("Node did not start: {}\nCheck NODE_OPTIONS.", why.trim_end()));
    Err(Error::Node(why.clone()))
}

/// The loaded Node. The first call is the switch.
#[inline]
pub(super) fn loaded(process: Process, locate: Locator) -> Result<&'static Node> {
    match NODE.get() {
        Some(node) if process.0.engine().is_some() && !SWITCHING.get() => Ok(node),
        _ => switch(process, locate),
    }
}

#[cold]
fn switch(process: Process, locate: Locator) -> Result<&'static Node> {
    if let Some(why) = FAILURE.get() {
        return Err(Error::Node(why.clone()));
    }
    if NODE.get().is_some() || SWITCHING.replace(true) {
        return Err(Error::Node("Node cannot be called while it starts or after it has stopped".to_owned()));
    }
    let core = process.0;
    let started = (|| {
        // On the thread's own stack, as set-up and the dynamic loader may need more than a fiber has.
        let open = || locate().and_then(|location| Ok((Bridge::open(&location)?, location)));
        let (bridge, location) = core.without_counting_time(|| stack::enter(open))??;
        core.hand_sources_over()?;
        let program = std::env::current_exe().unwrap_or_default().into();
        let arguments = ["--".into(), program].into_iter().chain(std::env::args_os().skip(1)).collect();
        core.without_counting_time(|| start(process, &location, bridge, arguments, false))
    })();
    SWITCHING.set(false);
    let node = started?;
    core.share_work(node);
    Ok(node)
}

/// Runs a Node program in this process, as `node ARGUMENTS` would. Returns only a set-up error.
#[must_use]
pub fn run_node(arguments: Vec<OsString>) -> Error {
    let run = || -> Result<std::convert::Infallible> {
        let location = install()?;
        let process = Process::current()?;
        let bridge = Bridge::open(&location)?;
        process.adopt_node_startup()?;
        process.0.take_control();
        stack::leave_limit_to_v8();
        let node = start(process, &location, bridge, arguments, true)?;
        let status = node.cross(|| (bridge.0.run_program)())?;
        process.0.finish_with_teardown(status)
    };
    let Err(error) = run();
    error
}
