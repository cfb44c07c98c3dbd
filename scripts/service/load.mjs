// Usage: node load.mjs REQUESTS COMMAND...
// Starts service.ts or express.ts by COMMAND and checks each answer, its memory, and that it drains on SIGTERM under load.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';

const CONNECTIONS = 32;
const GROWTH_LIMIT_MIB = 16;

const [count, program, ...args] = process.argv.slice(2);
const requests = Number(count);
const service = spawn(program, args, { stdio: ['ignore', 'pipe', 'inherit'] });
process.on('exit', () => service.kill('SIGKILL'));
const ended = once(service, 'exit');
const lines = createInterface(service.stdout)[Symbol.asyncIterator]();
const readNumber = async () => Number((await lines.next()).value);

function residentMib() {
  return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${service.pid}/status`, 'utf8'))?.[1]) / 1024;
}

let [asked, answered, afterAQuarter, atTheEnd] = [0, 0, 0, 0];

function countAnswer() {
  answered += 1;
  if (answered === Math.floor(requests / 4)) afterAQuarter = residentMib();
  if (answered !== requests) return;
  atTheEnd = residentMib();
  service.kill('SIGTERM');
}

/**
 * Asks one request after another, until the service ends the connection.
 * @param {number} port
 */
function keepAsking(port) {
  const socket = connect(port, '127.0.0.1').setEncoding('latin1');
  let [number, received] = [0, ''];
  const ask = () => socket.write(`GET /${number = asked++} HTTP/1.1\r\nHost: service\r\n\r\n`);
  socket.on('data', (text) => {
    const [head, body] = (received += text).split('\r\n\r\n');
    if (body === undefined || body.length < Number(/content-length: (\d+)/i.exec(head)?.[1])) return;
    assert.equal(`${head.slice(0, 12)} ${body}`, `HTTP/1.1 200 ${2 * number}`);
    received = '';
    countAnswer();
    if (/connection: close/i.test(head)) socket.end();
    else ask();
  });
  // A request can cross the closing of its idle connection. The service has not accepted that one.
  socket.on('error', (error) => assert.ok(answered >= requests, error));
  ask();
  return new Promise((resolve) => { socket.on('close', resolve); });
}

const port = await readNumber();
await Promise.all(Array.from({ length: CONNECTIONS }, () => keepAsking(port)));
assert.ok(answered >= requests, `the service stopped after ${answered} answers`);
assert.equal(answered, await readNumber(), 'an accepted request got no answer');
assert.deepEqual(await ended, [0, null]);
const growth = atTheEnd - afterAQuarter;
console.log(`${answered} right answers, ${answered - requests} of them while draining`);
console.log(`${afterAQuarter.toFixed(1)} MiB after the first quarter, ${atTheEnd.toFixed(1)} MiB at the end`);
assert.ok(growth < GROWTH_LIMIT_MIB, `memory grew by ${growth.toFixed(1)} MiB`);
