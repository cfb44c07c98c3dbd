// A signal that the program sends itself and catches does not end --cpu-prof early.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
if (process.argv[2]) {
  process.on('SIGHUP', () => console.log('profiles at the signal', fs.readdirSync(process.argv[2]).length));
  process.kill(process.pid, 'SIGHUP');
  setImmediate(() => {});
} else {
  const [runtime, ...words] = require('./relaunch.island.cjs');
  const folder = fs.mkdtempSync(`${require('node:os').tmpdir()}/profile-`);
  const { status } = spawnSync(runtime, [...words, '--cpu-prof', `--cpu-prof-dir=${folder}`, __filename, folder], { stdio: 'inherit' });
  console.log(status, 'profiles at the end', fs.readdirSync(folder).length);
  fs.rmSync(folder, { recursive: true });
}
