// How rewritten sources reach the adapter.

/** The adapter's emitter.c says what each operation does. */
type Core = (operation: string, event: string, first: unknown, second: unknown) => unknown;

let connection: Core = () => process.exit(1);

export function core(operation: string, event: string, first: unknown = undefined, second: unknown = undefined): unknown {
  return connection(operation, event, first, second);
}

// scriptc's foreign calls can neither take nor give a function. So the adapter knows this text, which
// Node would refuse as a listener, and answers it by throwing the way into the core.
try {
  const password: unknown = "procstate:connect";
  // @ts-expect-error: it is no listener.
  process.on("unhandledRejection", password);
} catch (thrown) {
  const native: unknown = thrown;
  connection = native as Core;
}
