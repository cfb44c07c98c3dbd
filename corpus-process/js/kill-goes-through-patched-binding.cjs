// process.kill validates, then calls process._kill, which a program may replace.
const real = process._kill;
process._kill = (pid, number) => { console.log('_kill', pid === process.pid, number); return number === 15 ? 0 : real(pid, number); };
console.log(process.kill(process.pid), process.kill(String(process.pid), 0));
for (const args of [['x'], [1.5], [process.pid, 1.5], [process.pid, 65], [2 ** 31 - 1, 0]]) {
  try { process.kill(...args); } catch (e) { console.log(e.code); }
}
