// Counts the samples of the chosen span and lanes, and of any base.
import { searchMatcher } from "../web/patterns.js";
import { baseHasOwnSpan } from "./command.js";
import { remember } from "./data.js";
import { LANE_KINDS, isComparing, seriesOf } from "./state.js";
import { filterInputs, keptNodes, markNodes, treeOf } from "./tree.js";

/** @import { Data } from "./data.js" */
/** @import { LaneKind, Span, State } from "./state.js" */
/** @import { Tree } from "./tree.js" */

/**
 * @typedef {object} Side
 * @property {Span} span
 * @property {string} unit of its counts: sample, event or byte
 * @property {number} samples
 * @property {number} total of its counts
 * @property {number} evidence how many equal samples would be as precise
 * @property {number} scale a count times this is its value in the measure
 * @property {Float64Array} ofNode the counts of each node
 * @property {Float64Array} self of each path
 * @property {Float64Array} totals of each path
 * @property {Float64Array} rowSelf
 * @property {Float64Array} rowTotal
 */

/**
 * @typedef {object} Selection
 * @property {Tree} tree
 * @property {Side[]} sides a second is the base
 * @property {string} measure
 */

/**
 * @typedef {object} Lanes
 * @property {Uint8Array} tasks whether each is chosen
 * @property {Uint8Array} cpus
 */

/**
 * @param {Data} data
 * @param {State} state
 * @param {number} series
 * @param {LaneKind} [except] a kind whose choice is not applied
 * @returns {Lanes}
 */
export function chosenLanes(data, state, series, except) {
	const [cpus, ...sets] = LANE_KINDS.map((kind) => new Set(kind === except ? [] : state[kind]));
	const mask = new Uint8Array(data.cpus.length).fill(Number(cpus.size === 0));

	for (const cpu of cpus)
		mask[Number(cpu)] = 1;
	return { cpus: mask, tasks: Uint8Array.from(data.tasks, (task) => Number(task.series === series &&
		[task.process, task.pid, task.tid].every((key, i) => sets[i].size === 0 || sets[i].has(`${key}`)))) };
}

/**
 * @param {Data} data
 * @param {Lanes} lanes
 * @param {Span} span
 * @returns {number[]} the distinct rates of those samples
 */
function ratesIn(data, lanes, span) {
	const rates = new Set(data.tasks.filter((_, index) => lanes.tasks[index]).map((task) => task.rate));
	const { task, cpu } = data.cells;
	const isSampled = new Uint8Array(data.tasks.length);

	if (rates.size < 2)
		return [...rates];
	for (let i = data.starts[span[0] - data.first]; i < data.starts[span[1] - data.first]; i++)
		isSampled[task[i]] |= lanes.tasks[task[i]] & lanes.cpus[cpu[i]];
	return [...new Set(data.tasks.filter((_, index) => isSampled[index]).map((each) => each.rate))];
}

/**
 * @param {Data} data
 * @param {State} state
 * @param {Lanes} lanes
 * @param {boolean} isWeighted
 * @returns {Float64Array} what a sample of each task counts for
 */
export function taskWeights(data, state, lanes, isWeighted) {
	return Float64Array.from(data.tasks, (task, index) =>
		!lanes.tasks[index] || (state["no-idle"] && task.isIdle) ? 0 : isWeighted ? task.rate : 1);
}

/**
 * @param {Tree} tree
 * @param {Float64Array} ofNode
 * @returns {Pick<Side, "self" | "totals" | "rowSelf" | "rowTotal">}
 */
function sumUp(tree, ofNode) {
	const self = new Float64Array(tree.size);
	const [rowSelf, rowTotal] = [0, 1].map(() => new Float64Array(tree.rows.all.length));

	for (let node = 1; node < ofNode.length; node++)
		self[tree.pathOf[node]] += ofNode[node];
	const totals = self.slice();

	for (let path = tree.size - 1; path > 0; path--) {
		totals[tree.parent[path]] += totals[path];
		rowSelf[tree.row[path]] += self[path];
		rowTotal[tree.row[path]] += totals[path] * tree.isOutermost[path];
	}
	return { self, totals, rowSelf, rowTotal };
}

/**
 * Browsers optimize a function that is often called better than a long loop.
 * @param {Data} data
 * @param {number} slice
 * @param {Float64Array} weights of each task
 * @param {Uint8Array} cpus whether each is chosen
 * @param {Uint8Array} kept whether each node is
 * @param {Float64Array} ofNode gets the counts
 * @param {Float64Array} ofTask gets the samples
 * @returns {void}
 */
