// The start-up SIGSEGV handler lets a signal that is not a WebAssembly trap kill.
console.log('before');
process.kill(process.pid, 'SIGSEGV');
setInterval(() => {}, 1000);
