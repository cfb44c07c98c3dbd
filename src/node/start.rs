//! Finding Node and starting it: as an island at the first call, or for a whole program.

use std::cell::Cell;
use std::ffi::{CString, OsString};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStringExt;

use nix::sys::signal::Signal;

use super::bridge::{Bridge, Launch, Refusal};
use super::gate::Node;
pub(crate) use super::setup::Location;
use super::setup::{Installation, RuntimeFolder, SNAPSHOT_FILE, SetupError, Snapshot, compile_cache};
use super::{host, stack, switch};
use crate::process::{event_loop, exit, owner, poll_phase, sources, timers};
use crate::sys::dispositions::{self, Disposition};
use crate::sys::{lifetime, startup};
use crate::{Error, Process, Result};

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
    if let Some(folder) = RuntimeFolder::chosen()? {
        let (node, libnode, bridge) = (folder.node(), folder.libnode(), folder.bridge());
        let cure = RuntimeFolder::CURE.to_owned();
        return Ok(Location { node, libnode, module_version: folder.module_version, bridge, cure });
    }
    let installation = Installation::find()?;
    let bridge = installation.bridge()?;
    let folder = bridge.parent().unwrap_or(&bridge).display();
    let cure = format!("Delete {folder}, and the bridge is built again at its next use.");
    let Installation { node, libnode, module_version, .. } = installation;
    Ok(Location { node, libnode, module_version, bridge, cure })
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Absent,
    Starting,
    Started,
    /// Node can be initialised only once, even if that failed.
    Failed(&'static str),
}

thread_local! {
    static STAGE: Cell<Stage> = const { Cell::new(Stage::Absent) };
    static CARRIED: Cell<Carried> = const { Cell::new(Carried { modules: &[], main_file: None }) };
}

/// What a built binary brings to its Node.
#[derive(Clone, Copy)]
pub(crate) struct Carried {
    /// For `stored_program.cjs`, on every thread.
    pub modules: &'static [u8],
    /// What an island has as `process.argv[1]`, in place of the executable.
    pub main_file: Option<&'static std::path::Path>,
}

#[cfg(feature = "capi")]
pub(crate) fn carry(carried: Carried) {
    CARRIED.set(carried);
}

/// For the options that we must act on before Node has parsed them.
fn has_option(arguments: &[CString], option: &str) -> bool {
    arguments.iter().any(|argument| argument.as_bytes() == option.as_bytes())
        || std::env::var("NODE_OPTIONS").is_ok_and(|options| options.contains(option))
}

fn snapshot(location: &Location, arguments: &[CString]) -> Option<Snapshot> {
    // With the second, the debugger stops in the bootstrap that a snapshot skips.
    if ["--no-node-snapshot", "--inspect-brk-node"].iter().any(|option| has_option(arguments, option)) {
        return None;
    }
    Snapshot::open(&location.bridge.with_file_name(SNAPSHOT_FILE), &location.libnode)
}

/// A program that Node runs whole decides on a compile cache itself. Cached code blurs coverage.
fn compile_cache_for(whole_program: bool) -> Option<CString> {
    if whole_program || std::env::var_os("NODE_V8_COVERAGE").is_some() {
        return None;
    }
    CString::new(compile_cache()?.into_os_string().into_string().ok()?).ok()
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
    let node = Node::new(bridge, whole_program);
    if has_option(&arguments, "--disable-wasm-trap-handler") {
        startup::give_up(Signal::SIGSEGV);
    }
    let launch = Launch {
        arguments: &arguments,
        snapshot: snapshot(location, &arguments),
        compile_cache: compile_cache_for(whole_program),
        core_descriptor: process.descriptor().as_raw_fd(),
        whole_program,
        inspector_signal: startup::give_up(Signal::SIGUSR1),
        wasm_traps: dispositions::current(libc::SIGSEGV) == Disposition::Startup,
        loop_has_polled: poll_phase::has_begun(),
        modules: CARRIED.get().modules,
    };
    let why = match node.cross(|| bridge.start(&launch, &host::TABLE))? {
        Ok(()) => return Ok(node),
        Err(Refusal::Failed(why)) => format!("Node did not start: {}\nCheck NODE_OPTIONS.", why.trim_end()),
        Err(Refusal::Exit(status)) => lifetime::exit(status),
    };
    STAGE.set(Stage::Failed(why.clone().leak()));
    Err(Error::Node(why))
}

/// Whether Node has started and has not stopped.
pub(crate) fn is_loaded() -> bool {
    STAGE.get() == Stage::Started && Node::running().is_some()
}

/// The loaded Node. The first call is the switch.
pub(super) fn loaded(process: Process, locate: Locator) -> Result<&'static Node> {
    match (STAGE.get(), Node::running()) {
        (Stage::Started, Some(node)) => return Ok(node),
        (Stage::Absent, _) if !owner::node_has_stopped() => STAGE.set(Stage::Starting),
        (Stage::Failed(why), _) => return Err(Error::Node(why.to_owned())),
        _ => {
            return Err(Error::Node(
                "Node cannot be called while it starts or after it has stopped".to_owned(),
            ));
        }
    }
    let started = start_island(process, locate);
    if STAGE.get() == Stage::Starting {
        STAGE.set(if started.is_ok() { Stage::Started } else { Stage::Absent });
    }
    started.inspect(|node| switch::connect_work(node))
}

fn start_island(process: Process, locate: Locator) -> Result<&'static Node> {
    // On the thread's own stack, as set-up and the dynamic loader may need more than a fiber has.
    let open = || locate().and_then(|location| Ok((Bridge::open(&location, false)?, location)));
    let (bridge, location) = timers::without_counting_time(|| stack::enter(0, open))??;
    sources::hand_over()?;
    let program = CARRIED
        .get()
        .main_file
        .map_or_else(|| std::env::current_exe().unwrap_or_default().into(), Into::into);
    let arguments = ["--".into(), program].into_iter().chain(std::env::args_os().skip(1)).collect();
    timers::without_counting_time(|| start(process, &location, bridge, arguments, false))
}

/// Runs a Node program in this process, as `node ARGUMENTS` would. Returns only a set-up error.
#[must_use]
pub fn run_node(arguments: Vec<OsString>) -> Error {
    run_whole_program(install, arguments)
}

/// As [`run_node`], on the Node that `locate` finds.
pub(crate) fn run_whole_program(locate: Locator, arguments: Vec<OsString>) -> Error {
    let run = || -> Result<std::convert::Infallible> {
        let location = locate()?;
        let process = Process::current()?;
        let bridge = Bridge::open(&location, true)?;
        process.adopt_node_startup()?;
        event_loop::take_control();
        stack::leave_limit_to_v8();
        let node = start(process, &location, bridge, arguments, true)?;
        let status = node.cross(|| (bridge.0.run_program)())?;
        exit::finish_with_teardown(status)
    };
    let Err(error) = run();
    error
}
