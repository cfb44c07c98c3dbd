'use strict';
// Turns a file into the JavaScript that runs, as Node does it or as tsx does.

const { readFileSync } = require('node:fs');
const { stripTypeScriptTypes } = require('node:module');
const { basename, dirname, extname, resolve } = require('node:path');
const { crc32 } = require('node:zlib');
const { manifestIn, remembered, scopeOf } = require('./projects.cjs');
const { endsOfDynamicImports, factsOf, languageOf } = require('./syntax.cjs');
const { request, tool } = require('./tools.cjs');
const { TYPESCRIPT, isInstalled } = require('./tsx_names.cjs');
const { compile } = require('./v8_code.cjs');

/** @typedef {{ file: string, line: number, reason: string }} Finding */
/**
 * @typedef {object} Translation
 * @property {'module' | 'commonjs' | 'json'} format
 * @property {string} source
 * @property {number} checksum Of the file.
 * @property {boolean} isChanged Whether the source is other than the file.
 * @property {import('./v8_code.cjs').Compiled} [compiled]
 * @property {() => import('./syntax.cjs').Facts} facts
 */

/** A file that cannot be run in the way that was asked for. */
class Untranslatable extends Error {
  /** @param {Finding} finding */
  constructor(finding) {
    super(finding.reason);
    this.finding = finding;
  }
}

/** In CommonJS, tsx gives `import.meta` its paths, and lets the module declare a `__dirname` of its own. */
const AS_COMMONJS = {
  platform: 'node',
  define: { 'import.meta': '__importMeta' },
  banner: 'const __importMeta = { dirname: __dirname, filename: __filename, url: require("node:url").pathToFileURL(__filename).href }; (() => {',
  footer: '})()',
};

/** With this, `import()` gives the exports of a module that was turned into CommonJS. */
const UNWRAP = '.then((all) => (all.default && typeof all.default === "object" && "__esModule" in all.default ? all.default : all))';

/** @type {(entry: string) => { path: string, config: any } | null} */
const tsconfigFor = remembered((entry) => {
  try {
    return tool('get-tsconfig').getTsconfig(dirname(entry));
  } catch {
    // tsx too does without one that it cannot read, as when it extends a package that is not installed.
    return null;
  }
});
const settingsMatcher = remembered((entry) => (tsconfigFor(entry) ? tool('get-tsconfig').createFilesMatcher(tsconfigFor(entry)) : () => undefined));

/** `paths` and `baseUrl`, with absolute targets. @type {(entry: string) => import('./tsx_names.cjs').Aliases} */
const aliasesFor = remembered((entry) => {
  const tsconfig = tsconfigFor(entry);
  const { paths = {}, baseUrl } = tsconfig?.config.compilerOptions ?? {};
  const match = tsconfig && tool('get-tsconfig').createPathsMatcher(tsconfig);
  /** @type {import('./tsx_names.cjs').Aliases} */
  const aliases = Object.keys(paths).map((pattern) => [pattern, match(pattern)]);
  return tsconfig && baseUrl ? [...aliases, ['*', [resolve(dirname(tsconfig.path), baseUrl, '*')]]] : aliases;
});

/** What its ending or its package.json says. @param {string} file @returns {'module' | 'commonjs' | undefined} */
function declaredFormat(file) {
  if (/\.[cm][jt]s$/.test(file)) return file.at(-3) === 'm' ? 'module' : 'commonjs';
  const scope = scopeOf(dirname(file));
  const type = scope && manifestIn(scope).type;
  return type === 'module' || type === 'commonjs' ? type : undefined;
}

/** @type {(file: string, source: string, format?: 'module' | 'commonjs') => Pick<Translation, 'format' | 'compiled'>} */
function compiledAs(file, source, format) {
  try {
    return { format: format ?? 'commonjs', compiled: compile(source, format ?? 'commonjs') };
  } catch (error) {
    if (!format) return compiledAs(file, source, 'module');
    const { stack = '', message } = /** @type {Error} */ (error);
    throw new Untranslatable({ file, line: Number(/^module:(\d+)/.exec(stack)?.[1] ?? lineOfFirstError(file, source)), reason: message });
  }
}

/** V8 does not say where an ES module's error is. @type {(file: string, source: string) => number} */
function lineOfFirstError(file, source) {
  const { errors } = tool('oxc-parser').parseSync(file, source, { lang: 'js', sourceType: 'module', showSemanticErrors: true });
  // The parser takes decorators, which V8 lacks.
  const offset = errors[0]?.labels.at(-1)?.start ?? Math.max(0, source.search(/(?<=^[ \t]*)@\w/m));
  return source.slice(0, offset).split('\n').length;
}

