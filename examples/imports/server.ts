import express from "express";

const app = express();
app.get("/hello/:name", (request, response) => {
  response.json({ hello: request.params.name });
});
const server = app.listen(3000, "127.0.0.1", () => console.log("listening"));
process.once("SIGTERM", () => {
  server.close(() => console.log("closed"));
});
