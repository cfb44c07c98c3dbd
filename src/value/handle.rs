//! A value as native code holds it, and the ways to make one that need no crossing.

use std::fmt;
use std::rc::Rc;

use serde::Serialize;

use super::tape::{Attachment, Definition, Operand, Slot};
use crate::Thrown;

/// A JavaScript value. An object stays in Node, and lives for as long as a `Value` names it.
///
/// A clone is the same value. Making one never loads Node; the first use that needs Node does.
///
/// ```no_run
/// use procstate::{Process, Value};
///
/// let crypto = Process::current()?.island().require("node:crypto")?;
/// let hash = crypto.call_method("createHash", &["sha256".into()])?;
/// hash.call_method("update", &[Value::from(&b"some bytes"[..])])?;
/// println!("{}", hash.call_method("digest", &["hex".into()])?.to_text()?);
/// # Ok::<(), procstate::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Value(pub(crate) Form);

/// Each payload is one integer word, so a value travels in two registers. That halves the cost of a call.
#[derive(Clone, Default)]
pub(crate) enum Form {
    #[default]
    Undefined,
    Null,
    False,
    True,
    /// The bits of an `f64`.
    Number(u64),
    Shared(Rc<Shared>),
}

/// It has a slot, or the text of a string, or both.
pub(crate) struct Shared {
    kind: Kind,
    slot: Option<Slot>,
    text: Option<Rc<str>>,
}

/// What `typeof` says of a value, except that `null` has a kind of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "they have JavaScript's names")]
pub enum Kind {
    Undefined,
    Null,
    Boolean,
    Number,
    String,
    Symbol,
    BigInt,
    Object,
    Function,
}

impl Value {
    /// `undefined`.
    pub const UNDEFINED: Self = Self(Form::Undefined);
    /// `null`.
    pub const NULL: Self = Self(Form::Null);

    /// A new plain object with these properties.
    pub fn object<K: Into<Self>>(properties: impl IntoIterator<Item = (K, Self)>) -> Self {
        let flat: Vec<_> = properties.into_iter().flat_map(|(key, value)| [key.into(), value]).collect();
        Self::object_of(flat.iter().map(Self::operand))
    }

    /// A new array with these elements.
    pub fn array(elements: impl IntoIterator<Item = Self>) -> Self {
        let elements: Vec<_> = elements.into_iter().collect();
        Self::array_of(elements.iter().map(Self::operand))
    }

    /// A copy of `data`, in the shape that `serde_json` gives it.
    ///
    /// # Errors
    /// A `TypeError` if it has no such shape, as a map whose keys are not strings.
    pub fn serialize(data: &(impl Serialize + ?Sized)) -> Result<Self, Thrown> {
        let json = serde_json::to_string(data).map_err(|error| {
            Thrown::new(format!("a value cannot be copied to the island: {error}")).with_name("TypeError")
        })?;
        Ok(Self::from_json(&json))
    }

    /// The value's kind.
    #[must_use]
    #[inline]
    pub fn kind(&self) -> Kind {
        match &self.0 {
            Form::Undefined => Kind::Undefined,
            Form::Null => Kind::Null,
            Form::False | Form::True => Kind::Boolean,
            Form::Number(_) => Kind::Number,
            Form::Shared(shared) => shared.kind,
        }
    }

    /// The number, if it is one.
    #[must_use]
    #[inline]
    pub fn as_f64(&self) -> Option<f64> {
        if let Form::Number(bits) = self.0 { Some(f64::from_bits(bits)) } else { None }
    }

    /// The boolean, if it is one.
    #[must_use]
    #[inline]
    pub fn as_bool(&self) -> Option<bool> {
        (self.kind() == Kind::Boolean).then_some(matches!(self.0, Form::True))
    }

    #[inline]
    pub(super) fn in_slot(kind: Kind, slot: Slot) -> Self {
        Self(Form::Shared(Rc::new(Shared { kind, slot: Some(slot), text: None })))
    }

