// Linux: which endings undo the O_NONBLOCK that Node put on a shared pipe.
const { spawnSync } = require('node:child_process');
const { O_NONBLOCK } = require('node:fs').constants;
const die = (name) => () => { process.kill(process.pid, name); setInterval(() => {}, 1000); };
const endings = {
  natural() {},
  exit() { process.exit(2); },
  throw() { throw new Error('crash'); },
  SIGINT: die('SIGINT'),
  SIGHUP: die('SIGHUP'),
  listened() { process.on('SIGTERM', () => {}).removeAllListeners('SIGTERM'); die('SIGTERM')(); },
};
if (process.argv[2]) {
  process.stdin.pause();
  endings[process.argv[2]]();
} else {
  for (const ending of Object.keys(endings)) {
    const script = ': | { trap : INT; "$@"; echo "status $?"; cat /proc/self/fdinfo/0; }';
    const { stdout } = spawnSync('sh', ['-c', script, 'sh', ...require('./relaunch.island.cjs'), __filename, ending], { encoding: 'utf8' });
    console.log(ending, stdout.match(/status \d+/)[0], 'non-blocking', (parseInt(stdout.match(/flags:\s*(\d+)/)[1], 8) & O_NONBLOCK) !== 0);
  }
}
