// What scriptc may do to a value on its way from one type to another, by the names in its intermediate form.

/** The kinds of value that nothing can tell from a copy. */
export const SCALARS = ["bool", "f64", "nullT", "string", "undefinedT", "void"];

/** The families of functions that scriptc writes for a program, and that neither copy a value nor refuse one. */
export const HELPERS = new RegExp(`^%(${[
  "arr\\.(?!width)", "map\\.", "set\\.", "str\\.", "iter\\.", "obj\\.(keys|values|entries)\\.", "union\\.(narrow|retag|call)\\.", "fn\\.adapt\\.",
  "jsin\\.", "nullish", "number\\.", "parseInt\\.", "json\\.", "timer\\.", "server\\.", "env\\.", "cp\\.", "builtin\\.", "init", "main$", "fn\\d",
].join("|")})`);

/** What a JSON text, or a list of a record's keys, may be made from. */
export const DATA = [...SCALARS, "array", "record", "union"];
