// A refused code changes nothing: no listener runs, and the process is not exiting.
process.exitCode = 256;
process.on('exit', (code) => console.log('exit', code));
for (const code of [1.5, 'x', {}, Infinity, false]) {
  try { process.exit(code); } catch (e) { console.log(e.code, process._exiting, process.exitCode); }
}
