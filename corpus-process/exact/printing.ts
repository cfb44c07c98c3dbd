// `console` fills in % patterns, wherever its first argument comes from, and colours primitives when it is told to.
function all(pattern: string): void {
  console.log(pattern);
  for (const text of ["12px", " 7 ", "it's", "a\nb"]) console.log(pattern, text, "rest");
  for (const number of [-0, 1.5, NaN, 1e21]) console.info(pattern, number);
  console.debug(pattern, true, null, undefined, false);
  console.log(pattern, null);
  console.log(pattern, undefined);
}
const patterns = ["%s", "%d|%d", "%i", "%f", "%j %j", "%o", "%O", "%c!", "%%", "100%", "%x %s", "%😀%s", "%%%s%s%s%s%s", "plain"];
for (const pattern of patterns) all(pattern);
process.env.FORCE_COLOR = "1";
for (const pattern of patterns) all(pattern);
console.log(5, "%d", 6);
console.warn("%d", 1);
console.error(new Error("a report"));
console.log();
