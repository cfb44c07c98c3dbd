//! Native functions, as values.

use std::cell::Cell;
use std::rc::Rc;

use super::crossing::Connection;
use super::handle::{Kind, Value};
use super::lent::{self, Closure};
use super::tape::{Definition, Operand, Slot};
use crate::{Process, Promise, Thrown};

/// How a closure looks to JavaScript.
#[derive(Clone, Copy, Default)]
pub(crate) struct Signature {
    /// Closures of one identity are one function. It is an address that the closure keeps in use.
    pub identity: Option<usize>,
    /// The function's `length`.
    pub length: u32,
    /// Whether arguments past `length` are left out.
    pub drops_surplus: bool,
}

impl Value {
    /// A function that JavaScript can call, at once or later. Its error or panic is thrown there.
    ///
    /// The closure is dropped once neither side can reach the function, which takes a garbage
    /// collection. So one that holds a value that holds the function is never dropped.
    pub fn function(closure: impl Fn(&[Self]) -> Result<Self, Thrown> + 'static) -> Self {
        Self::function_with(Signature::default(), Rc::new(closure))
    }

    /// A function that returns a promise. Each call starts its future as [`Process::start_task`] does.
    pub fn async_function<F>(closure: impl Fn(Vec<Self>) -> F + 'static) -> Self
    where
        F: Future<Output = Result<Self, Thrown>> + 'static,
    {
        Self::function(move |arguments| {
            Ok(Process::current()?.start_task(closure(arguments.to_vec())).into())
        })
    }

    pub(crate) fn function_with(signature: Signature, closure: Closure) -> Self {
        Connection::existing().inspect(|connection| connection.tidy());
        let id = lent::lend(&closure, signature.identity) as f64;
        let limit = if signature.drops_surplus { signature.length } else { i32::MAX as u32 };
        let operands = [id, signature.length.into(), limit.into()].map(Operand::number);
        Self::in_slot(Kind::Function, Slot::define(Definition::Function, operands))
    }

    /// A pending promise, and its function `settle(fulfilled, value)`.
    pub(crate) fn pending_promise() -> (Self, Self) {
        let settle = Slot::new();
        let promise = Slot::define(Definition::Promise, [Operand::number(settle.0)]);
        (Self::in_slot(Kind::Object, promise), Self::in_slot(Kind::Function, settle))
    }
}

/// Runs its closure at most once, for whoever comes first.
pub(super) struct Settle<F>(Rc<Cell<Option<F>>>);

impl<F: FnOnce(Result<Value, Thrown>) + 'static> Settle<F> {
    pub fn new(closure: F) -> Self {
        Self(Rc::new(Cell::new(Some(closure))))
    }

    pub fn with(&self, outcome: Result<Value, Thrown>) {
        if let Some(closure) = self.0.take() {
            closure(outcome);
        }
    }

    /// `settle(fulfilled, value)`, for JavaScript.
    pub fn function(&self, connection: &'static Connection) -> Value {
        let settle = Self(Rc::clone(&self.0));
        Value::function(move |arguments| {
            if let [fulfilled, value] = arguments {
                let fulfilled = fulfilled.as_bool() == Some(true);
                settle.with(if fulfilled { Ok(value.clone()) } else { Err(connection.thrown_of(value)) });
            }
            Ok(Value::UNDEFINED)
        })
    }
}

/// A JavaScript promise that settles when this one has.
impl From<Promise<Self>> for Value {
    fn from(promise: Promise<Self>) -> Self {
        let (in_node, settle) = Self::pending_promise();
        promise.then(move |outcome| {
            let fulfilled = outcome.is_ok().into();
            settle.call(&[fulfilled, outcome.or_else(|thrown| thrown.value())?]).map(drop)
        });
        in_node
    }
}
