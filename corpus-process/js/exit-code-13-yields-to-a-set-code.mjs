// A non-zero exitCode wins over the 13 of an unsettled top-level await.
process.exitCode = 4;
process.on('beforeExit', (code) => console.log('beforeExit', code)).on('exit', (code) => console.log('exit', code));
await new Promise(() => {});
