// More than a pipe holds arrives whole when the loop is left to finish.
process.stdout.write(`${'x'.repeat(99)}\n`.repeat(3000), () => console.log('written'));
process.on('exit', () => console.log('exit'));
