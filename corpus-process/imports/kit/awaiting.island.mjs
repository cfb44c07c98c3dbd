export const loadedAs = await new Promise((done) => setTimeout(done, 1, "awaited"));
