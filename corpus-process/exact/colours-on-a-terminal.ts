// On a terminal the colours depend on the variables that describe it.
function under(term: string, ci: string): void {
  process.env.TERM = term;
  process.env.CI_NAME = ci;
  console.log(term, 1, true, null, undefined);
}
for (const term of ["xterm-256color", "dumb", "VT100", "st", "con80x25", "unknown"]) under(term, "");
process.env.CI = "1";
for (const ci of ["", "codeship"]) under("xterm", ci);
process.env.NO_COLOR = "1";
under("xterm", "codeship");
