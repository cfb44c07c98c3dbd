// A process that stops itself goes on at SIGCONT, and hears it.
const { spawn } = require('node:child_process');
const script = 'until grep -q "^State:.T" /proc/$PPID/status; do sleep 0.01; done; kill -CONT $PPID; read x';
const child = spawn('sh', ['-c', script], { stdio: ['pipe', 'ignore', 'ignore'] });
process.on('SIGCONT', (name) => { console.log(name); child.stdin.end(); });
process.kill(process.pid, 'SIGSTOP');
