export const givenToNode = (lowerer, own, value, node) => own(value, node);
