// exit(null) unsets exitCode too.
process.exitCode = 5;
process.on('exit', (code) => console.log(code, process.exitCode));
process.exit(null);
