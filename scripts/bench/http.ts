// An HTTP service that answers GET /N with twice N. Its first line is its port.
import { createServer } from "node:http";

export function start(): void {
  const server = createServer((asked, reply) => {
    reply.end(`${2 * Number((asked.url ?? "").slice(1))}`);
  });
  server.listen(0, "127.0.0.1", () => console.log((server.address() as { port: number }).port));
}
