// unhandledRejection gets the reason and the promise; with no listener left, a plain value is wrapped in an error.
const promise = Promise.reject('first');
process.once('unhandledRejection', (reason, which) => {
  console.log('unhandled', reason, which === promise);
  setImmediate(() => promise.catch(() => {}));
});
process.on('rejectionHandled', (which) => { console.log('handled late', which === promise); Promise.reject('second'); });
process.on('uncaughtException', (e, origin) => console.log(e.code, origin));
