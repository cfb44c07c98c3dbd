// What we supply of files, synchronous children, bytes, URLs and the system. `members.mjs` says how to read a row.
/** @import { Use } from "../typed/names.mjs" */
/** @import { Node } from "../typed/program.mjs" */
/** @import { Form } from "./forms.mjs" */
/** @import { Supply } from "./members.mjs" */
import { ts } from "../scriptc/compiler.mjs";
import { isNodes } from "../typed/border.mjs";
import { isOfKind, kindsOf } from "../typed/kinds.mjs";
import { integerOf, literalsOf } from "../typed/literals.mjs";
import { callAt, pathOf } from "../typed/names.mjs";
import { access, operatorOf, typeOf, whole } from "../typed/program.mjs";
import { Signatures } from "../typed/signatures.mjs";

/** @typedef {[string, Supply]} Row */

export const UTF8 = '"utf8"|"utf-8"';
export const PATH = "string|URL";
export const DATA = "string|Buffer";
export const FLAGS = '"a"|"a+"|"ax"|"r"|"r+"|"w"|"w+"|"wx"';
export const AS_TEXT = `${UTF8}|{ encoding: ${UTF8} }`;
export const WRITING = `${UTF8}|{ encoding: ${UTF8}, flag: ${FLAGS}, mode: number }`;
export const MAKING = "{ recursive: boolean, mode: number }";
export const REMOVING = "{ recursive: boolean, force: boolean }";
const STDIO = '"ignore"|"inherit"|"pipe"';
export const RUNNING = `{ ${[
  `encoding: ${UTF8}`, `stdio: ${STDIO}|[${STDIO}, ${STDIO}, ${STDIO}]`, "cwd: string|undefined", `input: ${DATA}`, "maxBuffer: number", "timeout: number",
  'killSignal: "SIGINT"|"SIGKILL"|"SIGTERM"', "env: process.env|{ ...: process.env, *: string|undefined }",
].join(", ")} }`;

/** @type {(module: string, parameters: string, supplier: string, names: string) => Row[]} */
const sameNames = (module, parameters, supplier, names) => names.split("|").map((name) => [`${module}.${name}(${parameters})`, { by: `${supplier}.${name}` }]);

/** @param {Use} use */
const hasNoOptions = ({ args }) => args.length < 3 && isOfKind(args[1], "string");
/** @param {Use} use */
const givesBytes = ({ node }) => !isOfKind(node, "string");
/** @param {Use} use */
const hasSmallSize = ({ args }) => (integerOf(args[0]) ?? -1) >= 0 && Number(integerOf(args[0])) < 2 ** 31;
/** `own_paths.mjs` has these follow a bundle. @param {Use} use */
export const startsAtModule = ({ args }) => args.length > 1 && pathOf(args[1]) === "import.meta.url";

/** The member that is read from `node` with no `?.`. @param {Node} node */
export function memberReadFrom(node) {
  const { parent } = whole(node);
  return parent.expression === whole(node) && !parent.questionDotToken ? access(parent)?.name : undefined;
}

/** Whether a string could as well be null or undefined at this place. @param {Node} node */
export function takesAnyText(node) {
  const { parent } = whole(node);
  const operator = operatorOf(parent) ?? "";
  const isTested = ["!", "!==", "==="].includes(operator) || (["??", "||"].includes(operator) && parent.left === whole(node))
    || ts.isIfStatement(parent) || parent.condition === whole(node);
  const isShown = ts.isTemplateSpan(parent) || /^(String|console\.\w+)$/.test(callAt(parent)?.name ?? "");
  return isOfKind(node, "string") && (isTested || isShown || Boolean(parent.questionDotToken));
}

/** @type {Supply} */
const childOutput = {
  by: "sync_children.text",
  edit({ name, node, receiver }, supplier, edits) {
    const index = name.endsWith("stdout") ? 1 : 2;
    const by = takesAnyText(node) ? "textIfAny" : isOfKind(node, "string") ? "text" : "bytes";
    edits.insert(node.getStart(), `${supplier(`sync_children.${by}`)}(`);
    edits.replaceRange(receiver.end, node.end, `, ${index}${by === "textIfAny" ? "" : `, ${JSON.stringify(memberReadFrom(node) ?? "")}`})`);
  },
};

