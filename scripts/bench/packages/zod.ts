// Checking a small record that the program has just made.
import { z } from "zod";
import { measure } from "./measure.ts";

type Order = { name: string; count: number; urgent: boolean };
const schema = z.object({ name: z.string().min(2), count: z.number().int(), urgent: z.boolean() });
measure((count) => {
  for (let at = 0; at < count; at++) {
    const order: Order = { name: "nails", count: at, urgent: at % 2 === 0 };
    if (!schema.safeParse(order).success) throw new Error("a good order was refused");
  }
});
