// If reallyExit returns, so does exit(); a second call emits nothing, and the natural end emits again.
process.reallyExit = (code) => console.log('reallyExit', code);
process.on('exit', (code) => console.log('exit', code));
console.log('returned', process.exit(4));
console.log('returned', process.exit(5));
setImmediate(() => console.log('immediate'));
