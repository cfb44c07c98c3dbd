// The language's own library: numbers, strings, arrays, collections, dates, errors and promises.
/** @import { Row } from "./rows.mjs" */
import {
  comparable, cutsWhole, emptied, everyGroup, filledAtOnce, flags, freesItsWaiters, givesNumber, keepsLength, matchesWhole, neverUndefined, noGroup,
  notEatenInLoop, notEmpty, noTextSum, of, padsWhole, plainResult, settlesAtOnce, splitsWhole, supplied, takesWhole,
} from "../conditions.mjs";

/** @type {Row[]} */
const NUMBERS = [
  "Infinity|NaN|undefined",
  "Boolean|Number|String(primitive)",
  "isFinite|isNaN(number)",
  "parseFloat(string)",
  "parseInt(string, number?)",
  "Number.parseFloat(string)",
  "Number.parseInt(string, number?)",
  "Number.isFinite|isInteger|isNaN|isSafeInteger(number)",
  "Number.EPSILON|MAX_SAFE_INTEGER|MAX_VALUE|MIN_SAFE_INTEGER|NEGATIVE_INFINITY|POSITIVE_INFINITY",
  "Number.toFixed(number?)",
  "Number.toString()",
  ["Number.toString(2|8|16)", supplied],
  // The C library rounds logarithms and trigonometry otherwise than V8.
  "Math.abs|ceil|clz32|floor|fround|round|sign|sqrt|trunc(number)",
  "Math.imul|pow(number, number)",
  "Math.max|min(...number)",
  "Math.random()",
  "Math.E|PI",
];

/** @type {Row[]} */
const STRINGS = [
  "String(Error|unknown|Buffer)",
  "encodeURIComponent(string)",
  "String.length",
  "String.toLowerCase|toUpperCase|trim|trimEnd|trimStart()",
  "String.endsWith|lastIndexOf(string)",
  "String.includes|indexOf|startsWith(string, number?)",
  "String.charCodeAt(number)",
  "String.repeat(number)",
  ["String.charAt(number)", takesWhole],
  ["String.slice|substring(number, number?)", cutsWhole, notEatenInLoop],
  ["String.padEnd|padStart(number, string?)", padsWhole],
  ["String.split(string, number?)", splitsWhole],
  ["String.replace|replaceAll(string, string)", supplied],
  ["RegExp.test(string)", flags(/^[imsu]*$/)],
  ["RegExp.exec(string)", flags(/^[imsu]*$/), everyGroup, matchesWhole],
  ["String.match(RegExp)", flags(/^[imsu]*$/), everyGroup, matchesWhole],
  ["String.search(RegExp)", flags(/^[imsu]*$/)],
  ["String.split(RegExp)", flags(/^[imsu]*$/), noGroup, matchesWhole],
  ["String.replace(RegExp, string)", flags(/^[gimsu]*$/), matchesWhole],
  ["String.replaceAll(RegExp, string)", flags(/^[imsu]*g[imsu]*$/), matchesWhole],
];

/** @type {Row[]} */
const COLLECTIONS = [
  ["new Array(number)", filledAtOnce],
  "Array.from({ length: number }, fn2)",
  "Array.from(Map|MapIterator|Set|SetIterator|string)",
  "Array.isArray(Array|primitive)",
  "Array.length",
  ["Array.length = number", emptied],
  "Array.at(number)",
  "Array.concat(...Array)",
  "Array.entries|flat|keys|pop|reverse|shift|toReversed()",
  "Array.fill(_)",
  "Array.push|unshift(..._)",
  "Array.slice(number?, number?)",
  "Array.splice(number, number?, ..._)",
  ["Array.includes|indexOf(_)", comparable],
  ["Array.join(string?)", of("boolean", "null", "number", "string", "undefined")],
  "Array.forEach(fn3)",
  ["Array.every|filter|find|findIndex|findLast|findLastIndex|flatMap|map|some(fn3)", keepsLength],
  "Array.filter(BooleanConstructor)",
  "Array.map(NumberConstructor|StringConstructor)",
  ["Array.reduce(fn3, _)", keepsLength, noTextSum],
  ["Array.reduce(fn3)", keepsLength, noTextSum, notEmpty],
  ["Array.sort|toSorted()", of("string")],
  ["Array.sort|toSorted(fn2)", supplied, neverUndefined, givesNumber],
  ["new Map|Set(Array?)", comparable],
  "Map.delete|get|has(_)",
  "Map.set(_, _)",
  "Map.clear|entries|keys|values()",
  "Map.forEach(fn2)",
  "Map.size",
  "Set.add|delete|has(_)",
  "Set.clear|values()",
  "Set.forEach(fn1)",
  "Set.size",
  // `lowered.mjs` checks the order of the keys, and what the records hold.
  "Object.entries|keys|values(record|dictionary)",
  "Object.is(primitive, primitive)",
  "JSON.stringify(primitive|Array|tuple|record|dictionary, null?, number|string?)",
];

/** @type {Row[]} */
const OTHERS = [
  // A local time needs V8's own tables of time zones, and its parser is V8's own too.
  "new Date(number?)",
  "Date.now()",
  "Date.UTC(number, ...number)",
  "Date.getTime|getUTCDate|getUTCDay|getUTCFullYear|getUTCHours|getUTCMilliseconds|getUTCMinutes|getUTCMonth|getUTCSeconds|toISOString()",
  "new Error|RangeError|SyntaxError|TypeError(string?)",
  "Error.code|message|name",
  "Error.name = string",
  ["new Promise(fn2)", plainResult, freesItsWaiters],
  "Promise.all|race(Array|tuple)",
  "Promise.reject(Error)",
  "Promise.resolve(_?)",
  ["Promise.then|catch(fn1)", settlesAtOnce],
  "Promise.catch(console.error)",
  ["Promise.finally(fn0)", supplied],
  "queueMicrotask(fn0)",
  // An object is printed with its own layout and colours. On stderr an error is a report, whose text may differ.
  "console.debug|info|log(...primitive)",
  "console.error|warn(...primitive|Error|unknown)",
];

export const LIBRARY = [...NUMBERS, ...STRINGS, ...COLLECTIONS, ...OTHERS];
