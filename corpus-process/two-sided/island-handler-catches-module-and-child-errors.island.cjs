exports.register = () => {
  process.on("uncaughtException", (error, origin) => console.log("caught", String(error), error.code, origin));
};
