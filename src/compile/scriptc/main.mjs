// Compiles one program, once: reads it, checks it against the list of what is exact, puts in what we
// supply, has scriptc lower it, and checks how its values move. The verdict goes to `verdict.json`.
/** @import { Finding } from "./findings.mjs" */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkLowered } from "../exact/lowered.mjs";
import { checkSource } from "../exact/source.mjs";
import { rewrite } from "../supplied/rewrite.mjs";
import { filesInNode, holdsNodeValues } from "../typed/border.mjs";
import { ownFiles, useProgram } from "../typed/program.mjs";
import { checkPreflight, loadLowering, loadProgram, lowerToIr, validateModule } from "./compiler.mjs";
import { Findings } from "./findings.mjs";
import { request } from "./request.mjs";
import { host, leaveToNode, readForLowering, readTypes } from "./sources.mjs";

/** @typedef {{ Unfit: Finding } | { Compiled: object }} Verdict */

const isStock = request.mode === "Stock";

/** Puts in what we supply. Returns the new text of each file that changes. @param {Findings} findings */
function supply(findings) {
  /** @type {Map<string, string>} */
  const rewritten = new Map();
  for (const file of ownFiles().filter((each) => !filesInNode().includes(each))) {
    const edits = rewrite(file);
    if (edits.isEmpty) continue;
    findings.edits.set(file.fileName, edits);
    rewritten.set(file.fileName, edits.applyTo(file.text));
  }
  return rewritten;
}

/** The program as scriptc is to see it. @param {any} asWritten @param {Findings} findings */
async function readAgain(asWritten, findings) {
  await loadLowering();
  if (isStock) return loadProgram(request.entry);
  const rewritten = supply(findings);
  (await import("./patches.mjs")).applyPatches();
  const loaded = await readForLowering(asWritten, rewritten);
  useProgram(loaded.program);
  leaveToNode(filesInNode());
  return loaded;
}

/** @param {any} loaded @param {boolean} dynamic */
function lower(loaded, dynamic) {
  const refusals = checkPreflight(loaded);
  if (refusals.length > 0) return { refusals };
  const { program, entry, moduleOrder, startupCrash, externalTypes, externalTypeSpecifiersByFile } = loaded;
  const options = { dynamic, ffiImports: [], startupCrash, externalTypes, externalTypeSpecifiersByFile };
  const { module, diagnostics } = lowerToIr(program, entry, moduleOrder, options);
  return { module, refusals: module ? validateModule(module).map((/** @type {object} */ fault) => ({ ...fault, code: "SC9001" })) : diagnostics };
}

/** @returns {Promise<Verdict>} */
async function compile() {
  const asWritten = readTypes(request.modules);
  useProgram(asWritten);
  const [findings, dynamic] = [new Findings(ownFiles()), holdsNodeValues()];
  const inexact = (isStock ? [] : checkSource().complaints).map((complaint) => findings.of(complaint));
  if (request.mode === "Exact" && inexact.length > 0) return { Unfit: inexact[0] };

  const loaded = await readAgain(asWritten, findings);
  const { module, refusals } = lower(loaded, dynamic);
  if (isStock) loaded.dispose();
  if (refusals.length > 0) return { Unfit: findings.refusal(refusals) };
  const { crossings, others } = isStock ? { crossings: [], others: [] } : checkLowered(module);
  if (crossings.length > 0) return { Unfit: findings.refusal(crossings) };
  inexact.push(...others.map((complaint) => findings.of(complaint)));
  if (request.mode === "Exact" && inexact.length > 0) return { Unfit: inexact[0] };

  const { emit } = await import("./emit.mjs");
  return { Compiled: { ...await emit(module, dynamic, (place) => findings.lineOf(place)), inexact } };
}

try {
  writeFileSync(join(request.work, "verdict.json"), JSON.stringify(await compile()));
} finally {
  host.close();
}
