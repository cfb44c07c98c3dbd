// A call into a package with a number, and a number back.
import { identity } from "lodash-es";
import { measure } from "./measure.ts";

measure((count) => {
  let sum = 0;
  for (let at = 0; at < count; at++) sum += identity(at);
  if (sum !== (count * (count - 1)) / 2) throw new Error("wrong sum");
});
