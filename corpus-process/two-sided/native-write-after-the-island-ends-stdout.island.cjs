exports.end = () => { process.stdout.on('error', () => { process.exitCode = 5; }).end(); };
