// Output that a slow reader has not taken keeps the process alive, and signals are heard meanwhile.
const { spawn } = require('node:child_process');
if (process.argv[2]) {
  process.on('SIGHUP', () => { console.error('heard'); process.stdout.write('tail'); });
  console.log('x'.repeat(2000000), process.stdout.writableLength);
  console.error('queued', process.stdout.writableLength > 0);
} else {
  const [runtime, ...words] = require('./relaunch.island.cjs');
  const child = spawn(runtime, [...words, __filename, 'child']);
  let text = '';
  child.stderr.once('data', () => {
    child.kill('SIGHUP');
    child.stderr.once('data', () => child.stdout.on('data', (chunk) => { text += chunk; }));
  }).pipe(process.stdout);
  child.on('close', (code) => console.log(code, text.length, JSON.stringify(text.slice(-10))));
}
