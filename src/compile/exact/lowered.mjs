export const checkLowered = () => ({ crossings: [], others: [] });
