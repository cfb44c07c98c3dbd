// A caught signal neither fails a blocking read nor runs its listener inside it.
const { execFileSync, spawn } = require('node:child_process');
const fs = require('node:fs');
const folder = fs.mkdtempSync(`${require('node:os').tmpdir()}/fifo-`);
const fifo = `${folder}/fifo`;
execFileSync('mkfifo', [fifo]);
process.on('SIGHUP', () => console.log('signal'));
spawn('sh', ['-c', 'exec >"$0"; sleep 0.05; kill -HUP $PPID; sleep 0.05; echo data', fifo], { stdio: 'ignore' });
console.log(fs.readFileSync(fifo, 'utf8').trim());
fs.rmSync(folder, { recursive: true });
setImmediate(() => console.log('immediate'));
