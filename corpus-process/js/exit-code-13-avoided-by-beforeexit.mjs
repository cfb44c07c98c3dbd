// beforeExit can still settle a top-level await.
process.on('exit', (code) => console.log('exit', code));
console.log(await new Promise((resolve) => process.once('beforeExit', resolve)));
