// A program that has the core and also needs libm.
process.on("exit", (code) => console.log(code));
process.exitCode = Math.round(Math.pow(process.argv.length + 0.5, 3.5));