/** @type {Row[]} */
export const FILE_MEMBERS = [
  ...sameNames("fs", `${PATH}, ${DATA}, ${WRITING}?`, "sync_files", "appendFileSync|writeFileSync").map(([signature, supply]) => (
    /** @type {Row} */ ([signature, { ...supply, unless: hasNoOptions }])
  )),
  [`fs.readFileSync(${PATH}, { encoding: ${UTF8} })`, { by: "sync_files.readText" }],
  [`fs.readFileSync(0, { encoding: ${UTF8} })`, { by: "sync_files.readInput" }],
  [`fs.mkdirSync(${PATH}, ${MAKING})`, { by: "sync_files.mkdirSync" }],
  [`fs.rmSync(${PATH}, ${REMOVING})`, { by: "sync_files.rmSync" }],
  ["fs.symlinkSync(string, string)", { by: "sync_files.symlinkSync" }],
  [`fs.readlinkSync(${PATH})`, { by: "sync_files.readlinkSync" }],
  [`fs.openSync(${PATH}, ${FLAGS}, number?)`, { by: "sync_files.openSync" }],
  ["fs.writeSync(number, string)", { by: "sync_files.writeSync" }],

  [`fs/promises.readFile(${PATH})`, { by: "file_promises.readBytes" }],
  [`fs/promises.readFile(${PATH}, ${AS_TEXT})`, { by: "file_promises.readText" }],
  [`fs/promises.readdir(${PATH}, { withFileTypes: true })`, { by: "file_promises.readEntries" }],
  ...sameNames("fs/promises", PATH, "file_promises", "lstat|mkdtemp|readdir|readlink|realpath|rmdir|stat|unlink"),
  ...sameNames("fs/promises", `${PATH}, ${DATA}, ${WRITING}?`, "file_promises", "appendFile|writeFile"),
  ...sameNames("fs/promises", `${PATH}, number?`, "file_promises", "access|chmod"),
  ...sameNames("fs/promises", `${PATH}, ${PATH}`, "file_promises", "copyFile|rename|symlink"),
  [`fs/promises.mkdir(${PATH}, ${MAKING}?)`, { by: "file_promises.mkdir" }],
  [`fs/promises.rm(${PATH}, ${REMOVING}?)`, { by: "file_promises.rm" }],

  [`fs.readFile(${PATH}, function)`, { by: "files.readBytes" }],
  [`fs.readFile(${PATH}, ${AS_TEXT}, function)`, { by: "files.readText" }],
  ...sameNames("fs", `${PATH}, function`, "files", "access|lstat|mkdir|mkdtemp|readdir|realpath|rm|rmdir|stat|unlink"),
  ...sameNames("fs", `${PATH}, ${DATA}, function`, "files", "appendFile|writeFile"),
  ...sameNames("fs", `${PATH}, ${PATH}, function`, "files", "copyFile|rename"),
  [`fs.appendFile(${PATH}, ${DATA}, ${WRITING}, function)`, { by: "files.appendFileWith" }],
  [`fs.writeFile(${PATH}, ${DATA}, ${WRITING}, function)`, { by: "files.writeFileWith" }],
  [`fs.chmod(${PATH}, number, function)`, { by: "files.chmod" }],
  [`fs.access(${PATH}, number, function)`, { by: "files.accessFor" }],
  [`fs.mkdir(${PATH}, ${MAKING}, fn1)`, { by: "files.mkdirWith" }],
  [`fs.rm(${PATH}, ${REMOVING}, function)`, { by: "files.rmWith" }],

  [`child_process.spawnSync(string, string[], ${RUNNING}?)`, { by: "sync_children.spawn" }],
  [`child_process.spawnSync(string, ${RUNNING}?)`, { by: "sync_children.spawnAlone" }],
  [`child_process.execSync(string, ${RUNNING})`, { by: "sync_children.execText", unless: givesBytes }],
  [`child_process.execSync(string, ${RUNNING}?)`, { by: "sync_children.execBytes" }],
  [`child_process.execFileSync(string, string[], ${RUNNING})`, { by: "sync_children.execFileText", unless: givesBytes }],
  [`child_process.execFileSync(string, string[], ${RUNNING}?)`, { by: "sync_children.execFileBytes" }],
  [`child_process.execFileSync(string, ${RUNNING})`, { by: "sync_children.execFileAloneText", unless: givesBytes }],
  [`child_process.execFileSync(string, ${RUNNING}?)`, { by: "sync_children.execFileAloneBytes" }],
  ["SpawnSyncReturns.stdout|stderr", childOutput],

  ["os.hostname()", { by: "system.hostname" }],
  ["process.ppid", { by: "system.ppid" }],
  ["process.cwd()", { by: "system.cwd" }],
  ["path.resolve(...string)", { by: "system.resolve" }],
  ["path.basename(string, string)", { by: "system.basename" }],
  ["path.relative(string, string)", { by: "system.relative" }],

  ['Buffer.from(string, "base64"|"base64url")', { by: "bytes.fromBase64" }],
  ['Buffer.from(string, "hex")', { by: "bytes.fromHex" }],
  ["Buffer.alloc(number)", { by: "bytes.alloc", unless: hasSmallSize }],
  ["crypto.randomBytes(number)", { by: "bytes.random", unless: hasSmallSize }],

  ["new URL(string, string?)", { by: "urls.parse", unless: startsAtModule }],
  ["new URL(string, URL)", { by: "urls.parseFrom" }],
  ["new URLSearchParams(string)", { by: "urls.parameters" }],
  ["url.fileURLToPath(URL)", { by: "urls.pathOf", unless: ({ node }) => /\bfork\(/.test(node.getSourceFile().text) }],
];

const SUPPLIED = new Signatures(FILE_MEMBERS);

/** The name of the function of `node:fs` that `node` is an argument of. @param {Node} node */
function fileCallTaking(node) {
  const call = node.parent?.arguments?.includes(node) ? callAt(node.parent) : undefined;
  return call && /^fs(\/promises)?\./.test(call.name) && !isNodes(node) ? call.name : undefined;
}

/** @type {Form} */
function urlAsPath(node, edits, helper) {
  if (!fileCallTaking(node) || !isOfKind(node, "URL")) return;
  edits.insert(node.getStart(), `${helper("urls.pathOf")}(`);
  edits.append(node.end, ")");
}

/** The functions that we supply take an encoding only among the options. @type {Form} */
function encodingAsOption(node, edits) {
  const isOptions = /\.(append|write)File(Sync)?$/.test(fileCallTaking(node) ?? "") && node.parent.arguments[2] === node;
  if (!isOptions || !literalsOf(node)?.every((name) => /^utf-?8$/.test(`${name}`))) return;
  edits.insert(node.getStart(), "{ encoding: ");
  edits.append(node.end, " }");
}

/** scriptc makes text of a buffer only when it is asked by name. @type {Form} */
function bufferAsText(node, edits) {
  const { parent } = node;
  const isAdded = parent && (operatorOf(parent) === "+" || (operatorOf(parent) === "+=" && parent.right === node));
  const isText = parent && (isAdded || (ts.isTemplateSpan(parent) && parent.expression === node) || (parent.arguments?.[0] === node && callAt(parent)?.name === "String"));
  if (!isText || kindsOf(typeOf(node)).join() !== "Buffer" || isNodes(node)) return;
  edits.insert(node.getStart(), "(");
  edits.append(node.end, ").toString()");
}

/** scriptc gives `{ ...process.env, NAME: value }` a type of its own, which it would have to convert. @type {Form} */
function addedVariables(node, edits, helper) {
  const [first, second] = ts.isObjectLiteralExpression(node) && node.parent.name?.text === "env" ? node.properties : [];
  if (!second || !ts.isSpreadAssignment(first) || pathOf(first.expression) !== "process.env") return;
  const call = callAt(node.parent.parent.parent);
  if (!call || !/^child_process\.\w+Sync$/.test(call.name) || !SUPPLIED.matching(call).length) return;
  edits.insert(node.getStart(), `${helper("sync_children.overOwn")}(`);
  edits.replaceRange(first.pos, second.pos, "");
  edits.append(node.end, ")");
}

export const FILE_FORMS = [urlAsPath, encodingAsOption, bufferAsText, addedVariables];
