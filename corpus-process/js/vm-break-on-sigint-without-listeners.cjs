// After a breakOnSigint run with no listener, SIGINT kills as before.
const vm = require('node:vm');
setInterval(() => {}, 1000);
const interrupt = () => process.kill(process.pid, 'SIGINT');
try { vm.runInNewContext('interrupt(); for (;;);', { interrupt }, { breakOnSigint: true }); } catch (e) { console.log(e.code); }
interrupt();
