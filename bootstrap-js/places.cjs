'use strict';
// Finds the line of the program or of a package that is behind what happens now. It is quick enough to
// ask for each timer and tick, and a program's own `Error.prepareStackTrace` sees none of it.

const { fileURLToPath } = require('url');
const { requireInternal } = require('./internals.cjs');

const { overrideStackTrace } = requireInternal('internal/errors');
const Errors = Error;
const { captureStackTrace } = Error;
const { set } = Reflect;
/** Each frame costs time, and the program's line is mostly among the first few. */
const [FEW_FRAMES, MANY_FRAMES] = [7, 48];
/** The host's scripts that do in Node what native code has asked for. */
const FOR_NATIVE_CODE = /^procstate:(native_jobs|exit_state)/;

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

/**
 * @param {NodeJS.CallSite[]} frames
 * @returns {Place}
 */
function placeAmong(frames) {
  /** @type {string | undefined} */
  let site;
  let [isNearest, isDirect] = [true, false];
  for (let i = 0; i < frames.length; i++) {
    const name = frames[i].getFileName();
    if (!name || name.startsWith('node:')) continue;
    if (isNearest && FOR_NATIVE_CODE.test(name)) return { isNative: true };
    isNearest = false;
    const isPackage = name.includes('/node_modules/');
    if (name.startsWith('procstate:') || !frames[i].getLineNumber() || (isPackage && site !== undefined)) continue;
    const here = `${pathOf(name)}:${frames[i].getLineNumber()}:${frames[i].getColumnNumber()}`;
    isDirect ||= i === 0;
    if (!isPackage) return site === undefined ? { site: here, isDirect } : { site, via: here, isDirect };
    site = here;
  }
  return { site, isDirect };
}

/**
 * Where an error was made, from the text of its stack.
 * @param {any} error
 * @returns {string | undefined}
 */
function siteOfError(error) {
  if (!requireInternal('internal/util/types').isNativeError(error)) return undefined;
  try {
    const frame = /^ {4}at (?:async )?(?:[^(\n]*\()?((?:\/|file:).*?)(:\d+:\d+)\)?$/m.exec(/** @type {string} */ (error.stack));
    return frame ? pathOf(frame[1]) + frame[2] : undefined;
  } catch {
    return undefined; // The program has made `stack` something else.
  }
}

module.exports = { placeBelow, programLine, siteOfError };