/** @type {(file: string, text: string) => Omit<Translation, 'checksum' | 'isChanged'>} */
function asNode(file, text) {
  const refuse = (/** @type {number} */ line, /** @type {string} */ reason) => new Untranslatable({ file, line, reason });
  if (/\.[jt]sx$/.test(file)) throw refuse(1, `Node has no ${extname(file)} files`);
  let source = text;
  if (TYPESCRIPT.test(file)) {
    if (isInstalled(file)) throw refuse(1, 'Node strips no types under node_modules');
    try {
      source = stripTypeScriptTypes(text);
    } catch (error) {
      const { stack = '', message } = /** @type {Error} */ (error);
      throw refuse(Number(/^.*:(\d+)\n/.exec(stack)?.[1] ?? 1), message.replace(/ in (strip-only|type strip) mode.*/s, ' by Node'));
    }
  }
  const declared = declaredFormat(file);
  const { format, compiled } = compiledAs(file, source, declared);
  const facts = once(() => factsOf(file, source, 'js'));
  const used = !declared && format === 'module' && TYPESCRIPT.test(file) ? facts().commonJsName : undefined;
  if (used) throw refuse(used.line, `an ES module has no ${used.name}`);
  return { format, compiled, source, facts };
}

/** @type {(file: string, text: string, format: 'module' | 'commonjs') => string} */
function transform(file, text, format) {
  const options = {
    ...(format === 'commonjs' ? AS_COMMONJS : {}),
    format: format === 'module' ? 'esm' : 'cjs',
    target: `node${process.versions.node}`,
    loader: languageOf(file),
    keepNames: true,
    // With its name alone, the map fits wherever a bundle is.
    sourcefile: basename(file).replace(/\.[cm]([jt]s)$/, '.$1'),
    sourcemap: true,
    sourcesContent: false,
    tsconfigRaw: settingsMatcher(request.entry)(file),
  };
  let result;
  try {
    result = tool('esbuild').transformSync(text, options);
  } catch (error) {
    const [first] = /** @type {any} */ (error).errors ?? [];
    throw first ? new Untranslatable({ file, line: first.location?.line ?? 1, reason: first.text }) : error;
  }
  const ends = endsOfDynamicImports(file, result.code).sort((one, other) => one - other);
  const code = ends.reduceRight((text, end) => text.slice(0, end) + UNWRAP + text.slice(end), result.code);
  const map = JSON.stringify({ ...JSON.parse(result.map), sources: [encodeURIComponent(basename(file))] });
  return `${code}\n//# sourceMappingURL=data:application/json;base64,${Buffer.from(map).toString('base64')}`;
}

/** @type {(file: string, text: string) => Omit<Translation, 'checksum' | 'isChanged'>} */
function asTsx(file, text) {
  const written = factsOf(file, text, languageOf(file));
  const declared = declaredFormat(file);
  if (/\.[cm]?js$/.test(file) && (declared === 'module' || !written.hasModuleSyntax)) {
    try {
      return asNode(file, text);
    } catch {
      // esbuild may know its syntax, and otherwise says where the error is.
    }
  }
  let format = declared ?? 'commonjs';
  let source;
  try {
    source = transform(file, text, format);
  } catch (error) {
    // With a top-level await it can only be an ES module, as Node would take it.
    if (declared) throw error;
    source = transform(file, text, (format = 'module'));
  }
  // The imports of types are gone, and the rest may have become calls of `require`.
  const loads = factsOf(file, source, 'js').loads.map(({ specifier, how }) => {
    const origins = written.loads.filter((load) => load.specifier === specifier);
    const [atStart, isStatic] = [origins.some((load) => load.atStart), origins.some((load) => load.isStatic)];
    return { specifier, how, atStart, isStatic, line: origins[0]?.line ?? 1 };
  });
  return { ...compiledAs(file, source, format), source, facts: () => ({ ...written, loads }) };
}

/** @type {<Value>(compute: () => Value) => () => Value} */
function once(compute) {
  const get = remembered(compute);
  return () => get('');
}

/** @type {(file: string, translator: typeof asNode) => Translation} */
function translateWith(file, translator) {
  let text;
  try {
    text = readFileSync(file, 'utf8');
    if (file.endsWith('.json')) JSON.parse(text.replace(/^\ufeff/, ''));
  } catch (error) {
    const { message } = /** @type {Error} */ (error);
    throw new Untranslatable({ file, line: Number(/\(line (\d+)/.exec(message)?.[1] ?? 1), reason: message });
  }
  const checksum = crc32(text);
  if (file.endsWith('.json')) return { format: 'json', source: text, checksum, isChanged: false, facts: () => factsOf(file, '', 'js') };
  const made = translator(file, text.replace(/^\ufeff/, ''));
  return { ...made, checksum, isChanged: made.source !== text };
}

const byNode = remembered((file) => translateWith(file, asNode));
const byTsx = remembered((file) => translateWith(file, asTsx));

/** Throws an `Untranslatable`. @type {(file: string, usesTsx: boolean) => Translation} */
function translate(file, usesTsx) {
  const isPublishedScript = isInstalled(file) && /\.[cm]?js$/.test(file);
  return usesTsx && !isPublishedScript ? byTsx(file) : byNode(file);
}

module.exports = { Untranslatable, aliasesFor, declaredFormat, translate, tsconfigFor };
