// TCP and HTTP/1 servers, and TCP clients.
/** @import { Row } from "./rows.mjs" */

const HOST = '"127.0.0.1"|"0.0.0.0"';

/** What both kinds of server have. @param {string} server */
const serving = (server) => [
  `${server}.listen(number, fn0?)`,
  `${server}.listen(number, ${HOST}, fn0?)`,
  `${server}.close(fn0?)`,
  `${server}.address()`,
  `${server}.on("error", fn1)`,
];

/** @type {Row[]} */
export const SERVERS = [
  ...serving("Server"),
  "AddressInfo.port",
  "net.createServer(fn1)",
  `net.connect(number, ${HOST}, fn0?)`,
  'Socket.on("data"|"end"|"close"|"error", fn1)',
  "Socket.write(string|Buffer)",
  "Socket.end(string?)",
  "Socket.destroy()",
  "Socket.pipe(Socket)",

  ...serving("http.Server"),
  "http.createServer(fn2)",
  "http.createServer({ connectionsCheckingInterval: number }, fn2)",
  "http.Server.closeAllConnections|closeIdleConnections()",
  "http.Server.headersTimeout|keepAliveTimeout|requestTimeout = number",
  "IncomingMessage.method|url",
  'IncomingMessage.on("data"|"end", fn1)',
  "ServerResponse.statusCode = number",
  "ServerResponse.setHeader(string, string|number)",
  "ServerResponse.writeHead(number, { *: string|number }?)",
  "ServerResponse.write(string|Buffer)",
  "ServerResponse.end(string|Buffer?)",
];
