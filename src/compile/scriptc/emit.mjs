// From the intermediate form to an object, or to C for the few things that scriptc's LLVM back end lacks.
/** @import { IrModule, Place } from "./compiler.mjs" */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { withSuppliedChecks } from "../supplied/abandoning.mjs";
import { ir, load } from "./compiler.mjs";
import { partsOf } from "./intermediate.mjs";
import { needsCore } from "./needs_core.mjs";
import { request } from "./request.mjs";
import { LANGUAGES, noteLines } from "./source_lines.mjs";
import { inlineChecks, recursiveIn, withStackChecks } from "./stack_checks.mjs";

const { emitCModule } = await load("backend/c/c-emitter.js");
const { hasForeignFfiCallback } = await load("backend/ffi-callbacks.js");
const { emitLlvmModule } = await load("backend/llvm/emitter.js");
const { LlvmUnsupportedError } = await load("backend/llvm/unsupported.js");
const { emitNativeArtifact } = await load("backend/native-codegen.js");
const { createNativeLinkInfo } = await load("backend/native-link-info.js");
const { nativeCodegenTarget } = await load("backend/targets.js");

/** The optional parts of scriptc's runtime, each with the end of the name of the function that tells of its use. */
const RUNTIME_PARTS = {
  assert: "Assert", bigint: "BigInt", copying: "Copying", dc: "Dc", dgram: "Dgram", dynAsync: "DynAsync", dynInvoke: "DynInvoke",
  emitter: "Emitter", events: "ProcessEvents", fetch: "Fetch", fileHandle: "FileHandle", http: "HttpServer", http2: "Http2",
  inspect: "Inspect", net: "Net", nodeTest: "NodeTest", parseArgs: "ParseArgs", qs: "Qs", regex: "Regex", searchParams: "SearchParams",
  stream: "Stream", symbol: "Symbol", textDecoderLegacy: "LegacyTextDecoder", tls: "Tls", tlsCa: "TlsCa", watch: "FsWatch", zlib: "Zlib",
};

/** The sources of the runtime that the program is linked with. @type {(module: IrModule, dynamic: boolean) => Promise<object>} */
async function runtimeFor(module, dynamic) {
  const used = Object.fromEntries(Object.entries(RUNTIME_PARTS).map(([part, name]) => [part, ir[`moduleUses${name}`](module)]));
  const features = {
    ...used,
    dynamic,
    foreignFfi: hasForeignFfiCallback(module.ffiImports ?? []),
    netIsland: ["http", "https", "net", "tls"].some((name) => ir.moduleEmbedsBuiltin(module, `node:${name}`)),
    zlib: used.zlib || ir.moduleEmbedsCompressedNpm(module),
  };
  const recipe = await createNativeLinkInfo({ programObject: "", target: nativeCodegenTarget(), features, ffi: null });
  return recipe.runtime_pack.source_sets[0];
}

/** @param {IrModule} module @returns {string | undefined} */
function asLlvm(module) {
  try {
    return emitLlvmModule(module, { pointerBits: 64, wasi: false, runtimeAbiMarker: true });
  } catch (error) {
    if (error instanceof LlvmUnsupportedError) return undefined;
    throw error;
  }
}

/**
 * Writes `program.o` or `program.c`.
 * @param {IrModule} lowered
 * @param {boolean} dynamic Whether the program holds values of Node's.
 * @param {(place: Place) => number | undefined} lineOf
 */
export async function emit(lowered, dynamic, lineOf) {
  // scriptc would order strings by their bytes, which puts an emoji after U+FFFF.
  if (request.mode !== "Stock") for (const part of partsOf(lowered.functions)) if (part.kind === "strCmp") part.utf16 = true;
  const recursive = request.mode === "Stock" ? new Set() : recursiveIn(lowered);
  const hasCore = request.mode !== "Stock" && (request.withCore || recursive.size > 0 || needsCore(lowered));
  let module = hasCore ? withSuppliedChecks(lowered) : lowered;
  if (recursive.size > 0) module = withStackChecks(module, recursive);
  if (hasCore) noteLines(module, lineOf);

  let llvm = asLlvm(module);
  if (llvm === undefined) {
    const text = emitCModule(module, "", {});
    writeFileSync(join(request.work, "program.c"), (dynamic ? "#define SCR_DYNAMIC\n" : "") + (hasCore ? LANGUAGES.c.finish(text) : text));
  } else {
    if (hasCore) llvm = LANGUAGES.llvm.finish(llvm);
    if (recursive.size > 0) llvm = inlineChecks(llvm);
    await emitNativeArtifact({ outputPath: join(request.work, "program.o"), llvm, outputKind: "obj", sourcePath: request.entry, cacheRoot: null });
  }
  return { hasCore, isC: llvm === undefined, dynamic, runtime: await runtimeFor(module, dynamic) };
}
