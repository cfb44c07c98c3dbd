// After a crash, unsetting the code in a listener keeps 1.
// procstate: uncaught how the process dies is the subject
process.on('exit', () => { process.exitCode = undefined; });
process.on('exit', (code) => console.log(code, process.exitCode));
throw new Error('crash');
