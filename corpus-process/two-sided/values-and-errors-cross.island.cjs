exports.echo = (...args) => args;
exports.odd = () => ({ date: new Date(0), skipped: undefined, infinite: Infinity });
exports.nothing = () => {};
exports.range = () => { throw new RangeError("too far"); };
exports.custom = () => { throw Object.assign(new Error("mine"), { name: "Mine", code: "E_MINE" }); };
exports.text = () => { throw "plain"; };
