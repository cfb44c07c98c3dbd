// What a server answers to good and bad requests, byte for byte but for the date.
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { type AddressInfo, connect } from "node:net";

function attempt(change: () => void): void {
  try {
    change();
  } catch (error) {
    console.log(String(error), (error as NodeJS.ErrnoException).code);
  }
}

function echo(request: IncomingMessage, response: ServerResponse): void {
  let body = "";
  request.setEncoding("utf8");
  request.on("data", (text: string) => { body += text; });
  request.on("end", () => {
    response.end(`${request.method} ${request.url} ${request.headers["x-a"]} ${request.headers.cookie} ${request.headers.host} ${body}`);
  });
}

function route(request: IncomingMessage, response: ServerResponse): void {
  if (request.url === "/pieces") {
    response.writeHead(404, { "Content-Type": "a" });
    response.write("a");
    response.end("b");
  } else if (request.url === "/empty") {
    response.statusCode = 204;
    response.setHeader("Name", "é");
    response.end("never sent");
  } else if (request.url === "/misused") {
    attempt(() => { response.setHeader("a", "1\r\nb: 2"); });
    attempt(() => { response.setHeader("a b", "1"); });
    attempt(() => { response.writeHead(99); });
    response.setHeader("Name", "é");
    response.end("text");
    attempt(() => { response.setHeader("late", "1"); });
    attempt(() => { response.writeHead(200); });
  } else if (request.url === "/events" || request.url === "/lost") {
    response.on("close", () => { console.log("response closed"); });
    request.on("error", (error: NodeJS.ErrnoException) => { console.log(error.message, error.code); });
    request.on("close", () => { console.log("request closed"); });
    if (request.url === "/events") response.end();
  } else {
    echo(request, response);
  }
}

function ask(port: number, text: string): Promise<void> {
  return new Promise<void>((resolve) => {
    let answer = "";
    const client = connect(port, "127.0.0.1", () => { client.end(text); });
    client.on("data", (bytes: Buffer) => { answer += bytes.toString("latin1"); });
    client.on("error", () => {});
    client.on("close", () => {
      // The server's side of the connection ends at about the same time.
      setTimeout(() => {
        console.log(JSON.stringify(text.slice(0, 50)), answer.split("\r\n").filter((line) => !line.startsWith("Date")).join("|"));
        resolve();
      }, 10);
    });
  });
}

const server = createServer(route);
attempt(() => { server.listen(NaN); });
await new Promise<void>((resolve) => { server.listen(0, "127.0.0.1", () => { resolve(); }); });
const { port } = server.address() as AddressInfo;
const HOST = "HTTP/1.1\r\nHost: h\r\n";
for (const path of ["/", "/pieces", "/empty"]) {
  await ask(port, `GET ${path} ${HOST}\r\n`);
  await ask(port, `HEAD ${path} ${HOST}\r\n`);
  await ask(port, `GET ${path} HTTP/1.0\r\nConnection: keep-alive\r\n\r\n`);
}
for (const text of [
  `GET /misused ${HOST}\r\n`,
  `GET /events ${HOST}\r\n`,
  `GET /lost ${HOST}\r\n`,
  `\r\n\r\nGET / ${HOST}X-A: 1\r\nx-a: é\r\nCookie: a\r\nCookie: b\r\nHost: other\r\n\r\n`,
  `POST / ${HOST}Expect: 100-continue\r\nContent-Length: 3\r\n\r\n€`,
  `POST / ${HOST}Expect: more\r\nContent-Length: 1\r\n\r\na`,
  `POST / ${HOST}Transfer-Encoding: chunked\r\n\r\n1\r\na\r\n1\r\nb\r\n0\r\n\r\n`,
  `POST / ${HOST}Transfer-Encoding: chunked\r\n\r\nz\r\n`,
  `POST / ${HOST}Content-Length: 1\r\nContent-Length: 1\r\n\r\na`,
  `POST / ${HOST}Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n`,
  `POST / ${HOST}Content-Length: x\r\n\r\n`,
  `POST / ${HOST}Content-Length: 5\r\n\r\nab`,
  `GET / ${HOST}Connection: upgrade\r\nUpgrade: other\r\n\r\n`,
  `GET http://h/whole ${HOST}\r\n`,
  "GET / HTTP/1.1\r\n\r\n",
  `get / ${HOST}\r\n`,
  `GET /é ${HOST}\r\n`,
  `GET nowhere ${HOST}\r\n`,
  `GET / ${HOST}bad name: 1\r\n\r\n`,
  `GET / ${HOST}A: 1\r\n folded\r\n\r\n`,
  "GET / HTTP/1.1\nHost: h\n\n",
  "GET / HTTP/1.7\r\nHost: h\r\n\r\n",
  `GET / ${HOST}`,
  `GET / ${HOST}Long: ${"x".repeat(17000)}\r\n\r\n`,
]) await ask(port, text);
server.close();
