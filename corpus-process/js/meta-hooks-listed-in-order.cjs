// The meta events start with Node's own listeners, and the events that have any keep their order.
for (const name of ['newListener', 'removeListener']) console.log(name, process.listeners(name).map((f) => `${f.name}/${f.length}`));
console.log(process.eventNames().map(String));
process.on('SIGHUP', () => {}).on('exit', () => {});
console.log(process.eventNames().map(String));
