// Tables whose rows start with self and total, for one side or two.
import { button, make } from "../web/dom.js";
import { shorten } from "../web/names.js";
import { changeOf, changeText, shareText, valueText } from "./changes.js";

/** @import { Selection } from "./selection.js" */
/** @import { Page } from "./state.js" */

/**
 * Arrays are by side.
 * @typedef {object} Scores
 * @property {number[]} self
 * @property {number[]} total
 */

/** @typedef {"self" | "total"} Score */

/**
 * @typedef {object} Column
 * @property {string} heading
 * @property {(scores: Scores) => number} value to sort by
 * @property {(scores: Scores) => HTMLElement[]} cells a share and a count, or a change
 */

/**
 * @param {Selection} selection
 * @param {Score} score
 * @param {number} index of the side
 * @returns {Column}
 */
function countColumn(selection, score, index) {
	return {
		heading: index === 0 ? score : `base ${score}`,
		value: (scores) => scores[score][index],
		cells: ({ [score]: { [index]: count }, total }) => total.every((each) => each === 0) ? [make("td"), make("td")] : [
			make("td", { class: "share", style: `--share: ${100 * count / selection.sides[index].total || 0}%` },
				shareText(selection, index, count)),
			make("td", {}, valueText(selection, index, count)),
		],
	};
}

/**
 * A change within noise sorts after all others.
 * @param {Selection} selection
 * @param {Score} score
 * @returns {Column}
 */
function changeColumn(selection, score) {
	return {
		heading: `${score} change`,
		value: (scores) => {
			const { points, isNoise } = changeOf(selection, scores[score]);

			return isNoise ? -1 / Math.abs(points) : Math.abs(points);
		},
		cells: (scores) => {
			const change = changeOf(selection, scores[score]);

			return [make("td", { colspan: 2, class: change.isNoise ? "note" : change.points > 0 ? "grown" : "shrunk" },
				scores.total.some((count) => count > 0) ? changeText(change) : "")];
		},
	};
}

/**
 * @param {Selection} selection
 * @param {Score[]} scores
 * @returns {Column[]}
 */
export function scoreColumns(selection, scores) {
	return scores.flatMap((score) => selection.sides.length === 1 ? [countColumn(selection, score, 0)] :
		[countColumn(selection, score, 1), countColumn(selection, score, 0), changeColumn(selection, score)]);
}

/**
 * @param {HTMLElement[]} headings
 * @param {HTMLElement[][]} rows
 * @returns {HTMLElement}
 */
export function makeTable(headings, rows) {
	return make("div", { class: "scrolls" }, make("table", {}, make("thead", {}, make("tr", {}, ...headings)),
		make("tbody", {}, ...rows.map((cells) => make("tr", {}, ...cells)))));
}

/**
 * @param {Column[]} columns
 * @param {string[]} others the headings that follow
 * @returns {HTMLElement[]}
 */
export function plainHeadings(columns, ...others) {
	return [...columns.map((column) => make("th", { colspan: 2 }, column.heading)),
		...others.map((heading) => make("th", { class: "text" }, heading))];
}

/**
 * @param {Page} page
 * @param {Selection} selection
 * @param {number} row
 * @param {number} columns
 * @returns {HTMLElement} a cell that leads to the function's calls
 */
export function functionCell(page, selection, row, columns) {
	const func = selection.tree.rows.all[row];

	return make("td", { class: "text" }, button(shorten(func.name, func.parts, columns) + func.namesake,
		() => page.update({ view: "calls", func: `${row}` }), { class: "name", title: func.name }));
}
