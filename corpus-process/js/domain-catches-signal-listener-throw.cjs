// A signal armed inside a domain runs in it, and its throw goes there.
const domain = require('node:domain');
const hold = setInterval(() => {}, 1000);
const guard = domain.create().on('error', (e) => { console.log('domain', e.message, e.domainThrown); clearInterval(hold); });
guard.run(() => process.on('SIGHUP', () => {
  console.log('inside', process.domain === guard);
  throw new Error('from signal');
}));
process.kill(process.pid, 'SIGHUP');
