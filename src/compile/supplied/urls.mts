// URLs. scriptc's parser takes no base and no unusual address, so it gets one that is already resolved.
//
// A host with letters beyond ASCII needs Unicode's tables, which are not here: it is refused.

declare function adapter_refuse_value(code: string, message: string): void;

function invalid(): string {
  adapter_refuse_value("ERR_INVALID_URL", "Invalid URL");
  return "";
}

/** The index of the first of `letters` from `start` on, or the length. */
function endAt(text: string, letters: string, start: number): number {
  let end = text.length;
  for (const letter of letters) {
    const found = text.indexOf(letter, start);
    if (found >= 0 && found < end) end = found;
  }
  return end;
}

/** Decimal, octal after a 0, or hexadecimal after 0x. NaN if it is none. */
function addressPart(part: string): number {
  if (/^0x[0-9a-f]*$/.test(part)) return parseInt(`0${part.slice(2)}`, 16);
  if (/^0[0-7]*$/.test(part)) return parseInt(part, 8);
  return /^[1-9][0-9]*$/.test(part) ? parseInt(part, 10) : NaN;
}

function plainHost(given: string): string {
  if (given.startsWith("[")) return given;
  if (!/^([!-$&-~]|%[2-7][0-9a-f])+$/i.test(given)) return invalid();
  const host = decodeURIComponent(given).toLowerCase();
  if (/[ #%/:<>?@[\\\]^|\x7f]/.test(host)) return invalid();
  const parts = (host.endsWith(".") ? host.slice(0, -1) : host).split(".");
  const last = parts.pop() ?? "";
  if (!/^([0-9]+|0x[0-9a-f]*)$/.test(last)) return host;
  let address = addressPart(last);
  if (parts.length > 3 || !(address < 256 ** (4 - parts.length))) return invalid();
  for (let index = 0; index < parts.length; index++) {
    const value = addressPart(parts[index]!);
    if (!(value < 256)) return invalid();
    address += value * 256 ** (3 - index);
  }
  return `${address >>> 24}.${(address >>> 16) & 255}.${(address >>> 8) & 255}.${address & 255}`;
}

/** `rest` is what follows the scheme and its colon. */
function withPlainHost(scheme: string, rest: string): string {
  const text = rest.replace(/^[/\\]+/, "");
  const end = endAt(text, "/\\?#", 0);
  const start = text.slice(0, end).lastIndexOf("@") + 1;
  const port = text.startsWith("[", start) ? end : Math.min(endAt(text, ":", start), end);
  return `${scheme}//${text.slice(0, start)}${plainHost(text.slice(start, port))}${text.slice(port)}`;
}

const isWeb = (scheme: string): boolean => /^(https?|wss?|ftp):$/.test(scheme);

function resolved(text: string, base: URL | undefined): string {
  const scheme = /^[a-z][a-z0-9+.-]*:/i.test(text) ? text.slice(0, text.indexOf(":") + 1).toLowerCase() : "";
  const rest = text.slice(scheme.length);
  if (base === undefined || (scheme !== "" && scheme !== base.protocol)) return isWeb(scheme) ? withPlainHost(scheme, rest) : text;
  if (/^[/\\]{2}/.test(rest)) return isWeb(base.protocol) ? withPlainHost(base.protocol, rest) : base.protocol + rest;
  const href = base.href;
  if (rest === "" || rest.startsWith("#")) return href.slice(0, endAt(href, "#", 0)) + rest;
  const file = href.slice(0, endAt(href, "?#", 0));
  if (rest.startsWith("?")) return file + rest;
  return file.slice(0, /^[/\\]/.test(rest) ? file.length - base.pathname.length : file.lastIndexOf("/") + 1) + rest;
}

function parsed(text: string, base: URL | undefined): URL {
  const whole = resolved(text.replace(/^[\0- ]+|[\t\n\r]/g, "").replace(/(^|[^\0- ])[\0- ]+$/, "$1"), base);
  const end = endAt(whole, "?#", 0);
  try {
    return new URL(whole.slice(0, end).split("^").join("%5E") + whole.slice(end));
  } catch {
    return new URL(invalid());
  }
}

export function parse(text: string, base?: string): URL { return parsed(text, base === undefined ? undefined : parsed(base, undefined)); }
export function parseFrom(text: string, base: URL): URL { return parsed(text, base); }

export function pathOf(url: URL): string {
  if (url.protocol !== "file:") adapter_refuse_value("ERR_INVALID_URL_SCHEME", "The URL must be of scheme file");
  if (url.hostname !== "") adapter_refuse_value("ERR_INVALID_FILE_URL_HOST", 'File URL host must be "localhost" or empty on linux');
  const path = url.pathname;
  if (path.includes("%2f") || path.includes("%2F")) adapter_refuse_value("ERR_INVALID_FILE_URL_PATH", "File URL path must not include encoded / characters");
  return decodeURIComponent(path);
}

/** Where its escapes are no UTF-8, Node takes each other unit of a name or a value for one byte. */
function asNodeReads(piece: string): string {
  if (piece.length === Buffer.byteLength(piece) || !/%[0-9a-f]{2}/i.test(piece)) return piece;
  try {
    decodeURIComponent(piece);
    return piece;
  } catch {
    let escaped = "";
    for (let index = 0; index < piece.length; index++) {
      const unit = piece.charCodeAt(index);
      escaped += unit < 128 ? piece.charAt(index) : `%${Buffer.from([unit & 255]).toString("hex")}`;
    }
    return escaped;
  }
}

export function parameters(query: string): URLSearchParams {
  const pairs = query.split("&").map((pair: string) => {
    const equals = endAt(pair, "=", 0);
    return asNodeReads(pair.slice(0, equals)) + asNodeReads(pair.slice(equals));
  });
  return new URLSearchParams(pairs.join("&"));
}
