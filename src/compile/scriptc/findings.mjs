// Words what stands in a program's way, for its sources as the user wrote them.
/** @import { Edits } from "../supplied/edits.mjs" */
/** @import { Place } from "./compiler.mjs" */
import { readFileSync } from "node:fs";
import { load, renderDiagnostics } from "./compiler.mjs";
import { request } from "./request.mjs";
import { isOurs } from "./sources.mjs";

const { SourceLocations } = await load("backend/source-locations.js");

/** @typedef {{ loc: Place, message: string, code?: string }} Complaint */
/** @typedef {{ file: string, line: number, reason: string, report: string }} Finding */

export class Findings {
  /** The edits that each rewritten file has had. @type {Map<string, Edits>} */
  edits = new Map();
  #texts;
  #lines;

  /** @param {{ fileName: string, text: string }[]} files Before any edit. */
  constructor(files) {
    this.#texts = new Map(files.map(({ fileName, text }) => [fileName, text]));
    this.#lines = new SourceLocations(this.#texts);
  }

  /** Where a place that scriptc names was before the edits. @param {Place} place @returns {Place} */
  #written({ file, start, end }) {
    const edits = this.edits.get(file);
    return edits ? { file, start: edits.placeBefore(start), end: edits.placeBefore(end) } : { file, start, end };
  }

  /** @param {Place} place @returns {number | undefined} */
  lineOf(place) {
    return this.#lines.position(this.#written(place))?.line;
  }

  /** @param {Complaint} complaint @param {string} [reason] @returns {Finding} */
  of(complaint, reason = complaint.message) {
    const loc = isOurs(complaint.loc.file) ? { file: request.entry, start: 0, end: 0 } : complaint.loc;
    return { file: loc.file, line: this.lineOf(loc) ?? 1, reason, report: "" };
  }

  /** @param {Complaint[]} complaints Some that stop the build. @returns {Finding} */
  refusal(complaints) {
    const first = complaints.find(({ loc }) => !isOurs(loc.file)) ?? complaints[0];
    const reason = first.code ? `scriptc refuses it: ${first.message.split("\n")[0]}` : first.message;
    const written = complaints.map((each) => ({ ...each, code: each.code ?? "not exact", loc: this.#written(each.loc) }));
    const texts = { get: (/** @type {string} */ file) => this.#texts.get(file) ?? readFileSync(file, "utf8") };
    return { ...this.of(first, reason), report: `${renderDiagnostics(written, texts).replaceAll("\r", "")}\n` };
  }
}
