// Both names of one signal fire, in no fixed order; the default returns only when both lists are empty.
setInterval(() => {}, 1000);
const heard = [];
const steps = [
  [4, () => { process.off('SIGIO', note); process.kill(process.pid, 'SIGIO'); }],
  [1, () => { process.off('SIGPOLL', note); process.kill(process.pid, 'SIGIO'); }],
];
function note(name, number) {
  heard.push(`${name}=${number}`);
  if (heard.length < steps[0][0]) return;
  console.log(heard.splice(0).sort().join(' '));
  setImmediate(steps.shift()[1]);
}
for (const name of ['SIGABRT', 'SIGIOT', 'SIGIO', 'SIGPOLL']) process.on(name, note);
process.kill(process.pid, 'SIGIOT');
process.kill(process.pid, 'SIGPOLL');
