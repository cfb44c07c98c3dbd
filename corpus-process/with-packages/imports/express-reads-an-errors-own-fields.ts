// The status of the answer is a field of the program's own class of error.
import express from "express";

class HttpError extends Error {
  status: number;
  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}
try {
  throw new HttpError(400, "caught here");
} catch (error) {
  console.log(error instanceof Error, (error as Error).message, error instanceof HttpError ? error.status : 0);
}

const app = express().set("env", "test");
app.get("/missing", () => { throw new HttpError(404, "missing"); });
app.get("/gone", async () => { throw new HttpError(410, "gone"); });
const server = app.listen(0, "127.0.0.1", async () => {
  const { port } = server.address() as { port: number };
  for (const path of ["missing", "gone"]) console.log((await fetch(`http://127.0.0.1:${port}/${path}`)).status);
  server.close();
});
