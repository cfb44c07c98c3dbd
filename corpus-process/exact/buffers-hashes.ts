// Buffers in each encoding, from good and bad text, and hashes and random bytes.
import { createHash, createHmac, randomBytes, randomUUID, timingSafeEqual } from "node:crypto";

function attempt(work: () => string): void {
  try {
    console.log(work());
  } catch (error) {
    console.log(`${String(error)} ${(error as NodeJS.ErrnoException).code}`);
  }
}

const show = (bytes: Buffer): string => [
  `${bytes.length} ${bytes.byteLength}`, bytes.toString(), bytes.toString("utf8"), bytes.toString("hex"), bytes.toString("base64"),
  bytes.toString("base64url"), bytes.toString("latin1"), `${bytes}` + bytes + String(bytes),
].join(" ");

const TEXTS = ["", "aé😀", "\ufeffa\0", "YQ", "YQ==YQ==", "=YQ", "YW=Jj", "Y Q\n", "Y*Q", "YWJjZ", "YőQ", "YĽQ", "-_+/", "6x61", "616", "šŢ", "fff09f41eda080c3", "C0AFf4908080e282"];
for (const text of TEXTS) {
  for (const bytes of [Buffer.from(text), Buffer.from(text, "utf8"), Buffer.from(text, "hex"), Buffer.from(text, "base64"), Buffer.from(text, "base64url")]) {
    console.log(show(bytes));
  }
  console.log(Buffer.byteLength(text), Buffer.byteLength(text, "utf8"), Buffer.from("aé😀YQ").includes(text), Buffer.from("aé😀YQ").indexOf(text));
}

const sample = Buffer.from("aé😀z");
const NUMBERS = [0, 1, 2.7, -1, -0.5, 8, 97, 353, -99, NaN, Infinity, -Infinity];
console.log(show(Buffer.from(NUMBERS)), show(Buffer.concat([sample, Buffer.alloc(2), sample])), show(Buffer.concat([])));
for (const start of NUMBERS) {
  console.log(show(sample.subarray(start)), sample.indexOf(start), sample.includes(start), sample.subarray(start).equals(sample));
  console.log(NUMBERS.map((end) => sample.subarray(start, end).toString("hex")).join());
  attempt(() => `${Buffer.alloc(start).length}`);
  attempt(() => `${randomBytes(start).length}`);
}
attempt(() => `${randomBytes(2 ** 33).length}`);

for (const size of [0, 1, 55, 56, 63, 64, 65, 119, 120, 1000]) {
  const text = "x".repeat(size);
  console.log(createHash("md5").update(text).update("é", "utf8").digest("hex"), createHash("sha1").update(Buffer.from(text)).digest("base64"));
  console.log(createHash("sha256").update(text).digest().toString("base64url"), createHmac("sha256", text).update(sample).digest("hex"));
  console.log(createHmac("sha1", Buffer.from(text)).update(text).digest().length, createHmac("md5", "é").update(text).digest("base64"));
  attempt(() => `${timingSafeEqual(Buffer.from(text), Buffer.from("x"))}`);
}

const hash = createHash("sha256");
const mac = createHmac("sha256", "key");
for (let round = 0; round < 2; round++) {
  attempt(() => hash.digest("hex"));
  attempt(() => mac.digest("hex"));
  attempt(() => hash.update("a").digest("hex"));
  attempt(() => mac.update("a").digest("hex"));
}
console.log(/^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/.test(randomUUID()), randomUUID() === randomUUID());
console.log(randomBytes(16).toString("hex").length, randomBytes(16).toString("base64").length, randomBytes(16).toString("base64url").length);
