// Nothing of the host shows in the arguments, the module cache or the globals.
const path = require('node:path');
console.log(process.execArgv, process.argv.slice(1).map((file) => path.basename(file)), require.main === module);
console.log(Object.keys(require.cache).map((file) => path.basename(file)), process.env.NODE_OPTIONS);
console.log(Object.keys(globalThis), process.getActiveResourcesInfo().filter((kind) => kind !== 'PipeWrap'));
