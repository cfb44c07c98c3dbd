// exit() inside the exit event of a crash ends with its own code.
process.on('exit', (code) => { console.log(code); process.exit(33); });
process.on('exit', () => console.log('second ran'));
throw new Error('crash');
