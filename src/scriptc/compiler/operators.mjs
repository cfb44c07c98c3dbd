// The operators and statements that scriptc lacks for a package's value, such as `stats.count++` and `switch`.
import { ir, locOf, lowerFirst, lowerIfRefused, replaceMethod, tryLowerExpression, ts } from './compiler.mjs';
import { asDeclared, converted, helperCall, keeping, operation, text, valueOf } from './expressions.mjs';
import { inNode, isFromNode } from './left_to_node.mjs';
import { cures, moved } from './moves.mjs';

/** @import { Expression } from './compiler.mjs' */

const { JSVAL } = ir;
const { SyntaxKind } = ts;

const ASSIGNS = /^(|[-+*/%&|^]|\*\*|<<|>>>?|&&|\|\||\?\?)=$/;
const STEPS = new Map([[SyntaxKind.PlusPlusToken, '++'], [SyntaxKind.MinusMinusToken, '--']]);
const OTHERS = ['&', '|', '^', '<<', '>>', '>>>', '==', '!=', 'in', 'instanceof'];

/** @type {(node: any) => any} */
const bare = (node) => (ts.isParenthesizedExpression(node) || ts.isNonNullExpression(node) ? bare(node.expression) : node);

/** @type {(node: any) => any} What an assignment, `++` or `--` changes. */
export function targetOf(node) {
  if (ts.isBinaryExpression(node)) return ASSIGNS.test(node.operatorToken.getText()) ? bare(node.left) : undefined;
  return STEPS.has(node.operator) ? bare(node.operand) : undefined;
}

/** @type {(lowerer: any, access: any) => Expression[] | undefined} The object and the key, if it is a part of a package's value. */
function partOfPackages(lowerer, access) {
  const isNamed = ts.isPropertyAccessExpression(access);
  if ((!isNamed && !ts.isElementAccessExpression(access)) || !isFromNode(lowerer, access.expression)) return undefined;
  return [inNode(lowerer, access.expression), isNamed ? text(access.name.text, locOf(access)) : inNode(lowerer, access.argumentExpression)];
}

/** @type {(lowerer: any, node: any, read: Expression, write: (value: Expression) => object) => Expression} `write` gives a statement. */
function change(lowerer, node, read, write) {
  const loc = locOf(node);
  /** @type {(value: Expression, result?: Expression) => Expression} */
  const store = (value, result) => keeping(lowerer, [value], (kept) => ({ kind: 'seqExpr', stmts: [write(kept)], result: result ?? kept, type: JSVAL, loc }));
  const step = STEPS.get(node.operator);
  if (step && ts.isPrefixUnaryExpression(node)) return store(helperCall(step, [read], loc));
  if (step) return keeping(lowerer, [helperCall('toNumeric', [read], loc)], (old) => store(helperCall(step, [old], loc), old));
  const [operator, right] = [node.operatorToken.getText().slice(0, -1), inNode(lowerer, node.right)];
  if (!['&&', '||', '??'].includes(operator)) return store(operator ? helperCall(operator, [read, right], loc) : right);
  return keeping(lowerer, [read], (old) => {
    const tested = operator === '??' ? helperCall('isNullish', [old], loc) : old;
    const cond = { ...operation(operator === '||' ? 'not' : 'truthy', [tested], loc), type: ir.BOOL };
    return { kind: 'ternary', cond, then: store(right), else_: old, type: JSVAL, loc };
  });
}

/** @type {(lowerer: any, node: any, target: any) => Expression | undefined} */
function assignment(lowerer, node, target) {
  const loc = locOf(node);
  if (ts.isIdentifier(target)) {
    const variable = lowerer.resolveLocal(target) ?? lowerer.globalOf(target);
    if (variable?.type.kind !== 'jsval') return undefined;
    return change(lowerer, node, valueOf(variable, loc), (value) => ({ kind: 'assign', localId: variable.id, value, loc }));
  }
  const part = partOfPackages(lowerer, target);
  return part && keeping(lowerer, part, (...kept) => change(lowerer, node, operation('getIdx', kept, loc), (value) => (
    { kind: 'exprStmt', expr: { ...operation('setIdx', [...kept, value], loc), type: ir.VOID }, loc }
  )));
}

/** @type {(lowerer: any, node: any) => Expression | undefined} */
function operate(lowerer, node) {
  const [loc, target] = [locOf(node), targetOf(node)];
  if (target) return assignment(lowerer, node, target);
  const deleted = ts.isDeleteExpression(node) && partOfPackages(lowerer, bare(node.expression));
  if (deleted) return helperCall('delete', deleted, loc);
  const operator = ts.isBinaryExpression(node) ? node.operatorToken.getText() : node.operator === SyntaxKind.TildeToken && '~';
  const operands = operator === '~' ? [node.operand] : OTHERS.includes(operator) ? [node.left, node.right] : [];
  if (!operands.some((operand) => isFromNode(lowerer, operand))) return undefined;
  return helperCall(operator, operands.map((operand) => inNode(lowerer, operand)), loc);
}

// An `unknown` may hold a package's object, for which scriptc's `in` throws.
lowerFirst('lowerExpr', (lowerer, node) => {
  const isIn = node.operatorToken?.kind === SyntaxKind.InKeyword && lowerer.npmInitActions.size > 0;
  if (!isIn || tryLowerExpression(lowerer, node.right)?.type.kind !== 'dyn') return undefined;
  return asDeclared(lowerer, node, helperCall('in', [inNode(lowerer, node.left), inNode(lowerer, node.right)], locOf(node)));
});

lowerIfRefused('lowerExpr', (lowerer, node) => {
  const value = operate(lowerer, node);
  return value && asDeclared(lowerer, node, value);
});

/** @type {(lowerer: any, node: any) => any} */
function asStatement(lowerer, node) {
  const expr = operate(lowerer, bare(node));
  return expr && { kind: 'exprStmt', expr, loc: expr.loc };
}

lowerIfRefused('lowerExprStatement', asStatement);

// scriptc takes `??=`, and does nothing.
lowerFirst('lowerExprStatement', (lowerer, node) => (
  moved.has(targetOf(node)) || node.operatorToken?.kind === SyntaxKind.QuestionQuestionEqualsToken ? asStatement(lowerer, node) : undefined
));

// scriptc can switch on an `unknown`.
replaceMethod('lowerSwitch', (lowerer, own, statement) => {
  const { expression } = statement;
  if (!isFromNode(lowerer, expression)) return own(statement);
  return lowerer.withExpressionOverride(expression, converted('dynFromJsval', lowerer.lowerExpr(expression), ir.DYN), () => own(statement));
});

// Node goes through what scriptc cannot, such as a tuple.
cures.push((_, node) => ts.isForOfStatement(node.parent) && node.parent.expression === node && moved.add(node.parent));
replaceMethod('lowerForOf', (lowerer, own, loop) => (
  moved.has(loop) ? lowerer.withExpressionOverride(loop.expression, inNode(lowerer, loop.expression), () => own(loop)) : own(loop)
));

// `for…in` goes over a list of the keys.
lowerFirst('lowerStmt', (lowerer, loop) => {
  if (!ts.isForInStatement(loop) || !isFromNode(lowerer, loop.expression)) return undefined;
  const keys = converted('jsExit', helperCall('keysIn', [inNode(lowerer, loop.expression)], locOf(loop)), ir.arrayOf(ir.STRING));
  return lowerer.withExpressionOverride(loop.expression, keys, () => lowerer.lowerForOf(loop));
});
