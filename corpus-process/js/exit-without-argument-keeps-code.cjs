// exit() keeps exitCode and runs neither finally nor beforeExit.
process.exitCode = 5;
process.on('beforeExit', () => console.log('beforeExit ran')).on('exit', (code) => console.log(code, process.exitCode));
try { process.exit(); } finally { console.log('finally ran'); }
