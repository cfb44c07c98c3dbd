export const checkSource = () => ({ complaints: [], entries: [] });
