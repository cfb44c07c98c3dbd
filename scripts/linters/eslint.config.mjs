import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      "no-unused-vars": ["error", { argsIgnorePattern: "^_" }],
      "no-restricted-syntax": ["error", {
        selector: "VariableDeclarator[init.callee.name='internalBinding'] > ObjectPattern > Property[key.name!=/^(constants|privateSymbols|immediateInfo)$/]",
        message: "Call a binding's functions as its methods. Once V8 optimises the call, some abort with no receiver.",
      }],
    },
  },
];
