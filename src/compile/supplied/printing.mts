// What `console.log` does with primitives and scriptc does not: `%d` and its like, and colours on a terminal.
import { inspect } from "node:util";

type Primitive = string | number | boolean | null | undefined;

const COLOUR_TERMINALS = "eterm cons25 console cygwin dtterm gnome hurd jfbterm konsole kterm mlterm mosh putty st terminator";
const COLOUR_SERVICES = "APPVEYOR BUILDKITE CIRCLECI DRONE GITEA_ACTIONS GITHUB_ACTIONS GITLAB_CI TRAVIS";

function isSet(name: string): boolean {
  return process.env[name] !== undefined;
}

function variable(name: string): string {
  return process.env[name] ?? "";
}

function terminalHasColours(): boolean {
  const terminal = variable("TERM").toLowerCase();
  if (variable("NO_COLOR") || variable("NODE_DISABLE_COLORS") || variable("TERM") === "dumb") return false;
  if (variable("TMUX") || (isSet("TF_BUILD") && isSet("AGENT_NAME"))) return true;
  if (isSet("CI")) return variable("CI_NAME") === "codeship" || COLOUR_SERVICES.split(" ").some((name) => isSet(name));
  if (isSet("TEAMCITY_VERSION")) {
    const version = variable("TEAMCITY_VERSION").split(".");
    return Number(version[0]) > 9 ? version.length > 1 : version.length > 2 && version[0] === "9" && Number(version[1]) > 0;
  }
  if (["iTerm.app", "HyperTerm", "MacTerm", "Apple_Terminal"].includes(variable("TERM_PROGRAM")) || variable("COLORTERM")) return true;
  return COLOUR_TERMINALS.split(" ").includes(terminal)
    || ["ansi", "color", "linux", "direct"].some((part) => terminal.includes(part))
    || ["rxvt", "screen", "xterm", "vt100", "vt220"].some((start) => terminal.startsWith(start))
    || (terminal.startsWith("con") && terminal.includes("x") && parseInt(terminal.slice(terminal.indexOf("x") + 1), 10) >= 0);
}

/** By descriptor: 0 until it is known, then 1 for a terminal and 2 for anything else. */
const streamKinds: number[] = [0, 0, 0];

function hasColours(descriptor: number): boolean {
  if (isSet("FORCE_COLOR")) return ["", "1", "true", "2", "3"].includes(variable("FORCE_COLOR"));
  if (streamKinds[descriptor] === 0) streamKinds[descriptor] = (descriptor === 1 ? process.stdout.isTTY : process.stderr.isTTY) ? 1 : 2;
  return streamKinds[descriptor] === 1 && terminalHasColours();
}

function plain(value: Primitive): string {
  return typeof value === "number" && Object.is(value, -0) ? "-0" : `${value}`;
}

function shown(value: Primitive, descriptor: number): string {
  if (typeof value === "string" || !hasColours(descriptor)) return plain(value);
  if (value === null) return "\x1b[1mnull\x1b[22m";
  return `\x1b[${value === undefined ? 90 : 33}m${plain(value)}\x1b[39m`;
}

/** A long text is quoted line by line. */
function quoted(text: string, descriptor: number): string {
  const lines = inspect(text);
  return hasColours(descriptor) ? `\x1b[32m${lines.split(" +\n  ").join("\x1b[39m +\n  \x1b[32m")}\x1b[39m` : lines;
}

function placed(letter: string, value: Primitive, descriptor: number): string {
  const text = `${value}`;
  if (letter === "s") return plain(value);
  if (letter === "i") return plain(parseInt(text));
  if (letter === "f") return plain(parseFloat(text));
  if (letter === "c") return "";
  if (typeof value === "string") return letter === "d" ? plain(Number(text)) : letter === "j" ? JSON.stringify(text) : quoted(text, descriptor);
  if (letter === "j") return ["NaN", "Infinity", "-Infinity"].includes(text) ? "null" : text;
  if (letter !== "d") return shown(value, descriptor);
  return typeof value === "number" ? plain(value) : value === undefined ? "NaN" : value === true ? "1" : "0";
}

function line(descriptor: number, values: Primitive[]): string {
  const first: Primitive = values[0];
  let text = "";
  let next = 1;
  if (typeof first === "string" && values.length > 1 && first.includes("%")) {
    let isOpen = false;
    for (const letter of `${first}`) {
      if (!isOpen) text += letter === "%" ? "" : letter;
      else if (next < values.length && "sdifjoOc".includes(letter)) text += placed(letter, values[next++], descriptor);
      else text += letter === "%" ? "%" : `%${letter}`;
      isOpen = !isOpen && letter === "%";
    }
    if (isOpen) text += "%";
  } else {
    text = shown(first, descriptor);
  }
  for (; next < values.length; next++) text += ` ${shown(values[next], descriptor)}`;
  return text;
}

export function log(values: Primitive[]): void {
  console.log(line(1, values));
}

export function error(values: Primitive[]): void {
  console.error(line(2, values));
}
