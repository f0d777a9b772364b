// The four views of a selection.
import { button, make } from "../web/dom.js";
import { shorten } from "../web/names.js";
import { patternFor } from "../web/patterns.js";
import { calleesOf, callersOf, wholeTree } from "./branches.js";
import { swatches } from "./canvas.js";
import { countsInWords } from "./changes.js";
import { isGiven } from "./data.js";
import { CHANGE_LEGEND, SHADES, makeFlame } from "./flamegraph.js";
import { lineTables } from "./lines.js";
import { searchOf } from "./selection.js";
import { FILTER_PATTERNS } from "./state.js";
import { functionCell, makeTable, plainHeadings, scoreColumns } from "./tables.js";

/** @import { Branch } from "./branches.js" */
/** @import { Selection } from "./selection.js" */
/** @import { Page } from "./state.js" */

const TABLE_ROWS = 60;
const CALL_ROWS = 12;
const HEADING_COLUMNS = 120;
const NAME_COLUMN = 8; // in pixels

/** @typedef {(page: Page, selection: Selection, width: number) => (HTMLElement | string)[]} View */

/**
 * The function that was chosen, or else the one with most self samples.
 * @param {Page} page
 * @param {Selection} selection
 * @returns {number} its row
 */
export function chosenRow({ state }, { tree, sides: [{ rowSelf }] }) {
	return (state.func === "" ? undefined : tree.rows.of[Number(state.func)]) ??
		rowSelf.reduce((best, count, row) => count > rowSelf[best] ? row : best, 0);
}

/**
 * @param {Page} page
 * @param {"reverse" | "upwards" | "base-widths"} key
 * @param {string} label
 * @returns {HTMLElement}
 */
function toggle(page, key, label) {
	const box = make("input", { id: key, type: "checkbox" });

	box.checked = page.state[key];
	box.onchange = () => page.update({ [key]: box.checked, ...key === "reverse" ? { zoom: [] } : {} });
	return make("label", {}, box, label);
}

/**
 * @param {Page} page
 * @param {Selection} selection
 * @returns {number} the side whose counts are the widths of boxes
 */
function widthSide({ state }, { sides }) {
	return Number(sides.length > 1 && (state["base-widths"] || sides[0].total === 0));
}

/** @type {View} */
function flameView(page, selection, width) {
	const { state } = page;
	const compares = selection.sides.length > 1;
	const side = widthSide(page, selection);
	const path = [wholeTree(selection, state.reverse)];

	for (const func of state.zoom) {
		const next = path[path.length - 1].children().find((branch) =>
			branch.row === selection.tree.rows.of[Number(func)] && branch.total[side] > 0);

		if (!next)
			break;
		path.push(next);
	}
	return [
		make("div", { class: "bar" }, toggle(page, "upwards", "Root at the bottom"), toggle(page, "reverse", "Start at the leaves"),
			...compares ? [toggle(page, "base-widths", "Widths of the base, to see what has vanished")] : [],
			...path.length > 1 ? [button("Reset zoom", () => page.update({ zoom: [] }), { id: "unzoom" })] : [],
			make("span", { class: "note" }, "Click or use the arrow keys and Enter to zoom."),
			make("span", { class: "legend" }, ...swatches(compares ? CHANGE_LEGEND : Object.entries(SHADES).map(([kind, [shade]]) => [kind, shade])))),
		makeFlame(page, selection, { id: "flame", label: "Flame graph", path, side, growsUp: state.upwards, width,
			choose: (rows) => page.update({ zoom: rows.map(String), func: `${rows.at(-1) ?? ""}` }) }),
	];
}

/**
 * @param {Page} page
 * @param {string} heading
 * @param {string} sort
 * @returns {HTMLElement}
 */
function sortHeading(page, heading, sort) {
	const isText = heading === "image" || heading === "function";
	const isSorted = sort.replace("-", "") === heading;
	const descends = isText === sort.startsWith("-");

	return make("th", { ...isText ? { class: "text" } : { colspan: 2 }, ...isSorted ? { "aria-sort": descends ? "descending" : "ascending" } : {} },
		button(`${heading}${!isSorted ? "" : descends ? " \u25be" : " \u25b4"}`,
			() => page.update({ sort: sort === heading ? `-${heading}` : heading }), { id: `sort-${heading.replace(" ", "-")}` }));
}

/**
 * @param {HTMLElement} table
 * @param {number} count of all rows
 * @param {(index: number) => HTMLElement[]} cellsOf
 * @param {number} first how many to show at first
 * @returns {HTMLElement[]} it, and a button for more rows
 */
function growing(table, count, cellsOf, first) {
	const body = /** @type {HTMLElement} */ (table.querySelector("tbody"));
	/** @type {(end: number) => void} */
	const fill = (end) => {
		for (let index = body.children.length; index < Math.min(count, end); index++)
			body.append(make("tr", {}, ...cellsOf(index)));
		more.textContent = `${count - body.children.length} more`;
		more.hidden = end >= count;
	};
	const more = button("", () => fill(5 * body.children.length), { class: "more" });

	fill(first);
	return [table, more];
}

