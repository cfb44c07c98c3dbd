// A crash goes through the current process.emit, and not through reallyExit.
// procstate: uncaught how the process dies is the subject
const { emit } = process;
process.emit = function (name, ...args) {
  console.log('emit', name, args.length);
  return emit.call(this, name, ...args);
};
process.reallyExit = () => console.log('reallyExit ran');
process.exit = () => console.log('exit ran');
Promise.reject(new Error('crash'));
