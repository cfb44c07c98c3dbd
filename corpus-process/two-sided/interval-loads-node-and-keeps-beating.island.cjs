exports.note = (beat) => { process.nextTick(() => console.log("island tick", beat)); };
