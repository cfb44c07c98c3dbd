// Where the program's files are now: in its bundle, or else where they were at the build.
import { realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { core } from "./core.mts";

class Paths {
  /** `path` starts at the main module's folder, which was `folder` at the build. */
  path(folder: string, path: string): string {
    const base = core("base", "") as string;
    return join(base ? resolve(dirname(realpathSync("/proc/self/exe")), base) : folder, path);
  }

  url(folder: string, path: string): URL {
    return pathToFileURL(this.path(folder, path));
  }
}

export const paths: Paths = new Paths();
