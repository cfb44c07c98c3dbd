// Each loop gets the statuses of its own children, beside a SIGCHLD listener on the main thread.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { Worker, isMainThread, parentPort } = require('node:worker_threads');
const statuses = (codes) => Promise.all(codes.map(async (code) => (await once(spawn('sh', ['-c', `exit ${code}`]), 'exit'))[0]));
if (isMainThread) {
  let heard = false;
  process.on('SIGCHLD', () => { heard = true; });
  Promise.all([statuses([1, 2, 3]), once(new Worker(__filename), 'message')]).then((all) => console.log(all.flat(2), heard));
} else {
  statuses([4, 5, 6]).then((codes) => parentPort.postMessage(codes));
}
