// Node has no name for a real-time signal, so it loses that cause of death.
const { spawn, spawnSync } = require('node:child_process');
const args = ['-c', 'kill -35 $$'];
const { status, signal } = spawnSync('sh', args);
console.log([status, signal]);
spawn('sh', args, { stdio: 'ignore' }).on('exit', (...ending) => console.log(ending));
