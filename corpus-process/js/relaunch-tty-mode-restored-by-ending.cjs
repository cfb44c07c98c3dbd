// Which endings take a terminal out of raw mode.
const { execFileSync } = require('node:child_process');
const die = (name) => () => { process.kill(process.pid, name); setInterval(() => {}, 1000); };
const endings = {
  natural() {},
  exit() { process.exit(2); },
  throw() { throw new Error('crash'); },
  SIGTERM: die('SIGTERM'),
  SIGSEGV: die('SIGSEGV'),
  SIGHUP: die('SIGHUP'),
  abort() { process.abort(); },
  listened() { process.on('SIGINT', () => {}).removeAllListeners('SIGINT'); die('SIGINT')(); },
};
const onTerminal = `
import os, subprocess, sys, termios
for ending in sys.argv[1].split(","):
    master, terminal = os.openpty()
    status = subprocess.call(sys.argv[2:] + [ending], stdin=terminal, stderr=subprocess.DEVNULL)
    print(ending, status, "cooked" if termios.tcgetattr(terminal)[3] & termios.ICANON else "raw")
`;
if (process.argv[2]) {
  process.stdin.setRawMode(true);
  endings[process.argv[2]]();
} else {
  execFileSync('python3', ['-c', onTerminal, Object.keys(endings).join(), ...require('./relaunch.island.cjs'), __filename], { stdio: 'inherit' });
}
