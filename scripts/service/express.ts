// As service.ts, on express: it answers GET /N with twice N, by way of middleware, awaits and errors.
import express from "express";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

let accepted = 0;
let draining = false;

function answer(response: any, text: string): void {
  if (draining) response.set("Connection", "close");
  response.send(text);
}

const PIECE = "x".repeat(10000);

function pour(response: any): void {
  while (response.write(PIECE));
  response.once("drain", () => { pour(response); });
}

const app = express();
app.get("/endless", (_request: any, response: any) => { pour(response); });
app.use((request: any, response: any, next: any) => {
  accepted += 1;
  // As a request log does. The response holds this closure, which holds the response.
  response.on("finish", () => {
    if (response.statusCode !== 200) console.error(`${request.url}: ${response.statusCode}`);
  });
  next();
});
app.get("/:number", async (request: any, response: any) => {
  const number = Number(request.params.number as string);
  if (number % 100 === 1) await sleep(2);
  if (number % 50 === 3) throw new RangeError(`${2 * number}`);
  answer(response, `${2 * number}`);
});
app.use((error: any, _request: any, response: any, _next: any) => { answer(response, `${error.message}`); });

const server: any = createServer({ headersTimeout: 3000, connectionsCheckingInterval: 250 }, app);
server.listen(0, "127.0.0.1", () => console.log(`${server.address().port}`));
process.once("SIGTERM", () => {
  draining = true;
  server.close(() => console.log(accepted));
});
