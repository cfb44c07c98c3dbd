// Listeners see -1; the status is 255.
process.on('beforeExit', console.log).on('exit', console.log);
process.exitCode = -1;
