//! The public way into Node.

use std::cell::{Cell, OnceCell};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use super::crossing::Connection;
use super::functions::Settle;
use super::handle::{Value, text_operand};
use super::tape::{Operand, Operation};
use crate::node::start::{self, Locator};
use crate::process::timers;
use crate::{Error, Process, Promise, Result, Thrown};

/// The JavaScript that runs in the embedded Node.
///
/// The first call loads Node, installing it if need be, and moves all pending work onto its loop.
/// A call drains no queue. It may come from any callback, and from a fiber.
#[derive(Clone, Copy, Debug)]
pub struct Island {
    pub(super) process: Process,
    locate: Locator,
}

thread_local! {
    /// The folder from which specifiers will resolve, if one was set before Node loaded.
    static BASE: ManuallyDrop<Cell<Option<PathBuf>>> = const { ManuallyDrop::new(Cell::new(None)) };
    static AFTER_LOAD: Cell<Option<AfterLoad>> = const { Cell::new(None) };
    /// The exports of `bootstrap-js/island.cjs`.
    static HELPERS: ManuallyDrop<OnceCell<Value>> = const { ManuallyDrop::new(OnceCell::new()) };
}

/// Runs once Node has loaded, before the call that loaded it.
pub(crate) type AfterLoad = fn(Island) -> Result<(), Thrown>;

impl Process {
    /// The island. Nothing is loaded until it is first called.
    #[must_use]
    pub fn island(self) -> Island {
        Island::with_locator(self, start::install)
    }
}

/// The operands of a `CallMethod` that calls a function of `bootstrap-js/island.cjs`.
pub(super) fn helper(
    name: &str,
    arguments: impl IntoIterator<Item = Operand>,
) -> impl Iterator<Item = Operand> {
    let helpers = HELPERS.with(|helpers| helpers.get().map_or(Operand::Undefined, Value::operand));
    [helpers, text_operand(name)].into_iter().chain(arguments)
}

fn apply_base(connection: &Connection, base: &Path) -> Result<(), Thrown> {
    connection
        .perform(Operation::CallMethod, helper("setBase", [text_operand(&base.to_string_lossy())]))
        .map(drop)
}

impl Island {
    pub(crate) fn with_locator(process: Process, locate: Locator) -> Self {
        Self { process, locate }
    }

    #[cfg_attr(not(feature = "capi"), allow(dead_code))]
    pub(crate) fn after_load(hook: AfterLoad) {
        AFTER_LOAD.set(Some(hook));
    }

    #[inline]
    pub(crate) fn connection(self) -> Result<&'static Connection, Thrown> {
        Connection::existing().map_or_else(|| self.connect(), Ok)
    }

    #[cold]
    fn connect(self) -> Result<&'static Connection, Thrown> {
        timers::without_counting_time(|| {
            let connection = Connection::open(self.process, self.locate)?;
            let script = connection.perform(Operation::Script, [text_operand("./island.cjs")])?;
            HELPERS.with(|helpers| _ = helpers.set(script));
            let base = BASE.with(|base| base.take()).or_else(|| std::env::current_dir().ok());
            apply_base(connection, &base.unwrap_or_else(|| "/".into()))?;
            AFTER_LOAD.take().map_or(Ok(()), |hook| hook(self))?;
            Ok(connection)
        })
    }

    fn call_helper(self, name: &str, arguments: &[&str]) -> Result<Value, Thrown> {
        let connection = self.connection()?;
        connection.perform(Operation::CallMethod, helper(name, arguments.iter().copied().map(text_operand)))
    }

    /// Sets the folder from which specifiers resolve. The default is the working directory at load.
    ///
    /// # Errors
    /// [`Error::Os`] if the path is empty, or relative to a working directory that is gone.
    pub fn set_base(self, directory: impl AsRef<Path>) -> Result<()> {
        let directory = std::path::absolute(directory);
        let directory = directory.map_err(|error| Error::os("find the island's folder", error))?;
        match Connection::existing().filter(|_| self.is_loaded()) {
            Some(connection) => apply_base(connection, &directory)?,
            None => BASE.with(|base| base.set(Some(directory))),
        }
        Ok(())
    }

    /// Loads Node now instead of at the first call.
    ///
    /// # Errors
    /// [`Error::Node`], with the cause and the cure.
    pub fn load(self) -> Result<()> {
        self.connection().map(drop).map_err(|thrown| Error::Node(thrown.message().to_owned()))
    }

    /// Whether Node is loaded.
    #[must_use]
    pub fn is_loaded(self) -> bool {
        start::is_loaded()
    }

    /// The exports of a CommonJS module, an ES module or a package.
    ///
    /// # Errors
    /// What loading it threw, or an error with the code `ERR_NODE_UNAVAILABLE`. A module that awaits
    /// at its top level needs [`Island::import`].
    pub fn require(self, specifier: &str) -> Result<Value, Thrown> {
        self.call_helper("require", &[specifier])
    }

    /// `import(specifier)`: a promise of the module's namespace.
    pub fn import(self, specifier: &str) -> Promise<Value> {
        self.promise_of(self.start_import(specifier))
    }

    /// `globalThis`.
    ///
    /// # Errors
    /// One with the code `ERR_NODE_UNAVAILABLE`, if Node cannot be loaded.
    pub fn global(self) -> Result<Value, Thrown> {
        self.call_helper("global", &[])
    }

    pub(crate) fn start_import(self, specifier: &str) -> Result<Value, Thrown> {
        self.call_helper("import", &[specifier])
    }

    pub(super) fn promise_of(self, value: Result<Value, Thrown>) -> Promise<Value> {
        let (promise, resolver) = self.process.promise();
        self.when_settled(value, |outcome| resolver.settle(outcome));
        promise
    }

    /// Runs `closure` where `await value` would go on, or at once after an error.
    pub(crate) fn when_settled(
        self,
        value: Result<Value, Thrown>,
        closure: impl FnOnce(Result<Value, Thrown>) + 'static,
    ) {
        let settle = Settle::new(closure);
        let subscribe = || {
            let (value, connection) = (value?, self.connection()?);
            let function = settle.function(connection);
            connection
                .perform(Operation::CallMethod, helper("whenSettled", [value.operand(), function.operand()]))
        };
        if let Err(thrown) = subscribe() {
            settle.with(Err(thrown));
        }
    }
}
