// A listener that is not a function is refused before any hook runs.
for (const method of ['on', 'once', 'prependListener', 'off']) {
  try { process[method]('SIGHUP', 'text'); } catch (e) { console.log(method, e.code); }
}
process.kill(process.pid, 'SIGHUP');
console.log('outlived the signal');
