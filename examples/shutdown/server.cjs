'use strict';
// A server that finishes its requests at SIGTERM. `procstate check examples/shutdown` tests that.

const http = require('node:http');

const server = http.createServer((_request, response) => response.end('hello\n'));
process.once('SIGTERM', () => server.close(() => console.log('closed')));
server.listen(Number(process.env.PORT ?? 0), '127.0.0.1', () => console.log('listening'));
