// Files, paths, bytes, hashes and facts about the system.
/** @import { Row } from "./rows.mjs" */

const UTF8 = '"utf8"|"utf-8"';

/** @type {Row[]} */
export const FILES = [
  `fs.readFileSync(string, ${UTF8}?)`,
  `fs.appendFileSync|writeFileSync(string, string, ${UTF8}?)`,
  "fs.existsSync|mkdtempSync|readdirSync|realpathSync|statSync|unlinkSync(string)",
  "fs.mkdirSync(string, { recursive: true }?)",
  "fs.rmSync(string, { recursive: true, force: true }?)",
  "fs.renameSync(string, string)",
  "fs.chmodSync(string, number)",
  `fs/promises.readFile(string, ${UTF8}?)`,
  "fs/promises.writeFile(string, string)",
  "Stats.isDirectory|isFile()",
  "Stats.mtimeMs|size",
  "path.dirname|extname|isAbsolute|normalize(string)",
  "path.basename(string, string?)",
  "path.join|resolve(...string)",
  "path.relative(string, string)",
  "os.homedir|tmpdir()",
  "url.fileURLToPath(string)",
  "import.meta.dirname|filename|url",
  "Buffer.from(string)",
  "Buffer.concat(Array)",
  "Buffer.length",
  `Buffer.toString(${UTF8}?)`,
  "child_process.spawnSync(string, string[])",
  "SpawnSyncReturns.status",
  `child_process.execSync(string, { encoding: ${UTF8} }?)`,
];
