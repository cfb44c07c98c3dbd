//! The public way into Node.

use std::fmt;
use std::path::Path;
use std::rc::Rc;
use std::sync::PoisonError;

use serde_json::Value as Json;

use super::engine::values;
use super::protocol::{Entry, Value};
use super::start::{self, BASE, Locator};
use super::{NODE, Node, Settle};
use crate::process::listeners::new_identity;
use crate::process::thrown::guarded;
use crate::{Error, Process, Promise, Result, Thrown};

/// The JavaScript that runs in the embedded Node.
///
/// The first call loads Node, installing it if need be, and moves all pending work onto its loop.
/// A call drains no queue. It may come from any callback, and from a fiber.
#[derive(Clone, Copy, Debug)]
pub struct Island {
    process: Process,
    locate: Locator,
}

/// A native function that island code can call, at once or later.
#[derive(Clone)]
pub struct Function {
    identity: u64,
    callback: Rc<TextCallback>,
}

type TextCallback = dyn Fn(&str) -> Result<String, Thrown>;

/// One argument of a call.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Arg {
    /// The island gets a copy.
    Json(Json),
    /// The island gets the same function each time.
    Function(Function),
}

/// A call whose arguments are JSON text.
pub(crate) struct RawCall<'a> {
    pub specifier: &'a str,
    pub name: &'a str,
    /// An array.
    pub json: &'a str,
    /// Arguments that are functions instead, by their place.
    pub functions: &'a [(usize, Function)],
}

impl Process {
    /// The island. Nothing is loaded until it is first called.
    #[must_use]
    pub fn island(self) -> Island {
        Island::with_locator(self, start::install)
    }
}

fn parse<T: serde::de::DeserializeOwned>(json: &str) -> Result<T, Thrown> {
    serde_json::from_str(json).map_err(|error| {
        Thrown::new(format!("a value from the island cannot be read: {error}")).with_name("TypeError")
    })
}

fn with_raw_call<T>(
    specifier: &str,
    name: &str,
    arguments: impl IntoIterator<Item = Arg>,
    call: impl FnOnce(&RawCall<'_>) -> T,
) -> T {
    let mut functions = Vec::new();
    let values = arguments.into_iter().enumerate().map(|(index, argument)| match argument {
        Arg::Json(value) => value,
        Arg::Function(function) => {
            functions.push((index, function));
            Json::Null
        }
    });
    let json = values.collect::<Json>().to_string();
    call(&RawCall { specifier, name, json: &json, functions: &functions })
}

impl Island {
    pub(crate) fn with_locator(process: Process, locate: Locator) -> Self {
        Self { process, locate }
    }

    /// Sets the folder from which specifiers resolve. The default is the working directory at load.
    ///
    /// # Errors
    /// [`Error::Os`] if the path is empty, or relative to a working directory that is gone.
    pub fn set_base(self, directory: impl AsRef<Path>) -> Result<()> {
        let directory = std::path::absolute(directory);
        let directory = directory.map_err(|error| Error::os("find the island's folder", error))?;
        *BASE.lock().unwrap_or_else(PoisonError::into_inner) = Some(directory);
        NODE.get().filter(|_| self.is_loaded()).map_or(Ok(()), start::apply_base)
    }

    /// Loads Node now instead of at the first call.
    ///
    /// # Errors
    /// [`Error::Node`], with the cause and the cure.
    pub fn load(self) -> Result<()> {
        start::loaded(self.process, self.locate).map(drop)
    }

    /// Whether Node is loaded.
    #[must_use]
    pub fn is_loaded(self) -> bool {
        self.process.0.engine().is_some()
    }

    /// Calls a function that a CommonJS module, an ES module or a package exports.
    /// A result that JSON cannot express, such as `undefined`, is null.
    ///
    /// # Errors
    /// What the function or its module threw, or an error with the code `ERR_NODE_UNAVAILABLE`.
    /// A module that awaits at its top level needs [`Island::call`].
    pub fn call_sync(
        self,
        specifier: &str,
        name: &str,
        arguments: impl IntoIterator<Item = Arg>,
    ) -> Result<Json, Thrown> {
        parse(&with_raw_call(specifier, name, arguments, |call| self.call_sync_raw(call))?)
    }

    /// Makes the same call at once, and returns a promise of the awaited result.
    pub fn call(
        self,
        specifier: &str,
        name: &str,
        arguments: impl IntoIterator<Item = Arg>,
    ) -> Promise<Json> {
        let (promise, resolver) = self.process.promise();
        let settle = move |json: Result<String, Thrown>| resolver.settle(json.and_then(|json| parse(&json)));
        with_raw_call(specifier, name, arguments, |call| self.call_raw(call, Box::new(settle)));
        promise
    }

    pub(crate) fn call_sync_raw(self, call: &RawCall<'_>) -> Result<String, Thrown> {
        let node = start::loaded(self.process, self.locate)?;
        let arguments = values![call.specifier, call.name, call.json, node.lend_functions(call)];
        Ok(node.call(Entry::CallSync, arguments)?.into_string())
    }

    /// `settle` runs where the call's promise would settle, which may be before this returns.
    pub(crate) fn call_raw(self, call: &RawCall<'_>, settle: Settle) {
        let node = match start::loaded(self.process, self.locate) {
            Ok(node) => node,
            Err(error) => return settle(Err(error.into())),
        };
        let id = new_identity();
        node.pending_calls.borrow_mut().insert(id, settle);
        let arguments = values![call.specifier, call.name, call.json, node.lend_functions(call), id];
        if let Err(thrown) = node.call(Entry::Call, arguments)
            && let Some(settle) = { node.pending_calls.borrow_mut().remove(&id) }
        {
            settle(Err(thrown));
        }
    }
}

impl Node {
    fn lend_functions(&self, call: &RawCall<'_>) -> Option<String> {
        let mut lent = self.functions.borrow_mut();
        let mut lend =
            |function: &Function| lent.entry(function.identity).or_insert_with(|| function.clone()).identity;
        let places: Vec<_> = call.functions.iter().map(|(index, function)| (index, lend(function))).collect();
        (!places.is_empty()).then(|| serde_json::json!(places).to_string())
    }
}

impl Function {
    /// It gets JSON copies of its arguments. Its error or panic is thrown in the island.
    ///
    /// The closure is dropped once neither side can reach it, which takes a garbage collection.
    pub fn new(callback: impl Fn(Vec<Json>) -> Result<Json, Thrown> + 'static) -> Self {
        Self::from_text(move |json| Ok(callback(parse(json)?)?.to_string()))
    }

    pub(crate) fn from_text(callback: impl Fn(&str) -> Result<String, Thrown> + 'static) -> Self {
        Self { identity: new_identity(), callback: Rc::new(callback) }
    }

    pub(super) fn call(&self, json: &str) -> Result<String, Thrown> {
        guarded(|| (self.callback)(json))
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Function").finish_non_exhaustive()
    }
}

impl From<Json> for Arg {
    fn from(value: Json) -> Self {
        Self::Json(value)
    }
}

impl From<&Function> for Arg {
    fn from(function: &Function) -> Self {
        Self::Function(function.clone())
    }
}
