// A package's loop over 1,000 numbers, with a closure of the program's. An operation is one element.
import { forEach, range } from "lodash-es";
import { measure } from "./measure.ts";

const numbers: any = range(1000);
measure((count) => {
  let sum = 0;
  for (let done = 0; done < count; done += 1000) forEach(numbers, (number: number) => { sum += number; });
  if (sum !== Math.ceil(count / 1000) * 499500) throw new Error("wrong sum");
});
