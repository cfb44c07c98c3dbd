// Far more signals than can wait neither kill nor block the process.
let seen = 0;
process.on('SIGHUP', () => seen++);
for (let i = 0; i < 20000; i++) process.kill(process.pid, 'SIGHUP');
(function settle(before) {
  if (seen === before) console.log('at least 4096:', seen >= 4096);
  else setImmediate(settle, seen);
})(-1);
