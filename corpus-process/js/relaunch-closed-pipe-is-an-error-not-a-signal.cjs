// Writing to a closed pipe gives EPIPE; a SIGPIPE listener hears the signal as well.
const { spawn } = require('node:child_process');
if (process.argv[2]) {
  process.on('SIGPIPE', (name) => console.error(name));
  process.stdout.on('error', (e) => { console.error(e.code); setImmediate(() => setImmediate(() => {})); });
  process.stdin.on('end', () => process.stdout.write('lost')).resume();
} else {
  const [runtime, ...words] = require('./relaunch.island.cjs');
  const child = spawn(runtime, [...words, __filename, 'child']);
  child.stdout.destroy().on('close', () => child.stdin.end());
  child.stderr.pipe(process.stdout);
  child.on('close', (...ending) => console.log(ending));
}
