// The call of packages/call.ts, made through `#island`. Argument: COUNT
import { callSync } from "#island";
import { measure } from "./packages/measure.ts";

measure((count) => {
  for (let at = 0; at < count; at++) {
    if ((callSync("./operations.cjs", "identity", at) as number) !== at) throw new Error("wrong answer");
  }
});
