// An exit listener sees 13 and may replace it.
process.on('exit', (code) => { console.log('exit', code); process.exitCode = 21; });
await new Promise(() => {});
