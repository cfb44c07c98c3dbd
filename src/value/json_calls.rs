//! Calls by a module's name whose arguments and results are JSON copies.

use std::fmt;
use std::rc::Rc;

use serde_json::Value as Json;

use super::functions::{Settle, Signature};
use super::handle::{Value, text_operand};
use super::island::{Island, helper};
use super::lent::Closure;
use super::operations::parse;
use super::tape::{Operand, Operation};
use crate::{Promise, Thrown};

/// A native function that takes and returns JSON copies. [`Value::function`] takes any values.
#[derive(Clone)]
pub struct Function(Closure);

/// One argument of a call.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Arg {
    /// The island gets a copy.
    Json(Json),
    /// The island gets the same function each time.
    Function(Function),
}

/// A call whose result is JSON text.
pub(crate) struct JsonCall<'a> {
    pub specifier: &'a str,
    pub name: &'a str,
    /// An array.
    pub arguments: Value,
}

impl<'a> JsonCall<'a> {
    fn new(specifier: &'a str, name: &'a str, arguments: impl IntoIterator<Item = Arg>) -> Self {
        let values = arguments.into_iter().map(|argument| match argument {
            Arg::Json(json) => Value::from_json(&json.to_string()),
            Arg::Function(Function(closure)) => {
                let identity = Some(Rc::as_ptr(&closure).addr());
                Value::function_with(Signature { identity, ..Signature::default() }, closure)
            }
        });
        Self { specifier, name, arguments: Value::array(values) }
    }

    fn operands(&self) -> [Operand; 3] {
        [text_operand(self.specifier), text_operand(self.name), self.arguments.operand()]
    }

    pub fn now(&self, island: Island) -> Result<String, Thrown> {
        island.connection()?.text_from(Operation::CallMethod, helper("callNow", self.operands()))
    }

    /// `closure` runs where the call's promise would settle, which may be before this returns.
    pub fn then(&self, island: Island, closure: impl FnOnce(Result<String, Thrown>) + 'static) {
        let connection = match island.connection() {
            Ok(connection) => connection,
            Err(thrown) => return closure(Err(thrown)),
        };
        let settle = Settle::new(move |json: Result<Value, _>| {
            closure(json.and_then(|json| connection.text_of(&json)))
        });
        let function = settle.function(connection);
        let operands = self.operands().into_iter().chain([function.operand()]);
        if let Err(thrown) = connection.perform(Operation::CallMethod, helper("callThen", operands)) {
            settle.with(Err(thrown));
        }
    }
}

impl Island {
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
        parse(&JsonCall::new(specifier, name, arguments).now(self)?)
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
        JsonCall::new(specifier, name, arguments).then(self, settle);
        promise
    }
}

impl Function {
    /// It gets JSON copies of its arguments. Its error or panic is thrown in the island.
    ///
    /// The closure is dropped once neither side can reach it, which takes a garbage collection.
    pub fn new(callback: impl Fn(Vec<Json>) -> Result<Json, Thrown> + 'static) -> Self {
        Self(Rc::new(move |arguments| {
            Value::serialize(&callback(Value::array(arguments.iter().cloned()).deserialize()?)?)
        }))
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
