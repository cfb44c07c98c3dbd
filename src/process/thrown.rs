//! Errors that travel as JavaScript exceptions do.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::{fmt, io};

use serde::{Deserialize, Serialize};

use super::held::Held;

const INTERRUPTED: &str = "ERR_SCRIPT_EXECUTION_INTERRUPTED";

/// A thrown value, from either side.
///
/// One that came from the island goes back as the very same object.
///
/// ```
/// let thrown = procstate::Thrown::new("no such user").with_name("RangeError").with_code("E_USER");
/// assert_eq!(thrown.to_string(), "RangeError: no such user");
/// ```
#[derive(Clone)]
pub struct Thrown(pub(crate) Arc<Details>);

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Details {
    name: String,
    message: String,
    code: Option<String>,
    stack: Option<String>,
    json: Option<String>,
    /// The island's own object.
    pub held: Option<Arc<Held>>,
    /// A foreign runtime's own object.
    #[serde(skip)]
    pub payload: Option<Arc<dyn Any + Send + Sync>>,
}

impl Thrown {
    /// An `Error` with this message.
    pub fn new(message: impl Into<String>) -> Self {
        Self(Arc::new(Details { name: "Error".to_owned(), message: message.into(), ..Details::default() }))
    }

    /// A thrown value that is not an `Error`, as JSON text: `throw 42` is `from_json("42")`.
    pub fn from_json(text: impl Into<String>) -> Self {
        let text = text.into();
        let message = serde_json::from_str(&text).unwrap_or_else(|_| text.clone());
        Self(Arc::new(Details { message, json: Some(text), ..Details::default() }))
    }

    fn edited(mut self, edit: impl FnOnce(&mut Details)) -> Self {
        let details = Arc::make_mut(&mut self.0);
        details.held = None;
        edit(details);
        self
    }

    /// Sets the name. That of a built-in class, such as `TypeError`, also selects the class.
    #[must_use]
    pub fn with_name(self, name: impl Into<String>) -> Self {
        self.edited(|details| details.name = name.into())
    }

    /// Sets the `code` property.
    #[must_use]
    pub fn with_code(self, code: impl Into<String>) -> Self {
        self.edited(|details| details.code = Some(code.into()))
    }

    /// The error's name, or nothing for a value that is not an `Error`.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The error's message, or the value as text.
    #[must_use]
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The error's `code` property.
    #[must_use]
    pub fn code(&self) -> Option<&str> {
        self.0.code.as_deref()
    }

    /// The JavaScript stack of an error that the island made.
    #[must_use]
    pub fn stack(&self) -> Option<&str> {
        self.0.stack.as_deref()
    }

    /// The JSON text of a value that is not an `Error`.
    #[must_use]
    pub fn json(&self) -> Option<&str> {
        self.0.json.as_deref()
    }

    /// What a call into JavaScript gives when that is stopped.
    pub(crate) fn interruption() -> Self {
        Self::new("JavaScript was interrupted").with_code(INTERRUPTED)
    }

    /// It unwinds the native code of a request that has failed already, so nothing need handle it.
    pub(crate) fn is_interruption(&self) -> bool {
        self.code() == Some(INTERRUPTED) && self.0.held.is_none()
    }

    #[cold]
    fn from_panic(panic: &(dyn Any + Send)) -> Self {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| panic.downcast_ref::<&str>().copied());
        Self::new(text.unwrap_or("panic")).with_code("ERR_NATIVE_PANIC")
    }
}

/// Runs a program's own code, and turns its panic into a throw.
#[inline(always)]
pub(crate) fn guarded<T>(run: impl FnOnce() -> Result<T, Thrown>) -> Result<T, Thrown> {
    catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|panic| Err(Thrown::from_panic(&*panic)))
}

/// As `guarded`, for code that can fail only by a panic.
#[inline]
pub(crate) fn attempt<T>(run: impl FnOnce() -> T) -> Result<T, Thrown> {
    guarded(|| Ok(run()))
}

impl fmt::Display for Thrown {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.name(), self.message()) {
            ("", text) | (text, "") => formatter.write_str(text),
            (name, message) => write!(formatter, "{name}: {message}"),
        }
    }
}

impl fmt::Debug for Thrown {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.stack() {
            Some(stack) => formatter.write_str(stack),
            None => fmt::Display::fmt(self, formatter),
        }
    }
}

impl std::error::Error for Thrown {}

impl From<io::Error> for Thrown {
    fn from(error: io::Error) -> Self {
        Self::new(error.to_string()).with_errno(&error)
    }
}

impl Thrown {
    pub(crate) fn with_errno(self, error: &io::Error) -> Self {
        match error.raw_os_error().map(nix::errno::Errno::from_raw) {
            Some(errno) => self.with_code(format!("{errno:?}")),
            None => self,
        }
    }
}

impl From<Box<dyn std::error::Error>> for Thrown {
    fn from(error: Box<dyn std::error::Error>) -> Self {
        let thrown = error.downcast::<Self>();
        thrown.map_or_else(|other| Self::new(other.to_string()), |thrown| *thrown)
    }
}

impl From<String> for Thrown {
    fn from(message: String) -> Self {
        Self::new(message)
    }
}

impl From<&str> for Thrown {
    fn from(message: &str) -> Self {
        Self::new(message)
    }
}

/// What a callback may return: `()`, or a `Result` whose error is thrown. A panic is thrown too.
pub trait Outcome {
    /// `Err` is a throw.
    ///
    /// # Errors
    /// Whatever the callback threw.
    fn into_result(self) -> Result<(), Thrown>;
}

impl Outcome for () {
    #[inline]
    fn into_result(self) -> Result<(), Thrown> {
        Ok(())
    }
}

impl<E: Into<Thrown>> Outcome for Result<(), E> {
    #[inline]
    fn into_result(self) -> Result<(), Thrown> {
        self.map_err(Into::into)
    }
}

mod never {
    /// Names `!`, the type of a closure that only panics, which stable Rust cannot yet spell.
    pub trait Returns {
        type Output;
    }

    impl<T> Returns for fn() -> T {
        type Output = T;
    }
}

#[doc(hidden)]
impl Outcome for <fn() -> ! as never::Returns>::Output {
    fn into_result(self) -> Result<(), Thrown> {
        self
    }
}
