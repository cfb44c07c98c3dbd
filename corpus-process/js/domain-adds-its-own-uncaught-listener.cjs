// Loading domain patches emit and keeps a listener of its own ahead of any uncaughtException listener.
require('node:domain');
const hold = setInterval(() => {}, 1000);
const names = () => console.log(process.listeners('uncaughtException').map((f) => f.name));
process.once('uncaughtException', function mine(e) { console.log('mine', e.message); names(); clearInterval(hold); });
names();
process.on('SIGHUP', () => { throw new Error('from signal'); });
process.on('exit', (code) => console.log('exit', code));
process.kill(process.pid, 'SIGHUP');
