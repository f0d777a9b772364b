// Figures of one side or two, and their changes, as comparison.c has them.
import { counted, fixed, percent, sizeInWords } from "../web/figures.js";

/** @import { Selection, Side } from "./selection.js" */

/**
 * In standard deviations. Of a thousand rows, one strays this far by chance in
 * one comparison of a hundred.
 */
const NOISE_LIMIT = 4.4;

/**
 * @typedef {object} Change
 * @property {number} points
 * @property {boolean} isNoise sampling alone could explain it
 */

/**
 * @param {Selection} selection
 * @param {number} index of the side
 * @param {number} count
 * @returns {number} in percent: of its side, or in other measures of the base's whole
 */
function pointsOf({ sides, measure }, index, count) {
	if (count === 0 || measure === "share")
		return 100 * count / (sides[index].total || 1);
	const whole = sides[sides[1].total > 0 ? 1 : 0];

	return 100 * (count * sides[index].scale) / (whole.total * whole.scale);
}

/**
 * The G-test of noise.c.
 * @param {number[]} seen
 * @param {number[]} exposures
 * @param {boolean} isShare
 * @returns {boolean}
 */
function isSamplingNoise(seen, exposures, isShare) {
	/** @type {(count: number, expected: number) => number} */
	const term = (count, expected) => count > 0 ? 2 * count * Math.log(count / expected) : 0;
	const pooled = (seen[0] + seen[1]) / (exposures[0] + exposures[1]);
	const excess = seen[0] - pooled * exposures[0];
	const statistic = exposures.reduce((sum, exposure, index) => {
		const expected = pooled * exposure;
		const corrected = expected + (excess - Math.sign(excess) / 2) * (index === 0 ? 1 : -1);

		return sum + term(corrected, expected) + (isShare ? term(exposure - corrected, exposure - expected) : 0);
	}, 0);

	return !(Math.abs(excess) > 0.5) || statistic < NOISE_LIMIT ** 2;
}

/**
 * @param {Selection} selection
 * @param {number[]} counts of each side
 * @returns {Change}
 */
export function changeOf(selection, counts) {
	const { sides, measure } = selection;
	const weights = sides.map((side) => side.total / side.evidence || 0);
	const exposures = sides.map((side, index) =>
		measure === "share" ? side.evidence : 1 / ((weights[index] || weights[1 - index]) * side.scale));

	return {
		points: pointsOf(selection, 0, counts[0]) - pointsOf(selection, 1, counts[1]),
		isNoise: isSamplingNoise(counts.map((count, index) => count / weights[index] || 0), exposures, measure === "share"),
	};
}

/**
 * @param {Change} change
 * @returns {string}
 */
export function changeText({ points, isNoise }) {
	return `${points > -0.005 ? "+" : "-"}${fixed(Math.abs(points), 2)}${isNoise ? "~" : ""}`;
}

/**
 * @param {Selection} selection
 * @param {number} index of the side
 * @param {number} count
 * @returns {string}
 */
export function shareText(selection, index, count) {
	return selection.measure === "share" ? percent(count, selection.sides[index].total) :
		`${fixed(pointsOf(selection, index, count), 2)}%`;
}

/**
 * @param {Selection} selection
 * @param {number} index of the side
 * @param {number} count
 * @returns {string} its value in the measure, with no unit but for bytes
 */
export function valueText({ sides, measure }, index, count) {
	const value = measure === "share" ? count : count * sides[index].scale;
	const isRound = value >= 100 || Math.abs(value - Math.round(value)) < 0.005;

	return sides[index].unit === "byte" ? sizeInWords(value) : fixed(value, isRound ? 0 : value < 1 ? 2 : 1);
}

/**
 * @param {Side} side
 * @param {number} count
 * @returns {string}
 */
export function amountText(side, count) {
	return side.unit === "byte" ? sizeInWords(count) : counted(count, side.unit);
}

/**
 * @param {Selection} selection
 * @param {number[]} counts of each side
 * @returns {string}
 */
export function countsInWords(selection, counts) {
	const [own, base] = selection.sides.map((side, index) =>
		`${amountText(side, counts[index])}, ${shareText(selection, index, counts[index])}`);

	return base === undefined ? own : `${own} (base ${base}; ${changeText(changeOf(selection, counts))})`;
}
