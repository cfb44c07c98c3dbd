// Where the program's files are now: in its bundle, or else where they were at the build.
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";

declare function adapter_main_file(): string;

class Paths {
  /** `path` starts at the main module's folder. */
  path(path: string): string {
    return join(dirname(adapter_main_file()), path);
  }

  url(path: string): URL {
    return pathToFileURL(this.path(path));
  }
}

export const paths: Paths = new Paths();
