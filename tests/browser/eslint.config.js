// Its paths start at the project's top, where tests/lint runs.
"use strict";

const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
	js.configs.recommended,
	{
		languageOptions: { sourceType: "module", globals: globals.browser },
		rules: { eqeqeq: "error", "no-eval": "error", "no-var": "error", "prefer-const": "error" },
	},
	{
		files: ["tests/**"],
		languageOptions: { sourceType: "commonjs", globals: { ...globals.node, ...globals.browser } },
	},
];
