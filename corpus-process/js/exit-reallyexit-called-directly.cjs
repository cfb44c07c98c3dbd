// reallyExit skips every listener and ignores exitCode.
process.exitCode = 3;
process.on('exit', () => console.log('exit listener ran'));
console.log('before');
process.reallyExit(9);
