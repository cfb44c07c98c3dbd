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
import { checkPreflight, loadLowering, lowerToIr, validateModule } from "./compiler.mjs";
import { Findings } from "./findings.mjs";
import { request } from "./request.mjs";
import { leaveToNode, readForLowering, readTypes, rewritten } from "./sources.mjs";

/** @typedef {{ Unfit: Finding } | { Compiled: object }} Verdict */

const isStock = request.mode === "Stock";
/** @type {any} */
let loaded = readTypes();

/** Puts in what we supply. @param {Findings} findings */
function supply(findings) {
  for (const file of ownFiles().filter((each) => !filesInNode().includes(each))) {
    const edits = rewrite(file);
    if (edits.isEmpty) continue;
    findings.edits.set(file.fileName, edits);
    rewritten.set(file.fileName, edits.applyTo(file.text));
  }
}

/** Has `loaded` be the program as scriptc is to see it. */
async function readAgain() {
  loaded.dispose();
  await loadLowering();
  if (!isStock) (await import("./patches.mjs")).applyPatches();
  loaded = await readForLowering();
  useProgram(loaded.program);
  if (!isStock) leaveToNode(filesInNode());
}

/** @param {boolean} dynamic */
function lower(dynamic) {
  const refusals = checkPreflight(loaded);
  if (refusals.length > 0) return { refusals };
  const { program, entry, moduleOrder, startupCrash, externalTypes, externalTypeSpecifiersByFile } = loaded;
  const options = { dynamic, ffiImports: [], startupCrash, externalTypes, externalTypeSpecifiersByFile };
  const { module, diagnostics } = lowerToIr(program, entry, moduleOrder, options);
  return { module, refusals: module ? validateModule(module).map((/** @type {object} */ fault) => ({ ...fault, code: "SC9001" })) : diagnostics };
}

/** @returns {Promise<Verdict>} */
async function compile() {
  useProgram(loaded.program);
  const [findings, dynamic] = [new Findings(ownFiles()), holdsNodeValues()];
  const inexact = (isStock ? [] : checkSource().complaints).map((complaint) => findings.of(complaint));
  if (request.mode === "Exact" && inexact.length > 0) return { Unfit: inexact[0] };

  if (!isStock) supply(findings);
  await readAgain();
  const { module, refusals } = lower(dynamic);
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
  loaded.dispose();
}
