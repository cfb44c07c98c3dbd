exports.jobs = (count) => {
  process.nextTick(() => console.log('island tick'));
  (async () => {
    while (count-- > 0) console.log('island', await count);
  })();
};
exports.later = async () => {
  await null;
  return 'settled';
};
