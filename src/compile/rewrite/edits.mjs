/** @import { Node } from "typescript" */

/** Changes to one file's text, none of which moves a line. */
export class Edits {
  /** @type {{ start: number, end: number, text: string }[]} */
  #list = [];

  /** @param {number} start @param {number} end @param {string} text */
  replaceRange(start, end, text) {
    // Two refusals may call for one change.
    const isMade = this.#list.some((edit) => edit.start === start && edit.end === end && edit.text === text);
    if (!isMade) this.#list.push({ start, end, text });
  }

  /** @param {Node} node @param {string} text */
  replace(node, text) {
    this.replaceRange(node.getStart(), node.end, text);
  }

  /** @param {number} place @param {string} text */
  insert(place, text) {
    this.replaceRange(place, place, text);
  }

  /** An edit inside a replaced stretch is dropped with it. @param {string} source */
  applyTo(source) {
    const width = (/** @type {{ start: number, end: number }} */ { start, end }) => end - start || source.length;
    let [result, done] = ["", 0];
    // Of the edits that start together, insertions come first and then the widest.
    for (const { start, end, text } of this.#list.sort((a, b) => a.start - b.start || width(b) - width(a))) {
      if (start < done) continue;
      result += source.slice(done, start) + text + source.slice(start, end).replace(/[^\r\n]/g, "");
      done = end;
    }
    return result + source.slice(done);
  }
}

/** The object that one of our modules exports under that module's name, as one file knows it. */
export class Helper {
  /** Whether an edit has asked for its name. */
  isUsed = false;
  #name;

  /** @param {string} module @param {string} source The file's text, in which the name must be new. */
  constructor(module, source) {
    this.module = module;
    this.#name = `${module}$`;
    while (source.includes(this.#name)) this.#name += "$";
  }

  get name() {
    this.isUsed = true;
    return this.#name;
  }
}
