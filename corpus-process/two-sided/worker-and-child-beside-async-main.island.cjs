exports.go = () => new Promise((r) => { process.on('beforeExit', (c) => console.log('before', c)); process.on('exit', (c) => { console.log('exit', c); process.exitCode++; }); const w = new (require('worker_threads').Worker)('process.exit(300)', { eval: true }); w.on('exit', (c) => r('worker ' + c)); });
exports.bad = async () => { await new Promise(setImmediate); throw new RangeError('nope'); };
