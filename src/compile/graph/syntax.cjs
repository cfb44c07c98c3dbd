'use strict';
// What a module's text says: the modules that it loads, and the strings that may name a file or a package.

const { tool } = require('./tools.cjs');
const { PathFinder } = require('./paths_in_code.cjs');

/**
 * @typedef {object} Load
 * @property {string} specifier
 * @property {'import' | 'require'} how
 * @property {boolean} atStart Whether it happens whenever the module runs.
 * @property {boolean} isStatic Whether it is an `import` or `export` statement.
 * @property {number} line
 */
/**
 * @typedef {object} Facts
 * @property {Load[]} loads
 * @property {number | undefined} computedLoad The line of an `import()` or `require` with no fixed name.
 * @property {{ name: string, line: number } | undefined} commonJsName A use of `require`, `__dirname` and the like.
 * @property {boolean} hasModuleSyntax
 * @property {boolean} startsModules Whether it may start a worker or a child on a file.
 * @property {string[]} started The paths that it gives to those.
 * @property {string[]} strings
 * @property {string[]} paths Absolute, and with `*` for each part that is computed.
 */

const COMMONJS_NAMES = ['require', 'module', 'exports', '__dirname', '__filename'];
const MAY_NOT_RUN = /Function|^(If|Try|Switch|For|While|Conditional|Logical|Class)/;
const ONLY_TYPES = /^TS(TypeAnnotation|TypeAlias|Interface|TypeParameter|ImportType|LiteralType|TypeQuery|TypeReference)/;
const DECLARING_KEYS = ['id', 'local', 'params', 'param'];

/** @type {(text: string, offset: number) => number} */
const lineAt = (text, offset) => text.slice(0, offset).split(/\r\n|[\n\r\u2028\u2029]/).length;

/** @param {any} node @returns {string | undefined} */
function fixedText(node) {
  if (node?.type === 'TemplateLiteral' && node.expressions.length === 0) return node.quasis[0].value.cooked;
  return node?.type === 'Literal' && typeof node.value === 'string' ? node.value : undefined;
}

/** @typedef {{ node: any, parent: any, key: string, atStart: boolean, declares: boolean }} Place */

/** Each node that is more than a type, in the order of the text. A long sum is too deep for recursion. @param {any} program */
function placesIn(program) {
  /** @type {Place[]} */
  const places = [];
  /** @type {Place[]} */
  const waiting = [{ node: program, parent: undefined, key: '', atStart: true, declares: false }];
  for (let place = waiting.pop(); place; place = waiting.pop()) {
    const { node } = place;
    if (ONLY_TYPES.test(node.type) || node.declare || node.importKind === 'type' || node.exportKind === 'type') continue;
    places.push(place);
    const atStart = place.atStart && !MAY_NOT_RUN.test(node.type);
    for (const key of Object.keys(node).reverse()) {
      if (typeof node[key] !== 'object' || node[key] === null) continue;
      const declares = DECLARING_KEYS.includes(key) || (place.declares && key !== 'right');
      const children = Array.isArray(node[key]) ? node[key].toReversed() : [node[key]];
      for (const child of children) if (child?.type) waiting.push({ node: child, parent: node, key, atStart, declares });
    }
  }
  return places;
}

/** The first name of CommonJS that is used, but neither declared nor tested with `typeof`. @param {Place[]} places */
function firstCommonJsName(places) {
  const named = places.filter(({ node, parent, key }) => {
    const isLabel = ['property', 'key', 'imported', 'exported', 'label'].includes(key) && !parent.computed;
    return node.type === 'Identifier' && COMMONJS_NAMES.includes(node.name) && !isLabel;
  });
  const safe = new Set(named.filter(({ parent, declares }) => declares || parent.operator === 'typeof').map(({ node }) => node.name));
  return named.find(({ node }) => !safe.has(node.name))?.node;
}

