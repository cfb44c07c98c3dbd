// A service whose handler is the program's. It prints its port, and answers GET /N with twice N.
// With --close it stops as soon as it listens.
import express from "express";

const app = express();
app.get("/:number", (request: any, response: any) => {
  response.send(`${Number(request.params.number as string) * 2}`);
});
const server: any = app.listen(0, "127.0.0.1", () => {
  console.log(`${server.address().port}`);
  if (process.argv.includes("--close")) server.close();
});
process.once("SIGTERM", () => { server.close(); });
