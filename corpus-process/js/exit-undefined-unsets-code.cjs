// exit(undefined) is an assignment, so it unsets exitCode.
process.exitCode = 5;
process.on('exit', (code) => console.log(code, process.exitCode));
process.exit(undefined);
