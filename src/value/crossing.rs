//! The calls between native code and `bootstrap-js/values.cjs`, in both directions.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::ptr::null_mut;

use super::handle::{Value, text_operand};
use super::lent;
use super::napi::{CallInfo, Env, Local, RawEnv};
use super::page::Page;
use super::tape::{self, Attachment, Operand, Operation};
use crate::node::api::{self, Api};
use crate::node::stack;
use crate::node::start::Locator;
use crate::{Error, Process, Thrown};

/// JavaScript passes more arguments than this as one array, as they might not fit on the page.
const MAX_VALUES: usize = 64;
/// In place of a closure's id, JavaScript says with this that it has collected garbage.
const COLLECTED: i32 = -1;

/// The open way to JavaScript.
pub(crate) struct Connection {
    api: Api,
    env: Env,
    page: Page,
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
        let connect = |api: Api| {
            let (env, exports) = api.opened();
            // SAFETY: the bridge made libnode global, and every use is inside `enter` or a callback.
            let env = unsafe { Env::new(env) }?;
            let script = env.referent(exports);
            // SAFETY: the script exports this function.
            let call = unsafe { api.connect(env.property(script, c"callFromNativeCode"), serve) };
            env.call(
                env.property(script, c"connect"),
                &[call, env.function(adopt), env.function(attachment)],
            );
            let page = Page(env.share_words(env.property(script, c"page")));
            Some(Self { api, env, page, last_thrown: Default::default() })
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
        let crossed = api::enter(|api| {
            self.page.write(operation, operands);
            // SAFETY: `open` has connected it.
            let result = unsafe { api.read_tape() }.ok_or(None)?;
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

    /// Drops the closures of collected functions, when that is due.
    pub fn tidy(&self) {
        if lent::sweep_is_due() {
            drop(api::enter(|_| lent::sweep(&self.env)));
        }
    }

    #[cold]
    fn after_collection(&self) {
        let closures = lent::sweep(&self.env);
        // A panic in a destructor has printed its message, and has no caller to be thrown to.
        _ = api::serve(|| {
            drop(closures);
            Ok(())
        });
        self.page.write(Operation::Return, [Value::from(lent::count() > 0).operand()]);
    }

    /// The arguments are read before `api::serve`, and the result is written after it, as it may cross.
    #[inline]
    fn serve(&self) {
        let mut request = self.page.read();
        let (id, count) = (request.word() as i32, request.word() as u32 as usize);
        match count {
            _ if id == COLLECTED => self.after_collection(),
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
            .map(|index| self.perform(Operation::Get, [array.operand(), Operand::number(index as f64)]))
            .collect()
    }

    fn answer(&self, id: i32, arguments: &[Value]) {
        if stack::is_nearly_full() {
            return self.rethrow(stack::exhausted());
        }
        match api::serve(|| lent::closure(id as usize).ok_or("the native function is gone")?(arguments)) {
            Ok(result) => self.page.write(Operation::Return, std::iter::once(result.operand())),
            // JavaScript that is being stopped would not read the tape, so its values wait for the next crossing.
            Err(_) if api::is_stopping() => {}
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

extern "C" fn serve() {
    Connection::existing().inspect(|connection| connection.serve());
}

extern "C" fn adopt(_: RawEnv, info: CallInfo) -> Local {
    Connection::existing().map_or(null_mut(), |Connection { env, page, .. }| {
        lent::adopt(env, page.read().word() as usize, env.first_argument(info))
    })
}

extern "C" fn attachment(_: RawEnv, _: CallInfo) -> Local {
    match (Connection::existing(), tape::next_attachment()) {
        (Some(connection), Some(Attachment::Text(text))) => connection.env.string(&text),
        (Some(connection), Some(Attachment::Bytes(bytes))) => {
            // SAFETY: a callback has a handle scope.
            unsafe { connection.api.buffer(bytes.into()) }
        }
        _ => null_mut(),
    }
}
