// A signal that a flag armed before the program began takes more listeners, and kills once all are gone.
const { spawnSync } = require('node:child_process');
if (process.argv[2]) {
  setInterval(() => {}, 1000);
  const [fromFlag] = process.listeners('SIGUSR2');
  process.once('SIGUSR2', (name) => { console.log(name); process.kill(process.pid, name); });
  process.off('SIGUSR2', fromFlag);
  process.kill(process.pid, 'SIGUSR2');
} else {
  const [runtime, ...words] = require('./relaunch.island.cjs');
  const { stdout, signal } = spawnSync(runtime, [...words, '--report-on-signal', __filename, 'child'], { encoding: 'utf8', timeout: 8000 });
  console.log([stdout, signal]);
}
