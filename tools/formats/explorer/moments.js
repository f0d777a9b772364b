// Finds the moments that stand out in a lane. A CPU that spins on a lock is as
// busy as ever, so the height of its lane would not show that.
import { gridOf, laneInputs, lanesOf, roundUp, spanOfColumns, windowOf } from "./activity.js";
import { remember } from "./data.js";
import { keptNodes, treeOf } from "./tree.js";

/** @import { Grid, LaneSet } from "./activity.js" */
/** @import { Data } from "./data.js" */
/** @import { Span, State } from "./state.js" */

const MOMENT_COLUMNS = 1500;
const MOMENTS_MAX = 3;

/** Chance gives a moment of this score once in e to its power of tries. */
const SCORE_MIN = 25;

/** A function must have this many times its usual share. A moment needs this part of the best score. */
const CONTRAST = 3;

/** A lane is steady if so few of its columns are empty. */
const EMPTY_PART_MAX = 0.05;

/**
 * @typedef {object} Moment
 * @property {number} lane
 * @property {Span} span
 * @property {number} row of the function that has most of it; -1 if it has no samples
 * @property {number} share
 * @property {number} usual share in the rest of the lane
 * @property {number} score
 */

/**
 * @typedef {object} Leaders
 * @property {Int32Array} row by lane and column: the leaf with over half, if one has
 * @property {Float64Array} led its samples
 * @property {Float64Array} all
 * @property {Float64Array} byRow the samples by lane and leaf
 * @property {number} rowCount
 */

/**
 * The first pass is Boyer and Moore's vote, and the second counts its winner.
 * @param {Data} data
 * @param {State} state
 * @param {LaneSet} set
 * @param {Grid} grid
 * @returns {Leaders}
 */
function findLeaders(data, state, set, grid) {
	const { task, cpu, node, samples } = data.cells;
	const tree = treeOf(data, state);
	const kept = keptNodes(data, state);
	const leaves = tree.pathOf.map((path) => tree.row[path]);
	const rowCount = tree.rows.all.length;
	const row = new Int32Array(set.all.length * grid.count);
	const [lead, led, all] = [0, 1, 2].map(() => new Float64Array(row.length));
	const byRow = new Float64Array(set.all.length * rowCount);
	const { ofTask, ofCpu } = set;
	/** @type {(column: number, first: number, end: number) => void} */
	const vote = (column, first, end) => {
		for (let i = first; i < end; i++) {
			const at = (ofTask[task[i]] + ofCpu[cpu[i]]) * grid.count + column;
			const leaf = leaves[node[i]];

			if (at >= 0 && kept[node[i]] && (lead[at] += row[at] === leaf ? samples[i] : -samples[i]) < 0) {
				lead[at] = -lead[at];
				row[at] = leaf;
			}
		}
	};
	/** @type {typeof vote} */
	const tally = (column, first, end) => {
		for (let i = first; i < end; i++) {
			const lane = ofTask[task[i]] + ofCpu[cpu[i]];
			const at = lane * grid.count + column;

			if (lane >= 0 && kept[node[i]]) {
				all[at] += samples[i];
				led[at] += row[at] === leaves[node[i]] ? samples[i] : 0;
				byRow[lane * rowCount + leaves[node[i]]] += samples[i];
			}
		}
	};

	for (let column = 0; column < grid.count; column++) {
		const [first, end] = spanOfColumns(grid, column, column + 1).map((slice) => data.starts[slice - data.first]);

		vote(column, first, end);
		tally(column, first, end);
	}
	return { row, led, all, byRow, rowCount };
}

/**
 * @param {number} share
 * @param {number} usual
 * @returns {number} the divergence of one from the other, for each sample
 */
function surprise(share, usual) {
	return share * Math.log(share / usual) + (share < 1 ? (1 - share) * Math.log((1 - share) / (1 - usual)) : 0);
}

/**
 * @param {Leaders} leaders
 * @param {Grid} grid
 * @param {number} lane
 * @returns {Moment[]}
 */
function momentsInLane(leaders, grid, lane) {
	const [led, all] = [leaders.led, leaders.all].map((counts) => counts.subarray(lane * grid.count, (lane + 1) * grid.count));
	const whole = all.reduce((sum, count) => sum + count, 0);
	const isSteady = all.filter((count) => count === 0).length <= EMPTY_PART_MAX * grid.count;
	/** @type {(column: number) => number} */
	const rowAt = (column) => all[column] === 0 ? -1 :
		2 * led[column] > all[column] ? leaders.row[lane * grid.count + column] : NaN;
	const moments = [];

	for (let first = 0, end = 0; first < grid.count; first = end) {
		const row = rowAt(first);
		let [own, count] = [0, 0];

		// In a sparse lane, a moment goes on across empty columns.
		for (let next = first; next === first || rowAt(next) === row || (!isSteady && rowAt(next) === -1); next++) {
			own += led[next];
			count += all[next];
			end = Object.is(rowAt(next), row) ? next + 1 : end;
		}
		if (Number.isNaN(row) || (row < 0 && !(isSteady && first > 0 && end < grid.count)))
			continue;
		const usual = (leaders.byRow[lane * leaders.rowCount + row] - own) / (whole - count);
		const score = row < 0 ? (end - first) * whole / grid.count :
			own / count < CONTRAST * usual ? 0 : count * surprise(own / count, usual + 1 / (whole - count + 1));

		if (score >= SCORE_MIN)
			moments.push({ lane, span: spanOfColumns(grid, first, end), row, share: own / count, usual, score });
	}
	return moments;
}

/**
 * @param {Data} data
 * @param {State} state
 * @param {number} series
 * @returns {Moment[]} the most striking first. Allocations are not independent, and have none.
 */
export function momentsOf(data, state, series) {
	return remember("moments", laneInputs(data, state), () => {
		const set = lanesOf(data, state, series);
		const window = windowOf(data, state);
		const grid = gridOf(window, roundUp((window[1] - window[0]) / MOMENT_COLUMNS));

		if (data.series[series].isOfBytes)
			return [];
		const leaders = findLeaders(data, state, set, grid);
		const all = set.all.flatMap((_, lane) => momentsInLane(leaders, grid, lane)).sort((a, b) => b.score - a.score);

		return all.slice(0, MOMENTS_MAX).filter((moment) => moment.score * CONTRAST > all[0].score);
	});
}
