// Code that rewrites process._events decides what the next delivery and the exit call.
const hold = setInterval(() => {}, 1000);
const say = (text) => () => console.log(text);
for (const name of ['SIGHUP', 'exit']) {
  process.on(name, say(`${name} a`)).on(name, say(`${name} b`));
  process._events[name].reverse().unshift(say(`${name} smuggled`));
}
process.on('SIGINT', say('replaced'));
process._events.SIGINT = () => { console.log('replacement'); clearInterval(hold); };
process.kill(process.pid, 'SIGHUP');
process.kill(process.pid, 'SIGINT');
