// The language itself: its kinds of syntax, and its operators with the kinds of value that they take.
/** @import { Rule } from "../rules.mjs" */
import {
  awaitsPlainly, castIsTrue, classIsPlain, destructuresSafely, elementIsThere, fieldIsSet, functionIsPlain, growsInPlace, isBlockScoped, iteratesPlainly,
  keysArePlain, memberIsPlain, nameIsPlain, notNullIsTrue, powerIsPlain, printsPlainly, returnsPlainly, setsBeforeUse, spreadsPlainly, textIsWellFormed,
  thisIsInstance, throwsPlainly,
} from "../rules.mjs";

/** By the names of TypeScript's `SyntaxKind`, each with the rules that it must keep. @type {Record<string, Rule[]>} */
export const SYNTAX = {
  SourceFile: [setsBeforeUse],
  ImportDeclaration: [], ImportClause: [], NamedImports: [], NamespaceImport: [], ImportSpecifier: [], ExportDeclaration: [], NamedExports: [],
  ExportSpecifier: [],

  Block: [], EmptyStatement: [], ExpressionStatement: [], IfStatement: [], WhileStatement: [], DoStatement: [], ForStatement: [],
  ForOfStatement: [iteratesPlainly], BreakStatement: [], ContinueStatement: [], LabeledStatement: [], ReturnStatement: [returnsPlainly],
  SwitchStatement: [], CaseBlock: [], CaseClause: [], DefaultClause: [], TryStatement: [], CatchClause: [], ThrowStatement: [throwsPlainly],

  VariableStatement: [], VariableDeclarationList: [isBlockScoped], VariableDeclaration: [fieldIsSet],
  ObjectBindingPattern: [destructuresSafely], ArrayBindingPattern: [destructuresSafely], BindingElement: [],

  FunctionDeclaration: [functionIsPlain], FunctionExpression: [functionIsPlain], ArrowFunction: [functionIsPlain, returnsPlainly], Parameter: [],
  ClassDeclaration: [classIsPlain], HeritageClause: [], ExpressionWithTypeArguments: [], Constructor: [functionIsPlain],
  MethodDeclaration: [functionIsPlain], GetAccessor: [functionIsPlain], PropertyDeclaration: [fieldIsSet], ThisKeyword: [thisIsInstance], SuperKeyword: [],

  Identifier: [nameIsPlain], PrivateIdentifier: [], NumericLiteral: [], TrueKeyword: [], FalseKeyword: [], NullKeyword: [], RegularExpressionLiteral: [],
  StringLiteral: [textIsWellFormed], NoSubstitutionTemplateLiteral: [textIsWellFormed], TemplateExpression: [], TemplateSpan: [printsPlainly],
  TemplateHead: [textIsWellFormed], TemplateMiddle: [textIsWellFormed], TemplateTail: [textIsWellFormed],
  ArrayLiteralExpression: [], SpreadElement: [spreadsPlainly],
  ObjectLiteralExpression: [keysArePlain], PropertyAssignment: [], ShorthandPropertyAssignment: [], SpreadAssignment: [spreadsPlainly],

  CallExpression: [], NewExpression: [], PropertyAccessExpression: [memberIsPlain], ElementAccessExpression: [elementIsThere],
  BinaryExpression: [growsInPlace, powerIsPlain], PrefixUnaryExpression: [], PostfixUnaryExpression: [], ConditionalExpression: [],
  TypeOfExpression: [], VoidExpression: [], AwaitExpression: [awaitsPlainly], ParenthesizedExpression: [],
  AsExpression: [castIsTrue], SatisfiesExpression: [], NonNullExpression: [notNullIsTrue], ImportKeyword: [], MetaProperty: [],
};

const TEXT = "primitive|Error|unknown|Buffer";
const OBJECT = "Array|ChildProcess|Error|Map|Set|Socket|instance|record|generic";

/** Each row has the operators, and then the kinds of each operand. */
export const OPERATORS = [
  ["+ - * / % ** & | ^ << >> >>> < <= > >= += -= *= /= %= &= |= ^= <<= >>= >>>=", "number", "number"],
  ["+ - ~ ++ --", "number"],
  ["+", "string"],
  ["+ +=", "string", TEXT],
  ["+", TEXT, "string"],
  ["< <= > >=", "string", "string"],
  ["=== !==", `primitive|${OBJECT}`, `primitive|${OBJECT}`],
  ["=== !== == !=", "_", "null|undefined"],
  ["=== !==", "unknown", "primitive"],
  ["== !=", "number", "number"],
  ["== !=", "string", "string"],
  ["instanceof", "unknown|Error|instance|primitive", "class|ErrorConstructor|RangeErrorConstructor|SyntaxErrorConstructor|TypeErrorConstructor"],
  ["!", "_"],
  ["= && || ?? ??=", "_", "_"],
];
