'use strict';
// Finds the line of the program or of a package that is behind what happens now. It is quick enough to
// ask for each timer and tick, and a program's own `Error.prepareStackTrace` sees none of it.

const { fileURLToPath } = require('url');
const { requireInternal } = require('./internals.cjs');

const { overrideStackTrace } = requireInternal('internal/errors');
const Errors = Error;
const { captureStackTrace, prepareStackTrace } = Error;
const { set } = Reflect;
/** Each frame costs time, and the program's line is mostly among the first few. */
const [FEW_FRAMES, MANY_FRAMES] = [8, 48];
/** The host's scripts that do in Node what native code has asked for. */
const FOR_NATIVE_CODE = /^procstate:(native_jobs|exit_state)/;

/** The sites in the program's own files that have been given out, and whether a source map has been sought. @type {Record<string, boolean>} */
const ownSites = Object.create(null);

/**
 * @typedef {object} Place
 * @property {string} [site] The nearest line outside Node, as `file:line:column`.
 * @property {string} [via] If that is a package's, the program's own line that led there.
 * @property {boolean} [isDirect] That line made the call itself, and not through Node or the host.
 * @property {boolean} [isNative] Native code asked for it, and so the core records it.
 */

/** @type {(error: unknown, frames: NodeJS.CallSite[]) => NodeJS.CallSite[]} */
const keepFrames = (_error, frames) => frames;

/**
 * @param {Function} observer
 * @param {number} count
 * @returns {NodeJS.CallSite[]}
 */
function framesBelow(observer, count) {
  const holder = /** @type {{ stack?: NodeJS.CallSite[] | string }} */ ({ __proto__: null });
  const limit = Errors.stackTraceLimit;
  set(Errors, 'stackTraceLimit', count);
  overrideStackTrace.set(holder, keepFrames);
  captureStackTrace(holder, observer);
  set(Errors, 'stackTraceLimit', limit);
  // It is text while another stack is being formatted.
  return typeof holder.stack === 'object' ? holder.stack : [];
}

/** @param {string} name A script's. */
function pathOf(name) {
  return name.startsWith('file:///') ? fileURLToPath(name) : name;
}

/** @type {(script: string, line: number | null, column: number | null) => string} */
function siteAt(script, line, column) {
  const site = `${pathOf(script)}:${line}:${column}`;
  if (!script.includes('/node_modules/')) ownSites[site] ??= false;
  return site;
}

/** The line in the program's own files, if one is known. @param {Place | undefined} place */
function programLine(place) {
  return place?.site?.includes('/node_modules/') ? place.via : place?.site;
}

/**
 * @param {Function} observer A function on the stack, whose caller is wanted.
 * @returns {Place}
 */
function placeBelow(observer) {
  const frames = framesBelow(observer, FEW_FRAMES);
  const place = placeAmong(frames);
  const isFound = place.isNative || programLine(place) !== undefined;
  return isFound || frames.length < FEW_FRAMES ? place : placeAmong(framesBelow(observer, MANY_FRAMES));
}

/** The nearest line outside Node, if there is one on the stack. */
function callSite() {
  return placeBelow(callSite).site;
}

/**
 * The calls in progress outside Node, innermost first.
 * @returns {{ function?: string, site: string }[]}
 */
function currentStack() {
  const stack = [];
  for (const frame of framesBelow(currentStack, MANY_FRAMES)) {
    const name = frame.getFileName();
    if (!name || /^(node|procstate):/.test(name)) continue;
    stack.push({ function: frame.getFunctionName() ?? undefined, site: siteAt(name, frame.getLineNumber(), frame.getColumnNumber()) });
  }
  return stack;
}

/**
 * @param {NodeJS.CallSite[]} frames
 * @returns {Place}
 */
function placeAmong(frames) {
  /** @type {string | undefined} */
  let site;
  let [nearest, isNearest, isDirect] = [0, true, false];
  for (let i = 0; i < frames.length; i++) {
    const name = frames[i].getFileName();
    if (!name || name.startsWith('node:')) continue;
    if (name.startsWith('procstate:observe_')) {
      if (i === nearest) nearest++;
      continue;
    }
    if (isNearest && FOR_NATIVE_CODE.test(name)) return { isNative: true };
    isNearest = false;
    const isPackage = name.includes('/node_modules/');
    if (name.startsWith('procstate:') || !frames[i].getLineNumber() || (isPackage && site !== undefined)) continue;
    const here = siteAt(name, frames[i].getLineNumber(), frames[i].getColumnNumber());
    isDirect ||= i === nearest;
    if (!isPackage) return site === undefined ? { site: here, isDirect } : { site, via: here, isDirect };
    site = here;
  }
  return { site, isDirect };
}

function hasOwnStackFormatter() {
  return Errors.prepareStackTrace !== undefined && Errors.prepareStackTrace !== prepareStackTrace;
}

/**
 * Where an error was made, from the text of its stack.
 * @param {any} error
 * @returns {string | undefined}
 */
function siteOfError(error) {
  if (!requireInternal('internal/util/types').isNativeError(error)) return undefined;
  try {
    const frame = /^ {4}at (?:async )?(?:[^(\n]*\()?((?:\/|file:).*?):(\d+):(\d+)\)?$/m.exec(/** @type {string} */ (error.stack));
    if (!frame) return undefined;
    const isMapped = process.sourceMapsEnabled || hasOwnStackFormatter();
    return isMapped ? `${pathOf(frame[1])}:${frame[2]}:${frame[3]}` : siteAt(frame[1], Number(frame[2]), Number(frame[3]));
  } catch {
    return undefined; // The program has made `stack` something else.
  }
}

module.exports = { callSite, currentStack, hasOwnStackFormatter, ownSites, pathOf, placeBelow, programLine, siteAt, siteOfError };
