// Requests that arrive together are all handled at once, and their responses leave in order.
import { createServer } from "node:http";
import { type AddressInfo, connect } from "node:net";

const waiting: (() => void)[] = [];
const heard: string[] = [];

const server = createServer((request, response) => {
  heard.push(`${request.url}`);
  request.on("error", (error) => { heard.push(`${request.url} ${error.message}`); });
  response.on("close", () => { heard.push(`${request.url} closed`); });
  if (request.url === "/wait") {
    waiting.push(() => { response.end("at last"); });
  } else if (request.url === "/head") {
    response.writeHead(201, { "x-name": "é" });
    waiting.push(() => { response.end("at last"); });
  } else if (request.url === "/large") {
    heard.push(`room ${response.write("x".repeat(100000))}`);
    response.once("drain", () => { response.end("drained"); });
  } else if (request.url === "/body") {
    setImmediate(() => { request.on("data", (bytes: Buffer) => { response.end(bytes); }); });
  } else if (request.url === "/drop") {
    setImmediate(() => { server.closeAllConnections(); });
  } else {
    if (request.url === "/bye") response.setHeader("Connection", "close");
    response.end(`${request.url}`);
    for (const answer of waiting.splice(0).reverse()) answer();
  }
});

const get = (path: string): string => `GET ${path} HTTP/1.1\r\nHost: a\r\n\r\n`;
const last = (path: string): string => `GET ${path} HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n`;

async function ask(port: number, text: string): Promise<void> {
  const pieces: Buffer[] = [];
  await new Promise<void>((resolve) => {
    const client = connect(port, "127.0.0.1", () => { client.write(text); });
    client.on("data", (bytes: Buffer) => { pieces.push(bytes); });
    client.on("close", () => { setTimeout(() => { resolve(); }, 1); });
  });
  const lines = Buffer.concat(pieces).toString("latin1").split("\r\n").filter((line) => line !== "" && !/^(Date|Keep-Alive)/.test(line));
  console.log(`${lines.map((line) => (line.length > 100 ? `${line.length} bytes` : line)).join(" | ")}`);
  console.log(`  ${heard.splice(0).sort().join(", ")}`);
  waiting.splice(0);
}

await new Promise<void>((resolve) => { server.listen(0, "127.0.0.1", () => { resolve(); }); });
const { port } = server.address() as AddressInfo;
await ask(port, get("/wait") + get("/head") + get("/wait") + last("/now"));
await ask(port, get("/wait") + get("/large") + last("/now"));
await ask(port, `${get("/wait")}POST /body HTTP/1.1\r\nHost: a\r\nContent-Length: 4\r\nExpect: 100-continue\r\n\r\ntext${last("/now")}`);
await ask(port, get("/wait") + get("/bye") + get("/wait"));
// A head with no body behind it has not left yet.
await ask(port, get("/head") + get("/wait") + get("/drop"));
await ask(port, `${get("/head")}nonsense\r\n\r\n`);
await ask(port, `${get("/now")}nonsense\r\n\r\n`);
await ask(port, last("/wait") + get("/now"));
await ask(port, "CONNECT a:1 HTTP/1.1\r\nHost: a\r\n\r\n");
server.close();
