exports.on = () => { process.prependListener('SIGTERM', (s, k) => console.log('island', s, k)); };
exports.imm = () => { setImmediate(() => { console.log('i1'); setImmediate(() => console.log('i2')); }); };
