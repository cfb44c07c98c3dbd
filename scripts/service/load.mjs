// Usage: node load.mjs REQUESTS COMMAND...
// Starts service.ts or express.ts by COMMAND and checks each answer, its memory, and that it drains on SIGTERM under load.
// Meanwhile some clients read an endless answer slowly, and others stall in the middle of a request.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const CONNECTIONS = 32;
const SLOW_READERS = 4;
const STALLED_CLIENTS = 100;
const GROWTH_LIMIT_MIB = 16;

const [count, program, ...args] = process.argv.slice(2);
const requests = Number(count);
// V8 goes on doubling its young generation for a long time, which would look like a leak.
const env = { ...process.env, NODE_OPTIONS: '--max-semi-space-size=8' };
const service = spawn(program, args, { env, stdio: ['ignore', 'pipe', 'inherit'] });
process.on('exit', () => service.kill('SIGKILL'));
const ended = once(service, 'exit');
const lines = createInterface(service.stdout)[Symbol.asyncIterator]();
const readNumber = async () => Number((await lines.next()).value);

function residentMib() {
  return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${service.pid}/status`, 'utf8'))?.[1]) / 1024;
}

let [asked, answered, afterAQuarter, atTheEnd, beforeSigterm] = [0, 0, 0, 0, Infinity];

function countAnswer() {
  answered += 1;
  if (answered === Math.floor(requests / 4)) afterAQuarter = residentMib();
  if (answered === requests) atTheEnd = residentMib();
}

/**
 * Asks one request after another, until the service ends the connection.
 * @param {number} port
 */
function keepAsking(port) {
  const socket = connect(port, '127.0.0.1').setEncoding('latin1');
  let [number, received] = [0, ''];
  const ask = () => socket.write(`GET /${number = asked++} HTTP/1.1\r\nHost: service\r\n\r\n`);
  socket.on('data', (piece) => {
    const [head, body] = (received += piece).split('\r\n\r\n');
    if (body === undefined || body.length < Number(/content-length: (\d+)/i.exec(head)?.[1])) return;
    assert.equal(`${head.slice(0, 12)} ${body}`, `HTTP/1.1 200 ${2 * number}`);
    received = '';
    countAnswer();
    if (/connection: close/i.test(head)) socket.end();
    else ask();
  });
  // A request can cross the closing of its idle connection. The service has not accepted that one.
  socket.on('error', (error) => assert.ok(answered >= beforeSigterm, error));
  ask();
  return new Promise((resolve) => { socket.on('close', resolve); });
}

/**
 * The service has no end of text to send, so its memory shows whether it waits for its reader.
 * @param {number} port
 */
async function readSlowly(port) {
  const socket = connect(port, '127.0.0.1').setEncoding('latin1');
  socket.write('GET /endless HTTP/1.1\r\nHost: service\r\n\r\n');
  let pieces = 0;
  for await (const piece of socket) {
    assert.ok(pieces > 0 || piece.startsWith('HTTP/1.1 200'));
    if (++pieces === 100) return;
    await sleep(10);
  }
  assert.fail('the service cut a slow reader off');
}

/** @param {number} port */
async function stall(port) {
  const socket = connect(port, '127.0.0.1');
  socket.write('GET /1 HTTP/1.1\r\nHost: ser');
  assert.match(await text(socket), /^HTTP\/1.1 408 /);
}

/** @type {(clients: number, client: () => Promise<void>, goesOn: () => boolean) => Promise<number>} Counts the rounds. */
async function repeat(clients, client, goesOn) {
  let rounds = 0;
  await Promise.all(Array.from({ length: clients }, async () => {
    for (; goesOn(); rounds++) await client();
  }));
  return rounds;
}

const port = await readNumber();
const asking = Promise.all(Array.from({ length: CONNECTIONS }, () => keepAsking(port)));
const reading = repeat(SLOW_READERS, () => readSlowly(port), () => answered < requests);
// Node looks for stalled requests only until `close()`.
const stalls = await repeat(STALLED_CLIENTS, () => stall(port), () => answered < requests);
beforeSigterm = answered;
service.kill('SIGTERM');
const [slowReads] = await Promise.all([reading, asking]);
assert.equal(answered, await readNumber(), 'an accepted request got no answer');
assert.deepEqual(await ended, [0, null]);
const growth = atTheEnd - afterAQuarter;
console.log(`${answered} right answers, ${answered - beforeSigterm} of them while draining`);
console.log(`${slowReads} slow readers were waited for, and ${stalls} stalled clients were timed out`);
console.log(`${afterAQuarter.toFixed(1)} MiB after the first quarter, ${atTheEnd.toFixed(1)} MiB at the end`);
assert.ok(growth < GROWTH_LIMIT_MIB, `memory grew by ${growth.toFixed(1)} MiB`);
