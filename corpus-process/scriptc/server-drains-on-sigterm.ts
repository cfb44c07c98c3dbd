// An HTTP server answers one request, and closes when the signal comes.
import { createServer, get } from "node:http";
const server = createServer((_request, response) => { response.end("hello"); });
process.on("SIGTERM", () => { server.close(() => { console.log("drained"); process.exitCode = 143; }); });
server.listen(0, "127.0.0.1", () => {
  const port = (server.address() as { port: number }).port;
  get("http://127.0.0.1:" + port + "/", (response) => {
    response.on("data", (chunk: Buffer) => { console.log(chunk.toString()); });
    response.on("end", () => { process.kill(process.pid, "SIGTERM"); });
  });
});