/** @type {View} */
function tableView(page, selection, width) {
	const { data, state } = page;
	const { tree, sides } = selection;
	const columns = scoreColumns(selection, ["self", "total"]);
	const sort = state.sort || (sides.length > 1 ? "self change" : "self");
	const key = sort.replace("-", "");
	const column = columns.find((each) => each.heading === key) ?? columns[0];
	const found = searchOf(data, state).rows;
	const entries = [...tree.rows.all.keys()]
		.filter((row) => sides.some((side) => side.rowTotal[row] > 0) && (state.search === "" || found[row]))
		.map((row) => ({ row, self: sides.map((side) => side.rowSelf[row]), total: sides.map((side) => side.rowTotal[row]), value: 0 }));
	const images = [...new Set(tree.rows.all.map((func) => func.image))].sort();

	for (const entry of entries)
		entry.value = key === "function" ? -entry.row :
			key === "image" ? -images.indexOf(tree.rows.all[entry.row].image) : column.value(entry);
	entries.sort((a, b) => (sort.startsWith("-") ? -1 : 1) * (b.value - a.value) || b.total[0] - a.total[0]);
	return [
		make("p", { class: "note" }, "Self counts the samples taken in a function, and total those that have it in their stack.",
			state.search === "" ? "" : " Only the matches of the search are listed."),
		...growing(makeTable([...columns.map((each) => each.heading), "image", "function"].map((heading) => sortHeading(page, heading, sort)), []),
			entries.length, (index) => [...columns.flatMap((each) => each.cells(entries[index])),
				make("td", { class: "text" }, tree.rows.all[entries[index].row].image),
				functionCell(page, selection, entries[index].row, Math.max(40, (width - 130 * (columns.length + 1)) / NAME_COLUMN))],
			TABLE_ROWS),
	];
}

/**
 * @param {Page} page
 * @param {Selection} selection
 * @param {number} row
 * @returns {HTMLElement[]}
 */
function functionHeading(page, selection, row) {
	const func = selection.tree.rows.all[row];
	const short = shorten(func.name, func.parts, HEADING_COLUMNS);
	const pattern = patternFor(func.name);
	const filters = FILTER_PATTERNS.filter((key) => !isGiven(page.data, key));

	return [
		make("h2", {}, short + func.namesake, make("span", { class: "note" }, func.path && ` in ${func.path}`)),
		...short === func.name ? [] : [make("details", {}, make("summary", {}, "The whole name"), make("code", {}, func.name))],
		make("div", { class: "bar" },
			make("span", { id: "scores" }, `self ${countsInWords(selection, selection.sides.map((side) => side.rowSelf[row]))} \u00b7 total ${
				countsInWords(selection, selection.sides.map((side) => side.rowTotal[row]))}`),
			button("Show when", () => page.update({ search: pattern }), { id: "show-when" }),
			...filters.map((key) => button(key[0].toUpperCase() + key.slice(1), () => page.update({
				[key]: key === "focus" || page.state[key] === "" ? pattern : `${page.state[key]}|${pattern}`, view: "flame", zoom: [], func: "",
			})))),
	];
}

/** @type {View} */
function callsView(page, selection, width) {
	const row = chosenRow(page, selection);
	const side = widthSide(page, selection);
	const columns = scoreColumns(selection, ["total"]);
	const half = matchMedia("(max-width: 800px)").matches ? width : (width - 18) / 2;
	/** @type {(id: string, label: string, root: Branch) => HTMLElement} */
	const halfOf = (id, label, root) => {
		const direct = [...root.children()].sort((a, b) => Math.max(...b.total) - Math.max(...a.total));

		if (direct.length === 0)
			return make("div", { id }, make("h3", {}, `${label}: none sampled`));
		return make("div", { id }, make("h3", {}, label),
			...growing(makeTable(plainHeadings(columns, "function"), []), direct.length, (index) => [
				...columns.flatMap((column) => column.cells(direct[index])),
				functionCell(page, selection, direct[index].row, Math.max(30, (half - 130 * columns.length) / NAME_COLUMN)),
			], CALL_ROWS),
			root.total[side] === 0 ? "" : makeFlame(page, selection, { id: `${id}-flame`, label, path: [root], side, growsUp: false,
				width: half, choose: (rows) => page.update({ func: `${rows.at(-1) ?? row}` }) }));
	};

	return [...functionHeading(page, selection, row), make("div", { class: "halves" },
		halfOf("callers", "Callers", callersOf(selection, row)), halfOf("callees", "Callees", calleesOf(selection, row)))];
}

/** @type {View} */
function linesView(page, selection) {
	const row = chosenRow(page, selection);

	return [...functionHeading(page, selection, row), ...lineTables(page.data, selection, row)];
}

/** @type {Map<string, {label: string, show: View}>} */
export const VIEWS = new Map([
	["flame", { label: "Flame graph", show: flameView }], ["table", { label: "Table", show: tableView }],
	["calls", { label: "Callers and callees", show: callsView }], ["lines", { label: "Lines", show: linesView }],
]);
