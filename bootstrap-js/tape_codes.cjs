'use strict';
// Generated from src/value/codes.rs by `UPDATE_HEADERS=1 cargo test --all-features headers`.

module.exports = {
  Upkeep: {
    RELEASE: 0,
    LONG: 1,
  },
  Definition: {
    SAME: 2,
    JSON: 3,
    OBJECT: 4,
    ARRAY: 5,
    FUNCTION: 6,
    PROMISE: 7,
  },
  Operation: {
    RETURN: 8,
    THROW: 9,
    GET: 10,
    SET: 11,
    CALL: 12,
    CALL_METHOD: 13,
    CONSTRUCT: 14,
    TEXT: 15,
    BYTES: 16,
    SCRIPT: 17,
    REVIVE: 18,
    RETHROW: 19,
  },
  Tag: {
    UNDEFINED: 0,
    NULL: 1,
    BOOLEAN: 2,
    NUMBER: 3,
    SLOT: 4,
    ATTACHED: 5,
    HELD_STRING: 6,
    HELD_SYMBOL: 7,
    HELD_BIG_INT: 8,
    HELD_OBJECT: 9,
    HELD_FUNCTION: 10,
    SHORT_TEXT: 11,
  },
};
