// URLs whose host the source shows, with any path, query and fragment, and URLs of files.
import { existsSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

function attempt(work: () => string): void {
  try {
    console.log(work());
  } catch (error) {
    console.log(`${String(error)} ${(error as NodeJS.ErrnoException).code}`);
  }
}

const parts = (url: URL): string => [url.href, url.origin, url.protocol, url.host, url.hostname, url.port, url.pathname, url.search, url.hash, url.toString()].join(" ");
const values = (query: URLSearchParams): string => `${query.get("a")} ${query.has("é")} ${query.getAll("a").join("|")} ${query.size} ${query.toString()}`;

const ALL = " !\"$%&'()*+,-./:;<=>@[\\]^_`{|}~\x7f\x01\té😀";
const TAILS = [
  "", "a/b", "a/../../b/.", "%2e%2E/x/%2e", "/x", "\\x", "?", "#", "?a=1&a=2+3&é#b?c", "?a=%zz%e9%C3%A9", "?a=é%ff&é", "?=&&a", "?a==%", "x \n", ALL, `?${ALL}`, `#${ALL}`,
];
for (const tail of TAILS) {
  const url = new URL(`http://localhost:80/${tail}`);
  console.log(parts(url), values(url.searchParams), values(new URLSearchParams(tail)));
  console.log(parts(new URL(`./${tail}`, "https://127.0.0.1:8/a/b?c#d")), parts(new URL(`?${tail}`, "http://example.com/a#b")));
  attempt(() => fileURLToPath(url));
  attempt(() => `${pathToFileURL(`/${tail}`).href} ${fileURLToPath(pathToFileURL(`/${tail}`))}`);
}
for (const port of [0, 443, 65535, 65536, -1, 1.5]) attempt(() => parts(new URL(`https://localhost:${port}/`)));

console.log(import.meta.url.endsWith("/urls.ts"), basename(fileURLToPath(import.meta.url)), basename(import.meta.filename), basename(import.meta.dirname));
console.log(existsSync(new URL("./urls.ts", import.meta.url)), basename(fileURLToPath(new URL("../a b.txt", import.meta.url))));
