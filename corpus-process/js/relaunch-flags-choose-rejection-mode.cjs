// --unhandled-rejections and --abort-on-uncaught-exception decide the events and the status.
const { spawnSync } = require('node:child_process');
if (process.argv[2]) {
  process.on('uncaughtExceptionMonitor', (e, origin) => console.log('monitor', origin));
  process.on('exit', (code) => console.log('exit', code, process.execArgv));
  if (process.argv[2] === 'throw') throw new Error('thrown');
  Promise.reject(new Error('rejected'));
} else {
  const [runtime, ...words] = require('./relaunch.island.cjs');
  const runs = ['strict', 'warn', 'none', 'warn-with-error-code'].map((mode) => [`--unhandled-rejections=${mode}`, 'reject']);
  for (const [flag, action] of [...runs, ['--abort-on-uncaught-exception', 'throw']]) {
    const { stdout, status, signal } = spawnSync(runtime, [...words, flag, __filename, action], { encoding: 'utf8' });
    console.log(flag, JSON.stringify(stdout), status, signal);
  }
}
