// hasRef tells what was asked for, even once the timer has fired or was cleared.
const cleared = setTimeout(() => console.log("cleared"), 1);
const loose = setTimeout(() => {}, 1);
const fired = setTimeout(() => {}, 1);
clearTimeout(cleared);
loose.unref();
console.log(cleared.hasRef());
process.on("exit", () => console.log(fired.hasRef(), cleared.hasRef(), loose.hasRef()));
