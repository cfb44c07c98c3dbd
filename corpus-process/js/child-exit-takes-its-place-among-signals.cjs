// Linux: a child's exit is reported between the signals that arrived before and after its death.
const { spawn } = require('node:child_process');
const fs = require('node:fs');
process.on('SIGHUP', console.log).on('SIGUSR2', console.log);
const child = spawn('sleep', ['60'], { stdio: 'ignore' }).on('exit', (code, signal) => console.log('child', code, signal));
const pending = () => !/^ShdPnd:\s*0+$/m.test(fs.readFileSync('/proc/self/status', 'utf8'));
process.kill(process.pid, 'SIGHUP');
child.kill();
while (!fs.readFileSync(`/proc/${child.pid}/stat`, 'utf8').includes(') Z'));
while (pending());
Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
process.kill(process.pid, 'SIGUSR2');
