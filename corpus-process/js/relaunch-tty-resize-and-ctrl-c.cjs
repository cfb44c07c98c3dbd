// A terminal stdout adds a visible SIGWINCH listener; a resize and Ctrl-C arrive as signals.
const { execFileSync } = require('node:child_process');
const onTerminal = `
import fcntl, os, pty, struct, sys, termios
pid, master = pty.fork()
if pid == 0:
    os.execv(sys.argv[1], sys.argv[1:])
lines = os.fdopen(master, "rb", buffering=0)
print(lines.readline())
fcntl.ioctl(master, termios.TIOCSWINSZ, struct.pack("4H", 30, 100, 0, 0))
print(lines.readline())
os.write(master, b"\\x03")
print(lines.readline().replace(b"^C", b""))
print(os.waitpid(pid, 0)[1])
`;
if (process.argv[2]) {
  setInterval(() => {}, 1000);
  const before = process.listenerCount('SIGWINCH');
  process.stdout.on('resize', () => console.log(`resized ${process.stdout.columns}x${process.stdout.rows}`));
  process.on('SIGINT', (name) => { console.log(name); process.exit(3); });
  console.log(`listeners ${before} then ${process.listenerCount('SIGWINCH')}`);
} else {
  execFileSync('python3', ['-c', onTerminal, ...require('./relaunch.island.cjs'), __filename, 'child'], { stdio: 'inherit' });
}
