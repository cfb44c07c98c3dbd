// SIGXFSZ starts ignored; one listener coming and going makes it fatal.
process.kill(process.pid, 'SIGXFSZ');
console.log('ignored');
process.on('SIGXFSZ', () => {}).removeAllListeners('SIGXFSZ');
process.kill(process.pid, 'SIGXFSZ');
console.log('outlived the signal');
