// Each worker runs a compiled server on the same port.
import { createServer } from "node:http";
import { callSync } from "#island";

const island = "./cluster-workers-share-a-port.island.cjs";
const server = createServer((_asked, reply) => { reply.end("from a worker"); });
server.listen(Number(process.env.PORT ?? "0"), "127.0.0.1", () => {
  const port = (server.address() as { port: number }).port;
  if (process.env.PORT === undefined) server.close(() => { callSync(island, "fork", port); });
  else callSync(island, "announce");
});