function countSlice(data, slice, weights, cpus, kept, ofNode, ofTask) {
	const { task, cpu, node, samples } = data.cells;

	for (let i = data.starts[slice - data.first], end = data.starts[slice + 1 - data.first]; i < end; i++) {
		if (weights[task[i]] > 0 && (kept[node[i]] & cpus[cpu[i]]) !== 0) {
			ofNode[node[i]] += weights[task[i]] * samples[i];
			ofTask[task[i]] += samples[i];
		}
	}
}

/**
 * @param {Data} data
 * @param {State} state
 * @param {{lanes: Lanes, span: Span, unit: string}} choice
 * @returns {Side}
 */
function countSide(data, state, { lanes, span, unit }) {
	const weights = taskWeights(data, state, lanes, unit !== "sample");
	const kept = keptNodes(data, state);
	const ofNode = new Float64Array(kept.length);
	const ofTask = new Float64Array(weights.length);

	for (let slice = span[0]; slice < span[1]; slice++)
		countSlice(data, slice, weights, lanes.cpus, kept, ofNode, ofTask);
	const count = ofTask.reduce((sum, own) => sum + own, 0);
	const squares = ofTask.reduce((sum, own, task) => sum + own * weights[task] ** 2, 0);
	const sums = sumUp(treeOf(data, state), ofNode);
	const total = sums.totals[0];

	return { span, unit, samples: count, total, evidence: total * total / (squares || 1),
		scale: 1 / (total || 1), ofNode, ...sums };
}

/**
 * @param {Data} data
 * @param {number} index of the side
 * @param {Span} span
 * @returns {number} the time of all its logs together
 */
function secondsOf(data, index, span) {
	const side = data.sides[index] ?? data.sides[0];
	const from = Math.max(side.from, span[0] * data.step / 1e9);
	const to = span[1] === data.end ? side.to : Math.min(side.to, span[1] * data.step / 1e9);

	return side.ends.reduce((sum, end) => sum + Math.max(0, Math.min(end, to) - from), 0);
}

/**
 * Samples count alike, unless their rates differ or they are of bytes.
 * @param {Data} data
 * @param {State} state
 * @returns {Selection}
 */
function countSelection(data, state) {
	/** @type {Span} */
	const whole = [data.first, data.end];
	const series = seriesOf(data, state);
	const choices = [{ lanes: chosenLanes(data, state, series), span: state.span ?? whole }];

	if (isComparing(data, state))
		choices.push({ lanes: data.sides.length > 1 ? chosenLanes(data, state, 1) : choices[0].lanes,
			span: state.base ?? (baseHasOwnSpan(data) ? whole : choices[0].span) });
	const rates = choices.map(({ lanes, span }) => ratesIn(data, lanes, span));
	const distinct = new Set(rates.flat());
	const isMeasurable = choices.length > 1 && !(distinct.has(0) && distinct.size > 1) && (state.measure !== "per-second" ||
		(!data.isInTicks && choices.every(({ span }, index) => secondsOf(data, index, span) > 0)));
	const measure = isMeasurable ? state.measure : "share";
	const sides = choices.map((choice, index) => {
		const { isOfBytes } = data.series[series];
		const isWeighted = !rates[index].includes(0) &&
			(isOfBytes || (measure === "share" ? rates[index].length : distinct.size) > 1);
		const side = countSide(data, state, { ...choice, unit: !isWeighted ? "sample" : isOfBytes ? "byte" : "event" });

		if (measure !== "share")
			side.scale = 1 / (measure === "total" ? (data.sides[index] ?? data.sides[0]).ends.length :
				secondsOf(data, index, choice.span));
		return side;
	});

	return { tree: treeOf(data, state), sides, measure };
}

/**
 * @param {Data} data
 * @param {State} state
 * @returns {Selection}
 */
export function selectionOf(data, state) {
	return remember("selection", [filterInputs(data, state), state.event, state.span, state.base, state.measure,
		LANE_KINDS.map((kind) => state[kind])], () => countSelection(data, state));
}

/**
 * @typedef {object} Found
 * @property {Uint8Array} rows whether each matches the search
 * @property {Uint8Array} nodes whether each has such a frame
 * @property {string} flaw
 */

/**
 * @param {Data} data
 * @param {State} state
 * @returns {Found}
 */
export function searchOf(data, state) {
	return remember("search", [filterInputs(data, state), state.search], () => {
		const tree = treeOf(data, state);
		const { test, flaw } = searchMatcher(state.search, tree.rows.all.map((func) => func.name));
		const rows = Uint8Array.from(tree.rows.all, (func) => Number(test(func.name)));

		return { rows, flaw, nodes: markNodes(data, rows.map((isMatch, func) => isMatch & ~tree.isHidden[func])) };
	});
}
