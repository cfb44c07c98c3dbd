// The one way in which a program gets what scriptc lacks: before scriptc reads a file, each such use is rewritten
// to call one of this folder's .mts modules. No line moves and no path changes.
/** @import { Use } from "../typed/names.mjs" */
/** @import { Node } from "../typed/program.mjs" */
import { dirname, join, relative } from "node:path";
import { ts } from "../scriptc/compiler.mjs";
import { request } from "../scriptc/request.mjs";
import { SUPPLIED } from "../scriptc/sources.mjs";
import { isNodes } from "../typed/border.mjs";
import { callAt, useAt } from "../typed/names.mjs";
import { codeIn, isCall } from "../typed/program.mjs";
import { Edits, Helper } from "./edits.mjs";
import { EmitterUses } from "./emitter_uses.mjs";
import { FILE_FORMS } from "./file_members.mjs";
import { FORMS } from "./forms.mjs";
import { MEMBERS } from "./members.mjs";
import { followBundle } from "./own_paths.mjs";
import { castAddress, keepsTimers, timerTypesIn } from "./process_members.mjs";
import { PROCESS, spellOut } from "./process_names.mjs";

/** The statement that gives `file` a helper. @param {Node} file @param {Helper} helper */
function importing(file, { module, exported, name }) {
  const specifier = JSON.stringify(`./${relative(dirname(file.fileName), join(SUPPLIED, `${module}.mts`))}`);
  const isCommonJs = /\.c[jt]s$/.test(file.fileName) || (file.fileName.endsWith(".js") && !ts.isExternalModule(file));
  if (isCommonJs) return `const { ${exported}: ${name} } = require(${specifier}); `;
  return `import { ${exported} as ${name} } from ${specifier}; `;
}

/** @param {Use | undefined} use */
function supplyFor(use) {
  // A call that `?.` may skip cannot become a plain one.
  if (!use || use.node.flags & ts.NodeFlags.OptionalChain || (use.receiver && isNodes(use.receiver))) return undefined;
  return MEMBERS.matching(use).find(({ payload }) => !payload.unless?.(use))?.payload;
}

/** The function that takes the place of a use, as in `sorting.sort`. @param {Use | undefined} use */
export const supplierOf = (use) => supplyFor(use)?.by;

/** Turns a use into a call of `name`. @param {Use} use @param {string} name @param {Edits} edits */
function callInstead({ node, member, receiver, args }, name, edits) {
  const argumentsStart = args[0]?.pos ?? (isCall(node) ? node.end - 1 : member.end);
  if (receiver) {
    edits.insert(node.getStart(), `${name}(`);
    edits.replaceRange(receiver.end, argumentsStart, args.length > 0 ? ", " : "");
  } else {
    const typeArguments = node.typeArguments?.map((/** @type {Node} */ each) => each.getText().replace(/\s+/g, " ")).join(", ");
    edits.replaceRange(node.getStart(), argumentsStart, `${name}${typeArguments ? `<${typeArguments}>` : ""}(`);
  }
  if (!isCall(node)) edits.append(node.end, ")");
}

/** The edits for `process`. A file that scriptc compiles rightly as it is gets none.
 * @param {Node[]} code @param {Helper} emitter @param {Helper} paths */
function processEdits(code, emitter, paths) {
  const edits = new Edits();
  const emitterUses = new EmitterUses(edits, emitter);
  const spell = (/** @type {string} */ member) => `${member === "exitCode" ? emitter.name : PROCESS}.${member}`;
  const needs = code.flatMap((node) => [emitterUses.rewrite(node), spellOut(node, edits, spell), followBundle(node, request.entry, edits, paths)]);
  if (needs.includes(true)) return edits;
  emitter.isUsed = false;
  return new Edits();
}

/** @param {Node} file */
export function rewrite(file) {
  const [code, edits] = [codeIn(file), new Edits()];
  /** @type {Map<string, Helper>} */
  const helpers = new Map();
  /** @param {string} name */
  const helper = (name) => {
    const [module, exported] = name.split(".");
    return helpers.get(name) ?? /** @type {Helper} */ (helpers.set(name, new Helper(module, file.text, exported)).get(name));
  };
  for (const node of code) {
    for (const form of [...FORMS, ...FILE_FORMS, castAddress]) form(node, edits, (name) => helper(name).name);
    // A call is met before its parts, so that what is put around them nests.
    const use = isCall(node) ? callAt(node) : useAt(node);
    const supply = isCall(node) || !isCall(use?.node ?? node) ? supplyFor(use) : undefined;
    if (use && supply?.edit) supply.edit(use, (by = supply.by) => helper(by).name, edits);
    else if (use && supply) callInstead(use, helper(supply.by).name, edits);
  }
  if (keepsTimers()) for (const type of timerTypesIn(file)) edits.replace(type, helper("timers.Timeout").name);
  const all = processEdits(code, helper("emitter"), helper("paths"));
  all.follow(edits);
  const imports = new Edits();
  // Comments before the first statement may be directives, which count only there.
  for (const each of helpers.values()) if (each.isUsed) imports.insert(file.statements[0].getStart(), importing(file, each));
  all.follow(imports);
  return all;
}
