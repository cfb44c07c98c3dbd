exports.listen = () => void process.stdout.on('error', (error) => process.exit(error.code === 'EPIPE' ? 3 : 4));
