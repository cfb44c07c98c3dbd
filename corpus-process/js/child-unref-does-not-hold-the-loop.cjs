// An unref'd child lets the process end, and an exit listener can still signal it.
const child = require('node:child_process').spawn('sleep', ['60'], { stdio: 'ignore' });
child.unref();
child.on('exit', () => console.log('child exit ran'));
process.on('exit', () => console.log('killed', child.kill()));
