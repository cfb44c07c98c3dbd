// The start-up SIGINT handler ends in a death by SIGINT, even in the middle of JavaScript.
console.log('before');
require('node:child_process').spawn('sh', ['-c', 'kill -INT $PPID'], { stdio: 'ignore' });
for (;;);
