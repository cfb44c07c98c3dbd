// A transport for pino, which runs it in a worker.
import { writeSync } from 'node:fs';
import { Writable } from 'node:stream';

export default () => new Writable({
  write(line, _encoding, done) {
    writeSync(1, String(line).toUpperCase());
    done();
  },
});
