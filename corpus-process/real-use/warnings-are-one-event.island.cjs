exports.listen = () => {
  process.on('warning', ({ name, message, code, detail }) => console.log('island', name, message, code, detail));
  console.log('listeners', process.listenerCount('warning'));
  process.emitWarning('third', 'DeprecationWarning', 'DEP0');
};
