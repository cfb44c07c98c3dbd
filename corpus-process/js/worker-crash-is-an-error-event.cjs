// A worker's uncaught error runs its own exit listeners and leaves the main code alone.
const { Worker } = require('node:worker_threads');
process.on('uncaughtException', () => console.log('main handler ran'));
new Worker("process.on('exit', (code) => { process.exitCode = code + 40; }); throw new Error('in worker');", { eval: true })
  .on('error', (e) => console.log(e.message))
  .on('exit', (code) => console.log(code, process.exitCode));
