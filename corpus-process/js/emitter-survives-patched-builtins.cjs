// Deliveries and the exit do not go through built-ins that a program can replace.
const hold = setInterval(() => {}, 1000);
const { write } = process.stdout;
const print = write.bind(process.stdout);
let touched = '';
for (const [owner, names] of [[Map.prototype, ['get', 'set', 'has', 'delete']], [JSON, ['parse', 'stringify']], [Reflect, ['apply']], [Array.prototype, ['map', 'forEach', 'indexOf', 'filter']]]) {
  for (const name of names) owner[name] = () => { touched += ` ${name}`; };
}
process.on('SIGHUP', () => print('on\n')).once('SIGHUP', () => clearInterval(hold));
process.on('exit', () => print(`touched:${touched}\n`));
process.kill(process.pid, 'SIGHUP');
