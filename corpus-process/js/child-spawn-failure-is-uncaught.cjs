// A failed spawn reports on a tick; with no error listener that is a crash.
// procstate: uncaught how the process dies is the subject
const { spawn, spawnSync } = require('node:child_process');
console.log(spawnSync('/nonexistent/program').error.code);
process.on('exit', (code) => console.log('exit', code));
spawn('/nonexistent/program').on('error', (e) => console.log('heard', e.code));
console.log('pid', spawn('/nonexistent/program').pid);
