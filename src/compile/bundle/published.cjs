'use strict';
// Prints, as JSON, the files that npm would publish from a folder. `npm pack` could say so too, but it
// runs the package's scripts, and refuses one that has no version.
const { realpathSync } = require('node:fs');
const { createRequire } = require('node:module');

const [npm, path] = process.argv.slice(1);
/** @type {(tree: object) => Promise<string[]>} */
const list = createRequire(realpathSync(npm))('npm-packlist');
const tree = { path, package: require(`${path}/package.json`), isProjectRoot: true, edgesOut: new Map() };
list(tree).then((files) => console.log(JSON.stringify(files)));
