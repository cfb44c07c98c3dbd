let text = "";
process.stdin.setEncoding("utf8");
process.stdin.on("data", (chunk) => { text += chunk; });
process.stdin.on("close", () => { console.log("close"); });
console.log("started");
await new Promise<void>((resolve) => process.stdin.once("end", resolve));
console.log("end", text.length, text === "€".repeat(text.length));
