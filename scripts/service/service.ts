// An HTTP service that answers GET /N with twice N, by way of island calls, timers, errors and children.
// GET /endless is answered for as long as the client reads.
import { execFile } from "node:child_process";
import { createServer, type ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { call, callSync } from "#island";

const ISLAND = "./service.island.cjs";
let accepted = 0;
let draining = false;

function echo(text: string): Promise<string> {
  return new Promise<string>((resolve) => {
    execFile("echo", ["-n", text], (_error, output) => { resolve(output); });
  });
}

async function double(number: number): Promise<string> {
  if (number % 2000 === 0) return await echo(`${2 * number}`);
  if (number % 100 === 1) await sleep(2);
  if (number % 10 === 2) return `${(await call(ISLAND, "doubleLater", number)) as number}`;
  try {
    return `${callSync(ISLAND, number % 50 === 3 ? "refuse" : "double", number) as number}`;
  } catch (error) {
    return (error as Error).message;
  }
}

async function answer(number: number, reply: ServerResponse): Promise<void> {
  const timeout = setTimeout(() => { reply.end("timed out"); }, 60000);
  const interrupt = (): void => { reply.end("interrupted"); };
  if (number % 10 === 4) process.once("SIGINT", interrupt);
  const body = await double(number);
  if (number % 10 === 4) process.off("SIGINT", interrupt);
  clearTimeout(timeout);
  if (draining) reply.setHeader("Connection", "close");
  reply.end(body);
}

const PIECE = "x".repeat(10000);

function pour(reply: ServerResponse): void {
  let hasRoom = true;
  while (hasRoom) hasRoom = reply.write(PIECE);
  reply.once("drain", () => { pour(reply); });
}

const server = createServer({ headersTimeout: 3000, connectionsCheckingInterval: 250 }, (asked, reply) => {
  if (asked.url === "/endless") {
    pour(reply);
    return;
  }
  accepted += 1;
  answer(Number((asked.url ?? "").slice(1)), reply);
});
process.once("SIGTERM", () => {
  draining = true;
  server.close(() => console.log(accepted));
});
server.listen(0, "127.0.0.1", () => console.log((server.address() as { port: number }).port));
