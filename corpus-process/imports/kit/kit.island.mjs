export const js = (source) => (0, eval)(`(${source})`);
export const show = (...values) => console.log(...values);
export const later = async (value) => value;
export const bytesOf = (value) => value;
export const loadedAs = "import";
