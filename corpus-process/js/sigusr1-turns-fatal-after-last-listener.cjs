// A SIGUSR1 listener replaces the inspector's handler, which does not come back.
setInterval(() => {}, 1000);
process.once('SIGUSR1', (name) => {
  console.log(name, require('node:inspector').url());
  process.kill(process.pid, name);
});
process.kill(process.pid, 'SIGUSR1');
