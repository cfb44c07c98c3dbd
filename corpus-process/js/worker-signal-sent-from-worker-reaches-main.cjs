// A signal sent by a worker thread runs the main thread's listener.
const { Worker } = require('node:worker_threads');
const worker = new Worker("process.kill(process.pid, 'SIGHUP'); setInterval(() => {}, 1000);", { eval: true });
process.on('SIGHUP', async (name) => console.log(name, await worker.terminate()));
