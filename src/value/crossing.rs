//! The calls between native code and `bootstrap-js/values.cjs`, in both directions.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::ptr::null_mut;

use super::handle::{Value, text_operand};
use super::lent;
use super::napi::{CallInfo, Callback, Env, Local, RawEnv, Reference};
use super::page::Page;
use super::tape::{self, Attachment, Operand, Operation};
use crate::node::start::Locator;
use crate::node::{api, stack};
use crate::process::thrown::guarded;
use crate::{Error, Process, Thrown};

/// JavaScript passes more arguments than this as one array, as they might not fit on the page.
const MAX_VALUES: usize = 64;

/// The open way to JavaScript.
pub(crate) struct Connection {
    env: Env,
    page: Page,
    /// The function that reads a tape.
    reader: Reference,
    /// A description may name an object that is held only for as long as its `Thrown` is.
    last_thrown: ManuallyDrop<Cell<Option<Thrown>>>,
}

thread_local! {
    static CONNECTION: Cell<Option<&'static Connection>> = const { Cell::new(None) };
}

impl Connection {
    #[inline]
    pub fn existing() -> Option<&'static Self> {
        CONNECTION.get()
    }

    /// Loads Node.
    #[cold]
    pub fn open(process: Process, locate: Locator) -> Result<&'static Self, Thrown> {
        api::load(process, locate)?;
        let connect = |api: api::Api| {
            // SAFETY: the bridge made libnode global, and every use is inside `enter` or a callback.
            let env = unsafe { Env::new(api.env) }?;
            let script = env.referent(api.helpers);
            let callbacks: [Callback; 4] = [call_closure, adopt, sweep, attachment];
            let reader =
                env.call(env.property(script, c"connect"), &callbacks.map(|each| env.function(each)))?;
            let page = Page(env.share_words(env.property(script, c"page")));
            Some(Self { page, reader: env.strong_reference(reader), env, last_thrown: Default::default() })
        };
        let connection = api::enter(connect)?.ok_or(Error::Node("this Node has no Node-API".to_owned()))?;
        let connection = &*Box::leak(Box::new(connection));
        CONNECTION.set(Some(connection));
        Ok(connection)
    }

    /// Has JavaScript read the tape. `finish` gets the result in both its forms.
    #[inline]
    fn cross<T>(
        &self,
        operation: Operation,
        operands: impl IntoIterator<Item = Operand>,
        finish: impl FnOnce(Value, Local) -> T,
    ) -> Result<T, Thrown> {
        let crossed = api::enter(|_| {
            self.page.write(operation, operands);
            let result = self.env.call(self.env.referent(self.reader), &[]).ok_or(None)?;
            let mut answer = self.page.read();
            let threw = answer.word() != 0.0;
            if threw { Err(Some(self.env.read_string(result))) } else { Ok(finish(answer.value(), result)) }
        });
        // Only a full stack or a stopped script leaves JavaScript unable to describe its error.
        crossed?.map_err(|described: Option<String>| {
            described.map_or_else(stack::exhausted, |description| api::described(&description))
        })
    }

    #[inline]
    pub fn perform(
        &self,
        operation: Operation,
        operands: impl IntoIterator<Item = Operand>,
    ) -> Result<Value, Thrown> {
        self.cross(operation, operands, |value, _| value)
    }

    /// For an operation whose result is a string.
    pub fn text_from(
        &self,
        operation: Operation,
        operands: impl IntoIterator<Item = Operand>,
    ) -> Result<String, Thrown> {
        self.cross(operation, operands, |_, string| self.env.read_string(string))
    }

    /// `String(value)`.
    pub fn text_of(&self, value: &Value) -> Result<String, Thrown> {
        self.text_from(Operation::Text, [value.operand()])
    }

    pub fn bytes_of(&self, value: &Value) -> Result<Vec<u8>, Thrown> {
        self.cross(Operation::Bytes, [value.operand()], |_, array| self.env.read_bytes(array))
    }

    /// The value that was thrown, or that JavaScript would catch.
    pub fn value_of(&self, thrown: &Thrown) -> Result<Value, Thrown> {
        self.perform(Operation::Revive, [text_operand(&api::description_of(thrown))])
    }

    pub fn thrown_of(&self, value: &Value) -> Thrown {
        self.perform(Operation::Throw, [value.operand()]).err().unwrap_or_else(stack::exhausted)
    }

    /// Drops the closures of functions that have been collected.
    pub fn sweep(&self) {
        drop(api::enter(|_| lent::sweep(&self.env)));
    }

    /// The arguments are read before `serve`, and the result is written after it, as it may cross.
    #[inline]
    fn call_closure(&self) {
        let mut request = self.page.read();
        let (id, count) = (request.word() as u32, request.word() as u32 as usize);
        match count {
            0 => self.answer(id, &[]),
            1 => self.answer(id, &[request.value()]),
            2 => self.answer(id, &[request.value(), request.value()]),
            3..=MAX_VALUES => self.answer(id, &Vec::from_iter((0..count).map(|_| request.value()))),
            _ => {
                let array = request.value();
                match api::serve(|| self.elements(&array, count)) {
                    Ok(arguments) => self.answer(id, &arguments),
                    Err(thrown) => self.rethrow(thrown),
                }
            }
        }
    }

    #[cold]
    fn elements(&self, array: &Value, count: usize) -> Result<Vec<Value>, Thrown> {
        (0..count)
            .map(|index| self.perform(Operation::Get, [array.operand(), Operand::Number(index as f64)]))
            .collect()
    }

    fn answer(&self, id: u32, arguments: &[Value]) {
        let mut outcome = Ok(Value::UNDEFINED);
        api::serve(|| {
            outcome = guarded(|| lent::closure(id as usize).ok_or("the native function is gone")?(arguments));
        });
        match outcome {
            Ok(result) => self.page.write(Operation::Return, std::iter::once(result.operand())),
            Err(thrown) => self.rethrow(thrown),
        }
    }

    #[cold]
    fn rethrow(&self, thrown: Thrown) {
        let description = text_operand(&api::description_of(&thrown));
        self.last_thrown.set(Some(thrown));
        self.page.write(Operation::Rethrow, [description]);
    }
}

extern "C" fn call_closure(_: RawEnv, _: CallInfo) -> Local {
    if let Some(connection) = Connection::existing() {
        connection.call_closure();
    }
    null_mut()
}

extern "C" fn adopt(_: RawEnv, info: CallInfo) -> Local {
    Connection::existing().map_or(null_mut(), |Connection { env, page, .. }| {
        lent::adopt(env, page.read().word() as usize, env.first_argument(info))
    })
}

extern "C" fn sweep(_: RawEnv, _: CallInfo) -> Local {
    if let Some(connection) = Connection::existing() {
        let closures = lent::sweep(&connection.env);
        // A panic in a destructor has printed its message, and has no caller to be thrown to.
        _ = api::serve(|| {
            guarded(|| {
                drop(closures);
                Ok(())
            })
        });
        connection.page.write(Operation::Return, [Operand::Boolean(lent::count() > 0)]);
    }
    null_mut()
}

extern "C" fn attachment(_: RawEnv, _: CallInfo) -> Local {
    match (Connection::existing(), tape::next_attachment()) {
        (Some(connection), Some(Attachment::Text(text))) => connection.env.string(&text),
        (Some(connection), Some(Attachment::Bytes(bytes))) => connection.env.buffer(&bytes),
        _ => null_mut(),
    }
}
