// The lines of a function with their samples, and any source text.
import { make } from "../web/dom.js";
import { makeTable, plainHeadings, scoreColumns } from "./tables.js";

/** @import { Data } from "./data.js" */
/** @import { Selection } from "./selection.js" */
/** @import { Scores } from "./tables.js" */

/** Lines of source on each side of a sampled one, as in payload.c. */
const CONTEXT_LINES = 4;

/** @typedef {Scores & {file: number, line: number}} Line */

/**
 * A line's total has the calls on it, and a sample once. Its self has any hidden callees.
 * @param {Data} data
 * @param {Selection} selection
 * @param {number} row
 * @returns {Line[]}
 */
function countLines({ nodes, sites }, { tree, sides }, row) {
	/** @type {Map<string, Line>} */
	const lines = new Map();
	const lineOfSite = Array.from(sites.func, (func, site) => {
		const key = `${sites.file[site]} ${sites.line[site]}`;

		if (tree.rows.of[func] !== row || tree.isHidden[func])
			return undefined;
		return lines.get(key) ?? lines.set(key,
			{ file: sites.file[site], line: sites.line[site], self: sides.map(() => 0), total: sides.map(() => 0) }).get(key);
	});
	const [innermost, visible] = [0, 1].map(() => new Uint32Array(nodes.parent.length));

	for (let node = 1; node < nodes.parent.length; node++) {
		visible[node] = tree.isHidden[sites.func[nodes.site[node]]] ? visible[nodes.parent[node]] : node;
		innermost[node] = lineOfSite[nodes.site[node]] ? node : innermost[nodes.parent[node]];
		for (let index = 0; index < sides.length && innermost[node] !== 0; index++) {
			const count = sides[index].ofNode[node];
			/** @type {Line[]} */
			const counted = [];

			for (let at = count > 0 ? innermost[node] : 0; at !== 0; at = innermost[nodes.parent[at]]) {
				const line = /** @type {Line} */ (lineOfSite[nodes.site[at]]);

				line.self[index] += at === visible[node] ? count : 0;
				line.total[index] += counted.includes(line) ? 0 : count;
				counted.push(line);
			}
		}
	}
	return [...lines.values()].filter((line) => line.total.some((count) => count > 0));
}

/**
 * @param {Data["files"][number] | undefined} file
 * @param {Line[]} lines those of the file that have samples
 * @returns {Line[]} in order, with those around them that have text
 */
function withContext(file, lines) {
	const all = new Map(lines.map((line) => [line.line, line]));

	for (const line of lines)
		for (let number = line.line - CONTEXT_LINES; number <= line.line + CONTEXT_LINES; number++)
			if (file?.lines?.[number] !== undefined && !all.has(number))
				all.set(number, { ...line, line: number, self: line.self.map(() => 0), total: line.total.map(() => 0) });
	return [...all.values()].sort((a, b) => a.line - b.line);
}

/**
 * An edit moves lines, so each build of a file has a table of its own.
 * @param {Data} data
 * @param {Selection} selection
 * @param {number} row
 * @returns {HTMLElement[]}
 */
export function lineTables(data, selection, row) {
	const lines = countLines(data, selection, row);
	const columns = scoreColumns(selection, ["self", "total"]);
	const indexes = [...new Set(lines.map((line) => line.file))].sort((a, b) => (a || Infinity) - (b || Infinity));

	return indexes.flatMap((index) => {
		const file = data.files[index - 1];
		const remark = !file ? "" : file.lines ? file.flaw : "its text is not in this page; pmcgraph --with-source adds it";
		const hasTwin = indexes.some((other) => other !== index && data.files[other - 1]?.path === file?.path);

		return [
			make("h3", {}, file?.path ?? "Code for which no DWARF gives a line", hasTwin ? ", in one build" : "",
				make("span", { class: "note" }, remark ? `: ${remark}` : "")),
			makeTable(plainHeadings(columns, "line", ""), withContext(file, lines.filter((line) => line.file === index)).map((line) => [
				...columns.flatMap((column) => column.cells(line)), make("td", {}, file ? `${line.line}` : ""),
				make("td", { class: "text source" }, file?.lines?.[line.line] ?? ""),
			])),
		];
	});
}
