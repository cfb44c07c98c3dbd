// Files, paths, bytes, hashes, URLs, children that are waited for, and facts about the system.
/** @import { Row } from "./rows.mjs" */
import { AS_TEXT, DATA, FLAGS, MAKING, PATH, REMOVING, RUNNING, UTF8, WRITING } from "../../supplied/file_members.mjs";
import { supplied } from "../conditions.mjs";
import { afterErrorTest, hasOutput, knownHost, nextToModule, piped, unusedResult } from "../file_conditions.mjs";

const ACCESS = "fs.constants.F_OK|fs.constants.R_OK|fs.constants.W_OK|fs.constants.X_OK";
const ENCODED = '"base64"|"base64url"|"hex"';
const DIGEST = '"md5"|"sha1"|"sha256"';

/** @type {Row[]} */
const SYNCHRONOUS = [
  `fs.readFileSync(${PATH}|0, ${AS_TEXT}?)`,
  `fs.appendFileSync|writeFileSync(${PATH}, ${DATA}, ${WRITING}?)`,
  `fs.existsSync|lstatSync|mkdtempSync|readlinkSync|realpathSync|rmdirSync|statSync|unlinkSync(${PATH})`,
  `fs.readdirSync(${PATH}, { withFileTypes: true }?)`,
  `fs.accessSync(${PATH}, ${ACCESS}?)`,
  `fs.chmodSync(${PATH}, number)`,
  [`fs.mkdirSync(${PATH}, ${MAKING}?)`, unusedResult],
  `fs.rmSync(${PATH}, ${REMOVING}?)`,
  `fs.copyFileSync|linkSync|renameSync(${PATH}, ${PATH})`,
  "fs.symlinkSync(string, string)",
  `fs.openSync(${PATH}, ${FLAGS}, number?)`,
  "fs.writeSync(number, string)",
  "fs.closeSync(number)",
  "Stats.isDirectory|isFile|isSymbolicLink()",
  "Stats.atimeMs|ctimeMs|mtimeMs|size",
  "Dirent.isDirectory|isFile|isSymbolicLink()",
  "Dirent.name",
];

/** @type {Row[]} */
const ASYNCHRONOUS = [
  `fs/promises.readFile(${PATH}, ${AS_TEXT}?)`,
  `fs/promises.appendFile|writeFile(${PATH}, ${DATA}, ${WRITING}?)`,
  `fs/promises.lstat|mkdtemp|readlink|realpath|rmdir|stat|unlink(${PATH})`,
  `fs/promises.readdir(${PATH}, { withFileTypes: true }?)`,
  `fs/promises.access(${PATH}, ${ACCESS}?)`,
  `fs/promises.chmod(${PATH}, number)`,
  [`fs/promises.mkdir(${PATH}, ${MAKING}?)`, unusedResult],
  `fs/promises.rm(${PATH}, ${REMOVING}?)`,
  `fs/promises.copyFile|rename|symlink(${PATH}, ${PATH})`,
  [`fs.lstat|readdir|readFile|realpath|stat(${PATH}, fn2)`, afterErrorTest],
  [`fs.readFile(${PATH}, ${AS_TEXT}, fn2)`, afterErrorTest],
  `fs.access|mkdir|rm|rmdir|unlink(${PATH}, fn1)`,
  `fs.appendFile|writeFile(${PATH}, ${DATA}, fn1)`,
  `fs.appendFile|writeFile(${PATH}, ${DATA}, ${WRITING}, fn1)`,
  `fs.copyFile|rename(${PATH}, ${PATH}, fn1)`,
  `fs.access(${PATH}, ${ACCESS}, fn1)`,
  `fs.chmod(${PATH}, number, fn1)`,
  `fs.mkdir(${PATH}, ${MAKING}, fn1)`,
  `fs.rm(${PATH}, ${REMOVING}, fn1)`,
];

/** @type {Row[]} */
const CHILDREN = [
  [`child_process.execFileSync|execSync(string, ${RUNNING}?)`, piped],
  [`child_process.execFileSync(string, string[], ${RUNNING}?)`, piped],
  `child_process.spawnSync(string, ${RUNNING}?)`,
  `child_process.spawnSync(string, string[], ${RUNNING}?)`,
  "SpawnSyncReturns.error|signal|status",
  ["SpawnSyncReturns.stderr|stdout", supplied, hasOutput],
];

/** @type {Row[]} */
const BYTES = [
  `Buffer.from(string, ${UTF8}?)`,
  `Buffer.from(string, ${ENCODED})`,
  "Buffer.from(number[])",
  "Buffer.alloc(number)",
  "Buffer.concat(Buffer[])",
  `Buffer.byteLength(string, ${UTF8}?)`,
  "Buffer.byteLength|length",
  `Buffer.toString(${UTF8}|${ENCODED}|"latin1"?)`,
  "Buffer.subarray(number, number?)",
  "Buffer.includes|indexOf(string|number)",
  "Buffer.equals(Buffer)",
  `crypto.createHash(${DIGEST})`,
  `crypto.createHmac(${DIGEST}, ${DATA})`,
  `Hash.update(${DATA}, ${UTF8}?)`,
  `Hash.digest(${ENCODED}?)`,
  `Hmac.update(${DATA}, ${UTF8}?)`,
  `Hmac.digest(${ENCODED}?)`,
  "crypto.randomBytes(number)",
  "crypto.randomUUID()",
  "crypto.timingSafeEqual(Buffer, Buffer)",
];

/** @type {Row[]} */
const NAMES = [
  "path.dirname|extname|isAbsolute|normalize(string)",
  "path.basename(string, string?)",
  "path.join|resolve(...string)",
  "path.relative(string, string)",
  "path.delimiter|sep",
  "import.meta.dirname|filename|url",
  ["new URL(string, import.meta.url)", nextToModule],
  ["new URL(string, string?)", knownHost],
  "URL.hash|host|hostname|href|origin|pathname|port|protocol|search|searchParams",
  "URL.toString()",
  "new URLSearchParams(string)",
  "URLSearchParams.get|getAll|has(string)",
  "URLSearchParams.toString()",
  "URLSearchParams.size",
  "url.fileURLToPath(URL|import.meta.url)",
  "url.pathToFileURL(string)",
  "os.homedir|hostname|platform|release|tmpdir|totalmem|type()",
  "os.EOL",
  "process.ppid",
];

export const FILES = [...SYNCHRONOUS, ...ASYNCHRONOUS, ...CHILDREN, ...BYTES, ...NAMES];
