let heard = 0;

exports.listen = () => {
  process.on('SIGHUP', (signal) => {
    console.log('island', signal);
    process.exitCode = ++heard;
    if (heard === 2) throw new RangeError('from the island');
  });
};
exports.count = () => process.listenerCount('SIGHUP');
