// The extended regular expressions of POSIX, which pmcgraph's filters take.

/** @type {Record<string, string>} */
const CLASSES = {
	alnum: "0-9A-Za-z", alpha: "A-Za-z", blank: " \\t", cntrl: "\\0-\\x1f\\x7f", digit: "0-9",
	graph: "!-~", lower: "a-z", print: " -~", punct: "!-/:-@\\[-`{-~", space: "\\t-\\r ",
	upper: "A-Z", xdigit: "0-9A-Fa-f",
};

/** An escape, a whole list in brackets, or the start of one of JavaScript's groups. */
const SPECIAL = /\\.|\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|\(\?/g;

/**
 * In brackets, a backslash and a first ] are themselves.
 * @param {string} list
 * @returns {string}
 */
function translateList(list) {
	return `[${list.slice(1, -1).replace(/\[:(\w+):\]|[\\\][]/g, (part, name) => {
		if (name !== undefined && !Object.hasOwn(CLASSES, name))
			throw new SyntaxError(`there is no class ${part}`);
		return name === undefined ? `\\${part}` : CLASSES[name];
	})}]`;
}

/**
 * @param {string} text
 * @param {boolean} isStrict refuses what only JavaScript knows
 * @param {string} flags
 * @returns {RegExp}
 */
function compile(text, isStrict, flags) {
	const source = text.replace(SPECIAL, (part) => {
		if (part.startsWith("["))
			return translateList(part);
		if (part === "\\<" || part === "\\>")
			return part === "\\<" ? "\\b(?=\\w)" : "\\b(?<=\\w)";
		if (isStrict && /^\(\?|^\\[^\WwWsSbB1-9]/.test(part))
			throw new SyntaxError(`${part} is not POSIX`);
		return part;
	});

	return new RegExp(source, flags);
}

/**
 * @typedef {object} Matcher
 * @property {(name: string) => boolean} test
 * @property {string} flaw why the text is no pattern, or empty
 */

/**
 * @param {unknown} error
 * @returns {string}
 */
function flawOf(error) {
	return `Not a valid pattern: ${/** @type {Error} */ (error).message.replace(/.*: /, "").toLowerCase()}`;
}

/**
 * As --focus: a name also matches itself.
 * @param {string} text
 * @returns {Matcher}
 */
export function filterMatcher(text) {
	try {
		const pattern = compile(text === "[unknown]" ? "^\\[unknown]$" : text, true, "");

		return { test: (name) => name !== "" && (name === text || pattern.test(name)), flaw: "" };
	} catch (error) {
		return { test: () => false, flaw: flawOf(error) };
	}
}

/**
 * Names hold + and [, so the text itself matches too. Case counts only if the
 * text has a capital.
 * @param {string} text
 * @param {string[]} names all that there are
 * @returns {Matcher}
 */
export function searchMatcher(text, names) {
	const anyCase = text === text.toLowerCase();
	/** @type {(name: string) => boolean} */
	const literal = (name) => text !== "" && (anyCase ? name.toLowerCase() : name).includes(text);

	// As a pattern, "[unknown]" would match nearly every name.
	if (text === "" || (/[[|]/.test(text) && names.includes(text)))
		return { test: literal, flaw: "" };
	try {
		const pattern = compile(text, false, anyCase ? "i" : "");

		return { test: (name) => literal(name) || pattern.test(name), flaw: "" };
	} catch (error) {
		return { test: literal, flaw: names.some(literal) ? "" : flawOf(error) };
	}
}

/**
 * @param {string} name
 * @returns {string} a pattern for just that name
 */
export function patternFor(name) {
	return `^${name.replace(/[\\.[()*+?{|^$]/g, "\\$&")}$`;
}
