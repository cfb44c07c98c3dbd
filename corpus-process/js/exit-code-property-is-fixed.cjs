// exitCode is an accessor that can be neither redefined nor deleted.
const { get, set, ...flags } = Object.getOwnPropertyDescriptor(process, 'exitCode');
console.log(flags, Reflect.deleteProperty(process, 'exitCode'), Reflect.defineProperty(process, 'exitCode', { value: 1 }));
set('12');
console.log(get());
