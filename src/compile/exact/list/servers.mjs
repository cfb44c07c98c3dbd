// TCP and HTTP/1 servers, and TCP clients.
/** @import { Row } from "./rows.mjs" */
import { access, whole } from "../../typed/program.mjs";
import { condition } from "../conditions.mjs";

const HOST = '"127.0.0.1"|"0.0.0.0"';
const UTF8 = '"utf8"|"utf-8"';
const LIMITS = "{ connectionsCheckingInterval: number, headersTimeout: number, keepAliveTimeout: number, requestTimeout: number }";

const byPlainName = condition("only one header at a time is, by its name in lower case", ({ node }) => {
  const name = access(whole(node).parent)?.name ?? "";
  return /^[a-z\d-]+$/.test(name) && name !== "set-cookie" && !(name in {});
});

/** What both kinds of server have. @param {string} server */
const serving = (server) => [
  `${server}.listen(number, fn0?)`,
  `${server}.listen(number, ${HOST}, fn0?)`,
  `${server}.close(fn0?)`,
  `${server}.address()`,
  `${server}.on("close"|"error"|"listening", fn1)`,
];

/** @type {Row[]} */
export const SERVERS = [
  ...serving("Server"),
  "AddressInfo.address|family|port",
  "net.createServer(fn1?)",
  `net.connect(number, ${HOST}, fn0?)`,
  'Socket.on|once("data"|"error", fn1)',
  'Socket.on|once("close"|"connect"|"drain"|"end", fn0)',
  `Socket.setEncoding(${UTF8})`,
  "Socket.write(string|Buffer)",
  "Socket.end(string?)",
  "Socket.destroy()",
  "Socket.pipe(Socket)",

  ...serving("http.Server"),
  "http.createServer(fn2)",
  `http.createServer(${LIMITS}, fn2)`,
  "http.Server.closeAllConnections|closeIdleConnections()",
  "http.Server.headersTimeout|keepAliveTimeout|requestTimeout = number",
  "IncomingMessage.method|url",
  ["IncomingMessage.headers", byPlainName],
  "IncomingHttpHeaders.*",
  'IncomingMessage.on("data"|"end"|"error", fn1)',
  `IncomingMessage.setEncoding(${UTF8})`,
  "ServerResponse.headersSent|statusCode",
  "ServerResponse.statusCode = number",
  "ServerResponse.setHeader(string, string|number)",
  "ServerResponse.writeHead(number, { *: string|number }?)",
  "ServerResponse.write(string|Buffer)",
  "ServerResponse.end(string|Buffer?)",
  'ServerResponse.on|once("close"|"drain"|"finish", fn0)',
];
