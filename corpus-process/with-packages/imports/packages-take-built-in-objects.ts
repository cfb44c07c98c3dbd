// Servers, streams and children of the `node:` modules go to packages, and modules that scriptc lacks work.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createReadStream } from "node:fs";
import http from "node:http";
import { createInterface } from "node:readline";
import { Transform, Writable, type TransformCallback } from "node:stream";
import { pipeline } from "node:stream/promises";
import { runInNewContext } from "node:vm";
import { js } from "kit";

const server = http.createServer((request, response) => { response.end(`asked for ${request.url}`); });
js("(server) => server.on('request', (request) => console.log('the package saw', request.method))")(server);
await once(server.listen(0, "127.0.0.1"), "listening");
console.log(await (await fetch(`http://127.0.0.1:${(server.address() as { port: number }).port}/a`)).text());
server.close();

class Measure extends Transform {
  size = 0;
  constructor() { super({ objectMode: true }); }
  _transform(text: string, _encoding: BufferEncoding, done: TransformCallback): void {
    this.size += text.length;
    done(null, text);
  }
}
const measure = new Measure();
const printer = new Writable({ write(chunk: Buffer, _encoding, done) { console.log(chunk.length); done(); } });
await pipeline(createReadStream("/dev/zero", { end: 9 }), js("async function* (chunks) { for await (const chunk of chunks) yield chunk.toString('hex'); }"), measure, printer);
console.log(measure.size, runInNewContext("6 * 7"));

const child = spawn("sh", ["-c", "echo one; echo two; exit 3"], { stdio: ["ignore", "pipe", "inherit"] });
const closed = new Promise<number | null>((resolve) => child.on("close", resolve));
for await (const line of createInterface({ input: child.stdout })) console.log(line);
js("(stream) => stream.write('through stdout\\n')")(process.stdout);
process.exitCode = (await closed) ?? 1;
