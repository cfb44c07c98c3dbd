'use strict';
// Reads a program's modules, and answers `graph.rs` in the file `graph.json`.

const { writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { Bundled } = require('./bundled.cjs');
const { firstObstacle, sharedModules } = require('./obstacles.cjs');
const { Program } = require('./program.cjs');
const { stampOf } = require('./stamps.cjs');
const { watched, writeStore } = require('./store.cjs');
const { request } = require('./tools.cjs');
const { declaredFormat, tsconfigFor } = require('./translate.cjs');
const { isSupplied } = require('./walk.cjs');

/** @param {Iterable<import('./walk.cjs').Module>} modules */
function suppliedIn(modules) {
  return [...new Set([...modules].flatMap(({ file, edges }) => edges.map(({ specifier }) => specifier).filter((name) => isSupplied(name, file))))];
}

async function describe() {
  const { entry, work, bundle } = request;
  const program = await new Program(entry).read();
  const [own, startUp] = [program.own(), program.startUp()];
  const error = program.error();
  if (error) return { error };

  const edges = [...startUp.values()].flatMap((module) => module.edges);
  const leftToNode = edges.flatMap(({ target, atStart, isPackage }) => (target && (isPackage || !atStart) ? [target] : []));
  if (request.stores) {
    const supplied = suppliedIn(program.modules.values());
    const others = [...program.started, ...program.guessed].filter((file) => !startUp.has(file));
    writeStore(join(work, 'whole.modules'), program, program.modules, supplied);
    writeStore(join(work, 'uncompiled.modules'), program, program.reached([...leftToNode, ...others]), supplied);
  }
  const bundled = bundle && new Bundled(program, bundle.include);
  return {
    graph: {
      obstacle: firstObstacle(program),
      shared: sharedModules(program),
      warnings: program.warnings(),
      own: [...own.keys()],
      startUp: [...startUp.keys()],
      callsByName: suppliedIn(program.modules.values()).length > 0,
      isCommonjs: own.get(entry)?.format === 'commonjs',
      hasUndeclaredModule: [...own.values()].some(({ file, format }) => format === 'module' && !declaredFormat(file)),
      usesTsx: program.usesTsx,
      tsconfig: program.usesTsx ? tsconfigFor(entry)?.path : undefined,
      watched: watched.map((path) => [path, stampOf(path)]),
      bundled: bundled && { files: [...bundled.files], packages: [...bundled.packages], hidden: [...bundled.hidden] },
    },
  };
}

describe().then((answer) => {
  writeFileSync(join(request.work, 'graph.json'), JSON.stringify(answer));
  // Nothing is left to wait for, and V8 would first tidy up.
  process.exit(0);
});
