const cluster = require('node:cluster');

exports.fork = (port) => {
  let waiting = 2;
  for (let count = 0; count < 2; count++) {
    cluster.fork({ PORT: port }).on('message', async () => {
      if (--waiting > 0) return;
      console.log(await (await fetch(`http://127.0.0.1:${port}/`)).text());
      for (const worker of Object.values(cluster.workers)) worker.process.kill();
    });
  }
};
exports.announce = () => process.send('listening');
