process.stdout.on("error", (error) => { process.exit(error.code === "EPIPE" ? 7 : 8); });
console.log("started");
setInterval(() => { process.stdout.write("more\n"); }, 5);
