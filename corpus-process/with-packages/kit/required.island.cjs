console.log("the CommonJS file loads");
exports.loadedAs = "require";
