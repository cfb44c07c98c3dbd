// A time limit and an AbortSignal end a child with the chosen signal.
const { spawn, spawnSync } = require('node:child_process');
const { error, signal } = spawnSync('sleep', ['60'], { timeout: 20, killSignal: 'SIGHUP' });
console.log(error.code, signal);
const controller = new AbortController();
spawn('sleep', ['60'], { signal: controller.signal, killSignal: 'SIGKILL', stdio: 'ignore' })
  .on('error', (e) => console.log(e.name))
  .on('exit', (...ending) => console.log(ending));
controller.abort();
