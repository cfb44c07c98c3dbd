// Listeners from a preload come first, however the program is given.
const { spawnSync } = require('node:child_process');
if (require.main !== module) {
  process.on('SIGHUP', () => console.log('preload')).on('exit', (code) => console.log('exit', code));
} else {
  const [runtime, ...words] = require('./relaunch.island.cjs');
  const program = "process.on('SIGHUP', () => process.exit(4)).kill(process.pid, 'SIGHUP'); setInterval(() => {}, 1000); 7";
  for (const args of [['-e', program], ['--input-type=module', '-e', program], ['-'], ['-p', '1 + 1'], ['-e', 'syntax error']]) {
    const { stdout, status } = spawnSync(runtime, [...words, '-r', __filename, ...args], { encoding: 'utf8', input: program });
    console.log(args[0], JSON.stringify(stdout), status);
  }
}
