let latest;
const report = (error, origin) => console.log(origin, error.message, error.extra, error === latest);
exports.listen = () => { process.on('uncaughtException', report); };
exports.fail = () => { throw latest = Object.assign(new Error('own'), { extra: 7 }); };
exports.reject = async () => exports.fail();
exports.emit = () => {
  try { process.emit('SIGTERM'); } catch (error) { report(error, 'emit'); }
};
