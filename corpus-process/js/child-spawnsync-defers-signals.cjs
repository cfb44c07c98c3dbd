// A signal that arrives during spawnSync waits for the loop.
const { spawnSync } = require('node:child_process');
process.on('SIGHUP', () => console.log('signal'));
console.log('status', spawnSync('sh', ['-c', 'kill -HUP $PPID; exit 3']).status);
process.nextTick(() => console.log('tick'));
setImmediate(() => console.log('immediate'));
