// exit() while a top-level await is pending gives 0, not 13.
process.on('exit', (code) => console.log('exit', code));
setImmediate(() => process.exit());
await new Promise(() => {});
