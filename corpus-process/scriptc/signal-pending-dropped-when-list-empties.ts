// A lone once listener that arms itself again gets one of three waiting deliveries.
let seen = 0;
function arm(): void { process.once("SIGTERM", () => { seen++; arm(); }); }
arm();
for (let i = 0; i < 3; i++) process.kill(process.pid, "SIGTERM");
setTimeout(() => { console.log("seen", seen); }, 100);
