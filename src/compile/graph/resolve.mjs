// `import`'s resolver, which only an ES module is given.

/** @type {(specifier: string, parentUrl: string) => string} */
export const resolveImport = (specifier, parentUrl) => import.meta.resolve(specifier, parentUrl);
