// A thrown value is the same one on the other side, and when it comes back.
import { js, show } from "kit";

const HttpError: any = js("class HttpError extends RangeError { status = 404; cause = new Error('inner') }");
const thrown: any = new HttpError("missing");
const raise: any = js("(value) => { throw value; }");
const caughtFrom: any = js("(f) => { try { f(); } catch (error) { return error; } }");
try {
  raise(thrown);
} catch (error) {
  console.log(error instanceof RangeError, error instanceof TypeError, (error as Error).message);
  show((error as any) === thrown, error instanceof HttpError, (error as any).status, (error as any).stack === thrown.stack);
  console.log((error as { status: number }).status);
}
show(caughtFrom(() => { try { raise(thrown); } finally { console.log("finally"); } }) === thrown);

class Refused extends Error {
  reason: string;
  constructor(reason: string) {
    super("refused");
    this.reason = reason;
  }
}
const mine = new Refused("late");
try {
  js("(f) => f()")(() => { throw mine; });
} catch (error) {
  console.log(error instanceof Refused && error === mine && error.reason);
}
const seen: any = caughtFrom(() => {
  const error = new TypeError("compiled");
  (error as any).status = 400;
  throw error;
});
show(seen instanceof js("TypeError"), seen.message, seen.status);
show(caughtFrom(() => { throw "text"; }), caughtFrom(() => { throw 3; }), caughtFrom(() => { throw thrown; }) === thrown);

for (const value of js("['text', 3, { plain: true }]")) {
  try {
    raise(value);
  } catch (error) {
    show(typeof error, error instanceof Error, (error as any) === value);
  }
}
js("(f) => f(new SyntaxError('as an argument'))")((error: unknown) => {
  console.log(error instanceof Error ? error.message : "no error");
});
try {
  raise(thrown);
} catch (error: any) {
  js("(error) => console.log(error.status, error.cause.message)")(error);
  js("(error) => console.log(error.name, error.message)")(new SyntaxError("made to be passed"));
}
