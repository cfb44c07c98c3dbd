// Linux: the caught, ignored and blocked sets among the 31 standard signals when a program starts.
const text = require('node:fs').readFileSync('/proc/self/status', 'utf8');
const signals = Object.entries(require('node:os').constants.signals);
for (const row of ['SigCgt', 'SigIgn', 'SigBlk']) {
  const set = BigInt(`0x${text.match(new RegExp(`^${row}:\\s*(\\w+)`, 'm'))[1]}`);
  console.log(row, signals.filter(([, number]) => (set >> BigInt(number - 1)) & 1n).map(([name]) => name).join(' '));
}
