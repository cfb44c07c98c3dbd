export const awaited = await new Promise((done) => setTimeout(done, 1, "awaited"));
