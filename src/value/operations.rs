//! What can be done with a value. Each of these crosses into Node, and loads it if need be.

use serde::de::DeserializeOwned;

use super::crossing::Connection;
use super::handle::Value;
use super::island::helper;
use super::tape::{Operand, Operation};
use crate::{Process, Promise, PromiseFuture, Thrown};

/// serde_json reads no deeper than this.
const MAX_DEPTH: usize = 127;

#[inline]
fn connection() -> Result<&'static Connection, Thrown> {
    Connection::existing().map_or_else(|| Process::current()?.island().connection(), Ok)
}

#[inline]
fn invoke<const N: usize>(
    operation: Operation,
    first: [Operand; N],
    rest: &[Value],
) -> Result<Value, Thrown> {
    connection()?.perform(operation, first.into_iter().chain(rest.iter().map(Value::operand)))
}

pub(crate) fn parse<T: DeserializeOwned>(json: &str) -> Result<T, Thrown> {
    serde_json::from_str(json).map_err(|error| {
        let (name, cause) = match error.to_string() {
            cause if cause.starts_with("recursion limit") => {
                ("RangeError", format!("it is nested deeper than the limit of {MAX_DEPTH} levels"))
            }
            cause => ("TypeError", cause),
        };
        Thrown::new(format!("a value from the island cannot be read: {cause}")).with_name(name)
    })
}

/// Each method's error is what JavaScript threw, or one with the code `ERR_NODE_UNAVAILABLE`.
#[allow(clippy::missing_errors_doc)]
impl Value {
    /// `self[key]`.
    pub fn get(&self, key: impl Into<Self>) -> Result<Self, Thrown> {
        invoke(Operation::Get, [self.operand()], &[key.into()])
    }

    /// `self[key] = value`.
    pub fn set(&self, key: impl Into<Self>, value: impl Into<Self>) -> Result<(), Thrown> {
        invoke(Operation::Set, [self.operand()], &[key.into(), value.into()]).map(drop)
    }

    /// `self(...arguments)`.
    pub fn call(&self, arguments: &[Self]) -> Result<Self, Thrown> {
        invoke(Operation::Call, [self.operand(), Operand::Undefined], arguments)
    }

    /// `self[key](...arguments)`.
    pub fn call_method(&self, key: impl Into<Self>, arguments: &[Self]) -> Result<Self, Thrown> {
        let key = key.into();
        invoke(Operation::CallMethod, [self.operand(), key.operand()], arguments)
    }

    /// `new self(...arguments)`.
    pub fn construct(&self, arguments: &[Self]) -> Result<Self, Thrown> {
        invoke(Operation::Construct, [self.operand()], arguments)
    }

    /// `String(self)`. A lone surrogate becomes U+FFFD.
    pub fn to_text(&self) -> Result<String, Thrown> {
        self.known_text().map_or_else(|| connection()?.text_of(self), |text| Ok(text.to_owned()))
    }

    /// A copy of the bytes of a `Buffer`, a typed array, a `DataView` or an `ArrayBuffer`.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Thrown> {
        connection()?.bytes_of(self)
    }

    /// A copy of the value, as `JSON.stringify` sees it. One that does not fit `T` is a `TypeError`, and
    /// one that is nested deeper than 127 levels a `RangeError`.
    pub fn deserialize<T: DeserializeOwned>(&self) -> Result<T, Thrown> {
        parse(&self.to_json(connection()?)?)
    }

    /// `Promise.resolve(self)`, as a native promise. Awaiting the value itself does the same.
    ///
    /// # Panics
    /// On a thread that does not own the process's state.
    pub fn to_promise(&self) -> Promise<Self> {
        let process = Process::current().expect("a value is awaited on the thread that owns the state");
        process.island().promise_of(Ok(self.clone()))
    }

    pub(crate) fn to_json(&self, connection: &Connection) -> Result<String, Thrown> {
        connection.text_from(Operation::CallMethod, helper("toJson", [self.operand()]))
    }
}

impl IntoFuture for Value {
    type Output = Result<Self, Thrown>;
    type IntoFuture = PromiseFuture<Self>;

    fn into_future(self) -> PromiseFuture<Self> {
        self.to_promise().into_future()
    }
}

/// `throw value`: JavaScript catches this very value.
impl From<Value> for Thrown {
    fn from(value: Value) -> Self {
        connection().map_or_else(|unavailable| unavailable, |connection| connection.thrown_of(&value))
    }
}

impl Thrown {
    /// The thrown value itself, with all its properties. For a native error it is a new `Error`.
    ///
    /// # Errors
    /// One with the code `ERR_NODE_UNAVAILABLE`, if Node cannot be loaded.
    pub fn value(&self) -> Result<Value, Self> {
        connection()?.value_of(self)
    }
}
