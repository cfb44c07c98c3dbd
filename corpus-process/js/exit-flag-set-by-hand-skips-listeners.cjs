// With _exiting already true, exit() goes straight out.
process.on('exit', () => console.log('exit listener ran'));
process._exiting = true;
console.log('before');
process.exit(2);
