// What a corked stream holds never reaches the descriptor.
console.log('before');
process.stdout.cork();
process.stdout.write('one ');
process.stdout.write('two\n');
process.stdout.uncork();
process.stdout.cork();
console.log('corked');
process.exit(2);
