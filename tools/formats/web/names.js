// Shortens a long name from the inside, as shorten.c does.

/**
 * A character that may be wide takes two columns.
 * @param {string} text
 * @returns {number}
 */
function columnsOf(text) {
	let columns = 0;

	for (const character of text)
		columns += character >= "\u1100" ? 2 : 1;
	return columns;
}

/**
 * @param {Iterable<string>} characters
 * @param {number} columns
 * @returns {string[]} the first that fit
 */
function fitting(characters, columns) {
	const kept = [];

	for (const character of characters) {
		columns -= columnsOf(character);
		if (columns < 0)
			break;
		kept.push(character);
	}
	return kept;
}

/**
 * @param {string} name
 * @param {number[]} parts the columns and the rank of each
 * @param {number} least
 * @returns {string} the name with ".." for its parts of a lower rank
 */
function keepParts(name, parts, least) {
	let kept = "";
	let gap = "";

	for (let i = 0, at = 0; i < parts.length; i += 2) {
		const part = fitting(name.slice(at), parts[i]).join("");

		at += part.length;
		if (parts[i + 1] < least) {
			gap += part;
		} else {
			kept += (gap.length > 2 ? ".." : gap) + part;
			gap = "";
		}
	}
	return kept + (gap.length > 2 ? ".." : gap);
}

/**
 * @param {string} name
 * @param {string} ranking what short_names_put_parts() wrote for it
 * @param {number} columns
 * @returns {string}
 */
export function shorten(name, ranking, columns) {
	if (columnsOf(name) <= columns)
		return name;
	const parts = ranking.split(" ").map(Number);
	const ranks = new Set(parts.filter((_, i) => i % 2 === 1));
	let text = name;

	for (const least of [...ranks].sort((a, b) => a - b).slice(1))
		if (columnsOf(text = keepParts(name, parts, least)) <= columns)
			return text;
	text = text.replace(/^\.\.|\.\.$/g, "");
	if (columnsOf(text) <= columns)
		return text;
	const tail = columns < 10 ? 0 : Math.floor((columns - 2) / 2);

	return `${fitting(text, columns - 2 - tail).join("")}..${
		fitting([...text].reverse(), tail).reverse().join("")}`;
}
