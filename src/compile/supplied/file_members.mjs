// The rows of `members.mjs` for files.
/** @import { Form } from "./forms.mjs" */
/** @import { Row } from "./process_members.mjs" */

const UTF8 = '"utf8"|"utf-8"';

/** @type {Row[]} */
export const FILE_MEMBERS = [
  ["fs.readFile(string, function)", { by: "files.readBytes" }],
  [`fs.readFile(string, ${UTF8}|{ encoding: ${UTF8} }, function)`, { by: "files.readText" }],
  ["fs.writeFile(string, string, function)", { by: "files.writeText" }],
  ["fs.writeFile(string, Buffer|Uint8Array, function)", { by: "files.writeBytes" }],
  [`fs.writeFile(string, string, ${UTF8}, function)`, { by: "files.writeTextAs" }],
  ["fs.appendFile(string, string, function)", { by: "files.appendText" }],
  [`fs.appendFile(string, string, ${UTF8}, function)`, { by: "files.appendTextAs" }],
  ["fs.copyFile(string, string, function)", { by: "files.copyFile" }],
  ["fs.chmod(string, number, function)", { by: "files.chmod" }],
  ["fs.access(string, number, function)", { by: "files.accessFor" }],
  ["fs.mkdir(string, { recursive: boolean }, fn1)", { by: "files.mkdirWith" }],
  ["fs.rm(string, { recursive: boolean, force: boolean }, function)", { by: "files.rmWith" }],
  ...["access", "lstat", "mkdir", "mkdtemp", "readdir", "realpath", "rm", "rmdir", "stat", "unlink"].map((name) => /** @type {Row} */ (
    [`fs.${name}(string, function)`, { by: `files.${name}` }]
  )),
];

/** @type {Form[]} */
export const FILE_FORMS = [];
