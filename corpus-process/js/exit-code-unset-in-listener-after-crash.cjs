// After a crash, unsetting the code in a listener keeps 1.
process.on('exit', () => { process.exitCode = undefined; });
process.on('exit', (code) => console.log(code, process.exitCode));
throw new Error('crash');
