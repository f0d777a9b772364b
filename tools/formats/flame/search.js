// Marks the boxes that match a search, and counts their samples.
import { holds } from "../web/arrows.js";
import { counted, percent } from "../web/figures.js";
import { searchMatcher } from "../web/patterns.js";

/** @import { Box, Graph } from "./graph.js" */
/** @import { Placed } from "../web/arrows.js" */

/**
 * A sample counts once, however many of its frames match.
 * @param {Box[]} found callers first, left to right
 * @param {Placed} within
 * @returns {Box[]}
 */
function outermost(found, within) {
	let end = 0;

	return found.filter((box) => {
		const counts = box.start >= end && holds(within, box);

		if (counts)
			end = box.start + box.count;
		return counts;
	});
}

/**
 * @param {number[]} counts
 * @returns {number}
 */
function sumOf(counts) {
	return counts.reduce((sum, count) => sum + count, 0);
}

/**
 * A path that both sides have is counted in the first panel.
 * @param {Graph} graph
 * @param {Box[]} found
 * @returns {number}
 */
function baseCount(graph, found) {
	return sumOf(outermost(found, graph.root).map((box) => box.other)) +
		sumOf(outermost(found, graph.whole).filter((box) => !holds(graph.root, box) && box.other === 0)
			.map((box) => box.count));
}

/**
 * @param {Graph} graph
 * @param {string} text
 * @param {Placed} zoomed
 * @returns {string} what was found, in words
 */
export function searchBoxes(graph, text, zoomed) {
	const { root, boxes } = graph;
	const matcher = searchMatcher(text, boxes.map((box) => box.name));
	const found = boxes.filter((box) =>
		box.group.classList.toggle("match", box.level > 0 && matcher.test(box.name)));
	/** @type {(within: Placed) => number} */
	const countIn = (within) => found.some((box) => holds(box, within)) ? within.count :
		sumOf(outermost(found, within).map((box) => box.count));
	let report = `Matched${graph.isThinned ? " at least" : ""} ${percent(countIn(root), root.count)}` +
		` (${counted(countIn(root), graph.unit)})`;

	if (text === "" || matcher.flaw !== "")
		return matcher.flaw;
	if (zoomed !== root && zoomed !== graph.whole)
		report += `, ${percent(countIn(zoomed), zoomed.count)} of the zoom`;
	if (graph.hasBase)
		report += `; base${graph.isBaseThinned ? " at least" : ""} ${percent(baseCount(graph, found), root.other)}`;
	return report;
}
