// Some of a program's own values cannot be compiled ones, as a package must get the very object: an instance of
// a class, say, or a server. Their type is then *moved*: scriptc treats it as it treats a package's, so its
// values are made in Node and stay there. The code that uses them is still compiled.
//
// Only compiling shows what has to move. So the program is compiled again until nothing more does.
import { furtherRefusals, Lowerer, lowerFirst, replaceMethod, ts, validateModule } from './compiler.mjs';

/** Types, symbols, parameters, expressions, and the names of modules and records. @type {Set<unknown>} */
export const moved = new Set();

/** Each says whether a type of the checker's is kept in Node. @type {((lowerer: any, type: any) => unknown)[]} */
export const keptInNode = [(_, type) => moved.has(type) || moved.has(type.getSymbol())];

/** @type {(lowerer: any, type: any) => boolean} */
export const isKeptInNode = (lowerer, type) => keptInNode.some((isKept) => isKept(lowerer, type));

/** Each may move something that would have a refused node compile. @type {((lowerer: any, node: any, message: string) => void)[]} */
export const cures = [];

/** Each may move something once no cure does. @type {(() => void)[]} */
export const lastResorts = [];

/**
 * Each may move something that has compiled, but would not behave as in Node. That is undone if the program no
 * longer compiles.
 * @type {((lowerer: any, module: any) => void)[]}
 */
export const refinements = [];

// Every type, also one inside another, is widened by this method before it is mapped.
lowerFirst('splitFiles', (lowerer) => {
  const { checker } = lowerer;
  lowerer.typeCtx.checker = Object.create(checker);
  lowerer.typeCtx.checker.getBaseTypeOfLiteralType = (/** @type {any} */ type) => (
    isKeptInNode(lowerer, type) ? checker.anyType() : checker.getBaseTypeOfLiteralType(type)
  );
});

/** The innermost node that covers a place. @type {(node: any, place: { start: number, end: number }) => any} */
const nodeAt = (node, place) => (
  ts.forEachChild(node, (/** @type {any} */ child) => (child.getStart() <= place.start && place.end <= child.end ? nodeAt(child, place) : undefined)) ?? node
);

const { emitReachable } = Lowerer.prototype;

/**
 * @param {any} first Gives its settings.
 * @param {any} lowerer
 * @returns {any} What scriptc made of the program, once no refusal had a cure.
 */
function compileWithCures(first, lowerer = new Lowerer(first.program, first.entry, first.moduleOrder, true, first)) {
  const known = moved.size;
  const emitted = emitReachable.call(lowerer);
  first.requiresHistoricalOrderRelower = lowerer.requiresHistoricalOrderRelower;
  const { module, diagnostics } = emitted.result;
  const [refusals, further] = [module ? validateModule(module) : diagnostics, furtherRefusals.splice(0)];
  // A program with no package must not load Node.
  if (lowerer.npmEmbedded && refusals.length > 0) {
    for (const { loc, message } of [...refusals, ...further]) {
      const file = lowerer.program.getSourceFile(loc.file);
      const node = file && nodeAt(file, loc);
      if (node?.parent) cures.forEach((cure) => cure(lowerer, node, message));
    }
    if (moved.size === known) lastResorts.forEach((resort) => resort());
  }
  return moved.size > known ? compileWithCures(first) : { ...emitted, lowerer, isRefused: refusals.length > 0 };
}

replaceMethod('emitReachable', (first) => {
  let best = compileWithCures(first, first);
  // With only `import()`, Node must not load before that is reached.
  while (!best.isRefused && best.lowerer.npmInitActions.size > 0) {
    const needed = [...moved];
    for (const refine of refinements) refine(best.lowerer, best.result.module);
    if (moved.size === needed.length) break;
    const refined = compileWithCures(first);
    if (refined.isRefused) {
      moved.clear();
      needed.forEach((each) => moved.add(each));
      return compileWithCures(first);
    }
    best = refined;
  }
  return best;
});
