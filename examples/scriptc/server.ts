// A native HTTP server that asks the semver package for answers: GET /1.2.3 gives 1.3.0.
import { createServer } from "node:http";
import { callSync } from "#island";

const server = createServer((request, response) => {
  const version = (request.url ?? "/").slice(1);
  const next = callSync("semver", "inc", version, "minor") as string | null;
  callSync("./tally.cjs", "count");
  response.statusCode = next === null ? 400 : 200;
  response.end(`${next ?? "not a version"}\n`);
});

process.on("SIGTERM", () => {
  console.log("native: SIGTERM, closing the server");
  server.close(() => {
    console.log("native: closed");
  });
});

server.listen(0, "127.0.0.1", () => {
  console.log(`listening on http://127.0.0.1:${(server.address() as { port: number }).port}`);
});
