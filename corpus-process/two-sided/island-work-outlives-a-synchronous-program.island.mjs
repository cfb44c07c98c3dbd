export function start() {
  setTimeout(() => { console.log("island timer"); process.exitCode = 6; }, 5);
}
