/** @import { Node } from "../typed/program.mjs" */

/** @typedef {{ start: number, end: number, text: string }} Edit */

/** Changes to one file's text, none of which moves a line. */
export class Edits {
  /** @type {Edit[]} */
  #list = [];
  /** @type {Edit[]} */
  #endings = [];
  /** Each edit as it was made, with its start in the new text. @type {(Edit & { at: number })[]} */
  #made = [];

  get isEmpty() {
    return this.#list.length + this.#endings.length === 0;
  }

  /** @param {number} start @param {number} end @param {string} text */
  replaceRange(start, end, text) {
    this.#list.push({ start, end, text });
  }

  /** @param {Node} node @param {string} text */
  replace(node, text) {
    this.replaceRange(node.getStart(), node.end, text);
  }

  /** @param {number} place @param {string} text */
  insert(place, text) {
    this.replaceRange(place, place, text);
  }

  /** Closes what an earlier edit has opened. Outer nodes are edited first, so a later text goes before.
   * @param {number} place @param {string} text */
  append(place, text) {
    this.#endings.unshift({ start: place, end: place, text });
  }

  /** Puts the edits of `other` before these. @param {Edits} other */
  follow(other) {
    this.#list = [...other.#list, ...this.#list];
    this.#endings = [...other.#endings, ...this.#endings];
  }

  /** An edit inside a replaced stretch is dropped with it. @param {string} source */
  applyTo(source) {
    const width = (/** @type {Edit} */ { start, end }) => end - start || source.length;
    let [result, done] = ["", 0];
    // Of the edits that start together, insertions come first and then the widest.
    for (const { start, end, text } of [...this.#endings, ...this.#list].sort((a, b) => a.start - b.start || width(b) - width(a))) {
      if (start < done) continue;
      result += source.slice(done, start);
      const lines = text + source.slice(start, end).replace(/[^\r\n]/g, "");
      this.#made.push({ start, end, text: lines, at: result.length });
      result += lines;
      done = end;
    }
    return result + source.slice(done);
  }

  /** Where a place in the new text was in the old. @param {number} place */
  placeBefore(place) {
    const last = this.#made.findLast(({ at }) => at <= place);
    if (!last) return place;
    const past = place - last.at - last.text.length;
    return past < 0 ? last.start : last.end + past;
  }
}

/** What one of our modules exports, as one file knows it. */
export class Helper {
  /** Whether an edit has asked for its name. */
  isUsed = false;
  #name;

  /** @param {string} module @param {string} source The file's text, in which the name must be new. @param {string} [exported] */
  constructor(module, source, exported = module) {
    this.module = module;
    this.exported = exported;
    this.#name = exported === module ? `${module}$` : `${module}$${exported}`;
    while (source.includes(this.#name)) this.#name += "$";
  }

  get name() {
    this.isUsed = true;
    return this.#name;
  }
}