/**
 * @param {string} file
 * @param {string} text
 * @param {'js' | 'jsx' | 'ts' | 'tsx'} lang
 * @returns {Facts}
 */
function factsOf(file, text, lang) {
  const { program, module } = tool('oxc-parser').parseSync(file, text, { lang, sourceType: 'unambiguous', preserveParens: false });
  const places = placesIn(program);
  const finder = new PathFinder(file, places);
  /** @type {Load[]} */
  const loads = [];
  const sources = new Set();
  /** @type {number | undefined} */
  let computedLoad;

  for (const { node, atStart } of places) {
    const isRequire = node.type === 'CallExpression' && finder.isRequire(node.callee);
    const source = isRequire ? node.arguments[0] : node.type === 'TSExternalModuleReference' ? node.expression : node.source;
    if (!source) continue;
    const specifier = fixedText(source);
    if (specifier === undefined) {
      computedLoad ??= lineAt(text, node.start);
      continue;
    }
    sources.add(source);
    const how = isRequire || node.expression ? 'require' : 'import';
    const isStatic = !isRequire && node.type !== 'ImportExpression';
    loads.push({ specifier, how, isStatic, atStart: isStatic || (isRequire && atStart), get line() { return lineAt(text, source.start); } });
  }

  const used = firstCommonJsName(places);
  const mentionsNode = places.some(({ node }) => node.name === 'execPath');
  const starts = places.map(({ node }) => node).filter(({ callee }) => {
    const name = callee?.name ?? callee?.property?.name ?? '';
    return ['Worker', 'fork', 'setupPrimary'].includes(name) || (mentionsNode && /^(spawn|execFile)/.test(name));
  });
  return {
    loads,
    computedLoad,
    commonJsName: used && { name: used.name, line: lineAt(text, used.start) },
    hasModuleSyntax: module.hasModuleSyntax,
    startsModules: starts.length > 0,
    started: finder.paths((node) => starts.some(({ start, end }) => start <= node.start && node.end <= end)),
    strings: [...new Set(places.flatMap(({ node }) => (sources.has(node) ? [] : (fixedText(node) ?? node.quasis?.[0].value.cooked ?? []))))],
    paths: finder.paths((node) => !sources.has(node)),
  };
}

/** Where each `import()` ends. @type {(file: string, code: string) => number[]} */
function endsOfDynamicImports(file, code) {
  if (!code.includes('import(')) return [];
  const { module } = tool('oxc-parser').parseSync(file, code, { lang: 'js', sourceType: 'unambiguous' });
  return module.dynamicImports.map((/** @type {{ end: number }} */ each) => each.end);
}

/**
 * The names that an ES module imports from each specifier, and those that it exports unless `export *` hides some.
 * @type {(file: string, code: string) => { imported: { specifier: string, name: string }[], exported?: string[] }}
 */
function namesIn(file, code) {
  /** @type {{ staticImports: any[], staticExports: any[] }} */
  const { staticImports, staticExports } = tool('oxc-parser').parseSync(file, code, { lang: 'js', sourceType: 'module' }).module;
  const nameOf = (/** @type {any} */ { kind, name }) => (kind === 'Default' ? 'default' : name);
  const imported = staticImports.flatMap(({ moduleRequest, entries }) => {
    const names = entries.map((/** @type {any} */ entry) => nameOf(entry.importName)).filter(Boolean);
    return names.map((/** @type {string} */ name) => ({ specifier: moduleRequest.value, name }));
  });
  const exported = staticExports.flatMap(({ entries }) => entries).map((entry) => nameOf(entry.exportName));
  return { imported, exported: exported.every(Boolean) ? exported : undefined };
}

/** @param {string} file */
function languageOf(file) {
  if (/\.[cm]?ts$/.test(file)) return 'ts';
  return file.endsWith('.tsx') ? 'tsx' : 'jsx';
}

module.exports = { endsOfDynamicImports, factsOf, languageOf, namesIn };
