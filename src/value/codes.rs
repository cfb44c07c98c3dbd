//! The numbers on the tape and the page. `bootstrap-js/tape_codes.cjs` is generated from this file.

macro_rules! codes {
    ($($(#[$about:meta])* $kind:ident from $first:literal { $($(#[$note:meta])* $name:ident,)* })*) => {
        $(
            $(#[$about])*
            #[derive(Clone, Copy, PartialEq)]
            pub(crate) enum $kind {
                $($(#[$note])* $name,)*
            }

            impl $kind {
                #[inline(always)]
                pub(super) fn word(self) -> f64 {
                    (self as u8 + $first).into()
                }
            }
        )*

        #[cfg(test)]
        fn all() -> Vec<(&'static str, Vec<(&'static str, f64)>)> {
            vec![$((stringify!($kind), vec![$((stringify!($name), $kind::$name.word())),*])),*]
        }
    };
}

codes! {
    /// A statement that only keeps the tape and the table in order.
    Upkeep from 0 {
        /// Its second word is the slot, and it has no operands.
        Release,
        /// Stands for a tape that does not fit the page. The first attachment has its words.
        Long,
    }

    /// A statement that waits for the next crossing. Its first operand is the slot that it fills.
    Definition from 2 {
        Same,
        Json,
        Object,
        Array,
        Function,
        /// Also fills its second operand's slot, with the function that settles the promise.
        Promise,
    }

    /// The statement that ends a tape, and whose result goes back.
    Operation from 8 {
        Return,
        Throw,
        Get,
        Set,
        /// The function, `this`, and the arguments.
        Call,
        /// The object, the key, and the arguments.
        CallMethod,
        Construct,
        Text,
        Bytes,
        /// The exports of one of the host's scripts.
        Script,
        /// Returns the error that a description stands for.
        Revive,
        /// Throws it.
        Rethrow,
    }

    /// The first of a value's two words, which says what the second is.
    Tag from 0 {
        Undefined,
        Null,
        Boolean,
        Number,
        /// Native code gives any value in a slot with this one.
        Slot,
        /// JavaScript asks for it, and the second word is unused.
        Attached,
        /// JavaScript gives a value in a slot with one of these five.
        HeldString,
        HeldSymbol,
        HeldBigInt,
        HeldObject,
        HeldFunction,
        /// Its length. A word for each ASCII character follows.
        ShortText,
    }
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    #[test]
    fn the_headers_of_the_tape_are_current() {
        let mut script = "'use strict';\n".to_owned();
        script += "// Generated from src/value/codes.rs by `UPDATE_HEADERS=1 cargo test --all-features headers`.\n\n";
        script += "module.exports = {\n";
        for (kind, codes) in super::all() {
            writeln!(script, "  {kind}: {{").unwrap();
            for (name, word) in codes {
                let apart: String = name
                    .chars()
                    .flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain([c]))
                    .collect();
                writeln!(script, "    {}: {word},", apart[1..].to_uppercase()).unwrap();
            }
            script += "  },\n";
        }
        script += "};\n";
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/bootstrap-js/tape_codes.cjs");
        if std::env::var_os("UPDATE_HEADERS").is_some() {
            std::fs::write(path, &script).unwrap();
        }
        assert!(
            std::fs::read_to_string(path).unwrap() == script,
            "it is stale; run this with UPDATE_HEADERS=1"
        );
    }
}
