// A package reads its caller's file from the stack, and looks for a module from that folder.
import pino from "pino";
import { js } from "kit";

const folderOfCaller = "process.getBuiltinModule('path').basename(process.getBuiltinModule('path').dirname(process.getBuiltinModule('util').getCallSites()[1].scriptName))";
const tools: any = js(`({ find() { return ${folderOfCaller}; }, Finder: class { constructor() { this.folder = ${folderOfCaller}; } } })`);
const find: any = tools.find;
console.log(`${find()} ${tools.find()} ${new tools.Finder().folder}`);

// Others are given `import.meta`.
console.log(`${js("(meta) => meta.url.endsWith('caller.ts') && meta.filename.startsWith(meta.dirname)")(import.meta)}`);

pino({ base: null, timestamp: false, transport: { target: "./shouting-transport.island.mjs" } }).info("hello");
