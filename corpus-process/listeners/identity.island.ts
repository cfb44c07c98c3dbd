// scriptc compiles every call here by itself, so this file is not rewritten.
export function plain(): void {
  console.log("plain");
}

export function addPlain(): void {
  process.on("SIGINT", plain);
  process.on("SIGTERM", plain);
  process.on("exit", plain);
}

export function removePlain(): void {
  process.off("SIGINT", plain);
  process.off("SIGTERM", plain);
  process.off("exit", plain);
}