    /// `flat` alternates keys and values.
    #[inline]
    pub(crate) fn object_of(flat: impl IntoIterator<Item = Operand>) -> Self {
        Self::in_slot(Kind::Object, Slot::define(Definition::Object, flat))
    }

    #[inline]
    pub(crate) fn array_of(elements: impl IntoIterator<Item = Operand>) -> Self {
        Self::in_slot(Kind::Object, Slot::define(Definition::Array, elements))
    }

    /// `json` must be valid.
    pub(crate) fn from_json(json: &str) -> Self {
        let parsed = |kind| Self::in_slot(kind, Slot::define(Definition::Json, [text_operand(json)]));
        match json.trim_ascii_start().as_bytes().first() {
            Some(b'{' | b'[') => parsed(Kind::Object),
            Some(b'"') => {
                serde_json::from_str::<String>(json).map_or_else(|_| parsed(Kind::String), Self::from)
            }
            Some(b't') => true.into(),
            Some(b'f') => false.into(),
            _ => json.trim_ascii().parse::<f64>().map_or(Self::NULL, Self::from),
        }
    }

    /// A string that crosses only once, however often it is used.
    #[cfg_attr(not(feature = "capi"), allow(dead_code))]
    pub(crate) fn constant(text: &str) -> Self {
        let slot = Slot::define(Definition::Same, [text_operand(text)]);
        Self(Form::Shared(Rc::new(Shared { kind: Kind::String, slot: Some(slot), text: Some(text.into()) })))
    }

    /// The text of a string, if this side has it. It has that of every empty string.
    #[inline]
    pub(crate) fn known_text(&self) -> Option<&str> {
        if let Form::Shared(shared) = &self.0 { shared.text.as_deref() } else { None }
    }

    /// Good for as long as the value lives.
    #[inline(always)]
    pub(crate) fn operand(&self) -> Operand {
        match &self.0 {
            Form::Undefined => Operand::Undefined,
            Form::Null => Operand::Null,
            Form::False => Operand::False,
            Form::True => Operand::True,
            Form::Number(bits) => Operand::Number(*bits),
            Form::Shared(shared) => match &shared.slot {
                Some(slot) => Operand::Slot(slot.0.into()),
                None => Attachment::Text(shared.text.clone().unwrap_or_default()).into(),
            },
        }
    }
}

pub(crate) fn text_operand(text: &str) -> Operand {
    Attachment::Text(text.into()).into()
}

impl fmt::Debug for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.as_bool(), self.as_f64(), self.known_text()) {
            (Some(flag), ..) => flag.fmt(formatter),
            (_, Some(number), _) => number.fmt(formatter),
            (.., Some(text)) => text.fmt(formatter),
            _ => self.kind().fmt(formatter),
        }
    }
}

impl From<bool> for Value {
    #[inline]
    fn from(flag: bool) -> Self {
        Self(if flag { Form::True } else { Form::False })
    }
}

macro_rules! from_numbers {
    ($($number:ty),*) => {$(
        impl From<$number> for Value {
            #[inline]
            fn from(number: $number) -> Self {
                Self(Form::Number(f64::from(number).to_bits()))
            }
        }
    )*};
}

from_numbers!(f64, i32, u32);

impl From<&str> for Value {
    #[inline]
    fn from(text: &str) -> Self {
        Self(Form::Shared(Rc::new(Shared { kind: Kind::String, slot: None, text: Some(text.into()) })))
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

/// A `Buffer` with these bytes.
impl From<Vec<u8>> for Value {
    fn from(bytes: Vec<u8>) -> Self {
        Self::in_slot(Kind::Object, Slot::define(Definition::Same, [Attachment::Bytes(bytes).into()]))
    }
}

/// A `Buffer` with a copy of these bytes.
impl From<&[u8]> for Value {
    fn from(bytes: &[u8]) -> Self {
        bytes.to_vec().into()
    }
}

impl From<&Self> for Value {
    fn from(value: &Self) -> Self {
        value.clone()
    }
}

/// `undefined`.
impl From<()> for Value {
    fn from((): ()) -> Self {
        Self::UNDEFINED
    }
}
