exports.listen = () => {
  process.stdin.setEncoding('utf8');
  process.stdin.on('data', (text) => console.log('island', JSON.stringify(text)));
  process.stdin.on('end', () => console.log('island end'));
};
exports.resume = () => {
  console.log('paused', process.stdin.isPaused());
  process.stdin.resume();
  console.log('resumed');
};
