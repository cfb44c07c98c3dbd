// Emitting newListener arms with no listener; emitting removeListener disarms only an empty list.
setInterval(() => {}, 1000);
process.emit('newListener', 'SIGHUP');
process.on('SIGUSR2', () => {
  console.log('SIGHUP was swallowed');
  process.emit('removeListener', 'SIGHUP');
  process.kill(process.pid, 'SIGHUP');
});
process.emit('removeListener', 'SIGUSR2');
process.kill(process.pid, 'SIGHUP');
process.kill(process.pid, 'SIGUSR2');
