// Under exit(2), unsetting the code in a listener gives 0.
process.on('exit', () => { process.exitCode = undefined; });
process.on('exit', (code) => console.log(code, process.exitCode));
process.exit(2);
