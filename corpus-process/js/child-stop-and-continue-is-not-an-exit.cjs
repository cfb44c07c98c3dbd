// A stopped child raises SIGCHLD but no exit event.
const child = require('node:child_process').spawn('sleep', ['60'], { stdio: 'ignore' });
child.on('exit', (...ending) => console.log(ending));
process.once('SIGCHLD', () => setImmediate(() => {
  console.log('stopped', child.exitCode, child.signalCode);
  child.kill('SIGTERM');
  child.kill('SIGCONT');
}));
child.kill('SIGSTOP');
