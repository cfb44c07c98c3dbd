// The main thread's exit stops a worker without running its exit listeners.
const { Worker } = require('node:worker_threads');
new Worker(`
  process.on('exit', () => require('node:fs').writeSync(1, 'worker exit listener ran'));
  require('node:worker_threads').parentPort.postMessage('ready');
  setInterval(() => {}, 1000);
`, { eval: true }).on('message', (text) => { console.log(text); process.exit(3); });
