// A loop asleep on a far timer wakes for a signal from outside.
const { spawn } = require('node:child_process');
const far = setTimeout(() => console.log('timed out'), 60000);
const child = spawn('sh', ['-c', 'sleep 0.05; kill -USR2 $PPID; read x'], { stdio: ['pipe', 'ignore', 'ignore'] });
process.on('SIGUSR2', (name) => { console.log(name); clearTimeout(far); child.stdin.end(); });
